//! The shapes of control flow that a structurizer relies on.
//!
//! Proton runs DXIL through dxil-spirv, which has to find the ifs, loops and switches again. It does so by heuristics
//! that are tuned to what DXC writes. On other shapes it can crash, write invalid SPIR-V, or start a phi at `undef`.

use std::cmp::Reverse;

use crate::analysis::{Cfg, Dominators, Loops};
use crate::ir::{Block, Body, Op, Table};
use crate::passes::function::Function;

/// How many blocks after each exit of a loop are searched for the place where the exits meet.
const MAX_EXIT_BLOCKS: usize = 8;

/// Whether `block`, though it is empty, marks a part of a loop or a switch: it is a preheader, a latch, an exit or the
/// merge block of a loop, or a case or the merge block of a switch.
pub fn marks_construct(function: &mut Function<'_, '_>, block: Block) -> bool {
    if !function.context.platform.needs_structured_flow {
        return false;
    }
    let (cfg, dominators, loops, body) = (function.cfg(), function.dominators(), function.loops(), &*function.body);
    let is_left = |&from: &Block| loops.innermost(from).is_some_and(|id| !loops.contains(id, block));
    body.successors(block).iter().any(|&next| cfg.is_header(next))
        || cfg.predecessors(block).iter().any(is_left)
        || dominators.parent(block).is_some_and(|parent| is_switch(body, parent) || is_left(&parent))
}

fn is_switch(body: &Body<'_>, block: Block) -> bool {
    body.op(body.terminator(block)) == Op::Switch
}

/// The blocks from `exit` up to the first join or branch.
pub fn way_from(body: &Body<'_>, cfg: &Cfg<'_>, exit: Block) -> impl Iterator<Item = Block> {
    let next = move |&block: &Block| match (cfg.predecessors(block), body.successors(block)) {
        ([_], &[next]) => Some(next),
        _ => None,
    };
    std::iter::successors(Some(exit), next).take(MAX_EXIT_BLOCKS)
}

/// The blocks that an exit of some loop jumps past, as a `return` in a loop jumps past all that follows.
///
/// dxil-spirv must pass such a jump through each construct on the way. It can get that wrong once a loop there is gone,
/// or its header has been merged with the next block.
pub fn skipped_blocks<'a>(body: &Body<'a>, cfg: &Cfg<'_>, loops: &Loops<'_>) -> Table<'a, Block, bool> {
    // For each place in reverse post-order, the end of the longest span that starts there.
    let mut span_ends = body.arena.filled(0, cfg.order().len());
    for id in loops.ids() {
        let exits =
            loops.own_blocks(id).flat_map(|block| body.successors(block)).filter(|&&to| !loops.contains(id, to));
        let ends = exits.filter_map(|&exit| way_from(body, cfg, exit).last()).map(|end| cfg.rank(end));
        if let Some((first, last)) = ends.clone().min().zip(ends.max()) {
            span_ends[first as usize] = last.max(span_ends[first as usize]);
        }
    }
    let (mut is_skipped, mut end) = (body.block_table(false), 0);
    for (&block, own_end) in cfg.order().iter().zip(span_ends) {
        end = end.max(own_end);
        is_skipped[block] = cfg.rank(block) < end;
    }
    is_skipped
}

/// The blocks around a switch whose cases meet in more than one place, as after a `return` or a `continue` in it. They
/// keep their edges.
///
/// The structurizer fails on some such shapes even as DXC writes them, and no rule tells on which. The input's own
/// shape is the only one that is known to work.
pub struct Pinned<'a>(Option<Table<'a, Block, bool>>);

impl<'a> Pinned<'a> {
    pub fn of(function: &mut Function<'_, 'a>) -> Self {
        let (cfg, body) = (function.cfg(), &*function.body);
        let switches = cfg.order().iter().filter(|&&block| is_switch(body, block));
        // LLVM 3.7's form with nothing of DXIL's in it is no shader, so no structurizer will see it.
        let is_shader = function.context.platform.needs_structured_flow && function.context.module.is_dialect_known;
        if !is_shader || switches.clone().next().is_none() {
            return Self(None);
        }
        let switches = body.arena.collect(switches.copied());
        let (dominators, body) = (function.dominators(), &*function.body);
        let frontiers = frontiers(body, cfg, dominators);
        let is_join = |block: Block| {
            let mut sources = cfg.predecessors(block).iter().filter(|&&from| cfg.is_reachable(from));
            sources.any(|&from| Some(from) != dominators.parent(block) && !cfg.is_back_edge(from, block))
        };
        let mut joins = body.block_table(false);
        cfg.order().iter().for_each(|&block| joins[block] = is_join(block));

        // Each such switch pins a span of the reverse postorder: from where its paths part to where the last meet.
        let mut span_ends = body.arena.filled(0, cfg.order().len());
        for switch in switches {
            let cases = body.successors(switch).iter().filter(|&&case| !cfg.is_back_edge(switch, case));
            let meeting_points = cases.fold(Highest::NONE, |points, &case| match joins[case] {
                true => points.with(Position::of(case, cfg, dominators)),
                false => points.union(frontiers[case]),
            });
            for point in meeting_points.both().into_iter().flatten() {
                let (Reverse(rank), block) = (point.rank, cfg.order()[point.rank.0 as usize]);
                let end = &mut span_ends[cfg.rank(dominators.parent(block).unwrap_or(block)) as usize];
                *end = (*end).max(rank + 1);
            }
        }
        if span_ends.iter().all(|&end| end == 0) {
            return Self(None);
        }
        let (mut pinned, mut end) = (body.block_table(false), 0);
        for (&block, own_end) in cfg.order().iter().zip(span_ends) {
            end = end.max(own_end);
            pinned[block] = cfg.rank(block) < end;
        }
        Self(Some(pinned))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn contains(&self, block: Block) -> bool {
        self.0.as_ref().is_some_and(|pinned| pinned[block])
    }
}

/// Where a block stands. The least is the highest in the dominator tree, and of those the last in reverse postorder.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Position {
    depth: u32,
    rank: Reverse<u32>,
}

impl Position {
    const NONE: Self = Self { depth: u32::MAX, rank: Reverse(0) };

    fn of(block: Block, cfg: &Cfg<'_>, dominators: &Dominators<'_>) -> Self {
        Self { depth: dominators.depth(block), rank: Reverse(cfg.rank(block)) }
    }
}

/// The two least positions of a set of blocks.
#[derive(Clone, Copy)]
struct Highest([Position; 2]);

impl Highest {
    const NONE: Self = Self([Position::NONE; 2]);

    fn with(self, new: Position) -> Self {
        let Self([first, second]) = self;
        if new == first || new >= second { self } else { Self([first.min(new), first.max(new)]) }
    }

    fn union(self, other: Self) -> Self {
        other.0.into_iter().fold(self, Self::with)
    }

    fn both(self) -> Option<[Position; 2]> {
        (self.0[1] != Position::NONE).then_some(self.0)
    }
}

/// The dominance frontier of each block, without back edges. Whole frontiers can take quadratic space. Their two
/// highest blocks are enough here, since those are the last to drop out on the way up the tree.
fn frontiers<'a>(body: &Body<'a>, cfg: &Cfg<'_>, dominators: &Dominators<'_>) -> Table<'a, Block, Highest> {
    let mut frontiers = body.block_table(Highest::NONE);
    for &block in dominators.preorder().iter().rev() {
        let forward = body.successors(block).iter().filter(|&&next| !cfg.is_back_edge(block, next));
        let reached = frontiers[block].0.into_iter().chain(forward.map(|&next| Position::of(next, cfg, dominators)));
        let outside = reached.filter(|position| position.depth <= dominators.depth(block));
        frontiers[block] = outside.fold(Highest::NONE, Highest::with);
        if let Some(parent) = dominators.parent(block) {
            frontiers[parent] = frontiers[parent].union(frontiers[block]);
        }
    }
    frontiers
}
