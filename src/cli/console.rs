//! What the user sees while a run goes: the progress bar, and a line for each failure.

use std::fmt::Write as _;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};
use shaderkiln::batch::{Error, Failure, Record, Sources, Status, path_text};
use shaderkiln::{Emit, Options, Passes, Place};

/// A source line is shown for this many characters on each side of the fault.
const CONTEXT: usize = 80;

pub struct Console {
    bar: Option<ProgressBar>,
    quiet: bool,
    /// The command that repeats the work on one file: the words before its name, and those after.
    repeat: (&'static str, String),
    pub any_failed: bool,
    /// Whether no file has been seen, though one is to be expected. A shard may well be empty.
    is_idle: bool,
}

impl Console {
    pub fn new(sources: &Sources, quiet: bool, command: &'static str, options: Option<&Options>) -> Self {
        let many = || sources.paths.len() > 1 || sources.paths.iter().any(|path| path.is_dir());
        let bar = (!quiet && io::stderr().is_terminal() && many()).then(|| {
            let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} files, {eta} left");
            ProgressBar::new(sources.count() as u64).with_style(style.expect("the template is sound"))
        });
        let repeat = (command, options.map(flags).unwrap_or_default());
        Self { bar, quiet, repeat, any_failed: false, is_idle: sources.shard.is_none() || !quiet }
    }

    pub fn observe(&mut self, record: &Record) {
        self.is_idle = false;
        let name = || printable(&path_text(&record.input));
        if let Some(failure) = &record.failure {
            self.fail(&record.input, failure);
        } else if let Some(warning) = record.warning() {
            self.say(&format!("{}: {warning}\n", name()));
        } else if let (Status::Skipped, Some(reason)) = (record.facts.status, &record.facts.reason)
            && !self.quiet
            && !record.is_left_out()
        {
            self.say(&format!("{}: skipped: {reason}\n", name()));
        }
        self.bar.iter().for_each(|bar| bar.inc(1));
    }

    pub fn fail(&mut self, path: &Path, failure: &Failure) {
        self.any_failed = true;
        self.say(&self.describe(path, failure));
    }

    fn describe(&self, path: &Path, failure: &Failure) -> String {
        let name = path_text(path);
        let mut text = printable(&format!("{name}: {}{}", failure.place, failure.cause)) + "\n";
        if let Place::Text { column, source, .. } = &failure.place {
            let (before, source) = (column.saturating_sub(1), source.trim_end().replace('\t', " "));
            let skipped = before.saturating_sub(CONTEXT);
            let shown = |count| printable(&source.chars().skip(skipped).take(count).collect::<String>());
            let indent = shown(before - skipped).chars().count();
            let _ = writeln!(text, "    {}\n    {:indent$}^", shown(before - skipped + CONTEXT), "");
        }
        if failure.internal {
            let (command, flags) = &self.repeat;
            let file = quoted(&if name.len() > 1 && name.starts_with(['-', '@']) { format!("./{name}") } else { name });
            let _ =
                writeln!(text, "    This is a fault in shaderkiln. To repeat it: shaderkiln {command} {file}{flags}");
        }
        text
    }

    fn say(&self, text: &str) {
        match &self.bar {
            Some(bar) => bar.suspend(|| warn(text)),
            None => warn(text),
        }
    }

    /// Says so if a run that is over has found nothing.
    pub fn warn_if_idle(&self) {
        if self.is_idle {
            warn("shaderkiln: no input files were found\n");
        }
    }

    /// Takes the bar off the screen.
    pub fn finish(&mut self) {
        self.bar.take().iter().for_each(ProgressBar::finish_and_clear);
    }
}

/// Writes to standard error. If that is closed there is nobody to tell, and the exit status still says it all.
pub fn warn(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Writes to standard output. A reader that has had enough is no error.
pub fn print(text: impl AsRef<[u8]>) -> Result<(), Error> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_ref()).and_then(|()| out.flush()) {
        Err(source) if source.kind() != io::ErrorKind::BrokenPipe => Err(Error::Io { path: "-".into(), source }),
        _ => Ok(()),
    }
}

/// Text from a file or its name, with nothing that a terminal would act on.
pub fn printable(text: &str) -> String {
    let acts = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if acts(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// A word that a shell passes on as it is.
pub fn quoted(word: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || "-_.,/:".contains(c) || (cfg!(windows) && c == '\\');
    if word.chars().all(plain) {
        return word.to_owned();
    }
    // PowerShell doubles a quote; a POSIX shell closes the string around it.
    format!("'{}'", printable(word).replace('\'', if cfg!(windows) { "''" } else { r"'\''" }))
}

/// The flags that ask for these options.
fn flags(options: &Options) -> String {
    let flags = [
        (options.passes != Passes::Default).then(|| format!(" --passes {}", quoted(&options.passes.to_string()))),
        (options.emit != Emit::Same).then(|| format!(" --emit {}", options.emit.name())),
        (!options.strip.is_empty()).then(|| format!(" --strip {}", options.strip)),
        options.verify.then(|| " --verify".to_owned()),
        options.sign.then(|| " --sign".to_owned()),
        options.convert_dxbc.then(|| " --convert-dxbc".to_owned()),
    ];
    flags.into_iter().flatten().collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_fault_of_ours_comes_with_the_command_that_repeats_it() {
        let options = Options { passes: "dce".parse().unwrap(), verify: true, ..Options::default() };
        let console = Console::new(&Sources::default(), true, "opt -o repeat.out", Some(&options));
        let mut failure = Failure::from("dce panicked".to_owned());
        assert_eq!(console.describe(Path::new("a.dxil"), &failure), "a.dxil: dce panicked\n");
        failure.internal = true;
        let text = console.describe(Path::new("it's $a.dxil"), &failure);
        assert!(text.ends_with("shaderkiln opt -o repeat.out 'it'\\''s $a.dxil' --passes dce --verify\n"), "{text}");
    }

    #[test]
    fn a_fault_in_text_is_shown_under_its_line() {
        let mut failure = Failure::from("no such type".to_owned());
        failure.place = Place::Text { line: 3, column: 6, source: "\tret i3x \u{1b}[2J\r".to_owned() };
        let text = Console::new(&Sources::default(), true, "dis", None).describe(Path::new("a.ll"), &failure);
        assert_eq!(text, "a.ll: line 3, column 6: no such type\n     ret i3x \\u{1b}[2J\n         ^\n");
    }
}
