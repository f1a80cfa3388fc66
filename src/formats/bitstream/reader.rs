//! Reading blocks and their records.

use super::abbreviation::{Abbreviation, MAX_SCALARS, Tail, read_array};
use super::cursor::{Cursor, STRIDE};
use super::{DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, Encoding, FIRST_ABBREVIATION, SET_BLOCK_ID, UNABBREVIATED};
use crate::arena::{Arena, List};
use crate::cpu::{Processor, with_bit_instructions};
use crate::error::{Error, Place, Result};

/// The id of the block that defines abbreviations for other blocks.
pub const BLOCK_INFO: u32 = 0;

/// The most fields that a record may have.
const MAX_FIELDS: u64 = 1 << 24;

/// Blocks with higher ids get no abbreviations from the block-info block. LLVM's highest is 26.
const BLOCK_KINDS: usize = 32;

/// The most abbreviations that the block-info block may define for one kind of block.
const MAX_SHARED_ABBREVIATIONS: usize = 256;

/// A record, with its fields decoded.
#[derive(Clone, Copy)]
pub struct Record<'r, 'a> {
    /// What kind of record it is, in its block.
    pub code: u32,
    /// The fields after the code.
    pub fields: &'r [u64],
    /// The bytes that end the record, if its abbreviation has a blob.
    pub blob: &'a [u8],
}

/// How the fields of an abbreviated record are stored.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    /// Whether the abbreviation fixes the record's code. Otherwise that is the first of the scalars.
    pub has_literal_code: bool,
    /// The fields before any array or blob.
    pub scalars: &'a [Encoding],
    /// What follows them.
    pub tail: Tail,
}

/// What a block holds.
pub enum Entry<'r, 'a> {
    /// A record.
    Record(Record<'r, 'a>),
    /// A block, which is skipped unless it is read.
    Block(SubBlock<'a>),
}

/// A block that has been found but not read. It can be read later, and on any thread.
#[derive(Clone, Copy)]
pub struct SubBlock<'a> {
    /// What kind of block it is.
    pub id: u32,
    id_width: u32,
    start: Cursor<'a>,
    end: usize,
}

/// The abbreviations that each kind of block starts with.
pub struct BlockInfo<'a> {
    arena: &'a Arena,
    abbreviations: [List<'a, Abbreviation<'a>>; BLOCK_KINDS],
}

/// The blocks of a stream, which follow its four magic bytes. Zeros after the last are padding.
pub fn top_level_blocks(bytes: &[u8]) -> impl Iterator<Item = Result<SubBlock<'_>>> {
    let mut cursor = Cursor { bytes, position: 32 };
    std::iter::from_fn(move || {
        let start = cursor.position / 8;
        bytes.get(start..)?.iter().find(|&&byte| byte != 0)?;
        let block = match cursor.fixed(2) {
            ENTER_BLOCK => SubBlock::skip(&mut cursor, bytes.len() * 8),
            _ => Err(Error::damaged("the bitcode holds something other than a block")),
        };
        Some(block.map_err(|error| {
            cursor.position = usize::MAX / 2;
            error.at(Place::Byte(start))
        }))
    })
}

impl<'a> SubBlock<'a> {
    /// Reads a block's header, and moves past the block.
    fn skip(cursor: &mut Cursor<'a>, limit: usize) -> Result<Self> {
        let (id, id_width) = (cursor.vbr(8), cursor.vbr(4));
        cursor.align();
        let words = cursor.fixed(32);
        if !(2..=32).contains(&id_width) {
            return Err(Error::damaged("a block's header is malformed"));
        }
        if cursor.position as u64 + words * 32 > limit as u64 {
            return Err(Error::damaged("a block is cut short"));
        }
        let start = *cursor;
        cursor.position += words as usize * 32;
        Ok(Self { id: id.try_into().unwrap_or(u32::MAX), id_width: id_width as u32, start, end: cursor.position })
    }

    /// The block's size in bytes.
    pub fn size(&self) -> usize {
        (self.end - self.start.position) / 8
    }

    /// How many bits begin each of its entries.
    pub fn id_width(&self) -> u32 {
        self.id_width
    }

    /// The block's bytes, after its header.
    pub fn contents(&self) -> &'a [u8] {
        &self.start.bytes[self.start.position / 8..self.end / 8]
    }

    /// Where the block starts, for errors that are found only after its last record.
    pub fn place(&self) -> Place {
        Place::Byte(self.start.position / 8)
    }

    /// Hands each record to `visit`, and skips inner blocks.
    #[inline]
    pub fn read_records(
        &self,
        info: &BlockInfo<'a>,
        mut visit: impl FnMut(Record<'_, 'a>) -> Result<()>,
    ) -> Result<()> {
        // The small blocks share one copy of the decoder.
        self.read(info, &mut |entry| match entry {
            Entry::Record(record) => visit(record),
            Entry::Block(_) => Ok(()),
        })
    }

    /// Hands each entry to `visit`. An error without a place gets that of the entry.
    pub fn read(&self, info: &BlockInfo<'a>, visit: &mut dyn FnMut(Entry<'_, 'a>) -> Result<()>) -> Result<()> {
        with_bit_instructions(
            #[inline(always)]
            |processor| {
                let mut entries = self.entries(info);
                while entries.visit_next(processor, &mut *visit)? {}
                Ok(())
            },
        )
    }

    /// The block's entries, for a loop that is worth a copy of the decoder of its own.
    #[inline]
    pub fn entries(&self, info: &BlockInfo<'a>) -> Entries<'a> {
        let shared = info.abbreviations.get(self.id as usize).map_or(&[][..], |list| list);
        let mut abbreviations = info.arena.list_for(shared.len() + 8);
        abbreviations.extend_from_slice(shared);
        Entries { block: *self, cursor: self.start, abbreviations, buffer: info.arena.filled(0, MAX_SCALARS + STRIDE) }
    }

    #[inline(always)]
    fn read_record<'r>(
        &self,
        processor: Processor,
        cursor: &mut Cursor<'a>,
        id: u64,
        abbreviations: &[Abbreviation<'_>],
        buffer: &'r mut List<'_, u64>,
    ) -> Result<Record<'r, 'a>> {
        let record = if id == UNABBREVIATED {
            let (code, count) = cursor.record_head();
            let count = self.make_room(cursor, buffer, 0, count)?;
            cursor.vbr6_run(processor, buffer, count);
            Record { code, fields: &buffer[..count], blob: &[] }
        } else {
            let abbreviation = abbreviations
                .get((id - FIRST_ABBREVIATION) as usize)
                .ok_or_else(|| Error::damaged("a record uses an abbreviation that is not defined"))?;
            abbreviation.read_scalars(cursor, buffer);
            let (mut count, mut blob) = (abbreviation.scalars.len(), &[][..]);
            if abbreviation.tail != Tail::None {
                (*cursor, count, blob) = self.read_tail(*cursor, abbreviation, buffer)?;
            }
            match abbreviation.code {
                Some(code) => Record { code, fields: &buffer[..count], blob },
                None => Record { code: buffer[0] as u32, fields: &buffer[1..count], blob },
            }
        };
        if cursor.position > self.end {
            return Err(overrun());
        }
        Ok(record)
    }

    /// Reads an array or a blob. Returns the cursor after it, the record's number of fields, and the blob.
    fn read_tail(
        &self,
        mut cursor: Cursor<'a>,
        abbreviation: &Abbreviation<'_>,
        buffer: &mut List<'_, u64>,
    ) -> Result<(Cursor<'a>, usize, &'a [u8])> {
        let (scalars, len) = (abbreviation.scalars.len(), cursor.vbr(6));
        if let Tail::Array(element) = abbreviation.tail {
            let len = self.make_room(&cursor, buffer, scalars, len)?;
            read_array(&mut cursor, element, &mut buffer[scalars..], len);
            return Ok((cursor, scalars + len, &[]));
        }
        cursor.align();
        let blob = cursor.bytes.get(cursor.position / 8..).and_then(|rest| rest.get(..usize::try_from(len).ok()?));
        let blob = blob.ok_or_else(overrun)?;
        cursor.position += blob.len() * 8;
        cursor.align();
        Ok((cursor, scalars, blob))
    }

    /// Grows `buffer` for `count` more fields, once it is clear that the block has a bit for each.
    #[inline(always)]
    fn make_room(&self, cursor: &Cursor<'_>, buffer: &mut List<'_, u64>, used: usize, count: u64) -> Result<usize> {
        if count > (buffer.len() - used - STRIDE) as u64 {
            grow(buffer, used, count, self.end.saturating_sub(cursor.position))?;
        }
        Ok(count as usize)
    }
}

/// A block that is being read.
pub struct Entries<'a> {
    block: SubBlock<'a>,
    cursor: Cursor<'a>,
    abbreviations: List<'a, Abbreviation<'a>>,
    buffer: List<'a, u64>,
}

impl<'a> Entries<'a> {
    /// Hands the next entry to `visit`, unless it defines an abbreviation. Says whether the block goes on.
    #[inline(always)]
    pub fn visit_next(
        &mut self,
        processor: Processor,
        visit: impl FnOnce(Entry<'_, 'a>) -> Result<()>,
    ) -> Result<bool> {
        // A copy keeps the cursor in registers.
        let (block, mut cursor, start) = (&self.block, self.cursor, self.cursor.position);
        let at_start = |error: Error| error.at(Place::Byte(start / 8));
        let entry = match cursor.fixed(block.id_width) {
            id @ UNABBREVIATED.. => {
                let record = block.read_record(processor, &mut cursor, id, &self.abbreviations, &mut self.buffer);
                self.cursor.position = cursor.position;
                Entry::Record(record.map_err(at_start)?)
            }
            END_BLOCK if cursor.position.next_multiple_of(32) == block.end => return Ok(false),
            END_BLOCK => return Err(at_start(Error::damaged("a block does not end where its header says"))),
            ENTER_BLOCK => {
                self.cursor.position = cursor.position;
                Entry::Block(SubBlock::skip(&mut self.cursor, block.end).map_err(at_start)?)
            }
            _ => {
                self.cursor.position = cursor.position;
                let new = Abbreviation::read(&mut self.cursor, self.buffer.allocator()).map_err(at_start)?;
                self.abbreviations.push(new);
                return Ok(true);
            }
        };
        visit(entry).map(|()| true).map_err(at_start)
    }

    /// How many bits begin an entry.
    #[inline(always)]
    pub fn id_width(&self) -> u32 {
        self.block.id_width
    }

    /// A cursor at the next entry.
    pub fn cursor(&self) -> Cursor<'a> {
        self.cursor
    }

    /// The layout of the records that begin with `id`, if that is the number of an abbreviation.
    pub fn layout(&self, id: u64) -> Option<Layout<'a>> {
        let Abbreviation { code, encodings, tail, .. } =
            *self.abbreviations.get(id.checked_sub(FIRST_ABBREVIATION)? as usize)?;
        Some(Layout { has_literal_code: code.is_some(), scalars: encodings, tail })
    }

    /// The number, code and fields of each abbreviation so far that has no array or blob.
    pub fn flat_layouts(&self) -> impl Iterator<Item = (usize, u32, &'a [Encoding])> {
        let flat = (FIRST_ABBREVIATION as usize..).zip(&self.abbreviations).filter(|(_, it)| it.tail == Tail::None);
        flat.filter_map(|(id, abbreviation)| Some((id, abbreviation.code?, abbreviation.encodings)))
    }

    /// A cursor at the next entry that sees the rest of the block, or `most_bytes` of it.
    #[inline(always)]
    pub fn ahead(&self, most_bytes: usize) -> Cursor<'a> {
        let end = (self.block.end / 8).min(self.cursor.position / 8 + most_bytes);
        Cursor { bytes: &self.cursor.bytes[..end], ..self.cursor }
    }

    /// Goes on from where a cursor from [`Self::ahead`] stands, which is the start of an entry.
    #[inline(always)]
    pub fn skip_to(&mut self, ahead: Cursor<'_>) {
        self.cursor.position = ahead.position;
    }
}

#[cold]
fn grow(buffer: &mut List<'_, u64>, used: usize, count: u64, bits_left: usize) -> Result<()> {
    if count > bits_left as u64 {
        return Err(overrun());
    }
    if count > MAX_FIELDS {
        return Err(Error::damaged(format!("a record has more fields than the limit of {MAX_FIELDS}")));
    }
    buffer.resize(used + count as usize + STRIDE, 0);
    Ok(())
}

#[cold]
fn overrun() -> Error {
    Error::damaged("a record runs past the end of its block")
}

impl<'a> BlockInfo<'a> {
    /// No abbreviations.
    pub fn new(arena: &'a Arena) -> Self {
        Self { arena, abbreviations: std::array::from_fn(|_| arena.list()) }
    }

    /// Takes in the abbreviations that a block-info block defines.
    pub fn read(&mut self, block: &SubBlock<'a>) -> Result<()> {
        let (mut cursor, mut target) = (block.start, usize::MAX);
        let mut buffer = self.arena.filled(0, MAX_SCALARS + STRIDE);
        while cursor.position < block.end {
            let at_place = |error: Error| error.at(block.place());
            match cursor.fixed(block.id_width) {
                END_BLOCK => return Ok(()),
                DEFINE_ABBREVIATION => {
                    let abbreviation = Abbreviation::read(&mut cursor, self.arena).map_err(at_place)?;
                    match self.abbreviations.get_mut(target) {
                        Some(list) if list.len() == MAX_SHARED_ABBREVIATIONS => break,
                        Some(list) => list.push(abbreviation),
                        None => {}
                    }
                }
                UNABBREVIATED => {
                    let record = block
                        .read_record(Processor::PORTABLE, &mut cursor, UNABBREVIATED, &[], &mut buffer)
                        .map_err(at_place)?;
                    if let (SET_BLOCK_ID, &[id, ..]) = (record.code, record.fields) {
                        target = id as usize;
                    }
                }
                _ => break,
            }
        }
        Err(Error::damaged("the block-info block is malformed").at(block.place()))
    }
}
