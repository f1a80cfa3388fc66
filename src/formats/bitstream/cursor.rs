//! Reading bits, a word at a time.

use super::low_bits;
use crate::cpu::Processor;

/// How many bits of [`Cursor::peek`] are sure to be the stream's.
pub const PEEK_BITS: u32 = 57;

/// How many fields [`Cursor::vbr6_run`] decodes at a time.
pub const STRIDE: usize = 4;

/// The top bit of each of nine six-bit chunks.
const VBR6_TOPS: u64 = 0x20_8208_2082_0820;

/// A position in a stream of bits. Past the end it reads zeros, so callers check the position once for each record.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub bytes: &'a [u8],
    pub position: usize,
}

impl Cursor<'_> {
    /// The next bits, without taking them.
    #[inline(always)]
    pub fn peek(&self) -> u64 {
        self.peek_whole().unwrap_or_else(|| last_word(self.bytes, self.position / 8) >> (self.position % 8))
    }

    /// The next bits, unless the stream ends among them.
    #[inline(always)]
    pub fn peek_whole(&self) -> Option<u64> {
        let start = self.position / 8;
        Some(u64::from_le_bytes(*self.bytes.get(start..start + 8)?.first_chunk()?) >> (self.position % 8))
    }

    /// Whether more has been taken than there is.
    #[inline(always)]
    pub fn is_past_end(&self) -> bool {
        self.position > self.bytes.len() * 8
    }

    /// Takes a field of up to [`PEEK_BITS`] bits.
    #[inline(always)]
    pub fn fixed(&mut self, width: u32) -> u64 {
        let value = self.peek() & low_bits(width);
        self.position += width as usize;
        value
    }

    /// Takes a field in chunks of `width` bits. Bits past the 64th are dropped.
    #[inline]
    pub fn vbr(&mut self, width: u32) -> u64 {
        let (mut value, mut shift) = (0, 0);
        loop {
            let chunk = self.fixed(width);
            value |= (chunk & low_bits(width - 1)).unbounded_shl(shift);
            if chunk >> (width - 1) == 0 {
                return value;
            }
            shift = shift.saturating_add(width - 1);
        }
    }

    /// Takes the code and the field count of an unabbreviated record.
    #[inline(always)]
    pub fn record_head(&mut self) -> (u32, u64) {
        // Nearly always the code takes one chunk or two, and the count one.
        let word = self.peek();
        let is_long = word >> 5 & 1;
        let rest = word >> (6 * is_long);
        if rest & 0x820 == 0 {
            self.position += 12 + 6 * is_long as usize;
            return ((word & 0x1f | word >> 1 & 0x3e0 & is_long.wrapping_neg()) as u32, rest >> 6 & 0x1f);
        }
        (self.long_vbr6() as u32, self.long_vbr6())
    }

    #[inline(always)]
    fn long_vbr6(&mut self) -> u64 {
        #[inline(never)]
        fn take(mut cursor: Cursor<'_>) -> (u64, usize) {
            (cursor.vbr(6), cursor.position)
        }
        let value;
        (value, self.position) = take(*self);
        value
    }

    /// Takes `count` fields in six-bit chunks. `fields` has room for [`STRIDE`] more, which may be overwritten.
    ///
    /// Most fields are of this kind, and their lengths defeat branch prediction. So the ends of several at a time
    /// are found from the top bits of one word, with no branch unless a field is longer than that.
    #[inline(always)]
    pub fn vbr6_run(&mut self, processor: Processor, fields: &mut [u64], count: usize) {
        let mut done = 0;
        while done < count {
            let word = self.peek();
            let stops = processor.keep_lowest(!word & VBR6_TOPS, STRIDE.min(count - done));
            if stops == 0 {
                fields[done] = self.long_vbr6();
                done += 1;
                continue;
            }
            let (taken, _) = split_vbr6::<STRIDE>(processor, word);
            fields[done..done + STRIDE].copy_from_slice(&taken);
            self.position += stops.ilog2() as usize + 1;
            done += stops.count_ones() as usize;
        }
    }

    /// Fills `fields` with fields of `width` bits each.
    pub fn fixed_run(&mut self, fields: &mut [u64], width: u32) {
        for group in fields.chunks_mut((PEEK_BITS / width) as usize) {
            let mut word = self.peek();
            self.position += group.len() * width as usize;
            for field in group {
                *field = word & low_bits(width);
                word >>= width;
            }
        }
    }

    /// Skips to the next 32-bit boundary.
    pub fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }
}

/// The first `N` fields in six-bit chunks that `word` holds, and the bits that they take. Fields that do not end
/// within nine chunks are noise, and take 64 bits.
#[inline(always)]
pub fn split_vbr6<const N: usize>(processor: Processor, word: u64) -> ([u64; N], u32) {
    let (mut stops, mut taken, mut fields) = (!word & VBR6_TOPS, 0, [0; N]);
    for field in &mut fields {
        let through = stops ^ stops.wrapping_sub(1);
        let own = through & !taken & !VBR6_TOPS;
        *field = processor
            .extract_bits(word, own)
            .unwrap_or_else(|| join_chunks((word & own) >> (own.trailing_zeros() % 64)));
        (stops, taken) = (stops & stops.wrapping_sub(1), through);
    }
    (fields, u64::BITS - taken.leading_zeros())
}

/// Closes the gaps between nine six-bit chunks whose top bits are clear.
#[inline(always)]
fn join_chunks(chunks: u64) -> u64 {
    let pairs = chunks & 0x001f_01f0_1f01_f01f | chunks >> 1 & 0x3e03_e03e_03e0;
    let fours = pairs & 0x001f_0003_ff00_03ff | pairs >> 2 & 0x0ffc_000f_fc00;
    fours & 0xf_ffff | fours >> 4 & 0xff_fff0_0000 | fours >> 8 & 0x1f00_0000_0000
}

#[cold]
fn last_word(bytes: &[u8], start: usize) -> u64 {
    bytes.get(start..).unwrap_or_default().iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}
