//! What a container repeats of its code, and so what goes stale when code is deleted.

use std::cell::LazyCell;

use super::survey::groupshared_bytes;
use super::{Description, ShaderFlags, Stage, Survey, runtime_data};
use crate::Result;
use crate::ir::{Layout, Module};

/// The declared flags, and the parts that repeat facts about the code. A part that a container lacks is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary<'a> {
    /// The flags in the metadata.
    pub flags: ShaderFlags,
    /// The `SFI0` part.
    pub features: Option<&'a [u8]>,
    /// The `PSV0` part.
    pub pipeline_state: Option<&'a [u8]>,
    /// The `RDAT` part.
    pub runtime_data: Option<&'a [u8]>,
}

impl<'a> Summary<'a> {
    /// This summary, brought in line with the code of `module`.
    pub fn updated(self, module: &Module<'a>, survey: &Survey<'a>) -> Result<Self> {
        let Some(description) = &survey.description else { return Ok(self) };
        let flags = survey.flags(module);
        Ok(Self {
            flags,
            features: self.features.map(|_| module.arena.copy(&flags.features().to_le_bytes())),
            pipeline_state: self.pipeline_state.map(|part| pipeline_state(module, description, part)),
            runtime_data: self.runtime_data.map(|part| runtime_data::rebuild(module, survey, part)).transpose()?,
        })
    }

    /// Names the first thing in which two summaries differ.
    pub fn difference(&self, other: &Self) -> Option<&'static str> {
        [
            (self.flags != other.flags, "shader flags"),
            (self.features != other.features, "feature bits (SFI0)"),
            (self.pipeline_state != other.pipeline_state, "groupshared bytes (PSV0)"),
            (self.runtime_data != other.runtime_data, "function records (RDAT)"),
        ]
        .into_iter()
        .find_map(|(differs, name)| differs.then_some(name))
    }
}

/// Of `PSV0`, only the total of groupshared memory follows the code. Usage masks and dependency tables may overstate.
fn pipeline_state<'a>(module: &Module<'a>, description: &Description<'_>, old: &'a [u8]) -> &'a [u8] {
    /// Within the part's first record: where a mesh shader has the total, and where validator 1.10 adds it for all.
    const TOTALS: [usize; 2] = [0, 52];
    let places = match description.stage {
        Stage::Mesh => &TOTALS[..],
        Stage::Compute | Stage::Amplification => &TOTALS[1..],
        _ => return old,
    };
    let total = groupshared_bytes(module, &LazyCell::new(|| Layout::of(module)), module.globals.ids());
    let new = module.arena.collect(old.iter().copied()).leak();
    if let Some((size, rest)) = new.split_first_chunk_mut() {
        for &at in places.iter().filter(|&&at| at + 4 <= (u32::from_le_bytes(*size) as usize).min(old.len() - 4)) {
            rest[at..at + 4].copy_from_slice(&total.to_le_bytes());
        }
    }
    new
}
