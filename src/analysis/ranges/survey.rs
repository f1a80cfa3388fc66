//! The one scan of a function that ranges need. It keeps the rest from looking at values that cannot matter.

use crate::analysis::Cfg;
use crate::arena::List;
use crate::ir::{Block, Body, Op, Table, Value};

/// The instructions that a range can say something of, and how often they use each value.
pub struct Survey<'a> {
    /// The comparisons, selects, phis, branches, logic and conversions, each with its block, in reverse post-order.
    pub insts: List<'a, (Block, Value)>,
    /// The block of each of those; `NONE` for other values.
    pub blocks: Table<'a, Value, Block>,
    /// Whether an instruction may give a fact by being there: `llvm.assume`, or an access that rules out null.
    pub(super) may_assume: bool,
    uses: Table<'a, Value, u8>,
    /// Sorted.
    tested_for_null: List<'a, Value>,
}

impl<'a> Survey<'a> {
    /// The survey of the reachable code of `body`.
    pub fn of(body: &Body<'a>, cfg: &Cfg<'_>) -> Self {
        let (mut blocks, mut uses) = (body.side_table(Block::NONE), body.side_table(0u8));
        let (mut insts, mut tested_for_null) = (body.arena.list_for(8 * body.block_count()), body.arena.list());
        let mut has_calls = false;
        for &block in cfg.order() {
            for &inst in body.insts(block) {
                use Op::*;
                let is_listed = match body.op(inst) {
                    Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | Trunc => false,
                    Dx if body.row(inst).dx_call().op.math().is_some_and(|it| it.as_integer_extreme().is_some()) => {
                        false
                    }
                    And | Or | Xor | ZExt | SExt | UiToFp | FpToUi | FpToSi => true,
                    FCmp | Select | Phi | Br | Switch => true,
                    ICmp => {
                        match body.first_operands(inst) {
                            [pointer, null] | [null, pointer] if body.op(null) == Zero => tested_for_null.push(pointer),
                            _ => {}
                        }
                        true
                    }
                    Call => {
                        has_calls = true;
                        true
                    }
                    _ => continue,
                };
                body.operands(inst).iter().for_each(|&operand| uses[operand] = uses[operand].saturating_add(1));
                if is_listed {
                    blocks[inst] = block;
                    insts.push((block, inst));
                }
            }
        }
        tested_for_null.sort_unstable();
        Self { insts, blocks, may_assume: has_calls || !tested_for_null.is_empty(), uses, tested_for_null }
    }

    /// Whether anything may ask about `value` besides the one test that gives a fact of it.
    #[inline]
    pub(super) fn is_reused(&self, value: Value) -> bool {
        self.uses[value] > 1
    }

    pub(super) fn is_tested_for_null(&self, pointer: Value) -> bool {
        self.tested_for_null.binary_search(&pointer).is_ok()
    }
}
