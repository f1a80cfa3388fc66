//! What the validator asks of the control flow. Code that has been deleted cannot be put back, so the step that removes
//! edges asks here first.

use crate::analysis::Cfg;
use crate::arena::List;
use crate::ir::{Body, DxOp, Operand};
use crate::passes::function::Function;

/// Whether `function` stays valid with the edges that it has now, once the blocks that they do not reach are deleted.
pub fn allows_flow(function: &mut Function<'_, '_>) -> bool {
    if !function.context.platform.is_validated {
        return true;
    }
    let (cfg, loops, body) = (function.cfg(), function.loops(), &*function.body);
    let has_exit =
        |id| loops.members(id).iter().flat_map(|&block| body.successors(block)).any(|&next| !loops.contains(id, next));
    loops.ids().all(|id| loops[id].depth > 1 || has_exit(id)) && keeps_required_calls(body, cfg)
}

/// The validator wants a store to each component of a system value somewhere, even where it never runs, and
/// likewise the calls that launch and size a mesh. So of each such call, one must stay.
fn keeps_required_calls(body: &Body<'_>, cfg: &Cfg<'_>) -> bool {
    let calls_in = |is_reachable| {
        let blocks = body.blocks().filter(move |&block| cfg.is_reachable(block) == is_reachable);
        blocks.flat_map(|block| body.insts(block)).filter_map(|&inst| {
            let op = body.dx_op(inst)?;
            let component = body.dx_operand(inst, Operand::Element).zip(body.dx_operand(inst, Operand::Column));
            let is_store = component.is_some() && !op.effect().is_removable();
            (is_store || op == DxOp::DISPATCH_MESH || op == DxOp::SET_MESH_OUTPUT_COUNTS).then_some((op, component))
        })
    };
    if calls_in(false).next().is_none() {
        return true;
    }
    let mut kept: List<'_, _> = body.arena.collect(calls_in(true));
    kept.sort_unstable();
    calls_in(false).all(|call| kept.binary_search(&call).is_ok())
}
