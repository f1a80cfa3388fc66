//! Translates shaders as Proton does, validates the SPIR-V, and executes it on lavapipe. See `docs/execution.md`.

mod compare;
mod execute;
mod generate;
mod translate;
mod worker;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Parser, Subcommand};
use rayon::prelude::*;
use walkdir::WalkDir;

use worker::Job;

/// Translates DXIL and DXBC as Proton does, and executes it. RAYON_NUM_THREADS sets how many run at once.
#[derive(Parser)]
enum Command {
    /// Checks that each shader of AFTER works if the one of the same name in BEFORE does.
    Compare {
        before: PathBuf,
        after: PathBuf,
        #[command(flatten)]
        job: Job,
    },
    /// Checks a shader or a folder of them.
    Check {
        input: PathBuf,
        /// Writes the SPIR-V into this folder, as NAME.spv. A library's later entry points are NAME.1.spv and so on.
        #[arg(short, long)]
        output: Option<PathBuf>,
        #[command(flatten)]
        job: Job,
    },
    /// Writes random compute shaders that are dense in control flow, with the buffers that they must leave.
    Generate {
        kind: generate::Kind,
        folder: PathBuf,
        /// The seed of the first program, which is also its name.
        #[arg(long, default_value_t = 0)]
        seed: u64,
        #[arg(long, default_value_t = 100)]
        count: u64,
        /// The percentage of jumps that return. The more there are, the more inputs dxil-spirv fails on by itself.
        #[arg(long, default_value_t = 12)]
        returns: u32,
    },
    #[command(flatten)]
    Internal(Internal),
}

#[derive(Subcommand)]
enum Internal {
    /// Does the job on one shader in this process, and prints the buffers that it leaves.
    #[command(hide = true)]
    Worker {
        shader: PathBuf,
        #[arg(long)]
        spirv: Option<PathBuf>,
        #[command(flatten)]
        job: Job,
    },
}

fn main() -> Result<ExitCode> {
    let passed = match Command::parse() {
        Command::Compare { before, after, job } => compare::compare(&before, &after, &job)?,
        Command::Check { input, output, job } => check(&input, output.as_deref(), &job)?,
        Command::Generate { kind, folder, seed, count, returns } => {
            fs::create_dir_all(&folder)?;
            (seed..seed + count).try_for_each(|seed| generate::write(kind, seed, returns, &folder))?;
            true
        }
        Command::Internal(Internal::Worker { shader, spirv, job }) => match job.run_here(&shader, spirv.as_deref()) {
            Ok(buffers) => std::io::stdout().write_all(&buffers).is_ok(),
            Err(error) => {
                eprintln!("{error:#}");
                false
            }
        },
    };
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A shader's file.
struct Shader {
    path: PathBuf,
    /// The path below the folder that was searched, without its extension, which converting changes.
    name: PathBuf,
}

/// The `.dxil` and `.dxbc` files of a folder, or the one file that `root` is.
fn shaders(root: &Path) -> Result<Vec<Shader>> {
    let mut shaders = Vec::new();
    for entry in WalkDir::new(root).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "dxil" || extension == "dxbc") {
            let name =
                if path == root { path.file_name().context("no name")?.as_ref() } else { path.strip_prefix(root)? };
            shaders.push(Shader { name: name.with_extension(""), path });
        }
    }
    ensure!(!shaders.is_empty(), "{} has no .dxil or .dxbc file", root.display());
    Ok(shaders)
}

fn check(input: &Path, output: Option<&Path>, job: &Job) -> Result<bool> {
    let shaders = shaders(input)?;
    let fails = |shader: &Shader| {
        let spirv = output.map(|folder| folder.join(&shader.name));
        let failure = job.run(&shader.path, spirv.as_deref()).err();
        failure.inspect(|error| println!("FAILED {}: {error}", shader.name.display())).is_some()
    };
    let failed = shaders.par_iter().filter(|shader| fails(shader)).count();
    println!("{} pass, {failed} fail", shaders.len() - failed);
    Ok(failed == 0)
}
