//! Brings a DXIL module, and what its container repeats of it, up to date after the passes.

use super::input::Input;
use crate::dxil::{self, ShaderFlags, Summary, Survey};
use crate::ir::Module;
use crate::{Error, Result};

/// Sweeps `module`, which was read from `input`, declares its flags less those in `cleared`, and gives its summary.
///
/// If what changes cannot be worked out for the input as it stands, it cannot be trusted for the output either. That
/// is an error of kind `Unsupported`.
pub(super) fn keep_up<'a>(
    input: &Input<'a>,
    module: &mut Module<'a>,
    cleared: ShaderFlags,
    parallel: bool,
) -> Result<Summary<'a>> {
    let mut survey = dxil::sweep(module, parallel)?;
    let Some(description) = survey.description else { return Ok(Summary::default()) };
    let old = input.summary(&description);
    let mut new = old;
    // Without a triple this is the raw output of Microsoft's converter, whose flags are not meant to be exact.
    if !module.triple.is_empty() {
        new = old.updated(module, &survey)?;
    }
    if new != old {
        let mut original = input.read_with(module.arena, parallel)?;
        let original_survey = Survey::with(&mut original, parallel)?;
        match old.updated(&original, &original_survey)?.difference(&old) {
            None => {}
            Some(_) if input.container.is_none() => new = old,
            Some(what) => return Err(Error::unsupported(format!("{what} that do not follow from the code"))),
        }
    }
    new.flags -= cleared;
    if new.flags.is_empty() && !old.flags.is_empty() {
        // To declare no flag at all is to promise that UAVs do not alias.
        survey.description = Some(dxil::Description { flags: new.flags, ..description });
        if survey.flags(module).contains(ShaderFlags::UAVS_DO_NOT_ALIAS) {
            return Err(Error::unsupported("UAVs that may alias, with no flag left to say so"));
        }
    }
    if new.flags != old.flags {
        dxil::set_flags(module, new.flags);
    }
    Ok(new)
}
