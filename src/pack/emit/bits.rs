//! Writing bits into the caller's buffer.

use crate::pack::error::{Error, Result};

/// The most bits that are written at once.
pub const MAX_WIDTH: u32 = 56;

/// What does not fit the buffer is dropped, and [`Self::len`] tells.
pub struct Bits<'o> {
    out: &'o mut [u8],
    len: usize,
    /// The bits that do not yet make a byte.
    pending: u64,
    pending_len: u32,
}

impl<'o> Bits<'o> {
    pub fn new(out: &'o mut [u8]) -> Self {
        Self { out, len: 0, pending: 0, pending_len: 0 }
    }

    /// The whole bytes so far.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn has_overflowed(&self) -> bool {
        self.len > self.out.len()
    }

    /// Writes `bits`, which fit in `width`.
    #[inline(always)]
    pub fn put(&mut self, bits: u64, width: u32) {
        let (word, filled) = (self.pending | bits << self.pending_len, self.pending_len + width);
        match self.out.get_mut(self.len..).and_then(<[u8]>::first_chunk_mut) {
            Some(room) => *room = word.to_le_bytes(),
            None => store_last(self.out, self.len, word),
        }
        self.len += filled as usize / 8;
        (self.pending, self.pending_len) = (word >> (filled & !7), filled & 7);
    }

    pub fn word(&mut self, word: u32) {
        self.put(word.into(), 32);
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.put(byte.into(), 8));
    }

    /// Pads with zeros to a multiple of 32 bits from the byte `origin`.
    pub fn align(&mut self, origin: usize) {
        let bits = (self.len - origin) as u32 % 4 * 8 + self.pending_len;
        self.put(0, bits.wrapping_neg() % 32);
    }

    /// Fills in a word that has been written.
    pub fn patch(&mut self, at: usize, word: usize) {
        if let Some(room) = self.out.get_mut(at..at + 4) {
            room.copy_from_slice(&(word as u32).to_le_bytes());
        }
    }

    /// Lets `fill` write bytes, and say how many.
    pub fn fill(&mut self, fill: impl FnOnce(&mut [u8]) -> Result<usize>) -> Result<()> {
        self.len += fill(self.out.get_mut(self.len..).ok_or(Error::Damaged)?)?;
        Ok(())
    }
}

#[cold]
fn store_last(out: &mut [u8], at: usize, word: u64) {
    out.iter_mut().skip(at).zip(word.to_le_bytes()).for_each(|(byte, new)| *byte = new);
}

/// Hands `put` the chunks of `value` in LLVM's variable-width encoding.
#[inline]
pub fn vbr(mut value: u64, width: u32, mut put: impl FnMut(u64, u32)) {
    let more = 1 << (width - 1);
    while value >= more {
        put(value & (more - 1) | more, width);
        value >>= width - 1;
    }
    put(value, width);
}
