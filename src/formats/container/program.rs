//! The header in front of the bitcode in a `DXIL` part.

use super::{Part, damaged, word};
use crate::Result;
use crate::arena::make_room;

const MAGIC: &[u8; 4] = b"DXIL";
/// Where the magic lies. The bitcode's offset counts from there.
const MAGIC_AT: usize = 8;
const HEADER_SIZE: usize = 24;

/// What a program's header says of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProgramVersion {
    /// The number of the shader stage.
    pub stage: u32,
    /// The shader model, major and minor.
    pub model: (u32, u32),
    /// The version of DXIL, major and minor.
    pub dxil: (u32, u32),
}

/// The contents of a `DXIL` part.
#[derive(Clone, Copy, Debug)]
pub struct Program<'a> {
    /// The stage and the versions.
    pub version: ProgramVersion,
    /// The module.
    pub bitcode: &'a [u8],
    /// Where `bitcode` starts in the file.
    pub start: usize,
}

impl<'a> Program<'a> {
    /// Checks the header of `part`.
    pub fn parse(part: Part<'a>) -> Result<Self> {
        let [Some(model), Some(dxil), Some(offset), Some(size)] = [0, 12, 16, 20].map(|at| word(part.data, at)) else {
            return Err(damaged(part.start, "the DXIL part ends within its header"));
        };
        let from_magic = &part.data[MAGIC_AT..];
        if !from_magic.starts_with(MAGIC) {
            return Err(damaged(part.start + MAGIC_AT, "the DXIL part's header lacks its mark"));
        }
        let Some(bitcode) = from_magic.get(offset as usize..).and_then(|rest| rest.get(..size as usize)) else {
            return Err(damaged(part.start + 16, "the bitcode lies outside the DXIL part"));
        };
        let version = ProgramVersion {
            stage: model >> 16,
            model: (model >> 4 & 0xf, model & 0xf),
            dxil: (dxil >> 8, dxil & 0xff),
        };
        Ok(Self { version, bitcode, start: part.start + MAGIC_AT + offset as usize })
    }
}

impl ProgramVersion {
    /// Appends the contents of a `DXIL` part to `out`.
    pub(super) fn write(self, bitcode: &[u8], out: &mut Vec<u8>) {
        let padded = bitcode.len().next_multiple_of(4);
        let header = [
            self.stage << 16 | self.model.0 << 4 | self.model.1,
            ((HEADER_SIZE + padded) / 4) as u32,
            u32::from_le_bytes(*MAGIC),
            self.dxil.0 << 8 | self.dxil.1,
            (HEADER_SIZE - MAGIC_AT) as u32,
            bitcode.len() as u32,
        ];
        make_room(out, HEADER_SIZE + padded);
        out.extend_from_slice(header.map(u32::to_le_bytes).as_flattened());
        out.extend_from_slice(bitcode);
        out.resize(out.len() + padded - bitcode.len(), 0);
    }
}
