//! Which rows and types the code of a function uses. Dead-code removal, upkeep and the writer all ask.

use super::{Body, Table, TypeId, Value};

/// The instructions in blocks, their operands, and the types of both.
#[derive(Clone, Copy)]
pub struct InUse<'a> {
    is_used: &'a [bool],
    /// Their types. One may be listed more than once.
    pub types: &'a [TypeId],
}

/// What is known to be in use in a body, until its values are edited.
#[derive(Clone, Default)]
pub(super) enum Known<'a> {
    #[default]
    Nothing,
    Rows(Table<'a, Value, bool>),
    All(InUse<'a>),
}

impl<'a> InUse<'a> {
    fn of(body: &Body<'a>) -> Self {
        let mut is_used = body.side_table(false);
        for block in body.blocks() {
            for &inst in body.insts(block) {
                is_used[inst] = true;
                body.touch_operands(inst, |operand| is_used[operand] = true);
            }
        }
        Self::of_rows(body, is_used)
    }

    /// A side table that says which rows are used.
    pub fn marks(self, body: &Body<'a>) -> Table<'a, Value, bool> {
        let mut marks = body.arena.list_for(self.is_used.len() + 64);
        marks.extend_from_slice(self.is_used);
        marks.into()
    }

    fn of_rows(body: &Body<'a>, is_used: Table<'a, Value, bool>) -> Self {
        // A table of all the module's types would cost every small function of a large module dearly.
        let (mut types, mut listed) = (body.arena.list_for(32), [TypeId::NONE; 256]);
        for (row, &is_used) in body.ids().zip(is_used.items()) {
            // Every function has something that is `void`, so that can stand in, and no branch is needed.
            let ty = std::hint::select_unpredictable(is_used, body.ty(row), TypeId::VOID);
            if listed[ty.0 as usize % listed.len()] != ty {
                listed[ty.0 as usize % listed.len()] = ty;
                types.push(ty);
            }
        }
        Self { is_used: is_used.leak(), types: types.leak() }
    }
}

impl<'a> Body<'a> {
    /// Notes which rows are used, for a pass that has found that out anyway.
    pub fn note_used_rows(&mut self, is_used: Table<'a, Value, bool>) {
        (self.known, self.is_edited) = (Known::Rows(is_used), false);
    }

    /// What is in use. It is worked out only if the body has been edited since the last.
    pub fn in_use(&mut self) -> InUse<'a> {
        let used = match (std::mem::take(&mut self.known), self.is_edited) {
            (Known::All(used), false) => used,
            (Known::Rows(is_used), false) => InUse::of_rows(self, is_used),
            _ => InUse::of(self),
        };
        debug_assert_eq!(used.is_used, InUse::of(self).is_used);
        (self.known, self.is_edited) = (Known::All(used), false);
        used
    }
}
