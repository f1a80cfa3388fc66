//! Adds instructions at one place, and works out their rows.

use super::{Access, Align, Editor, Op, Predicate, Row, TypeId, Value};

/// Adds instructions, in order, before one that is there. Made by [`Editor::before`].
pub struct Builder<'e, 'b, 'a> {
    pub(super) editor: &'e mut Editor<'b, 'a>,
    pub(super) anchor: Value,
}

#[cfg_attr(
    not(feature = "internals"),
    allow(dead_code, reason = "a part of the kit for passes, which tests/files/editing.rs covers")
)]
impl Builder<'_, '_, '_> {
    /// Any instruction.
    pub fn inst(&mut self, row: Row, operands: &[Value]) -> Value {
        self.editor.insert_before(self.anchor, row, operands)
    }

    /// `left op right`
    pub fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        debug_assert!(op.is_binary());
        self.inst(Row::new(op, self.editor.ty(left)), &[left, right])
    }

    /// `left op right`, where `right` is the bits of a constant of the same scalar type.
    pub fn binary_constant(&mut self, op: Op, left: Value, right: u64) -> Value {
        let ty = self.editor.ty(left);
        let right = self.editor.scalar(ty, right);
        self.binary(op, left, right)
    }

    /// A cast of `value` to `ty`.
    pub fn cast(&mut self, op: Op, value: Value, ty: TypeId) -> Value {
        debug_assert!(op.is_cast());
        self.inst(Row::new(op, ty), &[value])
    }

    /// A comparison of two scalars.
    pub fn compare(&mut self, predicate: Predicate, left: Value, right: Value) -> Value {
        let op = if predicate.is_float() { Op::FCmp } else { Op::ICmp };
        self.inst(Row::new(op, TypeId::I1).with(predicate), &[left, right])
    }

    /// `condition ? if_true : if_false`
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.inst(Row::new(Op::Select, self.editor.ty(if_true)), &[condition, if_true, if_false])
    }

    /// A plain load of a `ty`, which states no alignment.
    pub fn load(&mut self, ty: TypeId, pointer: Value) -> Value {
        self.inst(Row::new(Op::Load, ty).with(Access::plain(Align(0))), &[pointer])
    }
}
