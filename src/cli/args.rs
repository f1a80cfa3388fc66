//! The command line. Help, the manual page and the completions all come from these definitions.

use std::num::NonZero;
use std::path::PathBuf;

use clap::{ArgGroup, Args, Parser, ValueEnum, ValueHint};
use shaderkiln::batch::{Glob, ReportFormat, Shard};
use shaderkiln::{Emit, Options, Pass, Passes, Strip};

use super::{pack, specialize};

const EXAMPLES: &str = "\
Examples:
  shaderkiln opt shaders -o cooked        Optimize a folder into another
  shaderkiln pack cooked -o cooked.kiln   Store it in one archive, for a game to read
  shaderkiln stats shaders                See what it holds, and what stripping would save
  shaderkiln check cooked                 Check digests, IR and DXIL's rules
  shaderkiln dis cooked/sky.dxil          Read one shader

Exit status: 0 done, 1 some file failed, 2 wrong usage, 130 interrupted.";

const OPT_EXAMPLES: &str = "\
Examples:
  shaderkiln opt shaders -o cooked --strip debug,reflection --report cook.html
  shaderkiln opt shaders -o cooked --cache kiln-cache --shard 3/8
  shaderkiln opt @changed.txt --base shaders -o cooked --depfile cooked.d
  shaderkiln opt shaders --in-place --passes none --sign
  shaderkiln opt sky.dxil -o - --passes mem2reg,dce --emit ll";

/// A fast batch optimizer for game shader caches
#[derive(Parser)]
#[command(name = "shaderkiln", version, after_help = EXAMPLES)]
pub enum Command {
    /// Optimize shaders. What is no shader, or cannot be rewritten safely, is copied
    #[command(after_help = OPT_EXAMPLES)]
    Opt(Box<Opt>),
    /// Bake values into shaders whose options are fields of a constant buffer, or placeholders
    #[command(after_help = specialize::EXAMPLES)]
    Specialize(Box<specialize::Specialize>),
    /// Store files in one small archive, from which a game can take any shader. Changes no byte of them
    #[command(after_help = pack::PACK_EXAMPLES)]
    Pack(pack::Pack),
    /// Write out the files of an archive
    #[command(after_help = pack::UNPACK_EXAMPLES)]
    Unpack(pack::Unpack),
    /// Print a shader as LLVM text, and DXBC as its own assembly
    Dis {
        /// The shader, or - for standard input
        file: PathBuf,
    },
    /// Check digests, the IR and DXIL's rules. Changes nothing
    Check {
        #[command(flatten)]
        run: Run,
        #[command(flatten)]
        inputs: Inputs,
    },
    /// Show what a cache holds and where its bytes go
    Stats {
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        run: Run,
        #[command(flatten)]
        inputs: Inputs,
    },
    /// Time each stage and pass on your own shaders, in memory and on one thread
    Bench {
        /// Print JSON
        #[arg(long)]
        json: bool,
        /// Take the median of this many runs
        #[arg(long, value_name = "N", default_value = "5")]
        repeat: NonZero<usize>,
        /// Time packing and unpacking instead
        #[arg(long, conflicts_with_all = ["set", "Shader"])]
        pack: bool,
        /// Time a permutation with this value instead. May be repeated
        #[arg(long, value_name = "NAME=VALUE", value_parser = specialize::assignment)]
        set: Vec<(String, String)>,
        #[command(flatten)]
        shader: Shader,
        #[command(flatten)]
        inputs: Inputs,
    },
    /// List the passes and the default pipeline
    Passes,
    /// Print completions for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page, in roff
    Man,
}

#[derive(Args)]
#[command(group(ArgGroup::new("destination").required(true)))]
pub struct Opt {
    /// The output: a folder; or, for one input, a file or - for standard output
    #[arg(short, long, value_name = "OUT", group = "destination")]
    pub output: Option<PathBuf>,
    /// Replace each shader that changes
    #[arg(long, group = "destination", conflicts_with_all = ["depfile", "prune"])]
    pub in_place: bool,
    /// Print the IR to standard error after each step of these passes that changes it; or after all
    #[arg(long, value_name = "LIST", value_parser = pass_list, conflicts_with = "in_place")]
    #[arg(num_args = 0..=1, default_missing_value = "all")]
    pub print_after: Option<PassList>,
    #[command(flatten)]
    pub run: Run,
    #[command(flatten)]
    pub shader: Shader,
    #[command(flatten)]
    pub inputs: Inputs,
    #[command(flatten)]
    pub cook: Cooking,
}

#[derive(Args)]
pub struct Run {
    /// The number of threads [default: one for each processor]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
    /// Print only failures and warnings
    #[arg(short, long)]
    pub quiet: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Inputs")]
pub struct Inputs {
    /// Files, folders, @LIST (a file with a path on each line), or - for standard input
    #[arg(value_name = "INPUT", required = true, help_heading = "Arguments")]
    pub paths: Vec<PathBuf>,
    /// Take only files that match. A pattern without a / matches at any depth
    #[arg(long, value_name = "GLOB")]
    pub include: Vec<Glob>,
    /// Leave out files and folders that match
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<Glob>,
    /// Name each file by its path from this folder
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub base: Option<PathBuf>,
    /// Take the I-th of N shares of the files, chosen by name
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// Follow links that lead out of an input folder
    #[arg(long)]
    pub follow_links: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Each shader")]
pub struct Shader {
    /// The passes in order, with commas between; or none. a+b repeats both until neither finds work
    #[arg(long, value_name = "LIST", default_value = "default")]
    passes: Passes,
    /// The form of the output
    #[arg(long, value_name = "FORM", default_value = "same")]
    emit: Form,
    /// Run each shader before and after, and fail on a difference
    #[arg(long)]
    verify: bool,
    /// Remove any of debug, reflection, private, root-signature, with commas between
    #[arg(long, value_name = "PARTS")]
    strip: Vec<Strip>,
    /// Sign every container that passes the check, not only those that came in signed
    #[arg(long)]
    sign: bool,
    /// Convert DXBC to DXIL, which Direct3D 11 cannot load
    #[arg(long)]
    convert_dxbc: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Cooking")]
pub struct Cooking {
    /// Write a report: FILE.json for programs, FILE.html for people. May be given twice
    #[arg(long, value_name = "FILE", value_parser = report, value_hint = ValueHint::FilePath)]
    pub report: Vec<(PathBuf, ReportFormat)>,
    /// Keep results in this folder for later runs. Processes may share it
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub cache: Option<PathBuf>,
    /// The cache's cap, such as 500MB or 2GiB
    #[arg(long, value_name = "SIZE", default_value = "2GiB", requires = "cache", value_parser = size)]
    pub cache_size: u64,
    /// Write what was read as a rule for Make or Ninja
    #[arg(long, value_name = "FILE")]
    pub depfile: Option<PathBuf>,
    /// The target of that rule [default: OUT]
    #[arg(long, value_name = "FILE", requires = "depfile")]
    pub depfile_target: Option<PathBuf>,
    /// Remove what earlier runs with --prune wrote to OUT, if its input has gone
    #[arg(long)]
    pub prune: bool,
    /// Optimize identical shaders again, as a benchmark should
    #[arg(long)]
    pub no_dedup: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Form {
    Same,
    Bc,
    Ll,
}

impl Shader {
    pub fn options(&self) -> Options {
        Options {
            passes: self.passes.clone(),
            emit: match self.emit {
                Form::Same => Emit::Same,
                Form::Bc => Emit::Bitcode,
                Form::Ll => Emit::Text,
            },
            verify: self.verify,
            strip: self.strip.iter().copied().collect(),
            sign: self.sign,
            convert_dxbc: self.convert_dxbc,
            ..Options::default()
        }
    }
}

/// An alias, so that clap does not take it for an option that is repeated.
type PassList = Vec<Pass>;

fn pass_list(text: &str) -> shaderkiln::Result<PassList> {
    if text == "all" { Ok(Pass::ALL.to_vec()) } else { text.split(',').map(str::parse).collect() }
}

fn report(text: &str) -> Result<(PathBuf, ReportFormat), &'static str> {
    let path = PathBuf::from(text);
    match path.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "json" => Ok((path, ReportFormat::Json)),
        Some(extension) if extension == "html" || extension == "htm" => Ok((path, ReportFormat::Html)),
        _ => Err("a report's name ends in .json or .html"),
    }
}

fn size(text: &str) -> Result<u64, parse_size::Error> {
    parse_size::parse_size(text)
}
