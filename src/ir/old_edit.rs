//! The earlier spelling of edits, until its last callers have moved to [`Editor`].

use super::edit::Side;
use super::{Block, Body, Editor, Row, Value};
use crate::arena::List;

pub(super) type Parked<'a> = (bool, bool, List<'a, (Value, (Side, Value))>);

#[expect(missing_docs, reason = "see Editor")]
impl<'a> Body<'a> {
    fn resume(&mut self) -> Editor<'_, 'a> {
        let none = (false, false, self.arena.list());
        let (has_replacements, has_removals, insertions) = std::mem::replace(&mut self.parked, none);
        Editor { body: self, has_replacements, has_removals, insertions }
    }

    pub fn forward(&mut self, old: Value, new: Value) {
        let mut editor = self.edit();
        editor.replace(old, new);
        editor.has_replacements = false;
        editor.parked.0 = true;
    }

    pub fn replace_in(&mut self, _: Block, old: Value, new: Value) {
        self.forward(old, new);
    }

    pub fn remove_in(&mut self, _: Block, inst: Value) {
        self.discard(inst);
    }

    pub fn discard(&mut self, inst: Value) {
        self.set_op(inst, super::Op::Removed);
        self.parked.1 = true;
    }

    pub fn insert_before(&mut self, anchor: Value, row: Row, operands: &[Value]) -> Value {
        let inst = self.add(row, operands);
        self.copy_location(anchor, inst);
        self.parked.2.push((anchor, (Side::Before, inst)));
        inst
    }

    pub fn commit(&mut self) -> bool {
        self.resume().finish()
    }
}
