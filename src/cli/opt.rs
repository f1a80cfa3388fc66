//! `shaderkiln opt`, and what any command that cooks does around its run: signals, reports, the depfile, the summary.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::Ordering;

use shaderkiln::batch::{
    self, CacheFolder, Cook, Destination, Error, Record, Report, ReportFormat, Schedule, Sources, Summary,
};
use shaderkiln::{Optimizer, Options, Pass, Snapshot};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::args::{Cooking, Opt, Run};
use super::console::{Console, print, printable, warn};
use super::inputs::is_standard_stream;
use super::{Exit, tables};

/// A dependency that never exists, so that the build runs the step again.
const AFTER_A_FAILURE: &str = ".shaderkiln-the-last-run-failed";

pub fn run(args: Opt) -> Result<Exit, Error> {
    let Opt { output, print_after, run, shader, inputs, cook: cooking, in_place: _ } = args;
    let (sources, lists) = inputs.sources()?;
    let mut cook = Cook::new(match &output {
        Some(output) => destination(output, is_one_file(&sources, &lists) && !cooking.prune)?,
        None => Destination::InPlace,
    });
    cook.options = shader.options();
    let job = CookJob { command: "opt -o repeat.out", output, sources, other_inputs: lists, run, cooking };
    job.run(cook, |cook, sources, schedule, observe| {
        cook.run(sources, schedule, |record| {
            print_after.iter().for_each(|passes| print_steps(record, sources, &cook.options, passes));
            observe(record);
        })
    })
}

/// Prints the IR of one input between its steps. It is optimized once more for that, so that the listings of different
/// threads do not mix. If that fails, so has the record.
fn print_steps(record: &Record, sources: &Sources, options: &Options, passes: &[Pass]) {
    let Some(bytes) = sources.bytes.clone().or_else(|| batch::read_shader(&record.input).ok()) else { return };
    let name = printable(&batch::path_text(&record.input));
    let _ = Optimizer::new().trace(&bytes, options, passes, |Snapshot { pass, step, text, .. }| {
        warn(&format!("; {name} after {} ({step})\n{text}\n", pass.name()));
    });
}

/// Makes SIGINT and SIGTERM end a run early.
pub fn stop_on_signals(schedule: &Schedule) {
    for signal in [SIGINT, SIGTERM] {
        // The first signal lets the files in hand finish; a second ends the process. Without the handlers, the
        // first does that, which is safe too.
        let _ = signal_hook::flag::register_conditional_default(signal, schedule.stop.clone());
        let _ = signal_hook::flag::register(signal, schedule.stop.clone());
    }
}

/// What the command line says of a cook, besides what to do to each shader.
pub struct CookJob {
    /// The words that repeat the work on one file, before its name.
    pub command: &'static str,
    /// `-o`, as it was given.
    pub output: Option<PathBuf>,
    pub sources: Sources,
    /// The other files that were read, such as lists.
    pub other_inputs: Vec<PathBuf>,
    pub run: Run,
    pub cooking: Cooking,
}

impl CookJob {
    /// Has `work` run the cook, and sees to all that follows.
    pub fn run(
        self,
        mut cook: Cook,
        work: impl FnOnce(&Cook, &Sources, &Schedule, &mut dyn FnMut(&Record)) -> Result<Summary, Error>,
    ) -> Result<Exit, Error> {
        let cooking = &self.cooking;
        cook.cache = cooking.cache.clone().map(|path| CacheFolder { path, max_bytes: cooking.cache_size });
        (cook.deduplicate, cook.prune) = (!cooking.no_dedup, cooking.prune);
        cook.timed = !cooking.report.is_empty();
        cook.inspect = cooking.report.iter().any(|(_, format)| *format == ReportFormat::Html);
        let side_files: Vec<_> = self.reports().chain(cooking.depfile.as_deref()).collect();
        batch::check_side_files(&side_files, self.target(), &self.sources, &self.other_inputs, &cook.destination)?;

        let exit = self.cook_and_report(&cook, work);
        // Any of these may be the build's stamp.
        let output = self.output.as_deref().filter(|_| !matches!(cook.destination, Destination::Stream(_)));
        let stamps = self.reports().chain(output);
        match exit {
            Err(Error::Refused(_)) => {}
            Ok(Exit::Done) => stamps.for_each(batch::unmark_stale),
            _ => stamps.for_each(batch::mark_stale),
        }
        exit
    }

    fn reports(&self) -> impl Iterator<Item = &Path> {
        self.cooking.report.iter().map(|(path, _)| path.as_path())
    }

    /// The target of the depfile's rule.
    fn target(&self) -> Option<&Path> {
        self.cooking.depfile_target.as_deref().or(self.output.as_deref())
    }

    fn cook_and_report(
        &self,
        cook: &Cook,
        work: impl FnOnce(&Cook, &Sources, &Schedule, &mut dyn FnMut(&Record)) -> Result<Summary, Error>,
    ) -> Result<Exit, Error> {
        let schedule = self.run.schedule();
        stop_on_signals(&schedule);
        let mut reports: Vec<_> = self.cooking.report.iter().map(|(path, form)| Report::new(path, *form)).collect();
        let mut console = Console::new(&self.sources, self.run.quiet, self.command, Some(&cook.options));
        let summary = work(cook, &self.sources, &schedule, &mut |record| {
            console.observe(record);
            reports.iter_mut().for_each(|report| report.add(record));
        });
        console.finish();
        let summary = summary?;
        let is_interrupted = schedule.stop.load(Ordering::Relaxed);
        if let (Some(depfile), Some(target)) = (&self.cooking.depfile, self.target()) {
            let mut others = self.other_inputs.clone();
            others.extend((is_interrupted || console.any_failed).then(|| AFTER_A_FAILURE.into()));
            batch::write_depfile(depfile, target, &self.sources, &others)?;
        }
        if is_interrupted {
            warn(&format!("shaderkiln: interrupted after {} files; each output is whole\n", summary.files.total()));
            return Ok(Exit::Interrupted);
        }

        console.warn_if_idle();
        if let Some(error) = &summary.cache_error {
            warn(&format!("shaderkiln: the cache could not keep some results: {}\n", printable(error)));
        }
        reports.into_iter().try_for_each(|report| report.finish(&cook.options, &summary))?;
        match cook.destination {
            _ if self.run.quiet => {}
            Destination::Stream(_) => warn(&tables::cooked(&summary)),
            _ => print(tables::cooked(&summary))?,
        }
        Ok(Exit::of(&console))
    }
}

/// Whether the inputs are one file that was named by itself, or standard input.
pub fn is_one_file(sources: &Sources, lists: &[PathBuf]) -> bool {
    match sources.paths.as_slice() {
        [path] => lists.is_empty() && sources.base.is_none() && !path.is_dir(),
        _ => sources.bytes.is_some(),
    }
}

/// One output is a file, unless `output` is a folder or is spelled as one. Several go to a folder.
pub fn destination(output: &Path, has_one_output: bool) -> Result<Destination, Error> {
    let stream = |stream: Box<dyn Write + Send>| Destination::Stream(Mutex::new(stream));
    if is_standard_stream(output) {
        Ok(stream(Box::new(io::stdout())))
    } else if batch::is_device(output) {
        // A rename would put a file in its place.
        let device = File::options().write(true).open(output);
        Ok(stream(Box::new(device.map_err(|source| Error::Io { path: output.to_owned(), source })?)))
    } else if !has_one_output || output.to_string_lossy().ends_with(std::path::is_separator) || output.is_dir() {
        Ok(Destination::Folder(output.to_owned()))
    } else {
        Ok(Destination::File(output.to_owned()))
    }
}
