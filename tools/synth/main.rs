//! Makes test material from seeds, and looks for faults with it: `cargo run --release --example synth -- --help`.

mod limits;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use rayon::prelude::*;
use shaderkiln::arena::Arena;
use shaderkiln::eval::{Comparison, Effort, compare};
use shaderkiln::formats::container::{self, Container, Program, tag};
use shaderkiln::formats::{bitcode, dxbc, text};
use shaderkiln::ir::Module;
use shaderkiln::synth::{self, Mutation, Recipe, Shape, Trial};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// Seeded shaders, awkward shapes and planted faults.
#[derive(Parser)]
enum Command {
    /// Writes register-form pixel shaders, like those converted from an engine's DXBC, as bitcode.
    Shaders {
        /// The folder to write to.
        out: PathBuf,
        /// How many.
        #[arg(long, default_value_t = 100)]
        count: u64,
        /// About how many instructions each has.
        #[arg(long, default_value_t = 1000)]
        size: usize,
        /// The seed of the first.
        #[arg(long, default_value_t = 0)]
        seed: u64,
        /// Write the property tests' programs instead: every stage, form and feature.
        #[arg(long)]
        random: bool,
    },
    /// Writes DXBC shaders in register form, as the converter gives them before its clean-up, as bitcode.
    Registers {
        /// The folder to write to.
        out: PathBuf,
        /// DXBC containers.
        files: Vec<PathBuf>,
    },
    /// Writes a module of each awkward shape, and an engine shader of a like size, as bitcode.
    Shapes {
        /// The folder to write to.
        out: PathBuf,
        /// How often each shape repeats its part.
        #[arg(long, default_value_t = 1000)]
        count: usize,
        /// Write modules for the SPIR-V passes instead of DXIL, and no engine shader.
        #[arg(long)]
        kernels: bool,
    },
    /// Writes modules just below each limit, and just past it. A file's name is the limit's.
    Limits {
        /// The folder in which to make the folders `below` and `past`.
        out: PathBuf,
    },
    /// Runs random lists of passes on generated programs, and prints each failure, shrunk.
    Hunt {
        /// How many programs.
        #[arg(long, default_value_t = 1000)]
        count: u64,
        /// The seed of the first.
        #[arg(long, default_value_t = 0)]
        seed: u64,
    },
    /// Shrinks a shader on which passes go wrong, and prints it.
    Reduce {
        /// A container, bitcode or text.
        file: PathBuf,
        /// The passes; without this, the default pipeline.
        #[arg(long, value_delimiter = ',')]
        passes: Option<Vec<shaderkiln::Pass>>,
    },
    /// Plants each kind of fault once in each shader, and counts how many the interpreter catches.
    Mutants {
        /// Containers, bitcode or text.
        files: Vec<PathBuf>,
        /// Fail if less than this percentage is caught.
        #[arg(long, default_value_t = 0.0)]
        at_least: f64,
        /// List the faults that were missed.
        #[arg(long)]
        each: bool,
    },
}

fn main() -> Result<ExitCode> {
    let is_good = match Command::parse() {
        Command::Shaders { out, count, size, seed, random } => {
            let recipe = |seed| if random { Recipe::random(seed) } else { Recipe::engine(seed, size) };
            fs::create_dir_all(&out)?;
            let seeds = (seed..seed + count).into_par_iter();
            seeds.try_for_each(|seed| write_shader(&out.join(format!("synth_{seed:06}.bc")), recipe(seed)))?;
            true
        }
        Command::Registers { out, files } => write_registers(&out, &files).map(|()| true)?,
        Command::Shapes { out, count, kernels } => write_shapes(&out, count, kernels).map(|()| true)?,
        Command::Limits { out } => limits::write_all(&out).map(|()| true)?,
        Command::Hunt { count, seed } => hunt(seed, count),
        Command::Reduce { file, passes } => {
            let (bytes, arena) = (fs::read(file)?, Arena::default());
            let trial = Trial { passes, seed: 0, effort: Effort::FULL };
            trial.run(&read(&bytes, &arena)?).inspect_err(|case| println!("{case}")).is_ok()
        }
        Command::Mutants { files, at_least, each } => mutants(&files, each)? >= at_least,
    };
    Ok(if is_good { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn write_registers(out: &Path, files: &[PathBuf]) -> Result<()> {
    fs::create_dir_all(out)?;
    for (number, file) in files.iter().enumerate() {
        let (bytes, arena) = (fs::read(file)?, Arena::default());
        match dxbc::convert(&Container::parse(&bytes)?, &arena, false) {
            Ok(dxbc::Converted { mut module, .. }) => {
                synth::finish(&mut module)?;
                write(&out.join(format!("{number:06}.bc")), &mut module)?;
            }
            Err(error) => eprintln!("{}: {error}", file.display()),
        }
    }
    Ok(())
}

fn write_shapes(out: &Path, count: usize, are_kernels: bool) -> Result<()> {
    fs::create_dir_all(out)?;
    for shape in Shape::ALL {
        let (source, arena) =
            (if are_kernels { shape.kernel_text(count) } else { shape.text(count) }, Arena::default());
        write(&out.join(format!("{shape:?}.bc")), &mut text::read(source.as_bytes(), &arena)?)?;
    }
    if are_kernels { Ok(()) } else { write_shader(&out.join("Engine.bc"), Recipe::engine(0, 8 * count)) }
}

fn write_shader(path: &Path, recipe: Recipe) -> Result<()> {
    write(path, &mut recipe.finished(&Arena::default())?)
}

fn write(path: &Path, module: &mut Module<'_>) -> Result<()> {
    let mut code = Vec::new();
    bitcode::write(module, false, &mut code)?;
    Ok(fs::write(path, code)?)
}

fn read<'a>(bytes: &'a [u8], arena: &'a Arena) -> Result<Module<'a>> {
    Ok(if bytes.starts_with(container::MAGIC) {
        let part = Container::parse(bytes)?.find(tag::PROGRAM).ok_or("the container has no DXIL part")?;
        bitcode::read(Program::parse(part)?.bitcode, arena)?
    } else if bytes.starts_with(b"BC") {
        bitcode::read(bytes, arena)?
    } else {
        text::read(bytes, arena)?
    })
}

fn hunt(first: u64, count: u64) -> bool {
    // A panic is reported with its case, and shrinking repeats it many times.
    let (report, once) = (std::panic::take_hook(), std::sync::Once::new());
    std::panic::set_hook(Box::new(move |panic| once.call_once(|| report(panic))));
    let outcomes: Vec<Option<bool>> = (first..first + count)
        .into_par_iter()
        .map(|seed| {
            let arena = Arena::default();
            let outcome = Trial::random(seed).run(&Recipe::random(seed).module(&arena));
            outcome.inspect_err(|case| println!("; seed {seed}\n{case}")).ok()
        })
        .collect();
    let [same, unjudged, failed] =
        [Some(true), Some(false), None].map(|it| outcomes.iter().filter(|&&o| o == it).count());
    println!("; {same} the same, {unjudged} not judged, {failed} failed");
    failed == 0
}

/// Returns the percentage that was caught.
fn mutants(files: &[PathBuf], lists_each: bool) -> Result<f64> {
    let plant_all = |(seed, file): (usize, &PathBuf)| -> Result<Vec<(Mutation, bool)>> {
        let (bytes, arena, mut random) = (fs::read(file)?, Arena::default(), fastrand::Rng::with_seed(seed as u64));
        let module = read(&bytes, &arena)?;
        let plant = |&mutation: &Mutation| {
            let (mutant, place) = mutation.plant(&module, &mut random)?;
            let comparison = compare(&module, &mutant, 0);
            let is_caught = matches!(comparison, Comparison::Differs(_));
            if lists_each && !is_caught {
                println!("{}: {mutation:?} in {place}: {comparison:?}", file.display());
            }
            Some((mutation, is_caught))
        };
        Ok(Mutation::ALL.iter().filter_map(plant).collect())
    };
    let outcomes = files.par_iter().enumerate().map(plant_all).collect::<Result<Vec<_>>>()?.concat();
    let report = |name: &str, kinds: &[Mutation]| {
        let planted = outcomes.iter().filter(|(kind, _)| kinds.contains(kind));
        let (caught, planted) = (planted.clone().filter(|outcome| outcome.1).count(), planted.count());
        let percentage = 100.0 * caught as f64 / planted.max(1) as f64;
        println!("{name:<12} {caught:>5} of {planted:>5} caught {percentage:>5.1}%");
        percentage
    };
    Mutation::ALL.iter().for_each(|&kind| _ = report(&format!("{kind:?}"), &[kind]));
    Ok(report("All", Mutation::ALL))
}
