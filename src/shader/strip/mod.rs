//! Debug info and reflection that lie in the module itself, where dropping a part of the container cannot reach them.

mod debug;
mod reflection;

use memchr::memmem;

use super::input::Input;
use super::{Format, Strip};
use crate::Result;
use crate::arena::Arena;
use crate::formats::bitcode;
use crate::formats::bitstream::{BLOCK_INFO, BlockInfo, Entry, top_level_blocks};
use crate::ir::{Module, Notes};

/// Which of `wanted` the module holds. `module` was read from `input`.
pub(super) fn found_in(input: &Input<'_>, module: &Module<'_>, wanted: Strip) -> Strip {
    // DXC's listings spell reflection out in comments, which go when the text is written anew.
    let is_listed = || input.format == Format::Text && memmem::find(input.bytes, b"; Resource Bindings:").is_some();
    let mut found = Strip::empty();
    found.set(Strip::DEBUG, wanted.contains(Strip::DEBUG) && debug::is_in(module));
    found.set(Strip::REFLECTION, wanted.contains(Strip::REFLECTION) && (reflection::is_in(module) || is_listed()));
    found
}

/// What a module that the IR cannot hold may have in it, to go by the names of its metadata.
pub(super) fn suspected_in<'a>(input: &Input<'a>, arena: &'a Arena) -> Strip {
    let bytes = input.program.map_or(input.bytes, |program| program.bitcode);
    let listed;
    let names = match input.format {
        Format::Text => bytes,
        _ if !bytes.starts_with(&bitcode::MAGIC) => return Strip::DEBUG | Strip::REFLECTION,
        _ => {
            listed = metadata_names(bytes, arena);
            let Ok(names) = &listed else { return Strip::DEBUG | Strip::REFLECTION };
            names
        }
    };
    let has = |name: &str| memmem::find(names, name.as_bytes()).is_some();
    let mut suspected = Strip::empty();
    suspected.set(Strip::DEBUG, debug::NAMED.into_iter().any(has));
    suspected.set(Strip::REFLECTION, has(reflection::ANNOTATIONS));
    suspected
}

/// The names of the named metadata in some bitcode, end to end. Only the bitstream need be understood.
fn metadata_names<'a>(bytes: &'a [u8], arena: &'a Arena) -> Result<Vec<u8>> {
    const MODULE_BLOCK: u32 = 8;
    const METADATA_BLOCK: u32 = 15;
    const NAME_RECORD: u32 = 4;
    let mut names = Vec::new();
    for module in top_level_blocks(bytes).filter(|block| block.as_ref().map_or(true, |it| it.id == MODULE_BLOCK)) {
        let mut info = BlockInfo::new(arena);
        module?.read(&BlockInfo::new(arena), &mut |entry| match entry {
            Entry::Block(block) if block.id == BLOCK_INFO => info.read(&block),
            Entry::Block(block) if block.id == METADATA_BLOCK => block.read_records(&info, |record| {
                names.extend(record.fields.iter().filter(|_| record.code == NAME_RECORD).map(|&field| field as u8));
                Ok(())
            }),
            _ => Ok(()),
        })?;
    }
    Ok(names)
}

/// Removes debug info, reflection or both. Either way the names of values and blocks go: they come from the source.
pub(super) fn remove(module: &mut Module<'_>, strip: Strip) {
    if strip.contains(Strip::DEBUG) {
        debug::remove(module);
    }
    if strip.contains(Strip::REFLECTION) {
        reflection::remove(module);
    }
    edit_notes(module, |notes| notes.name = b"");
    for body in &mut module.bodies {
        body.blocks().for_each(|block| body.set_block_name(block, b""));
    }
}

/// Calls `edit` on the name, location and attachments of each value that has any.
fn edit_notes<'a>(module: &mut Module<'a>, mut edit: impl FnMut(&mut Notes<'a>)) {
    for body in &mut module.bodies {
        for value in module.arena.collect(body.noted().map(|(value, _)| value)) {
            edit(body.notes_mut(value));
        }
    }
}
