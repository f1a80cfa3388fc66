//! What `check` asks of a shader. Nothing is signed before it has passed the same test, in memory.

use super::facts::unknown_rules;
use super::failure::{wrong_digest, wrong_output};
use super::input::Input;
use super::job::{Job, Upkept};
use super::plan::{Plan, Signing};
use super::{Optimizer, Outcome, Reason, Signature, Step};
use crate::analysis::Verified;
use crate::arena::Arena;
use crate::dxil::rules::{self, Rule};
use crate::dxil::{self, Description, Summary, Survey};
use crate::formats::dxbc;
use crate::ir::Module;
use crate::{Error, ErrorKind, Result, analysis};

impl Optimizer {
    /// Checks the digest, the IR and DXIL's rules. A fault is an error. What is sound gives
    /// [`Outcome::Unchanged`]; what cannot be checked in full, [`Outcome::PassedThrough`].
    pub fn check(&mut self, input: &[u8]) -> Result<Outcome> {
        match self.with_input(input, check_file) {
            Ok(outcome) => outcome.map_or_else(|| self.check_within(input), Ok),
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                Ok(Outcome::PassedThrough(Reason::unsupported(&error)))
            }
            Err(error) => Err(error),
        }
    }
}

fn check_file<'a>(arena: &'a Arena, input: Input<'a>) -> Result<Outcome> {
    if input.container.is_some_and(|container| container.signature() == Signature::Wrong) {
        return Err(wrong_digest());
    }
    if let Some(container) = input.tokens() {
        dxbc::facts(&container)?;
        return Err(Error::unsupported("DXBC, to which DXIL's rules do not apply"));
    }
    let mut module = input.read(arena)?;
    if let Some(reason) = Description::of(&module).as_ref().and_then(unknown_rules) {
        return Ok(Outcome::PassedThrough(reason));
    }
    check_module(&mut module, Some(&input), false)?;
    Ok(Outcome::Unchanged)
}

/// Checks the IR and DXIL's rules. If the module's `file` is given, what that declares must follow from the code too.
fn check_module<'a>(module: &mut Module<'a>, file: Option<&Input<'a>>, parallel: bool) -> Result<()> {
    let verified = analysis::verify_with(module, parallel)?;
    if module.is_dxil() {
        let survey = Survey::with(module, parallel)?;
        let declared = file.zip(survey.description).map(|(file, description)| file.summary(&description));
        validate(module, &verified, &survey, declared, parallel)?;
    }
    if file.is_some_and(|file| file.container.is_some()) {
        check_target(module, Description::of(module).as_ref())?;
    }
    Ok(())
}

/// With nothing `declared`, only the code is judged.
fn validate<'a>(
    module: &Module<'a>,
    verified: &[Verified<'a>],
    survey: &Survey<'a>,
    declared: Option<Summary<'a>>,
    parallel: bool,
) -> Result<()> {
    let declared = declared.unwrap_or_else(|| Summary { flags: survey.flags(module), ..Summary::default() });
    dxil::validate(module, verified, survey, &declared, parallel)
}

/// A container's module must be a whole shader. Microsoft's converter leaves the triple out, so the validator refuses
/// its output even where the code is sound.
fn check_target(module: &Module<'_>, description: Option<&Description<'_>>) -> Result<()> {
    if module.triple != b"dxil-ms-dx" {
        return Err(Error::damaged("the target triple is not dxil-ms-dx"));
    }
    description.map(drop).ok_or_else(|| Error::damaged("the module names no known shader model"))
}

impl<'a> Job<'_, 'a> {
    /// Checks the input's own code, which is about to be signed. Flags and parts that a validator has signed, and that
    /// stay as they are, are not doubted.
    pub fn check_same_code(&mut self, plan: &Plan, module: &mut Module<'a>) -> Result<()> {
        let checked = check_module(module, (plan.signing == Signing::First).then_some(&self.input), self.parallel);
        self.slot.clock.lap(Step::Check);
        checked.map_err(not_signed)
    }

    /// Checks DXIL that the passes have changed. A fault is let through only if the input has one too and the output is
    /// not to be signed: fragments and a converter's raw output are not valid to begin with.
    pub fn check_new_code(&mut self, plan: &Plan, module: &Module<'a>, upkept: &Upkept<'a>) -> Result<()> {
        let signs = plan.signing != Signing::None;
        let declared = signs.then_some(upkept.summary);
        let checked = analysis::verify_with(module, self.parallel)
            .and_then(|verified| validate(module, &verified, &upkept.survey, declared, self.parallel))
            .and_then(|()| if signs { check_target(module, upkept.survey.description.as_ref()) } else { Ok(()) });
        self.slot.clock.lap(Step::Check);
        let Err(fault) = checked else { return Ok(()) };
        if fault.kind() == ErrorKind::Unsupported {
            return Err(fault);
        }
        let mut input = self.input.read(self.arena)?;
        match check_module(&mut input, signs.then_some(&self.input), false) {
            Ok(()) => Err(self.blame(wrong_output(&fault))),
            // Releases of DXC make `i33` and the like of a loop's sum, and sign it. Only the newest validator objects.
            Err(_) if plan.signing == Signing::Renew && has_odd_integers(&input) => {
                Err(Error::unsupported("integers of a width that only older validators accept"))
            }
            Err(own_fault) if signs => Err(not_signed(own_fault)),
            Err(_) => Ok(()),
        }
    }
}

fn has_odd_integers(module: &Module<'_>) -> bool {
    analysis::verify(module).is_ok() && rules::faults(module).iter().any(|fault| fault.rule == Rule::IntegerWidth)
}

fn not_signed(error: Error) -> Error {
    match error.kind() {
        ErrorKind::Damaged => Error::damaged(format!("cannot sign an invalid shader: {error}")),
        _ => error,
    }
}
