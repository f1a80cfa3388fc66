//! Who uses each value, as flat arrays that are built when a pass needs them.

use std::ops::Index;

use crate::ir::{Body, Groups, Value};

/// One operand of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    /// The instruction.
    pub user: Value,
    /// Which of its operands.
    pub index: u32,
}

/// The uses of each value by instructions, in their order, as they were when this was made.
pub struct Uses<'a>(Groups<'a, Value, Use>);

impl<'a> Uses<'a> {
    /// The uses of the values that `is_wanted` accepts; the others seem to have none.
    pub fn of_some(body: &Body<'a>, is_wanted: impl Fn(Value) -> bool) -> Self {
        let mut uses = body.arena.list_for(64);
        for user in body.all_insts() {
            let wanted = (0..).zip(body.operands(user)).filter(|&(_, &operand)| is_wanted(operand));
            uses.extend(wanted.map(|(index, &operand)| (operand, Use { user, index })));
        }
        Self(Groups::new(body.arena, body.count(), uses.iter().copied()))
    }
}

impl Index<Value> for Uses<'_> {
    type Output = [Use];

    #[inline]
    fn index(&self, value: Value) -> &[Use] {
        &self.0[value]
    }
}
