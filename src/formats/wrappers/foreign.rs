//! Compilers' outputs that are known by name, but not rewritten.

use crate::formats::container::{self, Container};

const SPIRV_MAGIC: u32 = 0x0723_0203;
/// The first word of an effect for Direct3D 11, and of one for Direct3D 9. One for Direct3D 10 is a container.
const EFFECT_MAGICS: [u32; 2] = [0xfeff_2001, 0xfeff_0901];

/// A kind of file that comes out of a shader compiler, and that is not rewritten.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Foreign {
    /// A SPIR-V module.
    SpirV,
    /// What `fxc /T lib_5_0` writes.
    DxbcLibrary,
    /// What `fxc /T fx_5_0` and the like write.
    Effect,
    /// Debug info, in a file of its own.
    Pdb,
}

impl Foreign {
    /// The kind of `file`, if it is one of these.
    pub fn of(file: &[u8]) -> Option<Self> {
        let first = u32::from_le_bytes(*file.first_chunk()?);
        if first == SPIRV_MAGIC || first.swap_bytes() == SPIRV_MAGIC {
            Some(Self::SpirV)
        } else if EFFECT_MAGICS.contains(&first) {
            Some(Self::Effect)
        } else if file.starts_with(container::MAGIC) {
            Container::parse(file).ok()?.parts().find_map(|part| match &part.tag {
                b"LIBF" | b"LIBH" => Some(Self::DxbcLibrary),
                b"FX10" => Some(Self::Effect),
                _ => None,
            })
        } else {
            file.starts_with(container::PDB_MAGIC).then_some(Self::Pdb)
        }
    }

    /// What reports call it.
    pub fn name(self) -> &'static str {
        ["SPIR-V", "DXBC library", "effect", "PDB"][self as usize]
    }
}

/// Whether a SPIR-V module names or holds its source, or has line numbers.
pub fn spirv_has_debug_info(module: &[u8]) -> bool {
    const HEADER_WORDS: usize = 5;
    const OP_SOURCE: u32 = 3;
    const OP_LINE: u32 = 8;
    const OP_EXT_INST_IMPORT: u32 = 11;
    let words: &[[u8; 4]] = module.as_chunks().0;
    let read = if module.starts_with(&SPIRV_MAGIC.to_le_bytes()) { u32::from_le_bytes } else { u32::from_be_bytes };
    let mut rest = words.get(HEADER_WORDS..).unwrap_or_default();
    while let Some(first) = rest.first().copied().map(read) {
        let Some(instruction) = rest.split_off(..(first as usize >> 16).max(1)) else { break };
        let is_debug_info = match first & 0xffff {
            // The language and its version are always there. The file and the text follow.
            OP_SOURCE => instruction.len() > 3,
            OP_LINE => true,
            OP_EXT_INST_IMPORT => memchr::memmem::find(instruction.as_flattened(), b"DebugInfo").is_some(),
            _ => false,
        };
        if is_debug_info {
            return true;
        }
    }
    false
}
