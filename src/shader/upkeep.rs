//! Brings a DXIL module, and what its container repeats of it, up to date after the passes.

use super::input::Input;
use crate::arena::Arena;
use crate::dxil::{self, Description, ShaderFlags, Summary, Survey};
use crate::formats::bitcode;
use crate::formats::container::{Program, tag};
use crate::ir::Module;
use crate::{Error, Result};

/// Removes what is unused from `module`, which was read from `input`, and declares its flags less those in `cleared`.
/// Gives its new summary, and its survey for [`dxil::validate`].
///
/// A new summary is trusted only if the same computation gives the input's own summary for the input's code. If it
/// does not, that is an error of kind `Unsupported`.
pub(super) fn update<'a>(
    input: &Input<'a>,
    module: &mut Module<'a>,
    cleared: ShaderFlags,
    parallel: bool,
) -> Result<(Summary<'a>, Survey<'a>)> {
    let mut survey = dxil::remove_unused(module, parallel)?;
    let Some(description) = survey.description else { return Ok((Summary::default(), survey)) };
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
    if new.flags == old.flags {
        return Ok((new, survey));
    }
    survey.description = Some(Description { flags: new.flags, ..description });
    // To declare no flag at all is to promise that UAVs do not alias.
    if new.flags.is_empty() && survey.flags(module).contains(ShaderFlags::UAVS_DO_NOT_ALIAS) {
        return Err(Error::unsupported("UAVs that may alias, with no flag left to say so"));
    }
    dxil::set_flags(module, new.flags);
    Ok((new, survey))
}

/// New bitcode for the `STAT` part of `input`, if the shader now needs other features.
///
/// Reflection takes those from the flags of the module in that part. The validator ignores the part, so one that cannot
/// be read is left as it is.
pub(super) fn reflection<'a>(input: &Input<'a>, summary: &Summary<'a>, arena: &'a Arena) -> Option<&'a [u8]> {
    let container = input.container?;
    if summary.features? == container.find(tag::FEATURES)?.data {
        return None;
    }
    let program = Program::parse(container.find(tag::STATISTICS)?).ok()?;
    let mut module = bitcode::read_with(program.bitcode, arena, false).ok()?;
    dxil::set_flags(&mut module, summary.flags);
    let mut written = Vec::new();
    bitcode::write(&mut module, false, &mut written).ok()?;
    Some(arena.copy(&written))
}
