//! `shaderkiln pack` and `shaderkiln unpack`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Instant;

use clap::{Args, ValueHint};
use indicatif::{ProgressBar, ProgressStyle};
use shaderkiln::batch::{self, ArchiveFiles, Error, Glob, Watcher, path_text};
use shaderkiln::pack::write::Packed;

use super::Exit;
use super::args::{Inputs, Run};
use super::console::{print, printable, warn};
use super::inputs::is_standard_stream;
use super::tables::{count, duration, plural, table};

pub const PACK_EXAMPLES: &str = "\
Examples:
  shaderkiln pack cooked -o shaders.kiln
  shaderkiln pack cooked -o update-1.kiln --patch-from shaders.kiln
  shaderkiln pack cooked -o update-2.kiln --patch-from shaders.kiln --patch-from update-1.kiln";

pub const UNPACK_EXAMPLES: &str = "\
Examples:
  shaderkiln unpack shaders.kiln -o cooked
  shaderkiln unpack shaders.kiln update-1.kiln -o sky --include 'sky_*'";

#[derive(Args)]
pub struct Pack {
    /// The archive, or the patch
    #[arg(short, long, value_name = "ARCHIVE", value_hint = ValueHint::FilePath)]
    output: PathBuf,
    /// Write only what differs from this archive. If it has patches, give each of them too, the oldest first
    #[arg(long, value_name = "OLD", value_hint = ValueHint::FilePath)]
    patch_from: Vec<PathBuf>,
    #[command(flatten)]
    run: Run,
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Args)]
pub struct Unpack {
    /// The archive
    #[arg(value_name = "ARCHIVE", value_hint = ValueHint::FilePath)]
    archive: PathBuf,
    /// Its patches, the oldest first
    #[arg(value_name = "PATCH", value_hint = ValueHint::FilePath)]
    patches: Vec<PathBuf>,
    /// The folder to write to
    #[arg(short, long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    output: PathBuf,
    /// Take only files that match. A pattern without a / matches at any depth
    #[arg(long, value_name = "GLOB")]
    include: Vec<Glob>,
    #[command(flatten)]
    run: Run,
}

/// The progress bar, which goes when this is dropped.
struct Display {
    bar: ProgressBar,
    quiet: bool,
}

impl Display {
    fn new(quiet: bool) -> Self {
        let bar = if !quiet && io::stderr().is_terminal() { ProgressBar::no_length() } else { ProgressBar::hidden() };
        let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} files {spinner} {elapsed}");
        Self { bar: bar.with_style(style.expect("the template is sound")), quiet }
    }
}

impl Watcher for Display {
    fn start(&self, files: usize) {
        self.bar.set_length(files as u64);
        // Files are counted as they are read, and the bar then stands while they are coded and compared.
        if !self.bar.is_hidden() {
            self.bar.enable_steady_tick(std::time::Duration::from_millis(100));
        }
    }

    fn advance(&self, files: usize) {
        self.bar.inc(files as u64);
    }

    fn skip(&self, path: &Path, reason: &str) {
        if !self.quiet {
            self.bar.suspend(|| warn(&format!("{}: skipped: {reason}\n", printable(&path_text(path)))));
        }
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

pub fn pack(args: Pack) -> Result<Exit, Error> {
    let (start, Pack { output, patch_from, run, inputs }) = (Instant::now(), args);
    if is_standard_stream(&output) {
        return Err(Error::Refused("an archive is written to a file, not to standard output".to_owned()));
    }
    let (sources, base) = (inputs.sources()?.0, ArchiveFiles::read(&patch_from)?);
    // A signal ends the process at once, which is safe: nothing is written until the end, and then by a rename.
    let packed = batch::pack(&sources, &base, &output, &run.schedule(), &Display::new(run.quiet))?;
    let Some(packed) = packed else { return Ok(Exit::Interrupted) };
    if packed.added + packed.changed + packed.removed == 0 && patch_from.is_empty() {
        warn("shaderkiln: no files were found, so the archive is empty\n");
    }
    if !run.quiet {
        print(summary(&packed, !patch_from.is_empty(), start.elapsed().as_secs_f64()))?;
    }
    Ok(Exit::Done)
}

fn summary(packed: &Packed, is_patch: bool, seconds: f64) -> String {
    let row = |name: String, raw: u64, packed: u64| {
        let ratio = if raw > 0 && packed > 0 { format!("{:.1}", raw as f64 / packed as f64) } else { String::new() };
        vec![name, if raw > 0 { count(raw) } else { String::new() }, count(packed), ratio]
    };
    let raw = packed.sizes.values().map(|size| size.raw).sum();
    let sizes = packed.sizes.iter().filter(|(_, size)| size.raw + size.packed > 0);
    let rows = sizes.map(|(section, size)| row(section.to_string(), size.raw, size.packed));
    let rows = rows.chain([row("all".to_owned(), raw, packed.bytes.len() as u64)]);
    let [added, changed, removed] = [packed.added, packed.changed, packed.removed].map(|files| files as u64);
    let head = match is_patch {
        true => format!("{} added, {} changed, {} removed", plural(added, "file"), count(changed), count(removed)),
        false => format!("{} packed", plural(added, "file")),
    };
    let table = table(&["", "bytes", "packed", "ratio"], rows);
    format!("{head}\n{table}{}, decoded and compared: {:.1} MB/s\n", duration(seconds), raw as f64 / 1e6 / seconds)
}

pub fn unpack(args: Unpack) -> Result<Exit, Error> {
    let (start, Unpack { archive, patches, output, include, run }) = (Instant::now(), args);
    let (files, schedule) = (ArchiveFiles::read(&[vec![archive], patches].concat())?, run.schedule());
    super::opt::stop_on_signals(&schedule);
    let unpacked = batch::unpack(&files, &output, &include, &schedule, &Display::new(run.quiet))?;
    let written = plural(unpacked.files, "file");
    if schedule.stop.load(Ordering::Relaxed) {
        warn(&format!("shaderkiln: interrupted after {written}; each output is whole\n"));
        return Ok(Exit::Interrupted);
    }
    if unpacked.files == 0 && !include.is_empty() {
        warn("shaderkiln: no file of the archive matches --include\n");
    }
    if !run.quiet {
        print(format!(
            "{written} unpacked, {} bytes, in {}\n",
            count(unpacked.bytes),
            duration(start.elapsed().as_secs_f64())
        ))?;
    }
    Ok(Exit::Done)
}
