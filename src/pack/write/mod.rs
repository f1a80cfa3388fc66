//! Writes archives and patches.
//!
//! ```
//! use shaderkiln::pack::{Archive, write};
//!
//! let packed = write::pack_bytes(&[("notes/a.txt", "first")], &[])?;
//! let patch = write::pack_bytes(&[("notes/a.txt", "second")], &[&packed.bytes])?;
//! let archive = Archive::with_patches(&packed.bytes, &[&patch.bytes])?;
//! assert_eq!(archive.decoder().to_vec(archive.find("notes/a.txt").unwrap())?, b"second");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answers;
mod family;
mod front;
mod index;
mod interner;
mod layer;
mod matches;
mod packer;
mod parse;
mod similarity;
mod sizes;
mod train;

use std::collections::BTreeMap;
use std::io;

pub use packer::pack;
pub use sizes::{Section, Size};

/// A file to pack, or an empty folder.
pub trait Input: Sync {
    /// Its name in the archive: a relative path with `/` between the parts, and after the last for a folder.
    fn name(&self) -> &[u8];

    /// About how many bytes it has. This only bounds how many files are in memory at once.
    fn size(&self) -> u64;

    /// Its bytes.
    fn read(&self) -> io::Result<Vec<u8>>;
}

impl<N: AsRef<[u8]> + Sync, B: AsRef<[u8]> + Sync> Input for (N, B) {
    fn name(&self) -> &[u8] {
        self.0.as_ref()
    }

    fn size(&self) -> u64 {
        self.1.as_ref().len() as u64
    }

    fn read(&self) -> io::Result<Vec<u8>> {
        Ok(self.1.as_ref().to_vec())
    }
}

/// An archive or a patch, which has been decoded and compared with its inputs.
#[derive(Debug)]
#[non_exhaustive]
pub struct Packed {
    /// The file.
    pub bytes: Vec<u8>,
    /// What its bytes are spent on.
    pub sizes: BTreeMap<Section, Size>,
    /// How many names are new, have other contents than they had, and are gone. In an archive all are new.
    pub added: usize,
    /// See [`Self::added`].
    pub changed: usize,
    /// See [`Self::added`].
    pub removed: usize,
}

/// Why nothing was packed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input at this index cannot be read, or cannot be in an archive.
    #[error("{1}")]
    Input(usize, io::Error),
    /// The archive to patch cannot be read.
    #[error(transparent)]
    Base(#[from] super::Error),
    /// The caller asked to stop.
    #[error("interrupted")]
    Stopped,
    /// A fault of shaderkiln: what was written does not give the inputs back.
    #[error("a fault in shaderkiln: the archive would not give {0} back")]
    Internal(String),
}

/// Packs names and their bytes, as [`pack`] does.
pub fn pack_bytes<N, B>(files: &[(N, B)], base: &[&[u8]]) -> Result<Packed, Error>
where
    (N, B): Input,
{
    pack(files, base, &|_| true)
}

/// How many constants of a shader need rows of their own, for not being in LLVM's order.
#[cfg(test)]
pub(super) fn listed_constants(file: &[u8]) -> Option<usize> {
    use super::template::Kind;
    let shader = front::convert(file)?;
    let kinds = shader.tokens.iter().filter(|token| token.is_row()).map(|row| shader.table.get(row.template()).kind);
    Some(kinds.filter(|kind| matches!(kind, Kind::Constant | Kind::Integer)).count())
}
