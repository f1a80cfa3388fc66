//! Keeps the records of work graphs valid.
//!
//! The validator refuses any use of a record's handle that an `outputComplete` of the same value dominates, even a use
//! that never runs. Folding a branch can bring that about, and so can merging two annotations of one handle. The
//! `outputComplete` then gets an annotation of its own, as it has in DXC's unoptimized code.

use crate::analysis::{Cfg, Dominators, Uses};
use crate::ir::{Body, DxOp, Operand};

/// A handle with more uses than this is taken to have one that is refused.
const MAX_USES: usize = 64;

pub fn separate_completions(body: &mut Body<'_>) {
    let is_annotation = |value| body.dx_op(value) == Some(DxOp::ANNOTATE_NODE_RECORD_HANDLE);
    let completions = body.calls_of(&[DxOp::OUTPUT_COMPLETE]);
    let mut completions =
        body.arena.collect(completions.filter_map(|call| Some((call, body.dx_operand(call, Operand::Handle)?))));
    if completions.is_empty() {
        return;
    }
    let (cfg, parents, uses) = (Cfg::of(body), body.parent_blocks(), Uses::of_some(body, is_annotation));
    let (dominators, mut positions) = (Dominators::of(body, &cfg), body.side_table(0));
    (0u32..).zip(body.all_insts()).for_each(|(position, inst)| positions[inst] = position);
    let dominates = |above, inst| match parents[above] == parents[inst] {
        true => positions[above] < positions[inst],
        // To LLVM, everything dominates a block that never runs.
        false => !cfg.is_reachable(parents[inst]) || dominators.dominates(parents[above], parents[inst]),
    };
    completions.retain(|&(call, handle)| {
        uses[handle].len() > MAX_USES || uses[handle].iter().any(|it| dominates(call, it.user))
    });
    let mut body = body.edit();
    for (call, handle) in completions {
        let (row, operands) = (body.row(handle), body.arena.copy(body.operands(handle)));
        body.operands_mut(call)[DxOp::OUTPUT_COMPLETE.positions(Operand::Handle).start] =
            body.insert_before(call, row, operands);
    }
}
