//! Where variables may need phis: the first part of [SSA construction](super::ssa).

use crate::analysis::{Cfg, Dominators};
use crate::arena::List;
use crate::ir::{Block, Body, Groups, Table, TypeId, Value, define_id};

define_id! {
    /// A register, or a part of a stack slot.
    pub Variable
}

/// Two cheap bounds on where a variable is live. A phi outside them would never be used.
#[derive(Clone, Copy)]
struct Extent {
    /// A block that stores it before any load, and dominates all its accesses; `NONE` if there is no such block.
    scope: Block,
    /// The rank of the last block that loads it before storing it; `None` if no block does.
    last_load: Option<u32>,
    last_stored_in: Block,
}

/// The joins at which each of `count` variables may need a phi, in the order of the variables.
pub fn place_phis<'a>(
    body: &Body<'a>,
    cfg: &Cfg<'a>,
    dominators: &Dominators<'a>,
    count: usize,
    variable_of: &Table<'a, Value, Variable>,
) -> List<'a, (Block, Variable)> {
    let arena = body.arena;
    let mut placed = arena.list();
    if body.block_count() == 1 {
        return placed;
    }
    let unseen = Extent { scope: Block::NONE, last_load: None, last_stored_in: Block::NONE };
    let (mut extents, mut stores) = (Table::<Variable, _>::filled(arena, unseen, count), arena.list());
    for (rank, &block) in (0..).zip(cfg.order()) {
        for &inst in body.insts(block) {
            let Some(variable) = variable_of[inst].some().filter(|&it| extents[it].last_stored_in != block) else {
                continue;
            };
            let (extent, is_store) = (&mut extents[variable], body.ty(inst) == TypeId::VOID);
            if is_store && extent.last_stored_in == Block::NONE && extent.last_load.is_none() {
                extent.scope = block;
            } else if extent.scope != Block::NONE && !dominators.dominates(extent.scope, block) {
                extent.scope = Block::NONE;
            }
            if is_store {
                extent.last_stored_in = block;
                stores.push((variable, block));
            } else {
                extent.last_load = Some(rank);
            }
        }
    }
    let stores = Groups::new(arena, count, stores.iter().copied());
    let (frontiers, lowest_ranks) = (frontiers(body, cfg, dominators), lowest_reachable_ranks(body, cfg));

    let (mut has_phi_for, mut waiting) = (body.block_table(Variable::NONE), arena.list());
    for (variable, &Extent { scope, last_load, .. }) in extents.iter() {
        let Some(last_load) = last_load else { continue };
        let may_be_live = |join| {
            lowest_ranks[join] <= last_load
                && (scope == Block::NONE || scope != join && dominators.dominates(scope, join))
        };
        waiting.extend_from_slice(&stores[variable]);
        while let Some(block) = waiting.pop() {
            for &join in &frontiers[block] {
                if std::mem::replace(&mut has_phi_for[join], variable) != variable && may_be_live(join) {
                    placed.push((join, variable));
                    waiting.push(join);
                }
            }
        }
    }
    placed
}

/// For each reachable block, a rank that no block after it is below. Only back edges lead to lower ranks, so this is
/// the start of the run of overlapping back edges that spans the block.
fn lowest_reachable_ranks<'a>(body: &Body<'a>, cfg: &Cfg<'a>) -> Table<'a, Block, u32> {
    let (mut lowest, mut start, mut end) = (body.block_table(0), 0, 0);
    for (rank, &block) in (0..).zip(cfg.order()) {
        if rank > end {
            start = rank;
        }
        let sources = cfg.predecessors(block).iter().filter(|&&from| cfg.is_reachable(from));
        end = sources.map(|&from| cfg.rank(from)).fold(end, u32::max);
        lowest[block] = start;
    }
    lowest
}

/// For each block, enough of its dominance frontier to reach all of the iterated one. A block in a loop has the
/// loop's header in its frontier, so what lies beyond the loop is listed for the header alone. That keeps the size
/// linear in deep nests.
fn frontiers<'a>(body: &Body<'a>, cfg: &Cfg<'a>, dominators: &Dominators<'a>) -> Groups<'a, Block, Block> {
    let mut pairs = body.arena.list();
    let (mut last_join, mut header_of) = (body.block_table(Block::NONE), body.block_table(Block::NONE));
    for &join in cfg.order().iter().rev().filter(|&&join| cfg.predecessors(join).len() > 1) {
        let top = dominators.depth(join);
        for &from in cfg.predecessors(join).iter().filter(|&&from| cfg.is_reachable(from)) {
            let is_back_edge = dominators.dominates(join, from);
            let mut block = from;
            while dominators.depth(block) >= top && std::mem::replace(&mut last_join[block], join) != join {
                if let Some(header) = header_of[block].some().filter(|&header| dominators.depth(header) >= top) {
                    block = header;
                    continue;
                }
                pairs.push((block, join));
                if is_back_edge && block != join {
                    header_of[block] = join;
                }
                block = dominators.parent(block).unwrap_or(Block::ENTRY);
            }
        }
    }
    Groups::new(body.arena, body.block_count(), pairs.iter().copied())
}
