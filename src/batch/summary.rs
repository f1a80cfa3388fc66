//! The totals of a run.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;

use super::{Origin, Permutations, Record, Side, Status};
use crate::Timing;

/// The totals of a run.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// How many files had each outcome.
    pub files: Files,
    /// How many shaders were passed through, for each reason.
    pub passed_through: BTreeMap<Cow<'static, str>, u64>,
    /// How many shaders had only their container changed, for each reason.
    pub code_kept: BTreeMap<Cow<'static, str>, u64>,
    /// How many shaders behaved the same before and after.
    pub verified: u64,
    /// How many shaders verification could not judge, for each reason.
    pub not_judged: BTreeMap<Cow<'static, str>, u64>,
    /// The shaders as they came. Files that failed or are no shaders do not count.
    pub before: Totals,
    /// The same shaders as they left.
    pub after: Totals,
    /// Results taken from a file of this run with the same contents.
    pub duplicates: u64,
    /// Results taken from the cache.
    pub cache_hits: u64,
    /// Outputs that were there already.
    pub up_to_date: u64,
    /// PDBs that have no output because debug info is stripped. They are among the skipped files.
    pub left_out: u64,
    /// Containers whose digest matched nothing, and was replaced.
    pub wrong_digests: u64,
    /// Outputs of earlier runs that were removed because their input has gone.
    pub pruned: u64,
    /// The steps, if they were timed, in the order of their first use. What they removed adds up to what the shaders
    /// lost: a step named `cache` stands for the results that came from there.
    pub steps: Vec<StepTotal>,
    /// What a run that specializes says of its permutations.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permutations: Option<Permutations>,
    /// The number of threads.
    pub threads: usize,
    /// The wall time.
    pub seconds: f64,
    /// Why the cache could not keep some result. The outputs are right all the same.
    pub cache_error: Option<String>,
}

/// How many files had each outcome. See [`Status`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Files {
    /// Shaders whose output differs.
    pub changed: u64,
    /// Shaders with nothing to gain.
    pub unchanged: u64,
    /// Shaders that cannot be rewritten safely.
    pub passed_through: u64,
    /// Other files.
    pub not_a_shader: u64,
    /// Pipes, devices, links that are not followed, and PDBs that are left out.
    pub skipped: u64,
    /// Failures.
    pub failed: u64,
}

/// The size of many shaders.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Totals {
    /// Bytes of the whole files.
    pub bytes: u64,
    /// Instructions.
    pub instructions: u64,
    /// Casts that keep every bit.
    pub casts: u64,
}

/// The cost and the gain of one stage or pass, over many shaders.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StepTotal {
    /// The stage or pass.
    pub name: &'static str,
    /// The shaders that it ran on. Duplicates do not count.
    pub shaders: u64,
    /// Its time, added over all threads.
    pub seconds: f64,
    /// The instructions that it removed, less those that it added. Duplicates count.
    pub instructions_removed: i64,
}

impl Files {
    /// The shaders that did not fail.
    pub fn shaders(&self) -> u64 {
        self.changed + self.unchanged + self.passed_through
    }

    /// All files.
    pub fn total(&self) -> u64 {
        self.shaders() + self.not_a_shader + self.skipped + self.failed
    }
}

impl Totals {
    fn add(&mut self, side: &Side) {
        self.bytes += side.bytes;
        self.instructions += side.instructions;
        self.casts += side.casts;
    }
}

impl Summary {
    pub(super) fn add(&mut self, record: &Record) {
        let facts = &record.facts;
        let (count, is_shader) = match facts.status {
            Status::Changed => (&mut self.files.changed, true),
            Status::Unchanged => (&mut self.files.unchanged, true),
            Status::PassedThrough => (&mut self.files.passed_through, true),
            Status::NotAShader => (&mut self.files.not_a_shader, false),
            Status::Skipped => (&mut self.files.skipped, false),
            Status::Failed => (&mut self.files.failed, false),
        };
        *count += 1;
        self.up_to_date += u64::from(record.output.is_some() && !record.written);
        self.left_out += u64::from(record.is_left_out());
        if !is_shader {
            return;
        }
        self.before.add(&facts.before);
        self.after.add(&facts.after);
        self.wrong_digests += u64::from(facts.wrong_digest);
        self.verified += u64::from(facts.verified);
        self.duplicates += u64::from(record.origin == Origin::Duplicate);
        self.cache_hits += u64::from(record.origin == Origin::Cache);
        let reasons =
            if facts.status == Status::PassedThrough { &mut self.passed_through } else { &mut self.code_kept };
        for (counts, reason) in [(reasons, &facts.reason), (&mut self.not_judged, &facts.not_judged)] {
            if let Some(reason) = reason {
                *counts.entry(reason.clone()).or_default() += 1;
            }
        }
        add_timings(&mut self.steps, &record.timings, record.origin == Origin::Computed);
    }

    /// Adds a step for what was removed from the shaders that came from the cache, which no step of this run did.
    pub(super) fn credit_cache(&mut self) {
        let credited: i64 = self.steps.iter().map(|step| step.instructions_removed).sum();
        let instructions_removed = self.before.instructions as i64 - self.after.instructions as i64 - credited;
        self.steps.push(StepTotal { name: "cache", shaders: self.cache_hits, seconds: 0.0, instructions_removed });
    }
}

/// Adds one shader's timings. A step that is new goes after the one that it followed, which keeps them in order.
pub(super) fn add_timings(steps: &mut Vec<StepTotal>, timings: &[Timing], has_run: bool) {
    let mut next = 0;
    for timing in timings {
        let name = timing.step.name();
        let index = steps.iter().position(|step| step.name == name).unwrap_or_else(|| {
            steps.insert(next, StepTotal { name, shaders: 0, seconds: 0.0, instructions_removed: 0 });
            next
        });
        steps[index].shaders += u64::from(has_run);
        steps[index].seconds += timing.time.as_secs_f64();
        steps[index].instructions_removed += timing.removed;
        next = index + 1;
    }
}
