//! Abbreviations as a reader holds them: record layouts, prepared for fast decoding.

use super::cursor::{Cursor, PEEK_BITS};
use super::{CHAR6, Encoding, low_bits};
use crate::arena::Arena;
use crate::cpu::Processor;
use crate::error::{Error, Result};

/// The most fields that an abbreviation may list.
pub const MAX_SCALARS: usize = 64;

/// A literal, fixed or VBR field, described by masks so that one formula decodes all three.
#[derive(Clone, Copy)]
pub struct Scalar {
    /// The bits that say that another chunk follows, and a bit that ends the field in any case.
    continuations: u64,
    last: u64,
    /// Where the first three chunks' payloads lie in the value.
    payloads: [u64; 3],
    literal: u64,
}

impl Scalar {
    fn new(encoding: Encoding) -> Self {
        let plain = Self { continuations: 0, last: 1, payloads: [0; 3], literal: 0 };
        match encoding {
            Encoding::Literal(literal) => Self { literal, ..plain },
            Encoding::Fixed(width) => Self { last: 1 << width, payloads: [low_bits(width.into()), 0, 0], ..plain },
            Encoding::Vbr(width @ ..=16) => {
                let (width, payload) = (u32::from(width), low_bits(u32::from(width) - 1));
                let payloads = [0, 1, 2].map(|chunk| payload << (chunk * (width - 1)));
                Self {
                    continuations: 1 << width | 1 << (2 * width) | 1 << (3 * width),
                    last: 1 << 63,
                    payloads,
                    ..plain
                }
            }
            // This length does not fit a word, which sends the record down the slow path.
            _ => Self { last: 1 << 63, ..plain },
        }
    }
}

/// What follows the scalar fields of a record.
#[derive(Clone, Copy, PartialEq)]
pub enum Tail {
    /// Nothing.
    None,
    /// A count, and that many fields in this encoding.
    Array(Encoding),
    /// A count, and that many bytes.
    Blob,
}

/// The layout of a record.
#[derive(Clone, Copy)]
pub struct Abbreviation<'a> {
    /// The record's code, if it is a literal; otherwise the first of the scalars is.
    pub code: Option<u32>,
    pub scalars: &'a [Scalar],
    pub tail: Tail,
    /// How the scalars are stored.
    pub encodings: &'a [Encoding],
}

impl<'a> Abbreviation<'a> {
    /// Reads a definition.
    pub fn read(cursor: &mut Cursor<'_>, arena: &'a Arena) -> Result<Self> {
        let count = cursor.vbr(5);
        if count > MAX_SCALARS as u64 {
            return Err(Error::damaged(format!("an abbreviation has more fields than the limit of {MAX_SCALARS}")));
        }
        let mut encodings = arena.list_for(count as usize);
        for _ in 0..count {
            encodings.push(read_encoding(cursor)?);
        }
        let is_scalar = |encoding: &Encoding| !matches!(encoding, Encoding::Array | Encoding::Blob);
        let (scalars, tail) = match &*encodings.leak() {
            [scalars @ .., Encoding::Array, element @ (Encoding::Fixed(_) | Encoding::Vbr(_) | Encoding::Char6)] => {
                (scalars, Tail::Array(*element))
            }
            [scalars @ .., Encoding::Blob] => (scalars, Tail::Blob),
            scalars => (scalars, Tail::None),
        };
        let (code, scalars) = match scalars {
            _ if scalars.is_empty() || !scalars.iter().all(is_scalar) => {
                return Err(Error::damaged("an abbreviation is malformed"));
            }
            [Encoding::Literal(code), rest @ ..] => (Some(*code as u32), rest),
            _ => (None, scalars),
        };
        Ok(Self { code, scalars: arena.slice(scalars.iter().copied().map(Scalar::new)), tail, encodings: scalars })
    }

    /// Reads the scalar fields of a record. Nearly always they lie in one word, and are decoded without a branch.
    #[inline(always)]
    pub fn read_scalars(&self, cursor: &mut Cursor<'_>, fields: &mut [u64]) {
        let (mut word, mut used) = (cursor.peek(), 0);
        for (field, scalar) in fields.iter_mut().zip(self.scalars) {
            let len = (!(word << 1) & scalar.continuations | scalar.last).trailing_zeros();
            let chunks = word & low_bits(len);
            let [first, second, third] = scalar.payloads;
            *field = chunks & first | chunks >> 1 & second | chunks >> 2 & third | scalar.literal;
            word >>= len;
            used += len;
        }
        if used <= PEEK_BITS {
            cursor.position += used as usize;
        } else {
            cursor.position = self.read_long_scalars(*cursor, fields);
        }
    }

    #[inline(never)]
    fn read_long_scalars(&self, mut cursor: Cursor<'_>, fields: &mut [u64]) -> usize {
        for (field, &encoding) in fields.iter_mut().zip(self.encodings) {
            *field = read_field(&mut cursor, encoding);
        }
        cursor.position
    }
}

/// Reads the elements of an array. `fields` has room for [`STRIDE`](super::cursor::STRIDE) more, which may be
/// overwritten.
#[inline(always)]
pub fn read_array(cursor: &mut Cursor<'_>, element: Encoding, fields: &mut [u64], count: usize) {
    match element {
        Encoding::Vbr(6) => cursor.vbr6_run(Processor::PORTABLE, fields, count),
        Encoding::Fixed(width) => cursor.fixed_run(&mut fields[..count], width.into()),
        Encoding::Char6 => {
            cursor.fixed_run(&mut fields[..count], 6);
            fields[..count].iter_mut().for_each(|field| *field = CHAR6[*field as usize % 64].into());
        }
        _ => fields[..count].fill_with(|| read_field(cursor, element)),
    }
}

#[inline]
fn read_field(cursor: &mut Cursor<'_>, encoding: Encoding) -> u64 {
    match encoding {
        Encoding::Literal(value) => value,
        Encoding::Fixed(width) => cursor.fixed(width.into()),
        Encoding::Vbr(width) => cursor.vbr(width.into()),
        _ => CHAR6[cursor.fixed(6) as usize].into(),
    }
}

fn read_encoding(cursor: &mut Cursor<'_>) -> Result<Encoding> {
    if cursor.fixed(1) == 1 {
        return Ok(Encoding::Literal(cursor.vbr(8)));
    }
    let kind = cursor.fixed(3);
    Ok(match (kind, if kind <= 2 { cursor.vbr(5) } else { 0 }) {
        (1 | 2, 0) => Encoding::Literal(0),
        (1, width @ ..=32) => Encoding::Fixed(width as u8),
        (2, width @ 2..=32) => Encoding::Vbr(width as u8),
        (3, _) => Encoding::Array,
        (4, _) => Encoding::Char6,
        (5, _) => Encoding::Blob,
        _ => return Err(Error::damaged("an abbreviation has an unknown encoding")),
    })
}
