//! `shaderkiln opt`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::Ordering;

use shaderkiln::batch::{self, CacheFolder, Cook, Destination, Error, Report, ReportFormat, Sources};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::args::Opt;
use super::console::{Console, print, printable, warn};
use super::inputs::is_standard_stream;
use super::{Exit, tables};

pub fn run(args: Opt) -> Result<Exit, Error> {
    let Opt { output, run, shader, inputs, cook: cooking, in_place: _ } = args;
    let (sources, lists) = inputs.sources()?;
    let mut cook = Cook::new(match &output {
        Some(output) => destination(output, &sources, &lists)?,
        None => Destination::InPlace,
    });
    cook.options = shader.options();
    cook.cache = cooking.cache.map(|path| CacheFolder { path, max_bytes: cooking.cache_size });
    cook.deduplicate = !cooking.no_dedup;
    cook.timed = !cooking.report.is_empty();
    cook.inspect = cooking.report.iter().any(|(_, format)| *format == ReportFormat::Html);

    let schedule = run.schedule();
    for signal in [SIGINT, SIGTERM] {
        // The first signal lets the files in hand finish; a second ends the process. Without the handlers, the
        // first does that, which is safe too.
        let _ = signal_hook::flag::register_conditional_default(signal, schedule.stop.clone());
        let _ = signal_hook::flag::register(signal, schedule.stop.clone());
    }
    let mut reports: Vec<_> = cooking.report.iter().map(|(path, format)| Report::new(path, *format)).collect();
    let mut console = Console::new(&sources, run.quiet, "opt -o repeat.out", Some(&cook.options));
    let summary = cook.run(&sources, &schedule, |record| {
        console.observe(record);
        reports.iter_mut().for_each(|report| report.add(record));
    });
    console.finish();
    let summary = summary?;
    if schedule.stop.load(Ordering::Relaxed) {
        warn(&format!("shaderkiln: interrupted after {} files; each output is whole\n", summary.files.total()));
        return Ok(Exit::Interrupted);
    }

    if let Some(error) = &summary.cache_error {
        warn(&format!("shaderkiln: the cache could not keep some results: {}\n", printable(error)));
    }
    for report in reports {
        report.finish(&cook.options, &summary)?;
    }
    if let (Some(depfile), Some(target)) = (cooking.depfile, cooking.depfile_target.or(output)) {
        batch::write_depfile(&depfile, &target, &sources, &lists)?;
    }
    match cook.destination {
        _ if run.quiet => {}
        Destination::Stream(_) => warn(&tables::cooked(&summary)),
        _ => print(tables::cooked(&summary))?,
    }
    Ok(Exit::of(&console))
}

/// One file gives a file, unless the output is a folder or is spelled as one. All else gives a folder.
fn destination(output: &Path, sources: &Sources, lists: &[PathBuf]) -> Result<Destination, Error> {
    let stream = |stream: Box<dyn Write + Send>| Destination::Stream(Mutex::new(stream));
    if is_standard_stream(output) {
        return Ok(stream(Box::new(io::stdout())));
    }
    let one_file = match sources.paths.as_slice() {
        [path] => lists.is_empty() && sources.base.is_none() && !path.is_dir(),
        _ => sources.bytes.is_some(),
    };
    if !one_file || output.to_string_lossy().ends_with(std::path::is_separator) {
        return Ok(Destination::Folder(output.to_owned()));
    }
    match fs::metadata(output) {
        Ok(existing) if existing.is_dir() => Ok(Destination::Folder(output.to_owned())),
        // A device or a pipe is written to. A rename would put a file in its place.
        Ok(existing) if !existing.is_file() => match File::options().write(true).open(output) {
            Ok(device) => Ok(stream(Box::new(device))),
            Err(source) => Err(Error::Io { path: output.to_owned(), source }),
        },
        _ => Ok(Destination::File(output.to_owned())),
    }
}
