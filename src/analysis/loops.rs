//! Natural loops, and how they nest.

use std::cmp::Reverse;
use std::ops::{Index, Range};

use super::{Cfg, Dominators};
use crate::arena::List;
use crate::ir::{Block, Body, Groups, Table, define_id};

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
    /// Its run of [`Loops::members`].
    span: Range<u32>,
}

/// The loops of a body. A cycle with several entries is no loop: see [`Loops::is_reducible`].
pub struct Loops<'a> {
    loops: Table<'a, LoopId, Loop>,
    innermost: Table<'a, Block, LoopId>,
    /// All blocks in loops, with each loop's in one run; and each block's position there.
    members: List<'a, Block>,
    positions: Table<'a, Block, u32>,
    is_reducible: bool,
}

impl<'a> Loops<'a> {
    /// The loops of `body`.
    pub fn of(body: &Body<'a>, cfg: &Cfg<'a>, dominators: &Dominators<'a>) -> Self {
        let arena = body.arena;
        let mut found = Self {
            loops: Table::new(arena),
            innermost: body.block_table(LoopId::NONE),
            members: arena.list(),
            positions: body.block_table(u32::MAX),
            is_reducible: true,
        };
        // For each loop, some loop around it, or itself: a union-find forest that skips what was gathered already.
        let mut outer = Table::new(arena);
        let mut waiting = arena.list();
        for &header in cfg.order().iter().rev() {
            for &from in cfg.predecessors(header) {
                if cfg.is_reachable(from) && cfg.is_back_edge(from, header) {
                    found.is_reducible &= dominators.dominates(header, from);
                    waiting.extend(dominators.dominates(header, from).then_some(from));
                }
            }
            if !waiting.is_empty() {
                found.gather(cfg, header, &mut waiting, &mut outer);
            }
        }
        if !found.loops.is_empty() {
            found.lay_out(body, cfg);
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
        let id = self.loops.push(Loop { header, parent: LoopId::NONE, depth: 1, span: 0..0 });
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

    /// Whether every cycle has one entry, and so is a loop.
    pub fn is_reducible(&self) -> bool {
        self.is_reducible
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

    /// Whether the loop `id`, or one inside it, holds `block`.
    #[inline]
    pub fn contains(&self, id: LoopId, block: Block) -> bool {
        self.loops[id].span.contains(&self.positions[block])
    }

    /// The blocks of a loop and of those inside it. The header is first.
    pub fn members(&self, id: LoopId) -> &[Block] {
        let span = &self.loops[id].span;
        &self.members[span.start as usize..span.end as usize]
    }
}

impl Index<LoopId> for Loops<'_> {
    type Output = Loop;

    #[inline]
    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id]
    }
}
