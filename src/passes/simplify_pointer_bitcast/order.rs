//! The order in which instructions are visited.

use crate::analysis::Cfg;
use crate::arena::List;
use crate::ir::{Body, IdSet, Op, PostOrder, Value};

/// The instructions, each after its operands unless it is a phi.
///
/// Code that never runs need not have such an order. What depends on its own result there is left out.
pub fn definitions_first<'a>(body: &Body<'a>, cfg: &Cfg<'_>) -> List<'a, Value> {
    let mut order = body.arena.collect(cfg.order().iter().flat_map(|&block| body.insts(block)).copied());
    if cfg.order().len() == body.block_count() {
        return order;
    }
    let mut listed = IdSet::new(body.arena, body.count());
    order.iter().for_each(|&inst| _ = listed.insert(inst));
    let needs = |inst: Value| if body.op(inst) == Op::Phi { &[] } else { body.operands(inst) };
    let mut walk = PostOrder::new(body.arena, body.count());
    body.all_insts().for_each(|root| walk.visit(root, |inst, n| needs(inst).get(n).copied()));
    for &inst in walk.order.iter().filter(|&&value| body.is_instruction(value)) {
        let is_ready = needs(inst).iter().all(|&operand| !body.is_instruction(operand) || listed.contains(operand));
        if is_ready && listed.insert(inst) {
            order.push(inst);
        }
    }
    order
}
