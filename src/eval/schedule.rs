//! The order that makes lanes reconverge as early as they can.
//!
//! Blocks are lined up so that every edge leads forward, but for those that close a loop, and so that each loop's
//! blocks stand together. The lanes that are furthest behind always run next. A lane that goes round a loop waits at
//! its end for the others, and one that leaves waits until all have left.

use crate::analysis::{Cfg, Dominators, Loops};
use crate::ir::{Block, Body, Groups, Table};

pub struct Schedule<'a> {
    /// For each block, where it stands; and for a loop's header, where the loop ends.
    places: Table<'a, Block, [u32; 2]>,
}

impl<'a> Schedule<'a> {
    pub fn of(body: &Body<'a>, cfg: &Cfg<'a>) -> Self {
        let loops = Loops::of(body, cfg, &Dominators::of(body, cfg));
        // Each block goes with the header of the innermost loop that it is in and does not head, or with the entry.
        let header_around = |block| {
            let inner = loops.innermost(block)?;
            Some(loops[if loops[inner].header == block { loops[inner].parent.some()? } else { inner }].header)
        };
        let members = cfg.order()[1..].iter().map(|&block| (header_around(block).unwrap_or(Block::ENTRY), block));
        let members = Groups::new(body.arena, body.block_count(), members);

        let mut places = body.block_table([0; 2]);
        let mut waiting = vec![(Block::ENTRY, 0)];
        for place in 0.. {
            let Some((block, side)) = waiting.pop() else { break };
            places[block][side] = place;
            if side == 0 {
                waiting.push((block, 1));
                waiting.extend(members[block].iter().rev().map(|&member| (member, 0)));
            }
        }
        Self { places }
    }

    /// Where a lane waits that has jumped along this edge.
    #[inline]
    pub fn place(&self, from: Block, to: Block) -> u32 {
        self.places[to][usize::from(self.places[to][0] <= self.places[from][0])]
    }
}
