//! The command: all that prints, exits or reads the environment is here.

mod args;
mod console;
mod inputs;
mod manual;
mod opt;
mod pack;
mod specialize;
mod tables;

use std::num::NonZero;
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use shaderkiln::Optimizer;
use shaderkiln::batch::{self, Error, Failure, Mapping, Schedule, Sources};

use args::{Command, Run};
use console::{Console, print, printable, warn};

#[derive(Clone, Copy)]
enum Exit {
    Done = 0,
    Failed = 1,
    WrongUsage = 2,
    Interrupted = 130,
}

impl Exit {
    fn of(console: &Console) -> Self {
        if console.any_failed { Self::Failed } else { Self::Done }
    }
}

impl Run {
    fn schedule(&self) -> Schedule {
        // SAFETY: the manual says that inputs must not change during a run, as it is with any compiler or linker.
        let mapping = unsafe { Mapping::large_files() };
        Schedule { threads: self.jobs.and_then(|jobs| NonZero::new(jobs.into())), mapping, ..Schedule::default() }
    }
}

pub fn main() -> ExitCode {
    // Each thread that starts calls glibc's allocator once, which would set aside 64 MB of addresses for it. Sixteen
    // threads would then not fit under a cap of 1 GB.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: this only sets a number, and no other thread runs yet.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
    // A panic on a shader comes back as that shader's failure, and is reported once, in its place.
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| {}));
    }
    let (exit, message) = match std::panic::catch_unwind(|| run(Command::parse())) {
        Ok(Ok(exit)) => return ExitCode::from(exit as u8),
        Ok(Err(error @ Error::Refused(_))) => (Exit::WrongUsage, error.to_string()),
        Ok(Err(error)) => (Exit::Failed, error.to_string()),
        Err(_) => (Exit::Failed, "a fault in shaderkiln ended the run; set RUST_BACKTRACE=1 to see where".to_owned()),
    };
    warn(&format!("shaderkiln: {}\n", printable(&message)));
    ExitCode::from(exit as u8)
}

fn run(command: Command) -> Result<Exit, Error> {
    let text = match command {
        Command::Opt(args) => return opt::run(*args),
        Command::Specialize(args) => return specialize::run(*args),
        Command::Pack(args) => return pack::pack(args),
        Command::Unpack(args) => return pack::unpack(args),
        Command::Dis { file } => return disassemble(&file),
        Command::Check { run, inputs } => {
            return survey(&inputs.sources()?.0, run.quiet, "check", None, |sources, observe| {
                let summary = batch::check(sources, &run.schedule(), observe)?;
                Ok(if run.quiet { String::new() } else { tables::checked(&summary) })
            });
        }
        Command::Stats { json, run, inputs } => {
            return survey(&inputs.sources()?.0, run.quiet, "stats", None, |sources, observe| {
                let census = batch::stats(sources, &run.schedule(), observe)?;
                Ok(if json { as_json(&census) } else { tables::census(&census) })
            });
        }
        Command::Bench { json, repeat, pack, set, shader, inputs } => {
            let job = match (pack, set.is_empty()) {
                (true, _) => batch::Job::Pack,
                (_, true) => batch::Job::Optimize,
                (_, false) => batch::Job::Specialize(set),
            };
            let options = shader.options();
            return survey(&inputs.sources()?.0, false, "bench", Some(&options), |sources, observe| {
                let benchmark = batch::bench_job(&job, sources, &options, repeat, observe)?;
                Ok(if json { as_json(&benchmark) } else { tables::benchmark(&benchmark) })
            });
        }
        Command::Passes => tables::passes().into_bytes(),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man => manual::page().map_err(|source| Error::Io { path: "-".into(), source })?,
    };
    print(text).map(|()| Exit::Done)
}

/// Runs a command that only reads, and prints the text that it gives.
fn survey(
    sources: &Sources,
    quiet: bool,
    command: &'static str,
    options: Option<&shaderkiln::Options>,
    work: impl FnOnce(&Sources, &mut dyn FnMut(&batch::Record)) -> Result<String, Error>,
) -> Result<Exit, Error> {
    let mut console = Console::new(sources, quiet, command, options);
    let text = work(sources, &mut |record| console.observe(record));
    console.finish();
    let text = text?;
    console.warn_if_idle();
    print(text).map(|()| Exit::of(&console))
}

fn disassemble(file: &Path) -> Result<Exit, Error> {
    let mut console = Console::new(&Sources::default(), true, "dis", None);
    let bytes =
        if inputs::is_standard_stream(file) { Ok(inputs::read_standard_input()?) } else { batch::read_shader(file) };
    match bytes.and_then(|bytes| Optimizer::new().disassemble(&bytes).map_err(Failure::from)) {
        Ok(text) => print(text)?,
        Err(failure) => console.fail(file, &failure),
    }
    Ok(Exit::of(&console))
}

fn as_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).expect("every key is text") + "\n"
}
