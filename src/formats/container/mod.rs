//! The container that holds a compiled shader, DXBC and DXIL alike: a header, a table of offsets, and tagged parts.

mod digest;
mod md5;
mod program;
mod write;

pub use digest::{Digest, Signature, Variant, set_digest};
pub use md5::{Message, finish_all};
pub use program::{Program, ProgramVersion};
pub use write::Writer;

use std::ops::Range;

use crate::{Error, Place, Result};

/// The first bytes of a container.
pub const MAGIC: &[u8; 4] = b"DXBC";
/// The first bytes of a PDB, which some compilers put in the private part.
pub const PDB_MAGIC: &[u8] = b"Microsoft C/C++ MSF 7.00";
/// The most parts that a container may have. Compilers write about ten.
pub const MAX_PARTS: usize = 256;

const VERSION_AT: usize = 20;
const SIZE_AT: usize = 24;
const COUNT_AT: usize = 28;
const HEADER_SIZE: usize = 32;
const PART_HEADER_SIZE: usize = 8;
/// The bytes that an empty part takes: its entry in the table, and its header.
pub const PART_OVERHEAD: usize = 4 + PART_HEADER_SIZE;

/// The four letters that name a part.
pub type Tag = [u8; 4];

/// The tags that mean something to the optimizer.
pub mod tag {
    use super::Tag;

    /// The DXIL program.
    pub const PROGRAM: Tag = *b"DXIL";
    /// The tokens of shader model 4, and those of shader model 5.
    pub const TOKENS: [Tag; 2] = [*b"SHDR", *b"SHEX"];
    /// The optional hardware features that the shader needs.
    pub const FEATURES: Tag = *b"SFI0";
    /// What the runtime needs to check a pipeline state.
    pub const PIPELINE_STATE: Tag = *b"PSV0";
    /// What the runtime needs to know of a library.
    pub const RUNTIME_DATA: Tag = *b"RDAT";
    /// The hash by which debuggers find symbols.
    pub const HASH: Tag = *b"HASH";
    /// Debug info and sources: DXIL's three parts, then DXBC's two.
    pub const DEBUG: [Tag; 5] = [*b"ILDB", *b"SRCI", *b"PDBI", *b"SDBG", *b"SPDB"];
    /// The name of the PDB that describes the code.
    pub const PDB_NAME: Tag = *b"ILDN";
    /// In DXIL, the module without bodies that reflection reads; in DXBC, its counters.
    pub const STATISTICS: Tag = *b"STAT";
    /// What reflection reads.
    pub const REFLECTION: [Tag; 2] = [STATISTICS, *b"RDEF"];
    /// The engine's own bytes.
    pub const PRIVATE: Tag = *b"PRIV";
    /// The embedded root signature.
    pub const ROOT_SIGNATURE: Tag = *b"RTS0";
}

/// A part of a container.
#[derive(Clone, Copy, Debug)]
pub struct Part<'a> {
    /// Its name.
    pub tag: Tag,
    /// Its contents.
    pub data: &'a [u8],
    /// Where `data` starts in the file.
    pub start: usize,
}

impl Part<'_> {
    /// The bytes that the part adds to its container, with its header and its entry in the table.
    pub fn footprint(&self) -> usize {
        PART_OVERHEAD + self.data.len()
    }
}

/// A container whose parts all lie within it.
#[derive(Clone, Copy, Debug)]
pub struct Container<'a> {
    bytes: &'a [u8],
    offsets: &'a [[u8; 4]],
    trailer: &'a [u8],
}

impl<'a> Container<'a> {
    /// Checks the header and the table of `file`, which starts with [`MAGIC`].
    pub fn parse(file: &'a [u8]) -> Result<Self> {
        let (Some(version), Some(size), Some(count)) =
            (word(file, VERSION_AT), word(file, SIZE_AT), word(file, COUNT_AT))
        else {
            return Err(damaged(file.len(), "the file ends within the container's header"));
        };
        let (size, count) = (size as usize, count as usize);
        let Some(bytes) = file.get(..size) else {
            return Err(damaged(file.len(), format!("the file ends before its container's {size} bytes do")));
        };
        if version != 1 {
            return Err(Error::unsupported("a container version that is not known"));
        }
        if count > MAX_PARTS {
            return Err(damaged(COUNT_AT, format!("{count} parts are over the limit of {MAX_PARTS}")));
        }
        let Some(table) = bytes.get(HEADER_SIZE..HEADER_SIZE + 4 * count) else {
            return Err(damaged(SIZE_AT, format!("a container of {size} bytes cannot hold {count} parts")));
        };
        let container = Self { bytes, offsets: table.as_chunks().0, trailer: &file[size..] };
        match (0..count).find(|&index| container.part(index).is_none()) {
            Some(index) => Err(damaged(HEADER_SIZE + 4 * index, format!("part {index} lies outside the container"))),
            None => Ok(container),
        }
    }

    fn part(&self, index: usize) -> Option<Part<'a>> {
        let offset = u32::from_le_bytes(self.offsets[index]) as usize;
        let (&tag, rest) = self.bytes.get(offset..).filter(|_| offset >= self.table_end())?.split_first_chunk()?;
        let data = rest.get(4..)?.get(..word(rest, 0)? as usize)?;
        Some(Part { tag, data, start: offset + PART_HEADER_SIZE })
    }

    fn table_end(&self) -> usize {
        HEADER_SIZE + 4 * self.offsets.len()
    }

    /// The container, without whatever follows it in its file.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// Whatever follows the container in its file.
    pub fn trailer(&self) -> &'a [u8] {
        self.trailer
    }

    /// The parts, in the table's order.
    pub fn parts(&self) -> impl Iterator<Item = Part<'a>> + Clone + use<'a> {
        let container = *self;
        (0..self.offsets.len()).filter_map(move |index| container.part(index))
    }

    /// The first part with this tag.
    pub fn find(&self, tag: Tag) -> Option<Part<'a>> {
        self.parts().find(|part| part.tag == tag)
    }

    /// The digest as it stands in the header.
    pub fn digest(&self) -> Digest {
        Digest(bytemuck::pod_read_unaligned(&self.bytes[digest::DIGEST]))
    }

    /// What the digest says.
    pub fn signature(&self) -> Signature {
        let matches = |variant: Variant| variant.digest(self.bytes) == self.digest();
        match self.digest().marker() {
            Some(marker) => marker,
            None if matches(Variant::Retail) || matches(Variant::Debug) => Signature::Signed,
            None => Signature::Wrong,
        }
    }

    /// The `HASH` part, if there is one of the right size.
    pub fn shader_hash(&self) -> Option<ShaderHash> {
        let part = self.find(tag::HASH)?;
        let digest = Digest(part.data.get(4..)?.try_into().ok()?);
        Some(ShaderHash { digest, start: part.start + 4, covers_source: word(part.data, 0)? != 0 })
    }

    /// Says what would be lost or muddled if the file were written anew from its parts.
    pub fn irregularity(&self) -> Option<&'static str> {
        let end = self.parts().try_fold(self.table_end(), |end, part| {
            (part.start == end + PART_HEADER_SIZE).then_some(part.start + part.data.len())
        });
        let repeats = |(index, part): (usize, Part<'_>)| self.parts().take(index).any(|other| other.tag == part.tag);
        if !self.trailer.is_empty() {
            Some("bytes after the end of the container")
        } else if end != Some(self.bytes.len()) {
            Some("parts that do not follow one another")
        } else {
            self.parts().enumerate().any(repeats).then_some("a part that occurs twice")
        }
    }

    /// Whether the file has data that dropping parts cannot account for: parts that overlap, something other than
    /// zeros between them, a second program, or another container or a PDB after its end.
    pub fn has_loose_bytes(&self) -> bool {
        let mut parts: Vec<_> = self.parts().collect();
        parts.sort_unstable_by_key(|part| part.start);
        let is_blank = |gap| self.bytes.get::<Range<usize>>(gap).is_some_and(|gap| gap.iter().all(|&byte| byte == 0));
        let end = parts.iter().try_fold(self.table_end(), |end, part| {
            is_blank(end..part.start - PART_HEADER_SIZE).then_some(part.start + part.data.len())
        });
        !end.is_some_and(|end| is_blank(end..self.bytes.len()))
            || parts.iter().filter(|part| part.tag == tag::PROGRAM).count() > 1
            || [MAGIC, PDB_MAGIC].iter().any(|magic| memchr::memmem::find(self.trailer, magic).is_some())
    }
}

/// The contents of a `HASH` part.
#[derive(Clone, Copy, Debug)]
pub struct ShaderHash {
    /// The hash.
    pub digest: Digest,
    /// Where it lies in the file.
    pub start: usize,
    /// Whether it is a hash of the sources. Otherwise it is the MD5 of the program's bitcode.
    pub covers_source: bool,
}

/// The little-endian word at `offset`, if `bytes` holds all of it.
pub(super) fn word(bytes: &[u8], offset: usize) -> Option<u32> {
    bytes.get(offset..)?.first_chunk().map(|word| u32::from_le_bytes(*word))
}

#[cold]
pub(super) fn damaged(offset: usize, cause: impl Into<String>) -> Error {
    Error::damaged(cause).at(Place::Byte(offset))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    fn container_of(parts: &[(Tag, &[u8])]) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut writer = Writer::new(&mut bytes, parts.len());
        parts.iter().for_each(|(tag, data)| writer.part(*tag, data));
        writer.finish();
        bytes
    }

    #[test]
    fn parts_of_any_length_come_back_without_padding() {
        let parts: [(Tag, &[u8]); 3] = [(*b"ISG1", b"abcde"), (*b"OSG1", b""), (tag::PRIVATE, b"x")];
        let bytes = container_of(&parts);
        let container = Container::parse(&bytes).unwrap();
        assert_eq!(container.parts().map(|part| (part.tag, part.data)).collect::<Vec<_>>(), parts);
        assert_eq!(bytes.len(), HEADER_SIZE + container.parts().map(|part| part.footprint()).sum::<usize>());
        assert_eq!((container.irregularity(), container.signature()), (None, Signature::Unsigned));
    }

    #[test]
    fn every_truncation_and_every_wild_count_is_damage() {
        let bytes = container_of(&[(tag::PRIVATE, b"abcd")]);
        let cut = (MAGIC.len()..bytes.len()).map(|length| bytes[..length].to_vec());
        let wild = [SIZE_AT, COUNT_AT, HEADER_SIZE, HEADER_SIZE + 8].map(|at| {
            let mut bytes = bytes.clone();
            bytes[at..at + 4].fill(0xff);
            bytes
        });
        for bytes in cut.chain(wild) {
            assert_eq!(Container::parse(&bytes).unwrap_err().kind(), ErrorKind::Damaged);
        }
    }

    #[test]
    fn trailers_gaps_and_repeats_are_irregular() {
        let irregularity = |bytes: &[u8]| Container::parse(bytes).unwrap().irregularity().unwrap();
        let mut bytes = container_of(&[(tag::PRIVATE, b"abcd")]);
        bytes.push(0);
        assert!(irregularity(&bytes).contains("after the end"));
        bytes[SIZE_AT] += 1;
        assert!(irregularity(&bytes).contains("follow one another"));
        assert!(irregularity(&container_of(&[(tag::PRIVATE, b"a"), (tag::PRIVATE, b"b")])).contains("twice"));
    }

    #[test]
    fn only_zeros_between_parts_and_a_harmless_trailer_are_not_loose() {
        let is_loose = |bytes: &[u8]| Container::parse(bytes).unwrap().has_loose_bytes();
        let plain = container_of(&[(tag::PROGRAM, b"abcd")]);
        assert_eq!([&b"more"[..], &plain].map(|trailer| is_loose(&[&plain, trailer].concat())), [false, true]);
        for fill in [0, 1] {
            let mut padded = [&plain[..], &[fill]].concat();
            padded[SIZE_AT] += 1;
            assert_eq!(is_loose(&padded), fill != 0);
        }
        assert!(is_loose(&container_of(&[(tag::PROGRAM, b"a"), (tag::PROGRAM, b"b")])));
    }

    #[test]
    fn the_digest_covers_every_byte_after_it() {
        for length in [0, 31, 32, 39, 40] {
            for variant in [Variant::Retail, Variant::Debug] {
                let mut bytes = container_of(&[(tag::PRIVATE, &vec![7; length])]);
                let digest = variant.digest(&bytes);
                set_digest(&mut bytes, digest);
                assert_eq!(Container::parse(&bytes).unwrap().signature(), Signature::Signed);
                for at in VERSION_AT..bytes.len() {
                    let mut other = bytes.clone();
                    other[at] ^= 1;
                    assert_ne!(variant.digest(&other), digest);
                }
            }
        }
    }
}
