//! Writing blocks and records.

use super::{
    BLOCK_INFO, CHAR6, DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, Encoding, SET_BLOCK_ID, UNABBREVIATED, low_bits,
    vbr6,
};
use crate::arena::{Arena, List};

/// A record layout to write with. Its first encoding is the code's.
#[derive(Clone, Copy)]
pub struct Abbreviation {
    /// The number that it has in its block: 4 for the first that is defined there, the block-info block's first.
    pub id: u8,
    /// The code and the fields.
    pub encodings: &'static [Encoding],
}

/// What [`Writer::end_block`] needs to finish a block.
#[must_use]
pub struct OpenBlock {
    outer_id_width: u32,
    start: usize,
}

/// Writes a bitstream into an arena.
pub struct Writer<'a> {
    /// Longer than what is written, so that each field can store a whole word.
    bytes: List<'a, u8>,
    len: usize,
    /// The bits that do not yet make a byte.
    pending: u64,
    pending_len: u32,
    id_width: u32,
    /// The width of an [`Encoding::Index`] field.
    pub index_width: u32,
}

/// The most bits that are stored at once, and that a block's entries may begin with.
const MAX_FIXED_WIDTH: u32 = 56;
const MAX_ID_WIDTH: u32 = 8;

/// For a number of up to three chunks whose highest bit is `top`: the bits that say that a chunk follows, and its
/// length.
#[inline(always)]
const fn vbr_shape(top: u32, width: u32) -> (u32, u32) {
    let later_chunks = top / (width - 1);
    (((1 << (width - 1) | 1 << (2 * width - 1)) & low_bits(later_chunks * width)) as u32, (later_chunks + 1) * width)
}

/// The shape of a number in six-bit chunks, by its leading zeros.
const VBR6_SHAPES: [(u32, u32); 65] = {
    let (mut shapes, mut top) = ([vbr_shape(0, 6); 65], 0);
    while top < 15 {
        shapes[63 - top] = vbr_shape(top as u32, 6);
        top += 1;
    }
    shapes
};

/// The position of each character in [`CHAR6`], or 64.
const CHAR6_CODES: [u8; 256] = {
    let (mut codes, mut code) = ([64; 256], 0);
    while code < 64 {
        codes[CHAR6[code] as usize] = code as u8;
        code += 1;
    }
    codes
};

impl<'a> Writer<'a> {
    /// A writer at the top level, with room for about `expected_len` bytes.
    pub fn new(arena: &'a Arena, expected_len: usize) -> Self {
        Self {
            bytes: arena.filled(0, expected_len + 8),
            len: 0,
            pending: 0,
            pending_len: 0,
            id_width: 2,
            index_width: 1,
        }
    }

    /// All whole bytes written so far.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    /// Whether `text` can be written as [`Encoding::Char6`].
    pub fn is_char6(text: &[u8]) -> bool {
        text.iter().all(|&byte| CHAR6_CODES[usize::from(byte)] < 64)
    }

    /// Writes `value`, which fits in `width` bits, 56 at most.
    #[inline(always)]
    pub fn fixed(&mut self, value: u64, width: u32) {
        debug_assert!(width <= MAX_FIXED_WIDTH && value >> width == 0);
        let (word, filled) = (self.pending | value << self.pending_len, self.pending_len + width);
        match self.bytes.get_mut(self.len..self.len + 8) {
            Some(room) => room.copy_from_slice(&word.to_le_bytes()),
            None => grow_and_store(&mut self.bytes, self.len, word),
        }
        self.len += filled as usize / 8;
        (self.pending, self.pending_len) = (word >> (filled & !7), filled & 7);
    }

    /// Writes `value` in chunks of `width` bits.
    #[inline(always)]
    pub fn vbr(&mut self, value: u64, width: u32) {
        self.run().vbr(value, width).end();
    }

    /// Starts a run of fields within a record.
    #[inline(always)]
    pub fn run(&mut self) -> Run<'_, 'a> {
        Run { writer: self, bits: 0, len: 0, most: 0 }
    }

    /// Starts a run of fields with what kind of entry they are.
    #[inline(always)]
    fn entry(&mut self, id: u64) -> Run<'_, 'a> {
        let width = self.id_width;
        self.run().put(id, width, MAX_ID_WIDTH)
    }

    #[cold]
    #[inline(never)]
    fn fixed_and_vbr(&mut self, bits: u64, len: u32, mut value: u64, width: u32) {
        self.fixed(bits, len);
        let payload = width - 1;
        while value >> payload != 0 {
            self.fixed(value & low_bits(payload) | 1 << payload, width);
            value >>= payload;
        }
        self.fixed(value, width);
    }

    fn align(&mut self) {
        let bits = self.len as u32 % 4 * 8 + self.pending_len;
        self.fixed(0, bits.wrapping_neg() % 32);
    }

    /// Writes whole bytes on a word boundary, and pads them to the next.
    pub fn aligned_bytes(&mut self, bytes: &[u8]) {
        self.align();
        let end = self.len + bytes.len();
        if self.bytes.len() < end {
            self.bytes.resize(end + 8, 0);
        }
        self.bytes[self.len..end].copy_from_slice(bytes);
        self.len = end;
        self.align();
    }

    /// Starts a block whose entries begin with `id_width` bits.
    pub fn begin_block(&mut self, id: u32, id_width: u32) -> OpenBlock {
        self.fixed(ENTER_BLOCK, self.id_width);
        self.vbr(id.into(), 8);
        self.vbr(id_width.into(), 4);
        self.align();
        self.fixed(0, 32);
        OpenBlock { outer_id_width: std::mem::replace(&mut self.id_width, id_width), start: self.len }
    }

    /// Ends a block, and fills in its length.
    pub fn end_block(&mut self, block: OpenBlock) {
        self.fixed(END_BLOCK, self.id_width);
        self.align();
        let words = (self.len - block.start) as u32 / 4;
        self.bytes[block.start - 4..block.start].copy_from_slice(&words.to_le_bytes());
        self.id_width = block.outer_id_width;
    }

    /// A writer for a block that [`Self::append_block`] will put at this writer's level. Blocks start and end on
    /// word boundaries, so several can be written at once on other threads.
    pub fn fork(&self, expected_len: usize) -> Self {
        Self {
            id_width: self.id_width,
            index_width: self.index_width,
            ..Self::new(self.bytes.allocator(), expected_len)
        }
    }

    /// Appends the one block that `fork` holds. Its header must fit a word, as all of LLVM's do.
    pub fn append_block(&mut self, fork: &Self) {
        let (header, rest) = fork.bytes().split_first_chunk().expect("a fork holds a block");
        self.fixed(u32::from_le_bytes(*header).into(), self.id_width + 12);
        self.aligned_bytes(rest);
    }

    /// Writes the block-info block: for each kind of block, the abbreviations that it starts with.
    pub fn block_info(&mut self, blocks: &[(u32, &[Abbreviation])]) {
        let block = self.begin_block(BLOCK_INFO, 2);
        for &(id, abbreviations) in blocks {
            self.record(SET_BLOCK_ID, &[id.into()]);
            self.define(abbreviations);
        }
        self.end_block(block);
    }

    /// Defines abbreviations for the current block, in the order of their ids.
    pub fn define(&mut self, abbreviations: &[Abbreviation]) {
        for abbreviation in abbreviations {
            self.fixed(DEFINE_ABBREVIATION, self.id_width);
            self.vbr(abbreviation.encodings.len() as u64, 5);
            for &encoding in abbreviation.encodings {
                let (kind, width) = match encoding {
                    Encoding::Literal(value) => {
                        self.fixed(1, 1);
                        self.vbr(value, 8);
                        continue;
                    }
                    Encoding::Fixed(width) => (1, Some(width.into())),
                    Encoding::Index => (1, Some(self.index_width.into())),
                    Encoding::Vbr(width) => (2, Some(width.into())),
                    Encoding::Array => (3, None),
                    Encoding::Char6 => (4, None),
                    Encoding::Blob => (5, None),
                };
                self.fixed(kind << 1, 4);
                width.into_iter().for_each(|width| self.vbr(width, 5));
            }
        }
    }

    /// Starts an unabbreviated record of `count` fields. The caller adds them, and ends the run.
    #[inline(always)]
    pub fn record_run(&mut self, code: u32, count: usize) -> Run<'_, 'a> {
        self.entry(UNABBREVIATED).code(code).small_field(count as u64)
    }

    /// Starts an unabbreviated record. The caller writes its `count` fields.
    pub fn begin_record(&mut self, code: u32, count: usize) {
        self.record_run(code, count).end();
    }

    /// Writes a field of an unabbreviated record.
    pub fn field(&mut self, value: u64) {
        self.vbr(value, 6);
    }

    /// Writes an unabbreviated record.
    pub fn record(&mut self, code: u32, fields: &[u64]) {
        self.record_run(code, fields.len()).fields(fields, |field| field).end();
    }

    /// Writes an unabbreviated record that ends in text.
    pub fn text_record(&mut self, code: u32, fields: &[u64], text: &[u8]) {
        self.record_run(code, fields.len() + text.len()).fields(fields, |field| field).fields(text, u64::from).end();
    }

    /// Writes an abbreviated record. `scalars` has a value for each encoding before any array or blob, literals aside.
    #[inline(always)]
    pub fn abbreviated<const N: usize>(&mut self, abbreviation: Abbreviation, scalars: [u64; N]) {
        let first = usize::from(matches!(abbreviation.encodings[0], Encoding::Literal(_)));
        let mut run = self.entry(abbreviation.id.into());
        // The compiler does not always unroll a loop, and then the encodings are looked up at run time.
        macro_rules! each {
            ($($index:literal)*) => {$(
                if let Some(&value) = scalars.get($index) {
                    run = run.encoded(abbreviation.encodings[first + $index], value);
                }
            )*};
        }
        const { assert!(N <= 4) };
        each!(0 1 2 3);
        run.end();
    }

    /// Writes an abbreviated record that ends in an array.
    #[inline(always)]
    pub fn abbreviated_array<const N: usize>(
        &mut self,
        abbreviation: Abbreviation,
        scalars: [u64; N],
        elements: impl ExactSizeIterator<Item = u64>,
    ) {
        self.abbreviated(abbreviation, scalars);
        self.vbr(elements.len() as u64, 6);
        let encoding = abbreviation.encodings[abbreviation.encodings.len() - 1];
        for element in elements {
            self.run().encoded(encoding, element).end();
        }
    }

    /// Writes an abbreviated record that ends in an array of fixed-width or six-bit characters.
    #[inline]
    pub fn abbreviated_text<const N: usize>(&mut self, abbreviation: Abbreviation, scalars: [u64; N], text: &[u8]) {
        self.abbreviated(abbreviation, scalars);
        self.vbr(text.len() as u64, 6);
        match abbreviation.encodings[abbreviation.encodings.len() - 1] {
            Encoding::Fixed(width) => self.characters(text, width.into(), |byte| byte),
            _ => self.characters(text, 6, |byte| CHAR6_CODES[usize::from(byte)]),
        }
    }

    /// Writes an abbreviated record that ends in a blob.
    pub fn abbreviated_blob<const N: usize>(&mut self, abbreviation: Abbreviation, scalars: [u64; N], blob: &[u8]) {
        self.abbreviated(abbreviation, scalars);
        self.vbr(blob.len() as u64, 6);
        self.aligned_bytes(blob);
    }

    fn characters(&mut self, text: &[u8], width: u32, code: impl Fn(u8) -> u8) {
        for group in text.chunks(7) {
            let packed = group.iter().rev().fold(0, |packed, &byte| packed << width | u64::from(code(byte)));
            self.fixed(packed, group.len() as u32 * width);
        }
    }
}

/// Fields that are gathered in a register, and stored together.
#[must_use]
pub struct Run<'w, 'a> {
    writer: &'w mut Writer<'a>,
    bits: u64,
    len: u32,
    /// What `len` can be at most. In straight code this is known at compile time, so storing takes no branch.
    most: u32,
}

impl Run<'_, '_> {
    #[inline(always)]
    fn put(mut self, bits: u64, len: u32, most: u32) -> Self {
        if self.most + most > MAX_FIXED_WIDTH {
            self.writer.fixed(self.bits, self.len);
            (self.bits, self.len, self.most) = (0, 0, 0);
        }
        Self { bits: self.bits | bits << self.len, len: self.len + len, most: self.most + most, ..self }
    }

    /// Stores what has been gathered, and then a value that is longer than the `most` bits that were expected.
    #[inline(always)]
    fn overflow(mut self, value: u64, width: u32, most: u32) -> Self {
        self.writer.fixed_and_vbr(self.bits, self.len, value, width);
        (self.bits, self.len) = (0, 0);
        self.put(0, 0, most)
    }

    #[inline(always)]
    fn vbr(self, value: u64, width: u32) -> Self {
        let payload = width - 1;
        if value >> (3 * payload) != 0 {
            return self.overflow(value, width, 3 * width);
        }
        // Lengths defeat branch prediction, so up to three chunks are spread out by arithmetic.
        let spread = value + (value & !low_bits(payload)) + (value & !low_bits(2 * payload)) * 2;
        let (tops, len) = match width {
            6 => VBR6_SHAPES[value.leading_zeros() as usize],
            _ => vbr_shape((value | 1).ilog2(), width),
        };
        self.put(spread | u64::from(tops), len, 3 * width)
    }

    /// No record's code takes more than two chunks.
    #[inline(always)]
    fn code(self, code: u32) -> Self {
        debug_assert!(code < 1 << 10);
        let is_long = u32::from(code >= 32);
        self.put((code + (code & !31) + (is_long << 5)).into(), 6 << is_long, 12)
    }

    /// Adds a field of an unabbreviated record.
    #[inline(always)]
    pub fn field(self, value: u64) -> Self {
        self.vbr(value, 6)
    }

    /// Adds a field that is nearly always below 32.
    #[inline(always)]
    pub fn small_field(self, value: u64) -> Self {
        if value < 32 { self.put(value, 6, 6) } else { self.overflow(value, 6, 6) }
    }

    /// Adds a field that is known at compile time, and so may be long at no cost.
    #[inline(always)]
    pub fn constant_field<const VALUE: u64>(self) -> Self {
        let (chunks, width) = const { vbr6(VALUE) };
        self.put(chunks, width, width)
    }

    /// Adds a field for each of `items`.
    #[inline(always)]
    pub fn fields<T: Copy>(mut self, items: &[T], field: impl Fn(T) -> u64) -> Self {
        for &item in items {
            // In a loop only the length itself says how much room is left.
            self.most = self.len;
            self = self.field(field(item));
        }
        Self { most: self.len, ..self }
    }

    #[inline(always)]
    fn encoded(self, encoding: Encoding, value: u64) -> Self {
        let index_width = self.writer.index_width;
        match encoding {
            Encoding::Fixed(width) => self.put(value, width.into(), width.into()),
            Encoding::Index => self.put(value, index_width, u32::BITS),
            Encoding::Vbr(width) => self.vbr(value, width.into()),
            _ => unreachable!("only numbers are written one at a time"),
        }
    }

    /// Stores what has been gathered.
    #[inline(always)]
    pub fn end(self) {
        self.writer.fixed(self.bits, self.len);
    }
}

#[cold]
fn grow_and_store(bytes: &mut List<'_, u8>, at: usize, word: u64) {
    bytes.resize(2 * at + 8, 0);
    bytes[at..at + 8].copy_from_slice(&word.to_le_bytes());
}
