//! Checked reading of the parts that are tables and strings, found by offsets.

use crate::formats::container::{Part, damaged, word};
use crate::ir::Name;
use crate::{Error, Result};

/// The longest name that is read. Many records can share one, so this keeps the time linear.
const MAX_NAME: usize = 1024;

/// A place in a part, from which fields are counted in words.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    part: Part<'a>,
    offset: usize,
}

impl<'a> Record<'a> {
    /// The start of `part`.
    pub fn of(part: Part<'a>) -> Self {
        Self { part, offset: 0 }
    }

    #[cold]
    pub fn fault(self, cause: &str) -> Error {
        let place = self.part.start + self.offset.min(self.part.data.len());
        damaged(place, format!("in the {} part, {cause}", self.part.tag.escape_ascii()))
    }

    pub fn number(self, field: usize) -> Result<u32> {
        word(self.part.data, self.offset.saturating_add(4 * field)).ok_or_else(|| self.fault("a record is cut short"))
    }

    /// The record whose offset is in `field`.
    pub fn follow(self, field: usize) -> Result<Self> {
        Ok(Self { offset: self.number(field)? as usize, ..self })
    }

    /// The string whose offset is in `field`.
    pub fn name(self, field: usize) -> Result<Name<'a>> {
        let rest = self.part.data.get(self.follow(field)?.offset..).unwrap_or_default();
        let end = memchr::memchr(0, &rest[..rest.len().min(MAX_NAME + 1)]);
        end.map(|end| &rest[..end]).ok_or_else(|| self.fault("a name does not end within the limit of 1,024 bytes"))
    }

    /// The `count` records of `words` words each whose offset is in `field`.
    pub fn table(
        self,
        field: usize,
        count: u32,
        words: usize,
    ) -> Result<impl ExactSizeIterator<Item = Self> + use<'a>> {
        let first = self.follow(field)?.offset;
        if count as usize > self.part.data.len().saturating_sub(first) / (4 * words) {
            return Err(self.fault("a table does not fit"));
        }
        Ok((0..count as usize).map(move |index| Self { offset: first + 4 * words * index, ..self }))
    }
}
