//! The properties that must hold for any program and any list of passes.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

use super::reduce;
use crate::analysis::verify;
use crate::dxil::rules;
use crate::eval::{Comparison, Effort, compare_with};
use crate::formats::{bitcode, text};
use crate::ir::Module;
use crate::passes::{self, Pass, Settings};

/// Some passes to try.
#[derive(Clone, Debug)]
pub struct Trial {
    /// The passes in order; `None` for the default pipeline.
    pub passes: Option<Vec<Pass>>,
    /// The seed of the interpreter's inputs.
    pub seed: u64,
    /// How hard the interpreter looks.
    pub effort: Effort,
}

/// A property that does not hold, and how that shows.
struct Failure(&'static str, String);

fn failure<E: ToString>(property: &'static str) -> impl Fn(E) -> Failure {
    move |cause| Failure(property, cause.to_string())
}

impl Trial {
    /// The default pipeline, or a few of its passes in any order.
    pub fn random(seed: u64) -> Self {
        let mut random = Rng::with_seed(!seed);
        let count = random.usize(..8).checked_sub(2).map(|count| count + 1);
        let passes = count.map(|count| (0..count).filter_map(|_| random.choice(Self::passes())).collect());
        Self::quick(passes, seed)
    }

    /// A trial for a small program.
    pub fn quick(passes: Option<Vec<Pass>>, seed: u64) -> Self {
        Self { passes, seed, effort: Effort::QUICK }
    }

    /// The passes that apply to every module.
    pub fn passes() -> Vec<Pass> {
        Pass::ALL.iter().copied().filter(|pass| !pass.is_for_spirv()).collect()
    }

    /// Checks that the passes keep the behaviour of `module`, the verifier's rules and DXIL's; that the default
    /// pipeline leaves nothing for a second run; and that the result survives bitcode and text. Says whether the
    /// interpreter could judge it. The error holds the failure, shrunk, as text.
    pub fn run(&self, module: &Module<'_>) -> Result<bool, String> {
        let Failure(property, _) = match self.check(module) {
            Ok(is_judged) => return Ok(is_judged),
            Err(failure) => failure,
        };
        let fails = |trial: &Self, module: &Module<'_>| trial.check(module).is_err_and(|it| it.0 == property);
        let (mut trial, mut module) = (self.clone(), module.clone());
        // The passes before the guilty one only prepare its input, and those after it do not matter.
        let mut prepared = module.clone();
        for &pass in self.passes.iter().flatten() {
            let alone = Self { passes: Some(vec![pass]), ..*self };
            if fails(&alone, &prepared) {
                (trial, module) = (alone, prepared);
                break;
            }
            if alone.optimize(&mut prepared).is_err() {
                break;
            }
        }
        let is_valid = |module: &Module<'_>| !module.is_dxil() || rules::faults(module).is_empty();
        let was_valid = is_valid(&module);
        let small = reduce(&module, |module| (!was_valid || is_valid(module)) && fails(&trial, module));
        let cause = trial.check(&small).err().map_or_else(String::new, |failure| failure.1);
        let names: Vec<&str> = trial.passes.iter().flatten().map(|pass| pass.name()).collect();
        let passes = if trial.passes.is_none() { "the default pipeline".into() } else { names.join(",") };
        Err(format!("; {passes}: {property}: {cause}\n{}", printed(&small).unwrap_or_else(|it| it.1)))
    }

    fn optimize(&self, module: &mut Module<'_>) -> Result<bool, Failure> {
        let run = AssertUnwindSafe(|| passes::run(module, self.passes.as_deref(), Settings::default()));
        let outcome = catch_unwind(run).map_err(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Failure("panics", message.unwrap_or_default().into())
        })?;
        outcome.map_err(failure("fails"))
    }

    fn check(&self, module: &Module<'_>) -> Result<bool, Failure> {
        verify(module).map_err(failure("is given broken IR"))?;
        let mut result = module.clone();
        self.optimize(&mut result)?;
        verify(&result).map_err(failure("breaks the IR"))?;
        if module.is_dxil() {
            let known = rules::faults(module);
            if let Some(new) = rules::faults(&result).iter().find(|new| known.iter().all(|old| old.rule != new.rule)) {
                return Err(Failure("breaks a rule of DXIL", new.describe(&result)));
            }
        }
        let comparison = compare_with(module, &result, self.seed, self.effort);
        if let Comparison::Differs(how) = comparison {
            return Err(Failure("changes behaviour", how));
        }
        let listing = printed(&result)?;
        let mut code = Vec::new();
        bitcode::write(&mut result.clone(), false, &mut code).map_err(failure("cannot be written"))?;
        let arena = crate::arena::Arena::default();
        let mut reread = bitcode::read(&code, &arena).map_err(failure("cannot be read back from bitcode"))?;
        let parsed = text::read(listing.as_bytes(), &arena).map_err(failure("cannot be read back from text"))?;
        for (property, copy) in [("is changed by bitcode", &reread), ("is changed by text", &parsed)] {
            let copy = printed(copy)?;
            if copy != listing {
                let mut pairs = listing.lines().zip(copy.lines());
                let (was, is) = pairs.find(|(was, is)| was != is).unwrap_or(("the end", "another end"));
                return Err(Failure(property, format!("`{was}` became `{is}`")));
            }
        }
        if self.passes.is_none() && self.optimize(&mut reread)? {
            return Err(Failure("leaves work for a second run", String::new()));
        }
        Ok(comparison == Comparison::Same)
    }
}

fn printed(module: &Module<'_>) -> Result<String, Failure> {
    let mut listing = Vec::new();
    text::write(&mut module.clone(), &mut listing).map_err(failure("cannot be printed"))?;
    Ok(String::from_utf8_lossy(&listing).into_owned())
}
