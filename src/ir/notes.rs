//! What few values have: names, source locations and attached metadata.

use super::{Attachment, MdId, Name, Table, Value, define_id};
use crate::arena::{Arena, List};

/// Where in the source an instruction comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the fields of LLVM's DILocation")]
pub struct Location {
    pub line: u32,
    pub column: u32,
    pub scope: MdId,
    /// `NONE` unless the code was inlined.
    pub inlined_at: MdId,
    pub is_implicit: bool,
    pub atom_group: u64,
    pub atom_rank: u8,
}

/// The name, location and attachments of one value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Notes<'a> {
    /// The name of an instruction or argument.
    pub name: Name<'a>,
    /// The `!dbg` attachment.
    pub location: Option<Location>,
    /// The other attachments.
    pub attachments: &'a [Attachment],
}

define_id!(NotesId);

/// The notes of a function's values. It takes no room until one has some.
#[derive(Clone)]
pub(super) struct NoteTable<'a> {
    ids: Table<'a, Value, NotesId>,
    notes: Table<'a, NotesId, Notes<'a>>,
    owners: List<'a, Value>,
}

impl<'a> NoteTable<'a> {
    pub fn new(arena: &'a Arena) -> Self {
        Self { ids: Table::new(arena), notes: Table::new(arena), owners: arena.list() }
    }

    #[inline]
    pub fn get(&self, value: Value) -> Option<&Notes<'a>> {
        Some(&self.notes[self.ids.get(value)?.some()?])
    }

    pub fn get_mut(&mut self, value: Value) -> &mut Notes<'a> {
        self.ids.grow(value.0 as usize + 1, NotesId::NONE);
        if self.ids[value] == NotesId::NONE {
            self.ids[value] = self.notes.push(Notes::default());
            self.owners.push(value);
        }
        &mut self.notes[self.ids[value]]
    }

    pub fn owners(&self) -> &[Value] {
        &self.owners
    }

    pub fn all(&self) -> &[Notes<'a>] {
        self.notes.items()
    }
}
