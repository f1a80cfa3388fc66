//! Writes a container anew, with parts dropped or replaced.

use super::{Strip, is_pdb};
use crate::arena::append;
use crate::dxil::Summary;
use crate::formats::container::{Container, PART_OVERHEAD, Part, ProgramVersion, Tag, Writer, set_digest, tag};
use crate::{Error, Result};

/// The contents of a `HASH` part whose hash, that of the bitcode, is still to be made.
pub(super) const BLANK_HASH: [u8; 20] = [0; 20];

/// What changes in a container. The order of its parts, its digest and the bytes after its end stay.
pub(super) struct Repack<'a> {
    pub strip: Strip,
    pub module: Option<NewModule<'a>>,
    /// Whether the program must stay at its offset: engines patch placeholders by their place in the whole file.
    pub is_pinned: bool,
}

/// A module to put in place of the old one.
#[derive(Clone, Copy)]
pub(super) struct NewModule<'a> {
    pub version: ProgramVersion,
    pub bitcode: &'a [u8],
    pub new_code: Option<NewCode<'a>>,
}

/// What changes in the other parts when the code does.
#[derive(Clone, Copy, Default)]
pub(super) struct NewCode<'a> {
    pub summary: Summary<'a>,
    /// New bitcode for reflection, if the old would name other features.
    pub reflection: Option<&'a [u8]>,
}

/// Zeros that take up the room of dropped parts, so that the program does not move. The validator allows no gap and
/// no unknown part, but reads neither of these.
#[derive(Clone, Copy, PartialEq)]
enum Padding {
    None,
    /// This many at the end of the PDB's name.
    InName(usize),
    /// A private part of this many, just before the program.
    PrivateBefore(usize),
    /// An empty private part at the end, for the sake of its entry in the table.
    PrivateLast,
}

impl Strip {
    /// The choices that drop a part, of which any one will do.
    pub(super) fn of_part(tag: Tag, data: &[u8]) -> Self {
        match tag {
            tag::PRIVATE if is_pdb(data) => Self::PRIVATE | Self::DEBUG,
            tag::PRIVATE => Self::PRIVATE,
            tag::ROOT_SIGNATURE => Self::ROOT_SIGNATURE,
            _ if tag::DEBUG.contains(&tag) => Self::DEBUG,
            _ if tag::REFLECTION.contains(&tag) => Self::REFLECTION,
            _ => Self::empty(),
        }
    }
}

impl Repack<'_> {
    /// Appends the new container to `out`.
    pub fn write(&self, old: &Container<'_>, out: &mut Vec<u8>) -> Result<()> {
        let new_code = self.module.and_then(|module| module.new_code);
        let is_stale = |part: &Part<'_>| part.tag == tag::PDB_NAME && new_code.is_some();
        let kept = old.parts().filter(|part| !self.strip.intersects(Strip::of_part(part.tag, part.data)));
        let kept = kept.filter(|part| !is_stale(part));
        let padding = if self.is_pinned { padding(kept.clone())? } else { Padding::None };
        let adds_part = matches!(padding, Padding::PrivateBefore(_) | Padding::PrivateLast);

        let mut writer = Writer::new(out, kept.clone().count() + usize::from(adds_part));
        let NewCode { summary, reflection } = new_code.unwrap_or_default();
        for Part { tag, data, .. } in kept {
            match (tag, self.module, padding) {
                (tag::PROGRAM, Some(module), _) => writer.program(tag, module.version, module.bitcode),
                (tag::PROGRAM, _, Padding::PrivateBefore(zeros)) => {
                    writer.padded_part(tag::PRIVATE, &[], zeros);
                    writer.part(tag, data);
                }
                (tag::STATISTICS, Some(module), _) if let Some(new) = reflection => {
                    writer.program(tag, module.version, new)
                }
                (tag::PDB_NAME, _, Padding::InName(zeros)) => writer.padded_part(tag, data, zeros),
                (tag::HASH, ..) if new_code.is_some() => writer.part(tag, &BLANK_HASH),
                (tag::FEATURES, ..) => writer.part(tag, summary.features.unwrap_or(data)),
                (tag::PIPELINE_STATE, ..) => writer.part(tag, summary.pipeline_state.unwrap_or(data)),
                (tag::RUNTIME_DATA, ..) => writer.part(tag, summary.runtime_data.unwrap_or(data)),
                _ => writer.part(tag, data),
            }
        }
        if padding == Padding::PrivateLast {
            writer.part(tag::PRIVATE, &[]);
        }
        set_digest(writer.finish(), old.digest());
        append(out, old.trailer());
        Ok(())
    }
}

/// How to keep the program where it is when only the parts in `kept` are written.
fn padding<'a>(kept: impl Iterator<Item = Part<'a>> + Clone) -> Result<Padding> {
    const TABLE_ENTRY: usize = 4;
    let before_program = kept.clone().take_while(|part| part.tag != tag::PROGRAM);
    let count = |tag| kept.clone().filter(|part| part.tag == tag).count();
    let old_start = kept.clone().find(|part| part.tag == tag::PROGRAM).map_or(0, |program| program.start);
    let new_start = Writer::start_of_part(kept.clone().count(), before_program.clone().map(|part| part.data.len()));
    let has_name = count(tag::PDB_NAME) == 1 && before_program.clone().any(|part| part.tag == tag::PDB_NAME);
    let can_add_private = count(tag::PRIVATE) == 0 && count(tag::PROGRAM) == 1;
    match old_start.checked_sub(new_start) {
        Some(0) => Ok(Padding::None),
        Some(room) if has_name => Ok(Padding::InName(room)),
        Some(room @ PART_OVERHEAD..) if can_add_private => Ok(Padding::PrivateBefore(room - PART_OVERHEAD)),
        Some(TABLE_ENTRY) if can_add_private => Ok(Padding::PrivateLast),
        _ => Err(Error::refused("cannot strip without moving bitcode that an engine may patch by bit offset")),
    }
}
