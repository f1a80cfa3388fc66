//! Who uses each value, as flat arrays that are built when a pass needs them.

use std::ops::Index;

use crate::arena::List;
use crate::ir::{Body, Groups, Value};

/// One operand of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    /// The instruction.
    pub user: Value,
    /// Which of its operands.
    pub index: u32,
}

/// The uses of the values that `is_wanted` accepts, in the order of their users.
#[inline]
pub fn uses_where<'a>(body: &Body<'a>, is_wanted: impl Fn(Value) -> bool) -> List<'a, Use> {
    let mut uses = body.arena.list_for(64);
    for block in body.blocks() {
        for &user in body.insts(block) {
            for (index, &operand) in (0..).zip(body.operands(user)) {
                if is_wanted(operand) {
                    uses.push(Use { user, index });
                }
            }
        }
    }
    uses
}

/// The uses of each value by instructions, in their order, as they were when this was made.
pub struct Uses<'a>(Groups<'a, Value, Use>);

impl<'a> Uses<'a> {
    /// The uses of all values.
    pub fn of(body: &Body<'a>) -> Self {
        Self::of_some(body, |_| true)
    }

    /// The uses of the values that `is_wanted` accepts; the others seem to have none.
    pub fn of_some(body: &Body<'a>, is_wanted: impl Fn(Value) -> bool) -> Self {
        let uses = uses_where(body, is_wanted);
        Self(Groups::new(
            body.arena,
            body.count(),
            uses.iter().map(|&it| (body.operand(it.user, it.index as usize), it)),
        ))
    }
}

impl Index<Value> for Uses<'_> {
    type Output = [Use];

    #[inline]
    fn index(&self, value: Value) -> &[Use] {
        &self.0[value]
    }
}
