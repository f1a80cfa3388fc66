//! The control-flow graph: predecessors, and an order to visit blocks in.

use crate::arena::List;
use crate::ir::{Block, Body, Groups, PostOrder, Table};

/// The edges of a body, as they were when this was made.
pub struct Cfg<'a> {
    predecessors: Groups<'a, Block, Block>,
    order: List<'a, Block>,
    ranks: Table<'a, Block, u32>,
    is_header: Table<'a, Block, bool>,
    /// The tree of the depth-first search that gave the order: each block as it was reached, and the one before it.
    pub(super) search_tree: List<'a, (Block, Block)>,
}

impl<'a> Cfg<'a> {
    /// The graph of `body`.
    pub fn of(body: &Body<'a>) -> Self {
        let successors: Table<'_, Block, _> =
            body.arena.collect(body.blocks().map(|from| body.successors(from))).into();
        let mut edges = body.arena.list_for(2 * body.block_count());
        for (from, &targets) in successors.iter() {
            edges.extend_mapped(targets, |&to| (to, from));
        }
        let predecessors = Groups::new(body.arena, body.block_count(), edges.iter().copied());

        // Taking the last successor first keeps a well-ordered body in the order that it has.
        let mut walk = PostOrder::new(body.arena, body.block_count());
        let (mut search_tree, mut last) = (body.arena.list_for(body.block_count()), Block::ENTRY);
        walk.visit(Block::ENTRY, |block, n| {
            if n == 0 {
                search_tree.push((block, last));
            }
            last = block;
            successors[block].iter().nth_back(n).copied()
        });
        let mut order = walk.order;
        order.reverse();
        let mut ranks = body.block_table(u32::MAX);
        order.iter().enumerate().for_each(|(rank, &block)| ranks[block] = rank as u32);
        let mut is_header = body.block_table(false);
        edges.iter().for_each(|&(to, from)| is_header[to] |= ranks[to] <= ranks[from]);
        Self { predecessors, order, ranks, is_header, search_tree }
    }

    /// Whether `body` still has these edges.
    pub fn describes(&self, body: &Body<'_>) -> bool {
        let is_listed =
            |from| body.successors(from).iter().all(|&to| self.predecessors[to].binary_search(&from).is_ok());
        let surplus = |block| self.predecessors[block].len() as isize - body.successors(block).len() as isize;
        body.block_count() == self.ranks.len()
            && body.blocks().all(is_listed)
            && body.blocks().map(surplus).sum::<isize>() == 0
    }

    /// The blocks that jump to `block`, once for each edge and in rising order. Some may be unreachable.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[block]
    }

    /// The reachable blocks in reverse post-order: each comes after its dominators.
    #[inline]
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// The position of `block` in [`Self::order`]; `u32::MAX` if it is unreachable.
    #[inline]
    pub fn rank(&self, block: Block) -> u32 {
        self.ranks[block]
    }

    /// Whether some path leads from the entry to `block`.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.ranks[block] != u32::MAX
    }

    /// Whether every block is reachable.
    #[inline]
    pub fn is_all_reachable(&self) -> bool {
        self.order.len() == self.ranks.len()
    }

    /// Whether a back edge leads to `block`, or any edge from a block that never runs.
    #[inline]
    pub fn is_header(&self, block: Block) -> bool {
        self.is_header[block]
    }

    /// Whether the edge between two reachable blocks closes a cycle.
    #[inline]
    pub fn is_back_edge(&self, from: Block, to: Block) -> bool {
        self.ranks[to] <= self.ranks[from]
    }
}
