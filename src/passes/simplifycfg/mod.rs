//! `simplifycfg`: folds decided branches, drops dead and empty blocks, merges chains, and flattens tiny ifs.
//!
//! Nothing here duplicates a block or threads a jump through one, so the lanes that meet at a wave operation or a
//! derivative stay the same. What Proton's structurizer relies on is in `structure`.

mod branches;
mod empty;
mod flatten;
mod structure;

pub use branches::{Verdict, drop_stale_inputs, prune_edges};
pub use structure::{Pinned, skipped_blocks, way_from};

use super::changes::Changes;
use super::function::Function;
use crate::ir::{Block, Body, Op, Table};

/// Flattening one if can make the one around it tiny. Real shaders need few rounds of that.
const MAX_ROUNDS: usize = 12;

const PARTS: [fn(&mut Function<'_, '_>) -> Changes; 4] = [
    |it| Changes::CODE.when(branches::fold(it)),
    |it| Changes::CODE.when(merge_chains(it)),
    empty::bypass,
    |it| Changes::CODE.when(flatten::run(it)),
];

pub fn run(function: &mut Function<'_, '_>) -> Changes {
    let body = &*function.body;
    // A block whose address is taken cannot move or go.
    if body.block_count() == 1 || body.rows_of(Op::BlockAddress).chain(body.rows_of(Op::IndirectBr)).next().is_some() {
        return Changes::empty();
    }
    let mut changes = Changes::empty();
    // The work is done once each part has seen the code as it is now.
    let mut idle_parts = 0;
    for (index, part) in PARTS.iter().enumerate().cycle().take(MAX_ROUNDS * PARTS.len()) {
        // Only the first part can deal with blocks that never run, and it may have had to leave them.
        let made = if index == 0 || function.cfg().is_all_reachable() { part(function) } else { Changes::empty() };
        (changes, idle_parts) = (changes | made, if made.is_empty() { idle_parts + 1 } else { 0 });
        if idle_parts == PARTS.len() {
            break;
        }
    }
    changes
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
    let body = &*function.body;
    let heads = body.arena.collect(body.blocks().filter(|&block| follower(body, block).is_some()));
    if heads.is_empty() {
        return false;
    }
    let must_ask = function.context.platform.needs_structured_flow && heads.iter().any(|&block| cfg.is_header(block));
    let is_skipped = must_ask.then(|| function.loops()).map(|loops| skipped_blocks(function.body, cfg, loops));
    let (pinned, context, body) = (Pinned::of(function), function.context, &mut function.body.edit());
    let follower = |body: &Body<'_>, block| {
        let is_skipped_header = cfg.is_header(block) && is_skipped.as_ref().is_some_and(|is_skipped| is_skipped[block]);
        follower(body, block).filter(|&next| !pinned.contains(block) && !pinned.contains(next) && !is_skipped_header)
    };
    let mut merged_into = body.block_table(Block::NONE);
    for &block in cfg.order() {
        while merged_into[block] == Block::NONE
            && let Some(next) = follower(body, block)
        {
            let (phi_count, moved) = (body.phis(next).len(), body.take_insts(next));
            for &phi in &moved[..phi_count] {
                let input = body.operand(phi, 0);
                let input = context.usable(body, input);
                body.replace(phi, input);
            }
            body.remove_terminator(block);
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
