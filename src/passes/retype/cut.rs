//! A minimum cut, by Dinic's maximum flow, within a budget of work.

use crate::arena::{Arena, List};

/// How many times over the edges may be looked at. Real networks need a few dozen.
const WORK_PER_EDGE: usize = 400;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Edge {
    to: u32,
    /// The next edge from the same node.
    next: u32,
    room: u64,
}

/// A flow network. Edges come in pairs, each the reverse of the other.
pub struct Network<'a> {
    edges: List<'a, Edge>,
    first_edges: List<'a, u32>,
}

impl<'a> Network<'a> {
    pub const SOURCE: u32 = 0;
    pub const SINK: u32 = 1;
    pub const UNLIMITED: u64 = u64::MAX / 2;

    pub fn new(arena: &'a Arena) -> Self {
        Self { edges: arena.list(), first_edges: arena.filled(NONE, 2) }
    }

    pub fn add_node(&mut self) -> u32 {
        self.first_edges.push(NONE);
        self.first_edges.len() as u32 - 1
    }

    pub fn add_edge(&mut self, from: u32, to: u32, capacity: u64) {
        for (from, to, room) in [(from, to, capacity), (to, from, 0)] {
            let next = std::mem::replace(&mut self.first_edges[from as usize], self.edges.len() as u32);
            self.edges.push(Edge { to, next, room });
        }
    }

    /// For each node, whether it is on the source's side of a minimum cut; `None` if the budget runs out.
    pub fn source_side(mut self) -> Option<List<'a, bool>> {
        let mut budget = WORK_PER_EDGE * self.edges.len();
        loop {
            budget = budget.checked_sub(self.edges.len())?;
            let levels = self.levels();
            if levels[Self::SINK as usize] == NONE {
                return Some(self.edges.allocator().collect(levels.iter().map(|&level| level != NONE)));
            }
            self.saturate(&levels, &mut budget)?;
        }
    }

    /// Each node's distance from the source, along edges that have room.
    fn levels(&self) -> List<'a, u32> {
        let arena: &'a Arena = self.edges.allocator();
        let (mut levels, mut queue) =
            (arena.filled(NONE, self.first_edges.len()), arena.list_for(self.first_edges.len()));
        levels[Self::SOURCE as usize] = 0;
        queue.push(Self::SOURCE);
        let mut done = 0;
        while let Some(&node) = queue.get(done) {
            done += 1;
            let mut next = self.first_edges[node as usize];
            while let Some(edge) = self.edges.get(next as usize) {
                if edge.room > 0 && levels[edge.to as usize] == NONE {
                    levels[edge.to as usize] = levels[node as usize] + 1;
                    queue.push(edge.to);
                }
                next = edge.next;
            }
        }
        levels
    }

    /// Pushes flow along shortest paths until none has room.
    fn saturate(&mut self, levels: &[u32], budget: &mut usize) -> Option<()> {
        let mut untried = self.first_edges.clone();
        let mut path = self.edges.allocator().list::<usize>();
        loop {
            *budget = budget.checked_sub(1)?;
            let node = path.last().map_or(Self::SOURCE, |&edge| self.edges[edge].to) as usize;
            if node == Self::SINK as usize {
                let flow = path.iter().map(|&edge| self.edges[edge].room).min()?;
                for edge in path.drain(..) {
                    self.edges[edge].room -= flow;
                    self.edges[edge ^ 1].room += flow;
                }
                continue;
            }
            match self.edges.get(untried[node] as usize) {
                Some(edge) if edge.room > 0 && levels[edge.to as usize] == levels[node] + 1 => {
                    path.push(untried[node] as usize)
                }
                Some(edge) => untried[node] = edge.next,
                None => {
                    let Some(dead_end) = path.pop() else { return Some(()) };
                    untried[self.edges[dead_end ^ 1].to as usize] = self.edges[dead_end].next;
                }
            }
        }
    }
}
