//! Natural loops, and how they nest.

use std::cmp::Reverse;
use std::ops::{Index, Range};

use super::{Cfg, Dominators};
use crate::arena::List;
use crate::ir::{Block, Body, Groups, Table, Value, define_id};

define_id! {
    /// A loop. Inner loops have lower ids than those around them.
    pub LoopId
}

/// One loop: the blocks that can reach a back edge to its header without passing the header.
#[derive(Clone, Debug)]
pub struct Loop {
    /// The only block that is entered from outside.
    pub header: Block,
    /// The loop around it, or `NONE`.
    pub parent: LoopId,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// Whether every cycle inside it has one entry, and so is a loop.
    pub is_reducible: bool,
    /// Its run of [`Loops::members`].
    span: Range<u32>,
}

/// The loops of a body. A cycle with several entries is no loop: see [`Loop::is_reducible`].
pub struct Loops<'a> {
    loops: Table<'a, LoopId, Loop>,
    innermost: Table<'a, Block, LoopId>,
    /// All blocks in loops, with each loop's in one run; and each block's position there.
    members: List<'a, Block>,
    positions: Table<'a, Block, u32>,
}

/// For each block in a loop, its values that are used outside its innermost loop, each with a user.
pub type Escapes<'a> = Groups<'a, Block, (Value, Value)>;

impl<'a> Loops<'a> {
    /// The loops of `body`.
    pub fn of(body: &Body<'a>, cfg: &Cfg<'a>, dominators: &Dominators<'a>) -> Self {
        let arena = body.arena;
        let mut found = Self {
            loops: Table::new(arena),
            innermost: body.block_table(LoopId::NONE),
            members: arena.list(),
            positions: body.block_table(u32::MAX),
        };
        // For each loop, some loop around it, or itself: a union-find forest that skips what was gathered already.
        let mut outer = Table::new(arena);
        let (mut waiting, mut side_entries) = (arena.list(), arena.list());
        for &header in cfg.order().iter().rev() {
            for &from in cfg.predecessors(header) {
                if cfg.is_reachable(from) && cfg.is_back_edge(from, header) {
                    if dominators.dominates(header, from) { waiting.push(from) } else { side_entries.push(header) }
                }
            }
            if !waiting.is_empty() {
                found.gather(cfg, header, &mut waiting, &mut outer);
            }
        }
        if !found.loops.is_empty() {
            found.lay_out(body, cfg);
        }
        for block in side_entries {
            let mut id = found.innermost[block];
            while id != LoopId::NONE && std::mem::take(&mut found.loops[id].is_reducible) {
                id = found.loops[id].parent;
            }
        }
        found
    }

    /// Makes a loop of `header` and all that leads to the latches in `waiting`.
    fn gather(
        &mut self,
        cfg: &Cfg<'_>,
        header: Block,
        waiting: &mut List<'_, Block>,
        outer: &mut Table<'_, LoopId, LoopId>,
    ) {
        let id = self.loops.push(Loop { header, parent: LoopId::NONE, depth: 1, is_reducible: true, span: 0..0 });
        outer.push(id);
        self.innermost[header] = id;
        while let Some(mut block) = waiting.pop() {
            if let Some(mut inner) = self.innermost[block].some() {
                while outer[inner] != inner {
                    outer[inner] = outer[outer[inner]];
                    inner = outer[inner];
                }
                if inner == id {
                    continue;
                }
                (self.loops[inner].parent, outer[inner]) = (id, id);
                block = self.loops[inner].header;
            } else {
                self.innermost[block] = id;
            }
            waiting.extend(cfg.predecessors(block).iter().filter(|&&from| cfg.is_reachable(from)));
        }
    }

    /// Gives each loop its depth and its run of members: first its own blocks, then those of its inner loops.
    fn lay_out(&mut self, body: &Body<'a>, cfg: &Cfg<'_>) {
        let placed = cfg.order().iter().filter_map(|&block| Some((self.innermost[block].some()?, block)));
        let own = Groups::new(body.arena, self.loops.len(), placed);
        let mut sizes: Table<'_, LoopId, u32> = body.arena.collect(self.ids().map(|id| own[id].len() as u32)).into();
        for id in self.ids() {
            if let Some(parent) = self.loops[id].parent.some() {
                sizes[parent] += sizes[id];
            }
        }
        let mut total = 0;
        for id in self.ids().rev() {
            let (next, depth) = match self.loops[id].parent.some().map(|parent| &mut self.loops[parent]) {
                Some(parent) => (&mut parent.span.end, parent.depth + 1),
                None => (&mut total, 1),
            };
            let start = std::mem::replace(next, *next + sizes[id]);
            (self.loops[id].span, self.loops[id].depth) = (start..start + own[id].len() as u32, depth);
            self.members.resize(total as usize, Block::NONE);
            for (position, &block) in (start..).zip(&own[id]) {
                (self.members[position as usize], self.positions[block]) = (block, position);
            }
        }
    }

    /// All loops, inner ones first. The iterator does not borrow the analysis.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = LoopId> + ExactSizeIterator + Clone + use<> {
        (0..self.loops.len() as u32).map(LoopId)
    }

    /// All loops, each before those inside it, and later ones before earlier ones.
    pub fn last_to_first(&self) -> List<'a, LoopId> {
        let mut ids = self.members.allocator().collect(self.ids());
        ids.sort_unstable_by_key(|&id| (Reverse(self.loops[id].span.end), self.loops[id].depth));
        ids
    }

    /// The innermost loop that holds `block`.
    #[inline]
    pub fn innermost(&self, block: Block) -> Option<LoopId> {
        self.innermost[block].some()
    }

    /// How many loops hold `block`.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.innermost(block).map_or(0, |id| self.loops[id].depth)
    }

    /// Whether the loop `id`, or one inside it, holds `block`. No loop holds a block that was added later.
    #[inline]
    pub fn contains(&self, id: LoopId, block: Block) -> bool {
        self.positions.get(block).is_some_and(|position| self.loops[id].span.contains(position))
    }

    /// The blocks of a loop and of those inside it. The header is first.
    pub fn members(&self, id: LoopId) -> &[Block] {
        let span = &self.loops[id].span;
        &self.members[span.start as usize..span.end as usize]
    }

    /// The blocks of a loop that are in none of its inner loops. The header is first.
    pub fn own_blocks(&self, id: LoopId) -> impl Iterator<Item = Block> + Clone {
        self.members(id).iter().copied().take_while(move |&block| self.innermost[block] == id)
    }

    /// The edges that leave a loop.
    pub fn exits(&self, body: &Body<'_>, id: LoopId) -> impl Iterator<Item = (Block, Block)> + Clone {
        let edges = self.members(id).iter().flat_map(|&from| body.successors(from).iter().map(move |&to| (from, to)));
        edges.filter(move |&(_, to)| !self.contains(id, to))
    }

    /// What the loops that `is_wanted` accepts hand out to reachable code. `parents` is [`Body::parent_blocks`].
    pub fn escapes(
        &self,
        body: &Body<'a>,
        cfg: &Cfg<'_>,
        parents: &Table<'_, Value, Block>,
        is_wanted: impl Fn(LoopId) -> bool,
    ) -> Escapes<'a> {
        let mut is_inside = body.side_table(false);
        for block in self.ids().filter(|&id| is_wanted(id)).flat_map(|id| self.own_blocks(id)) {
            body.insts(block).iter().for_each(|&inst| is_inside[inst] = true);
        }
        let mut found = body.arena.list();
        for (user, index) in body.uses_where(|value| is_inside[value]) {
            let value = body.operand(user, index);
            if cfg.is_reachable(parents[user]) && !self.contains(self.innermost[parents[value]], parents[user]) {
                found.push((parents[value], (value, user)));
            }
        }
        Groups::new(body.arena, body.block_count(), found.iter().copied())
    }
}

impl Index<LoopId> for Loops<'_> {
    type Output = Loop;

    #[inline]
    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id]
    }
}
