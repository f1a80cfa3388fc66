//! The account of what takes how many bytes, before packing and after.

use std::collections::BTreeMap;
use std::fmt;

/// A kind of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Section {
    /// The parts of containers that have this tag.
    Part([u8; 4]),
    /// The headers of containers, with their digests.
    Headers,
    /// SPIR-V modules.
    Spirv,
    /// LLVM bitcode outside a container.
    Bitcode,
    /// Files that went through the general compressor.
    Other,
    /// Files that are the same as another.
    Duplicates,
    /// Files that a patch leaves as they were.
    Unchanged,
    /// The distributions that rows are coded with.
    Statistics,
    /// The names, and where each file is.
    Index,
}

impl fmt::Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Part(tag) => return f.pad(&format!("part {}", tag.escape_ascii())),
            Self::Headers => "headers, digests",
            Self::Spirv => "SPIR-V",
            Self::Bitcode => "bare bitcode",
            Self::Other => "other files",
            Self::Duplicates => "duplicates",
            Self::Unchanged => "unchanged",
            Self::Statistics => "statistics",
            Self::Index => "names, index",
        })
    }
}

/// The bytes of one [`Section`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Size {
    /// In the files.
    pub raw: u64,
    /// In the archive. What sections share is counted for the first that uses it.
    pub packed: u64,
}

/// Sizes as they are added up: raw bytes, and packed bits.
#[derive(Default)]
pub(super) struct Account(BTreeMap<Section, (u64, f64)>);

impl Account {
    pub fn add(&mut self, section: Section, raw: usize, packed: usize) {
        self.0.entry(section).or_default().0 += raw as u64;
        self.add_bits(section, packed as f64 * 8.0);
    }

    pub fn add_bits(&mut self, section: Section, bits: f64) {
        self.0.entry(section).or_default().1 += bits;
    }

    /// The sizes, with the index as whatever else an archive of `total` bytes has.
    pub fn finish(self, total: usize) -> BTreeMap<Section, Size> {
        let size = |(section, (raw, bits)): (Section, (u64, f64))| (section, Size { raw, packed: (bits / 8.0) as u64 });
        let mut sizes: BTreeMap<_, _> = self.0.into_iter().map(size).collect();
        let packed = (total as u64).saturating_sub(sizes.values().map(|size| size.packed).sum());
        sizes.insert(Section::Index, Size { raw: 0, packed });
        sizes
    }
}
