//! `shaderkiln specialize`.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args, ValueHint};
use shaderkiln::batch::{self, Cook, Destination, Error, Failure, Permutations, Sets, Sources, path_text};
use shaderkiln::{BufferUse, Field, Optimizer, Options};

use super::Exit;
use super::args::{Cooking, Inputs, Run, Shader};
use super::console::{Console, print, printable, quoted, warn};
use super::inputs::read_text;
use super::opt::{CookJob, destination, is_one_file};
use super::tables::{count, plural};

/// The summary names this many groups of equal sets, and this many sets of each. A report has them all.
const MAX_NAMED: usize = 8;

pub const EXAMPLES: &str = r#"Examples:
  shaderkiln specialize blur.dxil --list
  shaderkiln specialize blur.dxil -o blur9.dxil --set Radius=4 --set Options.Sigma=2.0
  shaderkiln specialize blur.dxil -o baked --sets blur.json --strip reflection

A NAME is a field of a constant buffer, such as Options.lights[2].kind or any unique end of that; id:N for an engine's
placeholder; or a register, space and byte offset, such as b0:space99:16.
A VALUE is a number, true, false, or bits such as 0x3f800000; or a list of those, with commas between.
FILE.json is {"SET": {"NAME": value, ...}, ...}. Set low of blur.dxil becomes OUT/blur.low.dxil."#;

#[derive(Args)]
#[command(group(ArgGroup::new("values").args(["list", "set", "sets"]).required(true).multiple(true)))]
pub struct Specialize {
    /// The output: a folder; or, for one input without --sets, a file or - for standard output
    #[arg(short, long, value_name = "OUT", required_unless_present = "list")]
    output: Option<PathBuf>,
    /// Print what can be set, and write nothing
    #[arg(long, conflicts_with_all = ["output", "set", "sets", "report", "cache", "depfile", "prune"])]
    list: bool,
    /// Give a field a value. May be repeated. With --sets, it holds wherever a set gives no other
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// Make a permutation for each set of values in this file
    #[arg(long, value_name = "FILE.json", value_hint = ValueHint::FilePath)]
    sets: Option<PathBuf>,
    #[command(flatten)]
    run: Run,
    #[command(flatten)]
    shader: Shader,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    cook: Cooking,
}

pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("it must be NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

pub fn run(args: Specialize) -> Result<Exit, Error> {
    let Specialize { output, set, sets: file, run, shader, inputs, cook: cooking, list: _ } = args;
    let (sources, mut other_inputs) = inputs.sources()?;
    let Some(output) = output else { return list(&sources, shader.options()) };

    let mut sets = file.as_deref().map(read_sets).transpose()?.unwrap_or_default();
    let mut command = "specialize -o repeat.out".to_owned();
    for (name, value) in &set {
        sets.set(name, value);
        command += &format!(" --set {}", quoted(&format!("{name}={value}")));
    }
    command.extend(file.iter().map(|file| format!(" --sets {}", quoted(&path_text(file)))));

    let has_one_output = file.is_none() && is_one_file(&sources, &other_inputs) && !cooking.prune;
    let mut cook = Cook::new(destination(&output, has_one_output)?);
    cook.options = shader.options();
    other_inputs.extend(file);
    let (is_quiet, is_stream, mut totals) = (run.quiet, matches!(cook.destination, Destination::Stream(_)), None);
    let job = CookJob { command: command.leak(), output: Some(output), sources, other_inputs, run, cooking };
    let exit = job.run(cook, |cook, sources, schedule, observe| {
        let summary = cook.specialize(&sets, sources, schedule, observe)?;
        totals = summary.permutations.as_ref().map(describe);
        Ok(summary)
    })?;
    match totals.filter(|_| !is_quiet && !matches!(exit, Exit::Interrupted)) {
        Some(text) if is_stream => warn(&text),
        Some(text) => print(text)?,
        None => {}
    }
    Ok(exit)
}

fn read_sets(file: &Path) -> Result<Sets, Error> {
    let text = read_text(file).map_err(|error| Error::Refused(format!("cannot read: {error}")));
    text.and_then(Sets::from_json).map_err(|error| Error::Refused(format!("{}: {error}", path_text(file))))
}

/// Prints the fields of each shader. Nothing is written, so DXBC needs no leave to be converted.
fn list(sources: &Sources, options: Options) -> Result<Exit, Error> {
    let (options, mut optimizer) = (Options { convert_dxbc: true, ..options }, Optimizer::new());
    let mut console = Console::new(&Sources::default(), true, "specialize --list", None);
    for path in sources.bytes.as_ref().map_or_else(|| sources.paths.clone(), |_| vec!["-".into()]) {
        let bytes = sources.bytes.clone().map_or_else(|| batch::read_shader(&path), Ok);
        match bytes.and_then(|bytes| optimizer.prepare(&bytes, &options).map_err(Failure::from)) {
            Ok(shader) if sources.paths.len() > 1 => {
                print(format!("{}:\n{}\n", printable(&path_text(&path)), field_table(&shader.fields())))?
            }
            Ok(shader) => print(field_table(&shader.fields()))?,
            Err(failure) => console.fail(&path, &failure),
        }
    }
    Ok(Exit::of(&console))
}

fn field_table(fields: &[Field]) -> String {
    if fields.is_empty() {
        return "Nothing can be set: the shader reads no constant buffer, and has no placeholder.\n".to_owned();
    }
    let rows = fields.iter().map(|field| [printable(&field.name), field.ty.clone(), field.place.clone()]);
    let rows = Vec::from_iter([["name", "type", "place"].map(str::to_owned)].into_iter().chain(rows));
    let [names, types] = [0, 1].map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0).min(100));
    let line = |[name, ty, place]: &[String; 3]| format!("{name:names$}   {ty:types$}   {place}");
    rows.iter().map(|row| line(row).trim_end().to_owned() + "\n").collect()
}

/// The end of the summary.
fn describe(totals: &Permutations) -> String {
    let mut text = String::new();
    for (name, uses) in &totals.buffers {
        for (usage, &number) in uses {
            let (name, outputs) = (printable(name), plural(number, "permutation"));
            let _ = match usage {
                BufferUse::Unread => writeln!(text, "{name} is no longer read in {outputs}"),
                BufferUse::Read => writeln!(text, "{name} is still read in {outputs}"),
                _ => {
                    writeln!(
                        text,
                        "{name} is still read in {outputs}, where a variable index keeps set values from being baked"
                    )
                }
            };
        }
    }
    if totals.dropped_debug_info > 0 {
        let _ =
            writeln!(text, "The debug info has been dropped from {}", plural(totals.dropped_debug_info, "permutation"));
    }
    let more = |all: usize| Some(all.saturating_sub(MAX_NAMED) as u64).filter(|&more| more > 0);
    for same in totals.same.iter().take(MAX_NAMED) {
        let named = same.sets[..same.sets.len().min(MAX_NAMED)].join(", ");
        let rest = more(same.sets.len()).map_or(String::new(), |more| format!(" and {} more", count(more)));
        let _ = writeln!(text, "{}", printable(&format!("{}: the same bytes come from {named}{rest}", same.input)));
    }
    if let Some(more) = more(totals.same.len()) {
        let _ = writeln!(
            text,
            "Sets give the same bytes in {} more; a JSON --report lists them all",
            plural(more, "group")
        );
    }
    text
}
