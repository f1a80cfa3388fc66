//! The speed of each stage and pass, on shaders that are in memory.

use std::num::NonZero;
use std::time::Instant;

use serde::Serialize;

use super::summary::add_timings;
use super::survey::survey;
use super::{Error, Record, Schedule, Sources, StepTotal};
use crate::{Optimizer, Options, Outcome};

/// No more shaders are taken once those in memory have this many bytes.
const MAX_BYTES: u64 = 256 << 20;

/// The speed of each stage and pass, on one thread, without reading or writing files.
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

/// Times the optimizer on the sources. `observe` gets each file's record from the run that warms up.
pub fn bench(
    sources: &Sources,
    options: &Options,
    repeats: NonZero<usize>,
    mut observe: impl FnMut(&Record),
) -> Result<Benchmark, Error> {
    let (mut shaders, mut bytes, mut instructions, mut left_out) = (Vec::new(), 0, 0, 0);
    let examine = |optimizer: &mut Optimizer, bytes: &[u8], record: &mut Record| {
        let optimized = optimizer.optimize(bytes, options)?;
        record.facts.set_optimized(&optimized);
        Ok(matches!(optimized.outcome, Outcome::Changed | Outcome::Unchanged).then(|| bytes.to_vec()))
    };
    survey(sources, &Schedule { threads: NonZero::new(1), ..Schedule::default() }, examine, |(record, shader)| {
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
    let mut run = |timed| {
        let (start, mut steps) = (Instant::now(), Vec::new());
        optimizer.set_timed(timed);
        for group in shaders.chunks(Optimizer::GROUP) {
            optimizer
                .optimize_many(group, options)
                .flatten()
                .for_each(|done| add_timings(&mut steps, done.timings, true));
        }
        (start.elapsed().as_secs_f64(), steps)
    };
    run(false);
    let (totals, runs): (Vec<f64>, Vec<Vec<StepTotal>>) =
        (0..repeats.get()).map(|_| (run(false).0, run(true).1)).unzip();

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
    let times_of = |name| runs.iter().flatten().filter(|step| step.name == name).map(|step| step.seconds).collect();
    let steps = runs[0].iter().map(|step| speed(step.name, times_of(step.name))).collect();
    let (shaders, total) = (shaders.len() as u64, speed("total", totals));
    Ok(Benchmark { shaders, left_out, bytes, instructions, repeats: repeats.get(), steps, total })
}
