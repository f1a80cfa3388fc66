//! Finds the module in a file, and which LLVM wrote it.

use super::Fields;
use crate::arena::Arena;
use crate::error::{Error, Place, Result};
use crate::formats::bitcode::codes::{block, identification};
use crate::formats::bitcode::{MAGIC, VERSIONS, WRAPPER_MAGIC, producer_version};
use crate::formats::bitstream::{BlockInfo, SubBlock, top_level_blocks};
use crate::ir::{Dialect, Name};

/// A module, and the blocks beside it.
pub struct Envelope<'a> {
    pub module: SubBlock<'a>,
    pub dialect: Dialect,
    pub producer: Name<'a>,
    /// The names of modern globals.
    pub strings: &'a [u8],
}

/// The bitcode inside a wrapper, and where it starts; bare bitcode itself.
pub fn unwrap(bytes: &[u8]) -> Result<(&[u8], usize)> {
    let [WRAPPER_MAGIC, _, start, len, ..] = *bytes.as_chunks().0 else { return Ok((bytes, 0)) };
    let [start, len] = [start, len].map(|field| u32::from_le_bytes(field) as usize);
    let inside = bytes.get(start..).and_then(|rest| rest.get(..len));
    Ok((
        inside.ok_or_else(|| Error::damaged("the bitcode is shorter than its wrapper says").at(Place::Byte(8)))?,
        start,
    ))
}

impl<'a> Envelope<'a> {
    pub fn open(bytes: &'a [u8], arena: &'a Arena) -> Result<Self> {
        if !bytes.starts_with(&MAGIC) {
            return Err(Error::damaged("the bitcode lacks its magic number").at(Place::Byte(0)));
        }
        let (mut dialect, mut producer, mut module, mut strings) = (Dialect::Dxil, &b""[..], None, &b""[..]);
        for top in top_level_blocks(bytes) {
            let top = top?;
            match top.id {
                block::MODULE if dialect == Dialect::Dxil => {
                    return Ok(Self { module: top, dialect, producer, strings });
                }
                block::MODULE | block::IDENTIFICATION if module.is_some() => {
                    return Err(Error::unsupported("several modules in one file"));
                }
                block::MODULE => module = Some(top),
                block::IDENTIFICATION => (dialect, producer) = identify(&top, arena)?,
                block::STRINGS => top.read_records(&BlockInfo::new(arena), |record| {
                    strings = record.blob;
                    Ok(())
                })?,
                _ => {}
            }
        }
        let module =
            module.ok_or_else(|| Error::damaged("the bitcode holds no module").at(Place::Byte(MAGIC.len())))?;
        Ok(Self { module, dialect, producer, strings })
    }
}

fn identify<'a>(block: &SubBlock<'a>, arena: &'a Arena) -> Result<(Dialect, Name<'a>)> {
    let mut producer = &b""[..];
    block.read_records(&BlockInfo::new(arena), |record| {
        match (record.code, record.fields) {
            (identification::PRODUCER, _) => producer = Fields::of(record).text(arena),
            (identification::EPOCH, [0]) => {}
            _ => return Err(Error::unsupported("bitcode of a new epoch")),
        }
        Ok(())
    })?;
    match producer_version(producer) {
        Some(version) if VERSIONS.contains(&version) => Ok((Dialect::Llvm(version), producer)),
        Some(version) => Err(Error::unsupported(format!("bitcode of LLVM {version}"))),
        None => Err(Error::unsupported("bitcode that names no version of LLVM")),
    }
}
