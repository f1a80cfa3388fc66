//! The DXIL operations that were called lately. A function calls a few, over and over.

use crate::ir::{GlobalId, Op, Row, TypeId};

/// The value numbers of a callee and an opcode, and the function in which they are used.
pub(super) type Key = (u32, u32, GlobalId);

/// What all calls with one key have in common.
#[derive(Clone, Copy)]
pub(super) struct Operation<'a> {
    pub row: Row,
    pub parameters: &'a [TypeId],
}

/// A key has one place, which it takes from any other.
pub(super) struct Memo<'a>([(Key, Operation<'a>); 64]);

impl Default for Memo<'_> {
    fn default() -> Self {
        Self([((0, 0, GlobalId::NONE), Operation { row: Row::new(Op::Removed, TypeId::VOID), parameters: &[] }); _])
    }
}

impl<'a> Memo<'a> {
    #[inline(always)]
    fn place_of(&self, (callee, opcode, _): Key) -> usize {
        callee.wrapping_mul(13).wrapping_add(opcode) as usize % self.0.len()
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<Operation<'a>> {
        let (known, operation) = &self.0[self.place_of(key)];
        (*known == key).then_some(*operation)
    }

    pub fn insert(&mut self, key: Key, operation: Operation<'a>) -> Operation<'a> {
        self.0[self.place_of(key)] = (key, operation);
        operation
    }
}
