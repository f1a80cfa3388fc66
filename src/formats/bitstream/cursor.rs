//! Reading bits, a word at a time.

use std::hint::select_unpredictable;

use super::low_bits;

/// How many bits of [`Cursor::peek`] are sure to be the stream's.
pub const PEEK_BITS: u32 = 57;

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
        let start = self.position / 8;
        let word = match self.bytes.get(start..start + 8) {
            Some(word) => u64::from_le_bytes(word.try_into().expect("eight bytes")),
            None => last_word(self.bytes, start),
        };
        word >> (self.position % 8)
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

    /// Takes `count` fields in six-bit chunks. `fields` has room for two more, which may be overwritten.
    ///
    /// Most fields are of this kind, and their lengths defeat branch prediction. So the ends of three at a time
    /// are found from the top bits of one word, with no branch unless a field is unusually long.
    #[inline(always)]
    pub fn vbr6_run(&mut self, fields: &mut [u64], count: usize) {
        let mut done = 0;
        while done < count {
            let word = self.peek();
            // Text is a run of fields of two chunks each.
            if (count - done >= 4) & (word & VBR6_TOPS & low_bits(48) == 0x0200_2002_0020) {
                let letters = word & 0x01f0_1f01_f01f | word >> 1 & 0x3e03_e03e_03e0;
                fields[done..done + 4].copy_from_slice(&[0, 12, 24, 36].map(|start| letters >> start & 0x3ff));
                self.position += 48;
                done += 4;
                continue;
            }
            let mut stops = !word & VBR6_TOPS;
            let mut next_end = || {
                let end = (stops | 1 << 62).trailing_zeros() + 1;
                stops &= stops.wrapping_sub(1);
                end
            };
            let ends = [next_end(), next_end(), next_end()];
            // Set where four chunks in a row go on, which makes a field of five.
            let pairs = word & word >> 6;
            let long = pairs & pairs >> 12 & VBR6_TOPS;
            let left = count - done;
            let end = select_unpredictable(left > 2, ends[2], select_unpredictable(left > 1, ends[1], ends[0]));
            if end > PEEK_BITS || long & low_bits(end) != 0 {
                fields[done] = self.long_vbr6();
                done += 1;
                continue;
            }
            let field = |start: u32, end: u32| {
                let chunks = (word & low_bits(end)) >> start;
                let halves = chunks & 0x1_f01f | chunks >> 1 & 0x3e_03e0;
                halves & 0x3ff | halves >> 2 & 0xf_fc00
            };
            let taken = [field(0, ends[0]), field(ends[0], ends[1]), field(ends[1], ends[2])];
            fields[done..done + 3].copy_from_slice(&taken);
            self.position += end as usize;
            done += 3;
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

#[cold]
fn last_word(bytes: &[u8], start: usize) -> u64 {
    bytes.get(start..).unwrap_or_default().iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}
