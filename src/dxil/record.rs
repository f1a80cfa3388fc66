//! Reads metadata tuples by position. What is missing or malformed reads as absent or zero.

use crate::ir::{MdId, Module, Name};

/// A metadata tuple, read by position.
#[derive(Clone, Copy)]
pub(super) struct Record<'m, 'a> {
    pub module: &'m Module<'a>,
    pub items: &'a [MdId],
}

impl<'m, 'a> Record<'m, 'a> {
    /// The list of nodes under `name`.
    pub fn named(module: &'m Module<'a>, name: &str) -> Self {
        Self { module, items: module.metadata.named(name) }
    }

    pub fn item(self, index: usize) -> MdId {
        self.items.get(index).copied().unwrap_or(MdId::NONE)
    }

    pub fn number(self, index: usize) -> u32 {
        self.module.metadata_bits(self.item(index)).unwrap_or(0) as u32
    }

    pub fn string(self, index: usize) -> Name<'a> {
        self.module.metadata.string(self.item(index)).unwrap_or_default()
    }

    pub fn record(self, index: usize) -> Self {
        Self { items: self.module.metadata.items(self.item(index)), ..self }
    }

    pub fn records(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        (0..self.items.len()).map(move |index| self.record(index))
    }

    /// In a list of tags and values, the position of the value of `tag`.
    pub fn position_of(self, tag: u32) -> Option<usize> {
        (1..self.items.len()).step_by(2).find(|&index| self.number(index - 1) == tag)
    }

    pub fn tagged_record(self, tag: u32) -> Option<Self> {
        self.position_of(tag).map(|index| self.record(index))
    }

    pub fn pair(self, first: usize) -> (u32, u32) {
        (self.number(first), self.number(first + 1))
    }
}
