//! The one scan of a function that ranges need. It keeps the rest from looking at values that cannot matter.

use crate::analysis::{Cfg, Target};
use crate::arena::List;
use crate::ir::{Block, Body, Op, Table, TypeId, Value};

/// Whether the survey looks at an instruction of each kind. A table, since most instructions are of none of them.
static MAY_MATTER: [bool; Op::ALL.len()] = {
    use Op::*;
    let (mut table, mut index) = ([false; Op::ALL.len()], 0);
    while index < table.len() {
        let op = Op::ALL[index];
        table[index] = matches!(op, Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor)
            || matches!(op, Trunc | ZExt | SExt | UiToFp | FpToUi | FpToSi | ICmp | FCmp | Select)
            || matches!(op, Phi | Br | Switch | Call | Dx);
        index += 1;
    }
    table
};

/// Whether `inst` is a call of `llvm.assume`.
pub(super) fn is_assumption(target: &Target<'_, '_>, body: &Body<'_>, inst: Value) -> bool {
    body.callee(inst).is_some_and(|callee| target.module.globals[callee].name == b"llvm.assume")
}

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
    pub fn of(target: &Target<'_, '_>, body: &Body<'a>, cfg: &Cfg<'_>) -> Self {
        let (mut blocks, mut uses) = (body.side_table(Block::NONE), body.side_table(0u8));
        let (mut insts, mut tested_for_null) = (body.arena.list_for(8 * body.block_count()), body.arena.list());
        let mut has_assumptions = false;
        let mut relevant = body.arena.list();
        for &block in cfg.order() {
            let may_matter = |inst| {
                let op = body.op(inst);
                MAY_MATTER[op as usize] & ((op != Op::Dx) | (body.ty(inst) == TypeId::I32))
            };
            relevant.clear();
            relevant.extend_from_slice(body.insts(block));
            relevant.retain_unpredictable(may_matter);
            for &inst in &relevant {
                use Op::*;
                let (op, operands) = (body.op(inst), body.operands(inst));
                // Whether it is listed, and the operands that a fact may be wanted of.
                let (is_listed, counted) = match op {
                    Dx if target.effects.math(body, inst).is_none() => continue,
                    Call if is_assumption(target, body, inst) => {
                        has_assumptions = true;
                        (true, operands)
                    }
                    Phi if body.ty(inst).is_float() => (true, &[][..]),
                    Select if body.ty(inst).is_float() => (true, &operands[..1]),
                    FCmp | FpToUi | FpToSi => (true, &[][..]),
                    Br => (!operands.is_empty(), operands),
                    And | Or | Xor | ZExt | SExt | UiToFp => (body.ty(operands[0]) == TypeId::I1, operands),
                    Select | Phi | Switch => (true, operands),
                    ICmp => {
                        match *operands {
                            [pointer, null] | [null, pointer] if body.op(null) == Zero => tested_for_null.push(pointer),
                            _ => {}
                        }
                        (true, operands)
                    }
                    _ => (false, operands),
                };
                counted.iter().for_each(|&operand| uses[operand] = uses[operand].saturating_add(1));
                if is_listed {
                    blocks[inst] = block;
                    insts.push((block, inst));
                }
            }
        }
        tested_for_null.sort_unstable();
        Self { insts, blocks, may_assume: has_assumptions || !tested_for_null.is_empty(), uses, tested_for_null }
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
