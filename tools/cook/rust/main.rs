//! A cooker on the Rust interface, on one thread: `cargo run --release --example cooker -- opt corpora/dxbc out`.

use std::error::Error;
use std::fs;
use std::num::NonZero;
use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use shaderkiln::batch::{CacheFolder, Cook, Destination, Report, ReportFormat, Schedule, Sources};
use shaderkiln::pack::{Archive, write};
use shaderkiln::{Emit, Optimizer, Options, Outcome, Passes, Strip};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Clone, Copy, ValueEnum)]
enum Job {
    Opt,
    Check,
    Stats,
    Dis,
    Pack,
    Unpack,
    Specialize,
}

/// The options mean what they do to the command.
#[derive(Parser)]
struct Args {
    job: Job,
    /// A folder that holds only files; or the archive to unpack, or the shader to specialize.
    input: PathBuf,
    /// The folder or the archive to write.
    output: PathBuf,
    /// For `specialize`, each permutation's one value, as NAME=VALUE.
    values: Vec<String>,
    #[arg(long, default_value = "default")]
    passes: Passes,
    #[arg(long, default_value = "same")]
    emit: Emit,
    #[arg(long)]
    strip: Option<Strip>,
    #[arg(long)]
    verify: bool,
    #[arg(long)]
    sign: bool,
    #[arg(long)]
    convert_dxbc: bool,
    #[arg(long)]
    cache: Option<PathBuf>,
    #[arg(long)]
    report: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let options = Options {
        passes: args.passes.clone(),
        emit: args.emit,
        strip: args.strip.unwrap_or_default(),
        verify: args.verify,
        sign: args.sign,
        convert_dxbc: args.convert_dxbc,
        ..Options::default()
    };
    match args.job {
        Job::Pack => pack(&args),
        Job::Unpack => unpack(&args),
        Job::Specialize => specialize(&args, &options),
        _ if args.cache.is_some() || args.report.is_some() => with_batch(args, options),
        _ => in_memory(&args, &options),
    }
}

/// With the files in our own hands, which needs no feature of the crate.
fn in_memory(args: &Args, options: &Options) -> Result<()> {
    let names = fs::read_dir(&args.input)?.map(|entry| Ok(entry?.file_name())).collect::<Result<Vec<_>>>()?;
    let mut optimizer = Optimizer::new();
    optimizer.set_parallel(false);
    fs::create_dir_all(&args.output)?;
    for names in names.chunks(Optimizer::GROUP) {
        let shaders = names.iter().map(|name| Ok(fs::read(args.input.join(name))?)).collect::<Result<Vec<_>>>()?;
        let mut each = names.iter().zip(&shaders);
        match args.job {
            Job::Opt => {
                for (name, optimized) in names.iter().zip(optimizer.optimize_many(&shaders, options)) {
                    let optimized = optimized?;
                    if optimized.outcome != Outcome::LeftOut {
                        fs::write(args.output.join(name), optimized.bytes)?;
                    }
                }
            }
            Job::Check => each.try_for_each(|(name, it)| optimizer.check(it).map(|it| println!("{name:?}: {it:?}")))?,
            Job::Stats => {
                each.try_for_each(|(name, it)| optimizer.inspect(it).map(|it| println!("{name:?}: {it:?}")))?
            }
            _ => print!("{}", each.map(|(_, it)| Ok(optimizer.disassemble(it)?)).collect::<Result<String>>()?),
        }
    }
    Ok(())
}

fn pack(args: &Args) -> Result<()> {
    let mut files = Vec::new();
    for entry in fs::read_dir(&args.input)? {
        let entry = entry?;
        files.push((entry.file_name().into_encoded_bytes(), fs::read(entry.path())?));
    }
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    Ok(fs::write(&args.output, write::pack_bytes(&files, &[])?.bytes)?)
}

fn unpack(args: &Args) -> Result<()> {
    let bytes = fs::read(&args.input)?;
    let archive = Archive::open(&bytes)?;
    let mut decoder = archive.decoder();
    fs::create_dir_all(&args.output)?;
    for entry in archive.entries() {
        fs::write(args.output.join(entry.position().to_string()), decoder.to_vec(entry)?)?;
    }
    Ok(())
}

fn specialize(args: &Args, options: &Options) -> Result<()> {
    let mut optimizer = Optimizer::new();
    optimizer.set_parallel(false);
    let shader = optimizer.prepare(&fs::read(&args.input)?, options)?;
    fs::create_dir_all(&args.output)?;
    for values in args.values.chunks(Optimizer::GROUP) {
        let mut permutations = vec![shader.permutation(); values.len()];
        for (permutation, value) in permutations.iter_mut().zip(values) {
            let (name, value) = value.split_once('=').ok_or("a value must be NAME=VALUE")?;
            permutation.set(name, value)?;
        }
        for (value, baked) in values.iter().zip(optimizer.specialize_many(&permutations)) {
            fs::write(args.output.join(value), baked?.bytes)?;
        }
    }
    Ok(())
}

/// With the `batch` feature, which has the cache and the reports.
fn with_batch(args: Args, options: Options) -> Result<()> {
    let is_page = args.report.as_ref().is_some_and(|path| path.extension().is_some_and(|it| it == "html"));
    let format = if is_page { ReportFormat::Html } else { ReportFormat::Json };
    let mut report = args.report.map(|path| Report::new(&path, format));
    let mut cook = Cook::new(Destination::Folder(args.output));
    cook.cache = args.cache.map(|path| CacheFolder { path, max_bytes: 2 << 30 });
    (cook.options, cook.timed, cook.inspect, cook.deduplicate) = (options, report.is_some(), is_page, false);
    let schedule = Schedule { threads: NonZero::new(1), ..Schedule::default() };
    let summary = cook.run(&Sources::new([args.input]), &schedule, |record| {
        report.iter_mut().for_each(|report| report.add(record));
    })?;
    report.map(|report| report.finish(&cook.options, &summary)).transpose()?;
    if summary.files.failed == 0 { Ok(()) } else { Err(format!("{} files failed", summary.files.failed).into()) }
}
