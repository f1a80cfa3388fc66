//! LLVM's bitstream: nested blocks of records, whose fields are packed into bits.

mod abbreviation;
mod cursor;
mod reader;
mod writer;

pub use abbreviation::Tail;
pub use cursor::{Cursor, PEEK_BITS, STRIDE, split_vbr6};
pub use reader::{BLOCK_INFO, BlockInfo, Entries, Entry, Layout, Record, SubBlock, top_level_blocks};
pub use writer::{Abbreviation, Writer};

/// How one field of an abbreviated record is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Not at all: it always has this value.
    Literal(u64),
    /// In this many bits.
    Fixed(u8),
    /// In chunks of this many bits, the top bit of each saying that another follows.
    Vbr(u8),
    /// As one of the 64 characters of [`CHAR6`].
    Char6,
    /// As a count, and that many fields in the encoding that follows.
    Array,
    /// As a count, and that many bytes on a word boundary.
    Blob,
    /// For writing: in [`Writer::index_width`] bits.
    Index,
}

/// The characters that fit in six bits.
pub const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

// What the first bits of an entry can say, besides the number of an abbreviation.
const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
/// A record whose code, count and fields all come in six-bit chunks.
pub const UNABBREVIATED: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;

/// The record of the block-info block that says which block the abbreviations after it are for.
const SET_BLOCK_ID: u32 = 1;

/// The lowest `width` bits, for a width below 64.
#[inline(always)]
pub const fn low_bits(width: u32) -> u64 {
    (1 << width) - 1
}

/// A number in six-bit chunks, and the bits that they take. This is for constants.
pub const fn vbr6(mut number: u64) -> (u64, u32) {
    let (mut chunks, mut width) = (0, 0);
    while number >= 32 {
        (chunks, width, number) = (chunks | (number & 31 | 32) << width, width + 6, number >> 5);
    }
    (chunks | number << width, width + 6)
}

#[cfg(test)]
mod tests;
