//! Compares shaders before and after a rewrite.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use crate::shaders;
use crate::worker::Job;

enum Verdict {
    Passes,
    /// The input does not work either, so the rewrite is not to blame.
    InputFails(anyhow::Error),
    Fails(anyhow::Error),
}

/// Prints each failure and a summary, and says whether the rewrite broke nothing.
pub fn compare(before: &Path, after: &Path, job: &Job) -> Result<bool> {
    let mut outputs: HashMap<PathBuf, PathBuf> = shaders(after)?.into_iter().map(|s| (s.name, s.path)).collect();
    let mut pairs = Vec::new();
    for input in shaders(before)? {
        let output = if after.is_file() { Some(after.to_owned()) } else { outputs.remove(&input.name) };
        let output = output.with_context(|| format!("{} has no output", input.path.display()))?;
        pairs.push((input, output));
    }
    let verdicts = pairs.par_iter().map(|(input, output)| {
        let verdict = judge(&input.path, output, job);
        match &verdict {
            Verdict::Passes => {}
            Verdict::InputFails(error) => println!("input fails {}: {error}", input.name.display()),
            Verdict::Fails(error) => println!("FAILED {}: {error}", input.name.display()),
        }
        verdict
    });
    let verdicts: Vec<Verdict> = verdicts.collect();
    let passed = verdicts.iter().filter(|verdict| matches!(verdict, Verdict::Passes)).count();
    let failed = verdicts.iter().filter(|verdict| matches!(verdict, Verdict::Fails(_))).count();
    println!("{passed} pass, {failed} fail, {} inputs fail by themselves", verdicts.len() - passed - failed);
    // Without a driver or a validator every input fails, which must not look like success.
    ensure!(passed > 0 || failed > 0, "no input works");
    Ok(failed == 0)
}

fn judge(input: &Path, output: &Path, job: &Job) -> Verdict {
    let known = if job.execute { fs::read(input.with_extension("expected")).ok() } else { Some(Vec::new()) };
    let Some(expected) = known else {
        return match job.run(input, None) {
            Ok(expected) => gives(output, &expected, job).map_or_else(Verdict::Fails, |()| Verdict::Passes),
            Err(error) => Verdict::InputFails(error),
        };
    };
    // The right result is known, so the input has to run only if the output fails.
    let Err(failure) = gives(output, &expected, job) else { return Verdict::Passes };
    gives(input, &expected, job).map_or_else(Verdict::InputFails, |()| Verdict::Fails(failure))
}

fn gives(shader: &Path, expected: &[u8], job: &Job) -> Result<()> {
    let buffers = job.run(shader, None)?;
    ensure!(buffers.len() == expected.len(), "{} bytes of results, not {}", buffers.len(), expected.len());
    let words = bytemuck::pod_collect_to_vec::<u8, u32>;
    let mut pairs = words(&buffers).into_iter().zip(words(expected)).enumerate();
    match pairs.find(|(_, (got, expected))| got != expected) {
        Some((index, (got, expected))) => bail!("wrong value: word {index} is {got:#x}, not {expected:#x}"),
        None => Ok(()),
    }
}
