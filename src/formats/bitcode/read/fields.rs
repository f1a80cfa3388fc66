//! Takes a record apart, field by field.

use super::malformed;
use crate::arena::Arena;
use crate::error::{Error, Result};
use crate::formats::bitstream::Record;
use crate::ir::{Align, Name};

/// The fields of a record that have not been taken yet.
#[derive(Clone, Copy)]
pub struct Fields<'r>(pub &'r [u64]);

impl<'r> Fields<'r> {
    #[inline]
    pub fn of(record: Record<'r, '_>) -> Self {
        Self(record.fields)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes a field that must be there.
    #[inline]
    pub fn next(&mut self) -> Result<u64> {
        self.take().map(|[field]| field)
    }

    /// Takes `N` fields that must be there.
    #[inline]
    pub fn take<const N: usize>(&mut self) -> Result<[u64; N]> {
        let (first, rest) = self.0.split_first_chunk().ok_or_else(too_short)?;
        self.0 = rest;
        Ok(*first)
    }

    /// Takes a field that is 0 if the record has ended.
    #[inline]
    pub fn optional(&mut self) -> u64 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    /// Takes an alignment.
    #[inline]
    pub fn align(&mut self) -> Result<Align> {
        Align::from_code(self.next()?).ok_or_else(|| malformed("an alignment"))
    }

    /// Takes all that is left, as text.
    #[inline]
    pub fn text<'a>(&mut self, arena: &'a Arena) -> Name<'a> {
        arena.slice(std::mem::take(&mut self.0).iter().map(|&field| field as u8))
    }

    /// Takes text that ends in a zero.
    pub fn terminated_text<'a>(&mut self, arena: &'a Arena) -> Result<Name<'a>> {
        let len = self.0.iter().position(|&field| field == 0).ok_or_else(too_short)?;
        let text = Fields(&self.0[..len]).text(arena);
        self.0 = &self.0[len + 1..];
        Ok(text)
    }
}

#[cold]
fn too_short() -> Error {
    Error::damaged("a record has too few fields")
}
