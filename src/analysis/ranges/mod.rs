//! What is known of an integer in a block or on an edge.
//!
//! Branch conditions are turned into facts once, which is cheap. The rest is lazy: a value's range is worked out from
//! its operands when it is asked for, and kept. Every search has a small bound, past which nothing is assumed.

mod conditions;

use self::conditions::Conditions;
use super::{Cfg, Dominators, Range, Target};
use crate::arena::{List, Map};
use crate::ir::{Block, Body, Math, Op, Predicate, Scalar, Table, TypeId, Value, define_id};

/// How many operations deep a range is followed.
const MAX_DEPTH: u32 = 6;

/// How many edges a phi or a join may have, and how many facts are passed in search of one that holds.
const MAX_FAN: usize = 32;

/// Where a question is asked.
#[derive(Clone, Copy)]
pub enum Place {
    /// Anywhere in a block.
    In(Block),
    /// On the way from one block to another.
    Edge(Block, Block),
}

/// What holds of one value in all blocks that `block` dominates, with what held before it.
#[derive(Clone, Copy)]
struct Fact {
    block: Block,
    range: Range,
    /// One more than the position of the closest earlier fact that holds here too; 0 if there is none.
    outer: usize,
}

define_id!(History);

/// The ranges of a body's values. It stays right while values are only replaced by equal ones and edges are removed.
pub struct Ranges<'r, 'a> {
    target: &'r Target<'r, 'a>,
    cfg: &'r Cfg<'a>,
    dominators: &'r Dominators<'a>,
    conditions: Conditions<'a>,
    /// The facts of each value that has any, in the dominator tree's preorder.
    history_of: Table<'a, Value, History>,
    histories: Table<'a, History, List<'a, Fact>>,
    /// The block of each phi.
    phi_blocks: Map<'a, Value, Block>,
    /// The ranges found so far. A phi's holds everywhere, and is kept under its own block.
    cache: Map<'a, (Value, Block), Range>,
}

impl<'r, 'a> Ranges<'r, 'a> {
    /// Gathers the facts that the branches of `body` give.
    pub fn of(target: &'r Target<'r, 'a>, body: &Body<'a>, cfg: &'r Cfg<'a>, dominators: &'r Dominators<'a>) -> Self {
        let arena = body.arena;
        let mut ranges = Self {
            target,
            cfg,
            dominators,
            conditions: Conditions::of(target, body, cfg),
            history_of: body.side_table(History::NONE),
            histories: Table::new(arena),
            phi_blocks: arena.map(),
            cache: arena.map(),
        };
        for &block in dominators.preorder() {
            ranges
                .phi_blocks
                .extend(body.phis(block).iter().filter(|&&phi| !body.ty(phi).is_float()).map(|&phi| (phi, block)));
            ranges.gather_facts(block);
        }
        ranges
    }

    /// Records what holds on every way into `block`. A back edge brings nothing new: what it knows of values from
    /// outside its loop held on the way in, and the others are about to change.
    fn gather_facts(&mut self, block: Block) {
        let (cfg, dominators) = (self.cfg, self.dominators);
        let ways = cfg.predecessors(block).iter().copied();
        let ways = ways.filter(|&from| cfg.is_reachable(from) && !dominators.dominates(block, from));
        let Some(first) = ways.clone().next() else { return };
        for index in 0..self.conditions.on(first, block).len() {
            let (value, _) = self.conditions.on(first, block)[index];
            let known = ways.clone().try_fold(None, |so_far: Option<Range>, from| {
                let here = self.fact_at(value, Place::Edge(from, block))?;
                Some(Some(so_far.map_or(here, |so_far| so_far.union(here))))
            });
            if let Some(range) = known.flatten().filter(|range| !range.is_full()) {
                if self.history_of[value] == History::NONE {
                    self.history_of[value] = self.histories.push(self.cache.allocator().list());
                }
                let outer = self.find_fact(self.history_of[value], block).map_or(0, |position| position + 1);
                self.histories[self.history_of[value]].push(Fact { block, range, outer });
            }
        }
    }

    /// The position of the closest fact that holds in `block`.
    fn find_fact(&self, history: History, block: Block) -> Option<usize> {
        let (facts, dominators) = (&self.histories[history], self.dominators);
        let last = facts.partition_point(|fact| dominators.position(fact.block) <= dominators.position(block));
        let outward = std::iter::successors(last.checked_sub(1), |&position| facts[position].outer.checked_sub(1));
        outward.take(MAX_FAN).find(|&position| dominators.dominates(facts[position].block, block))
    }

    /// What branches alone say of `value`.
    #[inline]
    pub fn fact_at(&self, value: Value, place: Place) -> Option<Range> {
        let (Place::In(block) | Place::Edge(block, _)) = place;
        let history = self.history_of.get(value).and_then(|history| history.some());
        let known = history.and_then(|history| Some(self.histories[history][self.find_fact(history, block)?].range));
        let Place::Edge(from, to) = place else { return known };
        let on_edge = self.conditions.on(from, to).iter().filter(|fact| fact.0 == value);
        on_edge.fold(known, |known, &(_, range)| Some(known.map_or(range, |known| narrow(known, range))))
    }

    /// The constant that a branch on the way to `place` found `pointer` to be equal to.
    pub fn constant_pointer(&self, pointer: Value, place: Place) -> Option<Value> {
        let mut tests = self.conditions.pointer_tests(pointer).iter().take(MAX_FAN);
        tests.find(|it| self.fact_at(it.test, place).and_then(Range::single) == Some(it.when)).map(|it| it.constant)
    }

    /// The number that `value` is sure to be at `place`.
    pub fn constant(&mut self, body: &Body<'_>, value: Value, place: Place) -> Option<u64> {
        self.at(body, value, place)?.single()
    }

    /// The range of `value` at `place`, if it is an integer or a pointer. A pointer's only says whether it is null.
    pub fn at(&mut self, body: &Body<'_>, value: Value, place: Place) -> Option<Range> {
        Some(self.search(body, value, self.target.range_type(body.ty(value))?, place, 0))
    }

    fn search(&mut self, body: &Body<'_>, value: Value, ty: Scalar, place: Place, depth: u32) -> Range {
        let (Place::In(block) | Place::Edge(block, _)) = place;
        let derived = match body.op(value) {
            Op::Scalar => return Range::exactly(ty, body.detail(value).0),
            Op::Zero => return Range::exactly(ty, 0),
            Op::Phi => self.of_phi(body, value, ty, depth),
            _ if depth == MAX_DEPTH || !body.is_instruction(value) => Range::full(ty),
            Op::Dx | Op::Call | Op::Select | Op::ICmp | Op::ZExt | Op::SExt | Op::Trunc => {
                self.cached(body, value, ty, block, depth)
            }
            op if op.is_integer_binary() => self.cached(body, value, ty, block, depth),
            _ => Range::full(ty),
        };
        self.fact_at(value, place).map_or(derived, |fact| narrow(derived, fact))
    }

    fn cached(&mut self, body: &Body<'_>, value: Value, ty: Scalar, block: Block, depth: u32) -> Range {
        if let Some(&known) = self.cache.get(&(value, block)) {
            return known;
        }
        let range = self.derive(body, value, ty, Place::In(block), depth + 1).unwrap_or(Range::full(ty));
        // Only an answer that had most of the depth to itself is worth keeping.
        if depth <= 1 {
            self.cache.insert((value, block), range);
        }
        range
    }

    /// The range that follows from the operands' ranges. Operands cannot change without `value` being computed again,
    /// so what holds of them at `place` applies.
    fn derive(&mut self, body: &Body<'_>, value: Value, ty: Scalar, place: Place, depth: u32) -> Option<Range> {
        let target = self.target;
        let mut operand = |index| {
            let operand = body.operand(value, index);
            Some(self.search(body, operand, target.range_type(body.ty(operand))?, place, depth))
        };
        Some(match body.op(value) {
            op @ (Op::ZExt | Op::SExt | Op::Trunc) => operand(0)?.cast(op, ty),
            Op::ICmp => Range::exactly(ty, operand(0)?.compare(body.row(value).predicate(), operand(1)?)?.into()),
            Op::Select => match operand(0)?.single() {
                Some(truth) => operand(2 - truth as usize)?,
                None => operand(1)?.union(operand(2)?),
            },
            Op::Dx | Op::Call => match target.effects.math(body, value).and_then(Math::as_integer_extreme) {
                Some((is_signed, is_max)) => operand(0)?.extreme(operand(1)?, is_signed, is_max),
                None => Range::between(ty, 0, target.greatest_result(body, value)?),
            },
            op => operand(0)?.binary(op, operand(1)?),
        })
    }

    fn of_phi(&mut self, body: &Body<'_>, phi: Value, ty: Scalar, depth: u32) -> Range {
        let Some(&home) = self.phi_blocks.get(&phi) else { return Range::full(ty) };
        if let Some(&known) = self.cache.get(&(phi, home)) {
            return known;
        }
        if depth == MAX_DEPTH || body.operands(phi).len() > MAX_FAN {
            return Range::full(ty);
        }
        // An input that leads back here finds this entry, and so assumes nothing.
        self.cache.insert((phi, home), Range::full(ty));
        let (mut entering, mut all) = (None, None);
        let widen = |range: &mut Option<Range>, more: Range| *range = Some(range.map_or(more, |it| it.union(more)));
        for (from, input) in body.incoming(phi).filter(|&(from, _)| self.cfg.is_reachable(from)) {
            let range = self.search(body, input, ty, Place::Edge(from, home), depth + 1);
            widen(&mut all, range);
            if !self.dominators.dominates(home, from) {
                widen(&mut entering, range);
            }
        }
        let all = all.unwrap_or(Range::full(ty));
        let range = entering.and_then(|entering| self.counter_range(body, phi, home, entering, all)).unwrap_or(all);
        self.cache.insert((phi, home), range);
        range
    }

    /// For a counter, cuts from `all` the side that it moves away from, if no step can then lead out of the range.
    fn counter_range(&self, body: &Body<'_>, phi: Value, home: Block, entering: Range, all: Range) -> Option<Range> {
        let latches = body.incoming(phi).filter(|&(from, _)| self.dominators.dominates(home, from));
        let ty = all.ty();
        let guess = match ty.signed(step_of(body, phi, latches.clone().next()?.1)?) {
            0.. => Range::between(ty, entering.first(), all.last()),
            _ => Range::between(ty, all.first(), entering.last()),
        };
        let stays_inside = |(from, next): (Block, Value)| {
            let edge = Place::Edge(from, home);
            let before = self.fact_at(phi, edge).map_or(guess, |fact| narrow(guess, fact));
            let Some(after) = step_of(body, phi, next).map(|step| before.shifted(step)) else { return false };
            guess.covers(self.fact_at(next, edge).map_or(after, |fact| narrow(after, fact)))
        };
        (guess.extent() < all.extent() && guess.covers(entering) && latches.clone().all(stays_inside)).then_some(guess)
    }

    /// The answer of the comparison `test` in `block`: from its operands' ranges, or because every edge into the
    /// block gives the same.
    pub fn answer(&mut self, body: &Body<'_>, test: Value, block: Block) -> Option<bool> {
        let known = self.constant(body, test, Place::In(block));
        let ([left, right], predicate) = (body.first_operands(test), body.row(test).predicate());
        let (value, constant, predicate) =
            if body.is_constant(left) { (right, left, predicate.swapped()) } else { (left, right, predicate) };
        if known.is_some() || !body.is_constant(constant) {
            return known.map(|truth| truth != 0);
        }
        let ways = self.cfg.predecessors(block);
        if body.op(value) == Op::Phi && body.insts(block).iter().take(MAX_FAN).any(|&phi| phi == value) {
            self.common_answer(body, body.incoming(value), block, predicate, constant)
        } else if ways.len() > 1 && !predicate.is_float() {
            // A value with a fact on every way in is defined above them all, unless a way leads back.
            let is_above = |&from: &Block| {
                !self.dominators.dominates(block, from) && self.fact_at(value, Place::Edge(from, block)).is_some()
            };
            ways.iter().take(MAX_FAN).all(is_above).then_some(())?;
            self.common_answer(body, ways.iter().map(|&from| (from, value)), block, predicate, constant)
        } else {
            None
        }
    }

    fn common_answer(
        &mut self,
        body: &Body<'_>,
        inputs: impl Iterator<Item = (Block, Value)>,
        block: Block,
        predicate: Predicate,
        constant: Value,
    ) -> Option<bool> {
        let mut common = None;
        for (count, (from, input)) in inputs.enumerate() {
            let place = Place::Edge(from, block);
            let answer = match predicate.is_float() {
                _ if count == MAX_FAN || !self.cfg.is_reachable(from) => return None,
                true => self.target.compare_constants(body, predicate, input, constant)?,
                false => self.at(body, input, place)?.compare(predicate, self.at(body, constant, place)?)?,
            };
            if *common.get_or_insert(answer) != answer {
                return None;
            }
        }
        common
    }
}

/// What both say. If they contradict each other the code never runs, and either will do.
fn narrow(range: Range, fact: Range) -> Range {
    range.intersect(fact).unwrap_or(fact)
}

/// The constant that `next` adds to `value`, wrapping.
pub fn step_of(body: &Body<'_>, value: Value, next: Value) -> Option<u64> {
    let (base, step) = offset_form(body, next)?;
    (base == value).then_some(step)
}

/// `value` as another value plus a constant.
pub fn offset_form(body: &Body<'_>, value: Value) -> Option<(Value, u64)> {
    if !matches!(body.op(value), Op::Add | Op::Sub) || body.ty(value) == TypeId::I1 {
        return None;
    }
    match (body.op(value), body.first_operands(value)) {
        (Op::Add, [left, right]) => {
            Some(body.bits(right).map(|it| (left, it)).or(body.bits(left).map(|it| (right, it)))?)
        }
        (_, [left, right]) => Some((left, body.bits(right)?.wrapping_neg())),
    }
}
