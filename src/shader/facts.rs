//! What a shader holds, as far as that decides what may be done to it.

use super::input::Input;
use super::{Format, Reason, Signature, Strip, strip};
use crate::arena::Arena;
use crate::dxil::{self, Description, Version};
use crate::formats::container::tag;
use crate::ir::Module;
use crate::{Error, ErrorKind, Result};

/// The shader model by which DXC marks a `lib_6_x` library.
const OFFLINE_MODEL: Version = (6, 15);

/// All that [`plan`](super::plan::plan) knows of a shader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Facts {
    pub format: Format,
    /// What the digest says, if the file is a container.
    pub signature: Option<Signature>,
    /// What is unusual in the container's layout.
    pub irregularity: Option<&'static str>,
    /// Whether the container has bytes outside its parts that can neither be dropped nor be trusted to hold no secret.
    pub has_loose_bytes: bool,
    /// What can be stripped by dropping parts of the container.
    pub in_parts: Strip,
    /// What can be stripped only by writing the module anew.
    pub in_module: Strip,
    pub names_pdb: bool,
    pub has_placeholders: bool,
    /// Why no pass may run, whatever the options say.
    pub obstacle: Option<Reason>,
    /// Whether the passes have been tried, and gained nothing.
    pub gains_nothing: bool,
}

impl Facts {
    /// A shader of this format that holds nothing special, and is in no container.
    pub fn plain(format: Format) -> Self {
        Self {
            format,
            signature: None,
            irregularity: None,
            has_loose_bytes: false,
            in_parts: Strip::empty(),
            in_module: Strip::empty(),
            names_pdb: false,
            has_placeholders: false,
            obstacle: None,
            gains_nothing: false,
        }
    }

    /// Reads a shader. There is no module if it is DXBC, or if the IR cannot hold it. Of reflection, the facts say
    /// nothing unless `wanted` has it.
    pub fn read<'a>(
        input: &Input<'a>,
        signature: Option<Signature>,
        wanted: Strip,
        arena: &'a Arena,
        parallel: bool,
    ) -> Result<(Self, Option<Module<'a>>)> {
        let mut facts = Self { signature, ..Self::plain(input.format) };
        if let Some(container) = &input.container {
            facts.irregularity = container.irregularity();
            facts.has_loose_bytes = facts.irregularity.is_some() && container.has_loose_bytes();
            facts.in_parts = container.parts().map(|part| Strip::of_part(part.tag, part.data)).collect();
            facts.names_pdb = container.find(tag::PDB_NAME).is_some();
        }
        if input.format == Format::Dxbc {
            return Ok((facts, None));
        }
        let module = match input.read_with(arena, parallel) {
            Ok(module) => module,
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                facts.in_module = strip::suspected_in(input, arena);
                facts.obstacle = Some(Reason::unreadable(&error));
                return Ok((facts, None));
            }
            Err(error) => return Err(error),
        };
        facts.in_module = strip::found_in(input, &module, wanted | Strip::DEBUG);
        if module.is_dxil() {
            facts.has_placeholders = dxil::has_placeholders(&module);
            facts.obstacle = Description::of(&module).and_then(|description| unknown_rules(&description));
        }
        Ok((facts, Some(module)))
    }

    /// Whether the module can be read and written.
    pub fn is_readable(&self) -> bool {
        self.format != Format::Dxbc && !matches!(self.obstacle, Some(Reason::Unreadable(_)))
    }

    /// Why the shader cannot be checked against the rules, if that is so.
    pub fn uncheckable(&self) -> Option<&Reason> {
        self.obstacle.as_ref().filter(|reason| reason.bars_checks())
    }
}

/// Says so if a module follows rules that are not known here.
pub(super) fn unknown_rules(description: &Description<'_>) -> Option<Reason> {
    match description.model {
        OFFLINE_MODEL => Some(Reason::OfflineLibrary),
        _ => dxil::newer_version(description).map(Reason::NewerVersion),
    }
}

impl Reason {
    /// Whether a shader that is kept for this reason cannot be checked either.
    pub(super) fn bars_checks(&self) -> bool {
        matches!(self, Self::Unreadable(_) | Self::NewerVersion(_) | Self::OfflineLibrary)
    }

    pub(super) fn unreadable(error: &Error) -> Self {
        Self::Unreadable(error.cause().to_owned().into())
    }

    pub(super) fn unsupported(error: &Error) -> Self {
        Self::Unsupported(error.cause().to_owned().into())
    }
}
