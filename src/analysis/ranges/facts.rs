//! Carries the facts of the edges into the blocks below them.

use super::conditions::Conditions;
use super::{MAX_FAN, Place, narrow};
use crate::analysis::{Cfg, Dominators, Range};
use crate::arena::List;
use crate::ir::{Block, Body, Table, Value, define_id};

/// How many blocks on the first way into a join are searched for facts that may hold on the other ways too.
const MAX_ARM_BLOCKS: usize = 8;

/// What holds of one value in all blocks that `block` dominates, with what held before it.
#[derive(Clone, Copy)]
struct Fact {
    block: Block,
    range: Range,
    /// One more than the position of the closest earlier fact that holds here too; 0 if there is none.
    outer: usize,
}

define_id!(History);

/// What branches and assumptions say of each value in each block.
pub struct Facts<'r, 'a> {
    pub conditions: Conditions<'r, 'a>,
    dominators: &'r Dominators<'a>,
    /// The facts of each value that some edge speaks of, in the dominator tree's preorder.
    history_of: Table<'a, Value, History>,
    histories: Table<'a, History, List<'a, Fact>>,
    /// See [`Ranges::step_over`](super::Ranges::step_over).
    assumed: (Block, List<'a, (Value, Range)>),
}

impl<'r, 'a> Facts<'r, 'a> {
    pub fn of(body: &Body<'a>, cfg: &Cfg<'a>, dominators: &'r Dominators<'a>, conditions: Conditions<'r, 'a>) -> Self {
        let arena = body.arena;
        let (mut history_of, mut histories) = (body.side_table(History::NONE), Table::new(arena));
        for value in conditions.subjects() {
            if history_of[value] == History::NONE {
                history_of[value] = histories.push(arena.list());
            }
        }
        let mut facts = Self { conditions, dominators, history_of, histories, assumed: (Block::NONE, arena.list()) };
        if !facts.histories.is_empty() {
            facts.gather(body, cfg);
        }
        facts
    }

    /// Records for each block what holds on every way into it.
    fn gather(&mut self, body: &Body<'a>, cfg: &Cfg<'a>) {
        let dominators = self.dominators;
        // The values that got a fact, and each block's run of them.
        let (mut recorded, mut runs) = (body.arena.list(), body.block_table((0, 0)));
        let mut candidates = body.arena.list();
        for &block in dominators.preorder() {
            if let [from] = *cfg.predecessors(block) {
                let start = recorded.len() as u32;
                self.inherit(from, block, &mut recorded);
                runs[block] = (start, recorded.len() as u32);
                continue;
            }
            let ways = ways_in(cfg, dominators, block);
            let Some(first) = ways.clone().next() else { continue };
            candidates.clear();
            candidates.extend(self.conditions.on(first, block).iter().map(|fact| fact.0));
            let above = std::iter::successors(Some(first), |&above| dominators.parent(above));
            for arm in above.take_while(|&above| Some(above) != dominators.parent(block)).take(MAX_ARM_BLOCKS) {
                let (start, end) = runs[arm];
                candidates.extend_from_slice(&recorded[start as usize..end as usize]);
            }
            let start = recorded.len() as u32;
            for &value in candidates.iter().take(MAX_FAN) {
                if self.record(value, block, ways.clone()).is_some() {
                    recorded.push(value);
                }
            }
            runs[block] = (start, recorded.len() as u32);
        }
    }

    /// Gives `block` the facts of the only edge into it, and lists their values.
    fn inherit(&mut self, from: Block, block: Block, recorded: &mut List<'a, Value>) {
        for &(value, range) in self.conditions.on(from, block) {
            let (history, outer) = (self.history_of[value], self.find(self.history_of[value], block));
            let facts = &mut self.histories[history];
            let range = outer.map_or(range, |outer| narrow(facts[outer].range, range));
            facts.push(Fact { block, range, outer: outer.map_or(0, |position| position + 1) });
            recorded.push(value);
        }
    }

    /// Gives `value` a fact in `block`, if all `ways` in have one, and together they say something new.
    fn record(&mut self, value: Value, block: Block, mut ways: impl Iterator<Item = Block>) -> Option<()> {
        let on_way = |from| self.at(value, Place::Edge(from, block));
        let first = on_way(ways.next()?)?;
        let range = ways.try_fold(first, |range, from| Some(range.union(on_way(from)?)).filter(|it| !it.is_full()))?;
        let (history, outer) = (self.history_of[value], self.find(self.history_of[value], block));
        outer.is_none_or(|outer| self.histories[history][outer].range != range).then_some(())?;
        self.histories[history].push(Fact { block, range, outer: outer.map_or(0, |position| position + 1) });
        Some(())
    }

    /// The position of the closest fact that holds in `block`.
    fn find(&self, history: History, block: Block) -> Option<usize> {
        let (facts, dominators) = (&self.histories[history], self.dominators);
        if facts.is_empty() {
            return None;
        }
        let last = facts.partition_point(|fact| dominators.position(fact.block) <= dominators.position(block));
        let outward = std::iter::successors(last.checked_sub(1), |&position| facts[position].outer.checked_sub(1));
        outward.take(MAX_FAN).find(|&position| dominators.dominates(facts[position].block, block))
    }

    pub fn step_over(&mut self, call: Value, block: Block) {
        if std::mem::replace(&mut self.assumed.0, block) != block {
            self.leave_block();
        }
        self.assumed.1.extend(self.conditions.assumed_by(call));
        self.assumed.1.truncate(MAX_FAN);
    }

    pub fn leave_block(&mut self) {
        self.assumed.1.clear();
    }

    /// Whether there is any place where something is known of `value`.
    #[inline]
    pub fn has_any(&self, value: Value) -> bool {
        self.history_of[value] != History::NONE || !self.assumed.1.is_empty()
    }

    /// What is known of `value` at `place`.
    #[inline]
    pub fn at(&self, value: Value, place: Place) -> Option<Range> {
        self.has_any(value).then(|| self.look_up(value, place))?
    }

    fn look_up(&self, value: Value, place: Place) -> Option<Range> {
        let (block, more) = match place {
            Place::In(block) => (block, if block == self.assumed.0 { &self.assumed.1[..] } else { &[] }),
            Place::Edge(from, to) => (from, self.conditions.on(from, to)),
        };
        let history = self.history_of[value].some();
        let known = history.and_then(|history| Some(self.histories[history][self.find(history, block)?].range));
        let more = more.iter().filter(|fact| fact.0 == value);
        more.fold(known, |known, &(_, range)| Some(known.map_or(range, |known| narrow(known, range))))
    }
}

/// The blocks that lead into `block`, but for a loop's latches. Those bring nothing new: what they know of values from
/// outside the loop held on the way in, and the others are about to change.
pub fn ways_in<'r>(
    cfg: &'r Cfg<'_>,
    dominators: &'r Dominators<'_>,
    block: Block,
) -> impl Iterator<Item = Block> + Clone {
    let sources = cfg.predecessors(block).iter().copied();
    sources.filter(move |&from| cfg.is_reachable(from) && !dominators.dominates(block, from))
}
