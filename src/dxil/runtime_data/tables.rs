//! The layout of the `RDAT` part: a pool of strings, a pool of arrays, and tables of records that refer to both.

use crate::arena::{Arena, List, Map};

/// A reference to nothing.
pub const NULL: u32 = u32::MAX;
const VERSION: u32 = 0x10;

/// A section of the part, by its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Section {
    Strings = 1,
    Arrays = 2,
    Resources = 3,
    Functions = 4,
    RawBytes = 5,
    Subobjects = 6,
    NodeIds = 7,
    NodeIoAttributes = 8,
    NodeAttributes = 9,
    NodeIos = 10,
    Nodes = 11,
}

const SECTION_COUNT: usize = Section::Nodes as usize + 1;

/// The order in which the validator expects the sections.
const ORDER: [Section; 11] = {
    use Section::*;
    [
        Strings,
        Resources,
        Functions,
        Arrays,
        RawBytes,
        Subobjects,
        NodeIds,
        NodeAttributes,
        NodeIoAttributes,
        NodeIos,
        Nodes,
    ]
};

type Word = [u8; 4];

/// A part as it was read. Whatever lies outside it reads as `None`.
pub struct Reader<'a> {
    sections: [&'a [u8]; SECTION_COUNT],
}

impl<'a> Reader<'a> {
    /// Splits `part`, unless it is damaged or has a section that no released validator writes.
    pub fn new(part: &'a [u8]) -> Option<Self> {
        let word = |at: usize| Some(u32::from_le_bytes(*part.get(at..)?.first_chunk()?) as usize);
        let mut sections = [&part[..0]; SECTION_COUNT];
        for index in 0..word(4).filter(|_| word(0) == Some(VERSION as usize))? {
            let offset = word(8 + 4 * index)?;
            *sections.get_mut(word(offset)?)? = part.get(offset + 8..)?.get(..word(offset + 4)?)?;
        }
        Some(Self { sections })
    }

    pub fn string(&self, offset: u32) -> Option<&'a [u8]> {
        let rest = self.sections[Section::Strings as usize].get(offset as usize..)?;
        Some(&rest[..memchr::memchr(0, rest)?])
    }

    pub fn array(&self, offset: u32) -> Option<impl Iterator<Item = u32> + use<'a>> {
        let (count, rest) = self.words(Section::Arrays).get(offset as usize..)?.split_first()?;
        Some(numbers(rest.get(..u32::from_le_bytes(*count) as usize)?))
    }

    /// The records of a table.
    pub fn records(&self, table: Section) -> std::slice::ChunksExact<'a, Word> {
        let (rows, stride) = match self.words(table) {
            [_count, stride, rows @ ..] => (rows, u32::from_le_bytes(*stride) as usize / 4),
            _ => (&[][..], 0),
        };
        rows.chunks_exact(stride.max(1))
    }

    fn words(&self, section: Section) -> &'a [Word] {
        self.sections[section as usize].as_chunks().0
    }
}

pub fn numbers(words: &[Word]) -> impl Iterator<Item = u32> {
    words.iter().map(|word| u32::from_le_bytes(*word))
}

/// Builds a part the way the validator does, so that the two agree to the byte: equal strings, arrays and records
/// are stored once, in the order that they are first added.
pub struct Builder<'a> {
    arena: &'a Arena,
    sections: [List<'a, u8>; SECTION_COUNT],
    strides: [usize; SECTION_COUNT],
    known: Map<'a, (Section, &'a [u8]), u32>,
}

impl<'a> Builder<'a> {
    /// A part that has only the empty string, and the raw bytes of `old`.
    pub fn new(arena: &'a Arena, old: &Reader<'_>) -> Self {
        let sections = std::array::from_fn(|_| arena.list());
        let mut builder = Self { arena, sections, strides: [0; SECTION_COUNT], known: arena.map() };
        builder.sections[Section::RawBytes as usize].extend_from_slice(old.sections[Section::RawBytes as usize]);
        builder.string(b"");
        builder
    }

    pub fn string(&mut self, text: &[u8]) -> u32 {
        self.intern(Section::Strings, text.iter().copied().chain([0]))
    }

    pub fn array(&mut self, items: &[u32]) -> u32 {
        let words = std::iter::once(items.len() as u32).chain(items.iter().copied());
        self.intern(Section::Arrays, words.flat_map(u32::to_le_bytes)) / 4
    }

    /// Adds a record that is not empty, and gives its index.
    pub fn record(&mut self, table: Section, fields: &[u32]) -> u32 {
        self.strides[table as usize] = 4 * fields.len();
        self.intern(table, fields.iter().flat_map(|field| field.to_le_bytes())) / (4 * fields.len() as u32)
    }

    /// The offset of `bytes` in `section`.
    fn intern(&mut self, section: Section, bytes: impl Iterator<Item = u8>) -> u32 {
        let (bytes, pool) = (&*self.arena.collect(bytes).leak(), &mut self.sections[section as usize]);
        *self.known.entry((section, bytes)).or_insert_with(|| {
            pool.extend_from_slice(bytes);
            (pool.len() - bytes.len()) as u32
        })
    }

    pub fn finish(self) -> &'a [u8] {
        let present = ORDER.map(|section| section as usize).into_iter().filter(|&id| !self.sections[id].is_empty());
        let mut out = self.arena.list();
        let push = |out: &mut List<'_, u8>, words: [usize; 2]| {
            out.extend(words.into_iter().flat_map(|word| (word as u32).to_le_bytes()))
        };
        push(&mut out, [VERSION as usize, present.clone().count()]);
        out.resize(8 + 4 * present.clone().count(), 0);
        for (position, id) in present.enumerate() {
            let (offset, bytes, stride) = (out.len() as u32, &self.sections[id], self.strides[id]);
            out[8 + 4 * position..][..4].copy_from_slice(&offset.to_le_bytes());
            match bytes.len().checked_div(stride) {
                Some(rows) => {
                    [[id, 8 + bytes.len()], [rows, stride]].into_iter().for_each(|words| push(&mut out, words))
                }
                None => push(&mut out, [id, bytes.len().next_multiple_of(4)]),
            }
            out.extend_from_slice(bytes);
            out.resize(out.len().next_multiple_of(4), 0);
        }
        out.leak()
    }
}
