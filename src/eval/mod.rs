//! The interpreter behind `--verify` and the property tests. `docs/verify.md` says what it sees and what it does not.
//!
//! Both modules run on eight lanes with the same made-up inputs, and each lane's effects are compared. Values that
//! are undefined in the first module may be anything in the second.

mod callee;
mod cell;
mod code;
mod constants;
mod expression;
mod inputs;
mod kernels;
mod machine;
mod memory;
mod program;
mod schedule;
mod shapes;
mod spirv;
#[cfg(test)]
mod tests;
mod trace;

use foldhash::HashMap;

use crate::dxil::constant_buffers::Contents;
use crate::ir::Module;
use cell::{Taint, mix};
use inputs::{Inputs, Landmarks};
use machine::{Machine, Run, Stop};
use program::{Program, Root};

/// What running two modules has shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// Every function that can be called from outside ran to its end, and no run differed.
    Same,
    /// The first differing effect.
    Differs(String),
    /// No run differed, but some function never ran to its end; why not.
    NotJudged(&'static str),
}

/// How hard to look. Work is counted in instructions run, never in time, so the verdict is the same on every machine.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// The runs that a function gets, if the work allows.
    runs: u64,
    /// The same, while some block has not been reached.
    most_runs: u64,
    /// The most work for one function once a run has finished, beyond running each instruction `runs` times.
    work: u64,
    /// The most that is added to that while no run has finished.
    extra_work: u64,
}

impl Effort {
    /// What `--verify` spends.
    pub const FULL: Self = Self { runs: 96, most_runs: 400, work: 150_000, extra_work: 4_000_000 };
    /// For many small programs, where another program is worth more than another run.
    #[cfg(feature = "internals")]
    pub const QUICK: Self = Self { runs: 12, most_runs: 24, work: 10_000, extra_work: 20_000 };
}

/// Runs both modules, which must pass the verifier, on inputs drawn from `seed`.
pub fn compare(before: &Module<'_>, after: &Module<'_>, seed: u64) -> Comparison {
    compare_with(before, after, seed, Effort::FULL)
}

/// [`compare`], with another effort.
pub fn compare_with(before: &Module<'_>, after: &Module<'_>, seed: u64, effort: Effort) -> Comparison {
    compare_all(before, after, seed, effort, &Contents::default())
}

/// [`compare`], where the constant buffers of both modules hold `given`.
pub fn compare_given(before: &Module<'_>, after: &Module<'_>, seed: u64, given: &Contents) -> Comparison {
    compare_all(before, after, seed, Effort::FULL, given)
}

fn compare_all(before: &Module<'_>, after: &Module<'_>, seed: u64, effort: Effort, given: &Contents) -> Comparison {
    let (plain_before, plain_after) = match (spirv::expand(before), spirv::expand(after)) {
        (Ok(before), Ok(after)) => (before, after),
        (Err(_), _) => return Comparison::NotJudged("it has a SPIR-V intrinsic in a form that is not known"),
        (_, Err(fault)) => return Comparison::Differs(fault),
    };
    let (before, after) = (plain_before.as_ref().unwrap_or(before), plain_after.as_ref().unwrap_or(after));
    // Passes may have removed all that showed the dialect, but both must run by the same rules.
    let alike = (after.is_dialect_known != before.is_dialect_known)
        .then(|| Module { is_dialect_known: before.is_dialect_known, ..after.clone() });
    let (before, after) = match (Program::of(before), Program::of(alike.as_ref().unwrap_or(after))) {
        (Ok(before), Ok(after)) => (before, after),
        (Err(reason), _) | (_, Err(reason)) => return Comparison::NotJudged(reason),
    };
    let (roots, landmarks) = (before.roots(), Landmarks::of(before.module));
    if roots.is_empty() && !before.functions.is_empty() {
        return Comparison::NotJudged("none of its functions can be called from outside");
    }
    let counterparts: HashMap<u64, Root<'_>> =
        after.roots().into_iter().map(|it| (after.keys[it.function], it)).collect();
    let blocks = before.module.bodies.iter().map(|body| body.block_count()).sum();
    let mut pair = Pair { before: &before, after: &after, landmarks: &landmarks, given, reached: vec![false; blocks] };
    let mut verdict = Comparison::Same;
    for root in roots {
        let outcome = match counterparts.get(&before.keys[root.function]) {
            Some(&counterpart) => pair.compare([root, counterpart], seed, effort),
            None => Comparison::Differs("it is gone".into()),
        };
        match outcome {
            Comparison::Differs(how) => {
                let name = before.module.globals[root.function].name.escape_ascii();
                return Comparison::Differs(format!("in @{name}, {how}"));
            }
            Comparison::NotJudged(_) => verdict = outcome,
            Comparison::Same => {}
        }
    }
    verdict
}

struct Pair<'m> {
    before: &'m Program<'m>,
    after: &'m Program<'m>,
    landmarks: &'m Landmarks,
    given: &'m Contents,
    /// The blocks of the first module that some run has reached.
    reached: Vec<bool>,
}

impl<'m> Pair<'m> {
    fn compare(&mut self, [old, new]: [Root<'m>; 2], seed: u64, effort: Effort) -> Comparison {
        let (size, new_size) = (self.before.size(old.function), self.after.size(new.function));
        let function = self.before.function(old.function);
        let own_blocks = function.first_block..function.first_block + function.body.block_count();
        // Little code has short loops, or endless ones.
        let (work, extra_work) = (effort.work.min(size * 400), effort.extra_work.min(size * size * 40));
        let budget = work + effort.runs * size;
        let mut allowance = budget / 16;
        let (mut verdict, mut work) = (Comparison::NotJudged(Stop::TooLong.reason()), 0);
        let mut inputs = Inputs::new(self.landmarks, self.given);
        for number in 0..effort.most_runs {
            let is_covered = || !self.reached[own_blocks.clone()].contains(&false);
            let is_done = match verdict {
                Comparison::Same => work > budget || number >= effort.runs && is_covered(),
                _ => work > budget + extra_work,
            };
            if is_done {
                break;
            }
            inputs.restart(mix(seed, number));
            let first = Machine::new(self.before, &mut inputs, Taint::DEFINED, allowance).run(old);
            first.reached.iter().for_each(|&block| self.reached[block] = true);
            work += first.steps;
            match (first.end, &verdict) {
                (Ok(()), _) => verdict = Comparison::Same,
                (Err(_), Comparison::Same) => {}
                (Err(stop), _) => {
                    verdict = Comparison::NotJudged(stop.reason());
                    allowance += if stop == Stop::TooLong { allowance / 2 } else { 0 };
                }
            }
            // The start of an unfinished run counts, but modern LLVM lets undefined behaviour change even that.
            let has_effects = first.traces.iter().any(|trace| !trace.is_empty());
            if first.end.is_err() && !(has_effects && self.before.module.is_dxil()) {
                continue;
            }
            let allowance = if first.end.is_ok() { 16 * (first.steps + new_size) } else { first.steps };
            let second = Machine::new(self.after, &mut inputs, Taint::UNDEFINED, allowance + 1000).run(new);
            if let Some(how) = self.difference(&first, &second) {
                return Comparison::Differs(format!("run {number}: {how}"));
            }
        }
        verdict
    }

    fn difference(&self, first: &Run<'m>, second: &Run<'m>) -> Option<String> {
        let is_whole = first.end.is_ok() && second.end.is_ok();
        for (lane, (old, new)) in first.traces.iter().zip(&second.traces).enumerate() {
            if let Some(mismatch) = trace::first_mismatch(old, new, is_whole) {
                return Some(format!("lane {lane}: {}", mismatch.describe(self.before)));
            }
        }
        first.end.ok()?;
        let new_fault = second.faults.iter().find(|fault| !first.faults.contains(fault));
        Some(format!("now {}", second.end.err().or(new_fault.copied())?.reason()))
    }
}
