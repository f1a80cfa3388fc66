//! `simplifycfg`: folds decided branches, drops dead and empty blocks, merges chains, and flattens tiny ifs.
//!
//! Nothing here duplicates a block or threads a jump through one, so the lanes that meet at a wave operation or a
//! derivative stay the same. What Proton's structurizer relies on is in `structure`.

mod branches;
mod empty;
mod flatten;
mod structure;

pub use branches::{Verdict, drop_stale_inputs, prune_edges};
pub use structure::Pinned;

use super::function::Function;
use crate::ir::{Block, Body, Op, Table};

/// Flattening one if can make the one around it tiny. Real shaders need few rounds of that.
const MAX_ROUNDS: usize = 12;

pub fn run(function: &mut Function<'_, '_>) -> bool {
    let body = &*function.body;
    // A block whose address is taken cannot move or go.
    if body.block_count() == 1 || body.rows_of(Op::BlockAddress).chain(body.rows_of(Op::IndirectBr)).next().is_some() {
        return false;
    }
    let round = |function: &mut Function<'_, '_>| {
        let has_folded = branches::fold(function);
        if !function.cfg().is_all_reachable() {
            // The blocks that never run had to stay.
            return has_folded;
        }
        has_folded | merge_chains(function) | empty::bypass(function) | flatten::run(function)
    };
    (0..MAX_ROUNDS).take_while(|_| round(function)).count() > 0
}

/// Where `block` goes, if it ends in a plain jump.
fn jump_target(body: &Body<'_>, block: Block) -> Option<Block> {
    let terminator = body.terminator(block);
    (body.op(terminator) == Op::Br && body.operands(terminator).is_empty()).then(|| body.targets(terminator)[0])
}

/// Appends each block to its only predecessor, if that goes nowhere else.
fn merge_chains(function: &mut Function<'_, '_>) -> bool {
    let cfg = function.cfg();
    let follower = |body: &Body<'_>, block| jump_target(body, block).filter(|&next| cfg.predecessors(next).len() == 1);
    if !function.body.blocks().any(|block| follower(function.body, block).is_some()) {
        return false;
    }
    let (pinned, context, body) = (Pinned::of(function), function.context, &mut function.body.edit());
    let follower = |body: &Body<'_>, block| {
        follower(body, block).filter(|&next| !pinned.contains(block) && !pinned.contains(next))
    };
    let mut merged_into = body.block_table(Block::NONE);
    for &block in cfg.order() {
        while merged_into[block] == Block::NONE
            && let Some(next) = follower(body, block)
        {
            let (jump, phi_count) = (body.terminator(block), body.phis(next).len());
            let moved = body.take_insts(next);
            for &phi in &moved[..phi_count] {
                let input = body.operand(phi, 0);
                let input = context.usable(body, input);
                body.replace(phi, input);
            }
            body.remove(jump);
            body.insts_mut(block).pop();
            body.insts_mut(block).extend_from_slice(&moved[phi_count..]);
            merged_into[next] = block;
        }
    }
    if merged_into.items().iter().all(|&block| block == Block::NONE) {
        return false;
    }
    rename_sources(body, &merged_into);
    keep_blocks(body, |block| merged_into[block] == Block::NONE);
    true
}

/// Makes phis name the block that a merged one has become part of.
fn rename_sources(body: &mut Body<'_>, merged_into: &Table<'_, Block, Block>) {
    for phi in body.arena.collect(body.rows_of(Op::Phi)) {
        body.targets_mut(phi).iter_mut().for_each(|from| *from = merged_into[*from].some().unwrap_or(*from));
    }
}

/// Drops the other blocks, which nothing names any more.
pub fn keep_blocks(body: &mut Body<'_>, keeps: impl Fn(Block) -> bool) {
    body.reorder_blocks(&body.arena.collect(body.blocks().filter(|&block| keeps(block))));
}
