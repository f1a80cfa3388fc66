//! Which loops may be unrolled.

use super::Plan;
use crate::analysis::{Induction, TripCount};
use crate::ir::{AttributeKind, Block, Body, DxOp, MdId, Module, Op, Value};
use crate::passes::function::Context;
use crate::passes::simplifycfg::way_from;

/// Whether the author has said no: `[loop]` in HLSL, `#pragma nounroll` in C.
pub fn is_forbidden(induction: Induction<'_, '_>) -> bool {
    let Induction { body, loops, target, id, .. } = induction;
    let (module, metadata) = (target.module, &target.module.metadata);
    let says_no = |&hint: &MdId| match *metadata.items(hint) {
        [name] => matches!(metadata.string(name), Some(b"llvm.loop.unroll.disable" | b"llvm.loop.disable_nonforced")),
        [name, count] => {
            metadata.string(name) == Some(b"llvm.loop.unroll.count")
                && metadata.constant(count).and_then(|count| module.constants.bits(count)) == Some(1)
        }
        _ => false,
    };
    // Loop rotation can leave the hint on a branch that no longer is the latch.
    let branches = loops.own_blocks(id).chain(induction.latches()).map(|block| body.terminator(block));
    let attachments = branches.flat_map(|branch| body.attachments(branch));
    attachments.filter(|it| metadata.kinds[it.kind] == b"llvm.loop").flat_map(|it| metadata.items(it.node)).any(says_no)
}

/// Whether each instruction of the loop may stand in the function several times.
pub fn can_be_copied(induction: Induction<'_, '_>) -> bool {
    let Induction { body, loops, target, id, .. } = induction;
    loops.members(id).iter().flat_map(|&block| body.insts(block)).all(|&inst| can_copy(target.module, body, inst))
}

fn can_copy(module: &Module<'_>, body: &Body<'_>, inst: Value) -> bool {
    use DxOp as D;
    match body.op(inst) {
        // The validator allows one of each of the first three, and no use of a record after the last. Barriers are
        // declared `noduplicate` only so that lanes do not part between copies, and here each iteration has its own.
        Op::Dx => !matches!(
            body.row(inst).dx_call().op,
            D::GET_MESH_PAYLOAD | D::SET_MESH_OUTPUT_COUNTS | D::DISPATCH_MESH | D::OUTPUT_COMPLETE
        ),
        Op::Call => {
            let forbids = |attributes| module.attributes.has(attributes, AttributeKind::NO_DUPLICATE);
            let callee = body.callee(inst).map(|callee| &module.globals[callee]);
            // Some of these intrinsics declare an alias scope or a convergence region, which copies must not share.
            !forbids(body.row(inst).call().attributes)
                && callee.is_none_or(|it| !forbids(it.attributes()) && !it.name.starts_with(b"llvm.experimental."))
        }
        op => op != Op::IndirectBr,
    }
}

/// About how many phis it takes to merge the copies of the values that are used after the loop. `None` if one of them
/// may not pass through a phi.
pub fn new_phis(induction: Induction<'_, '_>, plan: &Plan<'_>) -> Option<usize> {
    let Induction { body, loops, target, id, .. } = induction;
    let exits = loops.exits(body, id).count();
    if exits == 1 && plan.decisions.iter().all(Option::is_some) {
        return Some(0);
    }
    let (types, mut phis) = (&target.module.types, 0);
    let is_direct = |&(value, user): &(Value, Value)| {
        body.op(user) == Op::Phi && body.incoming(user).all(|(from, input)| input != value || induction.contains(from))
    };
    let can_merge = |&(value, user): &(Value, Value)| {
        (target.platform.has_aggregate_values || types.scalar(types.lane(body.ty(value))).is_some())
            && !matches!(body.dx_op(value), Some(DxOp::ALLOCATE_RAY_QUERY | DxOp::ALLOCATE_RAY_QUERY2))
            && body.dx_op(user) != Some(DxOp::CHECK_ACCESS_FULLY_MAPPED)
    };
    for uses in plan.escapes.chunk_by(|one, next| one.0 == next.0).filter(|uses| !uses.iter().all(is_direct)) {
        phis += uses.iter().all(can_merge).then_some(exits)?;
    }
    Some(phis)
}

/// Whether the copies will have a shape that structurizers take, in which the same lanes meet at each wave operation,
/// derivative and barrier.
///
/// A loop tells a driver where lanes meet: at the end of each iteration, and after the last. The copies must tell it
/// the same by their shape alone.
pub fn keeps_structure(context: &Context<'_, '_>, induction: Induction<'_, '_>, trips: TripCount) -> bool {
    let Induction { body, loops, id, .. } = induction;
    let is_convergent = |block| body.insts(block).iter().any(|&inst| context.is_convergent(body, inst));
    // If the last iteration leaves an outer loop too, its copy is no longer part of that loop.
    let stays_in_parent = loops[id].parent.some().is_none_or(|parent| loops.contains(parent, trips.exit.1));
    let is_plain = stays_in_parent && loops.exits(body, id).all(|(from, _)| is_top_level_exit(induction, from));
    (is_plain || !loops.members(id).iter().copied().any(is_convergent))
        && exits_meet(induction, trips.exit.1, is_convergent)
}

/// Whether the exit from `block` stands under no `if` of the loop. Such exits become plain nested ifs, one for each
/// iteration. After an `if` with a `break` deeper inside, only the loop says that the other lanes meet again.
fn is_top_level_exit(induction: Induction<'_, '_>, block: Block) -> bool {
    let Induction { body, cfg, loops, target, id, .. } = induction;
    let is_top_level = |block| loops.innermost(block) == Some(id) && induction.is_on_every_way(block);
    // DXC keeps the code before a `break` in the loop, by a branch that always leaves. The real test is the one before.
    let is_kept_break = || {
        let condition = body.operands(body.terminator(block)).first();
        condition.is_some_and(|&it| body.operands(it).iter().any(|&it| target.effects.is_break_condition(body, it)))
    };
    is_top_level(block) || is_kept_break() && matches!(*cfg.predecessors(block), [before] if is_top_level(before))
}

/// Whether all exits of the loop lead straight to one block, and `is_avoided` accepts no block on the way there, but
/// for those after `main_exit`. All copies share these blocks, so lanes that left in different iterations might meet in
/// them.
///
/// An exit that leads elsewhere, as a `return` does, would become a jump out of many nested ifs. dxil-spirv can compute
/// wrong values for those.
fn exits_meet(induction: Induction<'_, '_>, main_exit: Block, is_avoided: impl Fn(Block) -> bool) -> bool {
    let Induction { body, cfg, loops, id, .. } = induction;
    let way_from = |exit| way_from(body, cfg, exit);
    let merge = way_from(main_exit).last();
    loops.exits(body, id).filter(|&(_, to)| to != main_exit).all(|(_, to)| {
        way_from(to).last() == merge && way_from(to).all(|block| Some(block) == merge || !is_avoided(block))
    })
}
