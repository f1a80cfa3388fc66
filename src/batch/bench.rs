//! The speed of each stage and pass, of archives and of permutations, on shaders that are in memory.

use std::num::NonZero;
use std::time::Instant;

use serde::Serialize;

use super::summary::add_timings;
use super::survey::survey;
use super::{Error, Record, Schedule, Sources, StepTotal};
use crate::pack::{Archive, write};
use crate::{Optimized, Optimizer, Options, Outcome};

/// No more shaders are taken once those in memory have this many bytes.
const MAX_BYTES: u64 = 256 << 20;

/// What to time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Job {
    /// Each stage and pass of the optimizer.
    Optimize,
    /// Packing the shaders as they are, loading the archive's tables, and decoding all of it.
    Pack,
    /// Preparing each shader, and each stage and pass of one permutation with these names and values.
    Specialize(Vec<(String, String)>),
}

/// The speed of each step of a job, on one thread, without reading or writing files.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Benchmark {
    /// The shaders that were timed. Those that fail or are passed through are not.
    pub shaders: u64,
    /// Shaders that were not timed, because those before them filled 256 MiB.
    pub left_out: u64,
    /// The bytes of those timed.
    pub bytes: u64,
    /// Their instructions, as they came.
    pub instructions: u64,
    /// How often all were run, after once to warm up.
    pub repeats: usize,
    /// Each stage and pass.
    pub steps: Vec<Speed>,
    /// The whole way, in runs of its own without the steps' clocks.
    pub total: Speed,
}

/// The median time of a step over all the shaders, and the rates that follow from it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Speed {
    /// The stage or pass.
    pub name: &'static str,
    /// The time.
    pub seconds: f64,
    /// Shaders in a second.
    pub shaders_per_second: f64,
    /// Millions of input bytes in a second.
    pub megabytes_per_second: f64,
    /// Nanoseconds for each instruction of the input.
    pub nanoseconds_per_instruction: f64,
}

/// The name and the seconds of each step of one run.
type Times = Vec<(&'static str, f64)>;

/// Times the optimizer on the sources. `observe` gets each file's record from the run that warms up.
pub fn bench(
    sources: &Sources,
    options: &Options,
    repeats: NonZero<usize>,
    observe: impl FnMut(&Record),
) -> Result<Benchmark, Error> {
    bench_job(&Job::Optimize, sources, options, repeats, observe)
}

/// [`bench()`], for any job.
pub fn bench_job(
    job: &Job,
    sources: &Sources,
    options: &Options,
    repeats: NonZero<usize>,
    mut observe: impl FnMut(&Record),
) -> Result<Benchmark, Error> {
    let (mut shaders, mut bytes, mut instructions, mut left_out) = (Vec::new(), 0, 0, 0);
    let examine = |optimizer: &mut Optimizer, bytes: &[u8], record: &mut Record| {
        let mut note = |optimized: Optimized<'_>| {
            record.facts.set_optimized(&optimized);
            match optimized.outcome {
                Outcome::PassedThrough(_) => matches!(job, Job::Pack),
                outcome => matches!(outcome, Outcome::Changed | Outcome::Unchanged),
            }
        };
        let is_timed = match job {
            Job::Specialize(values) if crate::may_be_shader(bytes) => {
                specialize(optimizer, bytes, options, values, note)?.1
            }
            Job::Specialize(_) => false,
            _ => note(optimizer.optimize(bytes, options)?),
        };
        Ok(is_timed.then(|| bytes.to_vec()))
    };
    let schedule = Schedule { threads: NonZero::new(1), ..Schedule::default() };
    survey(sources, &schedule, examine, |(record, shader)| {
        observe(&record);
        match shader.flatten() {
            Some(_) if bytes >= MAX_BYTES => left_out += 1,
            Some(shader) => {
                bytes += record.facts.before.bytes;
                instructions += record.facts.before.instructions;
                shaders.push(shader);
            }
            None => {}
        }
    })?;

    let mut optimizer = Optimizer::new();
    optimizer.set_parallel(false);
    let one_thread = schedule.pool()?;
    let mut run = |timed| -> Result<(f64, Times), Error> {
        optimizer.set_timed(timed);
        let start = Instant::now();
        let times = match job {
            Job::Optimize => time_optimizing(&mut optimizer, &shaders, options),
            Job::Pack => one_thread.install(|| time_packing(&shaders)).map_err(|it| Error::Refused(it.to_string()))?,
            Job::Specialize(values) => time_specializing(&mut optimizer, &shaders, options, values),
        };
        Ok((start.elapsed().as_secs_f64(), times))
    };
    run(false)?;
    let (totals, runs): (Vec<f64>, Vec<Times>) =
        (0..repeats.get()).map(|_| Ok((run(false)?.0, run(true)?.1))).collect::<Result<_, Error>>()?;

    let speed = |name, mut times: Vec<f64>| {
        times.sort_by(f64::total_cmp);
        let seconds = times[times.len() / 2];
        Speed {
            name,
            seconds,
            shaders_per_second: shaders.len() as f64 / seconds,
            megabytes_per_second: bytes as f64 / 1e6 / seconds,
            nanoseconds_per_instruction: seconds * 1e9 / instructions as f64,
        }
    };
    let all_of = |name| runs.iter().flatten().filter(|step| step.0 == name).map(|step| step.1).collect();
    let steps = runs[0].iter().map(|&(name, _)| speed(name, all_of(name))).collect();
    let (shaders, total) = (shaders.len() as u64, speed("total", totals));
    Ok(Benchmark { shaders, left_out, bytes, instructions, repeats: repeats.get(), steps, total })
}

fn times_of(steps: Vec<StepTotal>) -> impl Iterator<Item = (&'static str, f64)> {
    steps.into_iter().map(|step| (step.name, step.seconds))
}

fn time_optimizing(optimizer: &mut Optimizer, shaders: &[Vec<u8>], options: &Options) -> Times {
    let mut steps = Vec::new();
    for group in shaders.chunks(Optimizer::GROUP) {
        optimizer.optimize_many(group, options).flatten().for_each(|done| add_timings(&mut steps, done.timings, true));
    }
    times_of(steps).collect()
}

fn time_specializing(
    optimizer: &mut Optimizer,
    shaders: &[Vec<u8>],
    options: &Options,
    values: &[(String, String)],
) -> Times {
    let mut steps = Vec::new();
    let mut add = |done: Optimized<'_>| add_timings(&mut steps, done.timings, true);
    let preparing = shaders.iter().flat_map(|shader| specialize(optimizer, shader, options, values, &mut add));
    let preparing = preparing.map(|(seconds, ())| seconds).sum();
    [("prepare", preparing)].into_iter().chain(times_of(steps)).collect()
}

/// Hands `take` one permutation of `shader`. Gives the seconds that preparing took, and what `take` gave.
fn specialize<T>(
    optimizer: &mut Optimizer,
    shader: &[u8],
    options: &Options,
    values: &[(String, String)],
    take: impl FnOnce(Optimized<'_>) -> T,
) -> crate::Result<(f64, T)> {
    let start = Instant::now();
    let shader = optimizer.prepare(shader, options)?;
    let (seconds, mut permutation) = (start.elapsed().as_secs_f64(), shader.permutation());
    values.iter().try_for_each(|(name, value)| permutation.set(name, value).map(drop))?;
    Ok((seconds, take(optimizer.specialize(&permutation)?)))
}

fn time_packing(shaders: &[Vec<u8>]) -> Result<Times, write::Error> {
    let files = Vec::from_iter(shaders.iter().enumerate().map(|(number, shader)| (format!("{number:08}"), shader)));
    let mut start = Instant::now();
    let mut lap = |name| (name, std::mem::replace(&mut start, Instant::now()).elapsed().as_secs_f64());
    let (packed, packing) = (write::pack_bytes(&files, &[])?, lap("pack"));
    let archive = Archive::open(&packed.bytes)?;
    archive.preload()?;
    let (loading, mut decoder) = (lap("load tables"), archive.decoder());
    archive.entries().try_for_each(|entry| decoder.to_vec(entry).map(drop))?;
    Ok(vec![packing, loading, lap("unpack")])
}
