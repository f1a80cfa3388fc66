//! The dominator tree, by the semi-NCA algorithm.

use super::Cfg;
use crate::arena::List;
use crate::ir::{Block, Body, Table};

/// Which blocks every path to a block must pass. Unreachable blocks are not in the tree.
pub struct Dominators<'a> {
    nodes: Table<'a, Block, Node>,
    preorder: List<'a, Block>,
}

#[derive(Clone, Copy)]
struct Node {
    parent: Block,
    depth: u32,
    /// The position in the preorder, and the number of blocks in the subtree.
    first: u32,
    size: u32,
}

impl<'a> Dominators<'a> {
    /// The tree of `body`.
    pub fn of(body: &Body<'a>, cfg: &Cfg<'a>) -> Self {
        let mut nodes = body.block_table(Node { parent: Block::NONE, depth: 0, first: u32::MAX, size: 0 });
        let mut preorder = body.arena.filled(Block::ENTRY, cfg.order().len());
        if preorder.len() > 1 {
            immediate_dominators(body, cfg, |block, parent| nodes[block].parent = parent);
        }
        for &block in cfg.order().iter().rev() {
            nodes[block].size += 1;
            if let Some(parent) = nodes[block].parent.some() {
                nodes[parent].size += nodes[block].size;
            }
        }
        // Children follow in reverse post-order, so the preorder too has each block after its forward predecessors.
        let mut next_child = body.block_table(1);
        nodes[Block::ENTRY].first = 0;
        for &block in &cfg.order()[1..] {
            let parent = nodes[block].parent;
            let first = next_child[parent];
            next_child[parent] += nodes[block].size;
            next_child[block] = first + 1;
            (nodes[block].first, nodes[block].depth) = (first, nodes[parent].depth + 1);
            preorder[first as usize] = block;
        }
        Self { nodes, preorder }
    }

    /// The closest block that strictly dominates `block`.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.nodes[block].parent.some()
    }

    /// How many blocks strictly dominate `block`.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.nodes[block].depth
    }

    /// Whether every path to `block` passes `above`. A reachable block dominates itself.
    #[inline]
    pub fn dominates(&self, above: Block, block: Block) -> bool {
        let above = self.nodes[above];
        self.nodes[block].first.wrapping_sub(above.first) < above.size
    }

    /// The reachable blocks, each followed by all that it dominates.
    #[inline]
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    /// The position of a reachable block in [`Self::preorder`].
    #[inline]
    pub fn position(&self, block: Block) -> u32 {
        self.nodes[block].first
    }

    /// The blocks that `block` dominates directly.
    #[cfg(test)]
    fn children(&self, block: Block) -> impl Iterator<Item = Block> {
        let Node { first, size, .. } = self.nodes[block];
        let child_at = move |position: u32| (position < first + size).then(|| self.preorder[position as usize]);
        std::iter::successors(child_at(first + 1), move |&child| {
            child_at(self.nodes[child].first + self.nodes[child].size)
        })
    }
}

/// A node of the depth-first tree. Its fields are depth-first numbers.
#[derive(Clone, Copy)]
struct Visit {
    block: Block,
    /// The tree parent at first, and the immediate dominator in the end.
    parent: u32,
    ancestor: u32,
    semi: u32,
    lowest: u32,
}

/// Tells `found` each reachable block but the entry, and its immediate dominator.
fn immediate_dominators(body: &Body<'_>, cfg: &Cfg<'_>, mut found: impl FnMut(Block, Block)) {
    let (mut numbers, mut visits) = (body.block_table(u32::MAX), body.arena.list_for(body.block_count()));
    for (number, &(block, parent)) in (0..).zip(&cfg.search_tree) {
        numbers[block] = number;
        let parent = numbers[parent];
        visits.push(Visit { block, parent, ancestor: parent, semi: number, lowest: number });
    }

    let mut path = body.arena.list();
    for number in (1..visits.len()).rev() {
        let mut semi = visits[number].parent;
        for &from in cfg.predecessors(visits[number].block).iter().filter(|&&from| numbers[from] != u32::MAX) {
            semi = semi.min(lowest_above(&mut visits, &mut path, numbers[from], number as u32));
        }
        (visits[number].semi, visits[number].lowest) = (semi, semi);
    }
    for number in 1..visits.len() {
        let mut parent = visits[number].parent;
        while parent > visits[number].semi {
            parent = visits[parent as usize].parent;
        }
        visits[number].parent = parent;
        found(visits[number].block, visits[parent as usize].block);
    }
}

/// The lowest semidominator from `start` up through the nodes numbered above `current`, with path compression.
fn lowest_above(visits: &mut [Visit], path: &mut List<'_, u32>, start: u32, current: u32) -> u32 {
    let mut node = start;
    while node > current && visits[node as usize].ancestor > current {
        path.push(node);
        node = visits[node as usize].ancestor;
    }
    let Visit { ancestor, mut lowest, .. } = visits[node as usize];
    while let Some(below) = path.pop() {
        let below = &mut visits[below as usize];
        lowest = lowest.min(below.lowest);
        (below.ancestor, below.lowest) = (ancestor, lowest);
    }
    lowest
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::Arena;
    use crate::ir::{GlobalId, Op, Row, TypeId};

    fn random_graph<'a>(arena: &'a Arena, random: &mut fastrand::Rng) -> Body<'a> {
        let mut body = Body::new(arena, GlobalId(0), &[]);
        let count = random.u32(2..14);
        for _ in 0..count {
            let block = body.add_block();
            let targets: Vec<_> = (0..random.usize(0..4)).map(|_| Block(random.u32(1..count))).collect();
            let targets = body.add_targets(&targets);
            body.append(block, Row::new(Op::IndirectBr, TypeId::VOID).with(targets), &[]);
        }
        body
    }

    fn is_reachable_without(body: &Body<'_>, avoided: Block, goal: Block) -> bool {
        let (mut seen, mut waiting) = (vec![avoided], vec![Block::ENTRY]);
        while let Some(block) = waiting.pop() {
            if !seen.contains(&block) {
                seen.push(block);
                waiting.extend(body.successors(block));
            }
        }
        seen[1..].contains(&goal)
    }

    #[test]
    fn agrees_with_the_definition_on_random_graphs() {
        let (arena, mut random) = (Arena::default(), fastrand::Rng::with_seed(1));
        for _ in 0..500 {
            let body = random_graph(&arena, &mut random);
            let cfg = Cfg::of(&body);
            let dominators = Dominators::of(&body, &cfg);
            for &above in cfg.order() {
                for &block in cfg.order() {
                    assert_eq!(dominators.dominates(above, block), !is_reachable_without(&body, above, block));
                }
                let children = cfg.order().iter().copied().filter(|&block| dominators.parent(block) == Some(above));
                assert!(dominators.children(above).eq(children));
            }
        }
    }
}
