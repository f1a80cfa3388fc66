//! What is known of an integer in a block or on an edge, as a wrapping [`Range`].
//!
//! ```text
//! entry:  %x = and %n, 15            %x is in 0..=15 everywhere, by its definition
//!         %c = icmp ult %x, 4
//!         br %c, small, large        the edge to `small` has the fact that %x is in 0..=3
//! small:  %y = add %x, 1             that holds in all that `small` dominates, so %y is in 1..=4
//!         %d = icmp eq %y, 0         and this is false
//! ```
//!
//! So a range has two sources. *Facts* come from the way to a place, and are gathered once, in three parts:
//!
//! 1. `survey` finds the values that are used more than once. No one would ask for a fact of any other.
//! 2. `conditions` turns each branch, switch and `llvm.assume` into facts on the edges that leave its block.
//! 3. `facts` gives a block the union of the facts on all ways into it. They hold in the blocks that it dominates too.
//!
//! *Definitions* are followed only when a range is asked for: it is worked out from the operands' ranges at the same
//! place, and then narrowed by the value's own facts. A phi has the union of its inputs, each on its own edge. Every
//! search has a small bound, past which nothing is assumed.
//!
//! A pointer's range says only whether it may be null (`pointers`). Floats have bounds of their own (`floats`).

mod conditions;
mod facts;
mod floats;
mod pointers;
mod survey;

use self::conditions::Conditions;
use self::facts::{Facts, ways_in};
pub use self::survey::Survey;
use super::{Cfg, Dominators, Range, Target, common};
use crate::arena::{List, Map};
use crate::ir::{Block, Body, Math, Op, Predicate, Scalar, TypeId, Value};

/// How many operations deep a range is followed, and how many it may take in all, besides those behind a phi.
const MAX_DEPTH: u32 = 6;
const MAX_VISITS: u32 = 40;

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

/// The ranges of a body's values.
pub struct Ranges<'r, 'a> {
    target: &'r Target<'r, 'a>,
    body: &'r Body<'a>,
    cfg: &'r Cfg<'a>,
    dominators: &'r Dominators<'a>,
    survey: &'r Survey<'a>,
    facts: Facts<'r, 'a>,
    /// The ranges of the phis that have been asked for. Each holds everywhere.
    phis: Map<'a, Value, Range>,
    visits_left: u32,
}

impl<'r, 'a> Ranges<'r, 'a> {
    /// Gathers the facts of `body`.
    pub fn of(
        target: &'r Target<'r, 'a>,
        body: &'r Body<'a>,
        cfg: &'r Cfg<'a>,
        dominators: &'r Dominators<'a>,
        survey: &'r Survey<'a>,
    ) -> Self {
        let facts = Facts::of(body, cfg, dominators, Conditions::of(target, body, cfg, survey));
        Self { target, body, cfg, dominators, survey, facts, phis: body.arena.map(), visits_left: 0 }
    }

    /// Takes in what `call` assumes. From now on, questions in `block` must be of places after the call.
    pub fn step_over(&mut self, call: Value, block: Block) {
        self.facts.step_over(call, block);
    }

    /// Forgets what [`Self::step_over`] has taken in.
    pub fn leave_block(&mut self) {
        self.facts.leave_block();
    }

    /// Whether there is any place where [`Self::fact_at`] knows something of `value`.
    #[inline]
    pub fn has_facts(&self, value: Value) -> bool {
        self.facts.has_any(value)
    }

    /// What the way to `place` alone says of `value`.
    #[inline]
    pub fn fact_at(&self, value: Value, place: Place) -> Option<Range> {
        self.facts.at(value, place)
    }

    /// Whether any branch compares a pointer with a constant.
    pub fn has_pointer_tests(&self) -> bool {
        self.facts.conditions.has_pointer_tests()
    }

    /// The constants that `pointer` was compared with on the way to `place`, and whether it was equal to each.
    fn pointer_outcomes(&self, pointer: Value, place: Place) -> impl Iterator<Item = (Value, bool)> {
        let tests = self.facts.conditions.pointer_tests(pointer).iter().take(MAX_FAN);
        tests.filter_map(move |it| Some((it.constant, self.fact_at(it.test, place)?.single()? == it.when)))
    }

    /// The constant that a branch on the way to `place` found `pointer` to be equal to.
    pub fn constant_pointer(&self, pointer: Value, place: Place) -> Option<Value> {
        self.pointer_outcomes(pointer, place).find(|it| it.1).map(|it| it.0)
    }

    /// The number that `value` is sure to be at `place`.
    pub fn constant(&mut self, value: Value, place: Place) -> Option<u64> {
        self.at(value, place)?.single()
    }

    /// The range of `value` at `place`, if it is an integer or a pointer.
    pub fn at(&mut self, value: Value, place: Place) -> Option<Range> {
        self.visits_left = MAX_VISITS;
        self.search(value, place, 0)
    }

    fn search(&mut self, value: Value, place: Place, depth: u32) -> Option<Range> {
        let (target, body) = (self.target, self.body);
        let ty = target.range_type(body.ty(value))?;
        let derived = match body.op(value) {
            Op::Scalar | Op::Zero => return Some(Range::exactly(ty, body.detail(value).0)),
            Op::Phi => self.of_phi(value, ty, depth),
            Op::Alloca | Op::Global | Op::Argument | Op::Gep | Op::Bitcast if body.ty(value).scalar().is_none() => {
                pointers::by_definition(target, body, value)
            }
            _ if depth == MAX_DEPTH || self.visits_left == 0 || !body.is_instruction(value) => None,
            _ => self.derive(value, ty, place, depth + 1),
        };
        Some(match (derived, self.fact_at(value, place)) {
            (Some(derived), Some(fact)) => narrow(derived, fact),
            (derived, fact) => derived.or(fact).unwrap_or(Range::full(ty)),
        })
    }

    /// The range that follows from the operands' ranges. Operands cannot change without `value` being computed again,
    /// so what holds of them at `place` applies.
    fn derive(&mut self, value: Value, ty: Scalar, place: Place, depth: u32) -> Option<Range> {
        let (target, body) = (self.target, self.body);
        self.visits_left -= 1;
        let mut operand = |index| self.search(body.operand(value, index), place, depth);
        Some(match body.op(value) {
            op @ (Op::ZExt | Op::SExt | Op::Trunc) => operand(0)?.cast(op, ty),
            Op::ICmp => Range::exactly(ty, compare(operand(0)?, body.row(value).predicate(), operand(1)?)?.into()),
            Op::Select => match operand(0)?.single() {
                Some(truth) => operand(2 - truth as usize)?,
                None => operand(1)?.union(operand(2)?),
            },
            Op::Dx | Op::Call => match target.effects.math(body, value).and_then(Math::as_integer_extreme) {
                Some((is_signed, is_max)) => operand(0)?.extreme(operand(1)?, is_signed, is_max),
                None => Range::between(ty, 0, target.greatest_result(body, value)?),
            },
            op if op.is_integer_binary() => operand(0)?.binary(op, operand(1)?),
            _ => return None,
        })
    }

    fn of_phi(&mut self, phi: Value, ty: Scalar, depth: u32) -> Option<Range> {
        let (body, cfg, home) = (self.body, self.cfg, self.survey.blocks[phi].some()?);
        if let Some(&known) = self.phis.get(&phi) {
            return Some(known);
        }
        if depth == MAX_DEPTH || body.operands(phi).len() > MAX_FAN {
            return None;
        }
        // An input that leads back here finds this entry, and so assumes nothing.
        self.phis.insert(phi, Range::full(ty));
        let (mut entering, mut all, visits_left) = (None, None, self.visits_left);
        let widen = |range: &mut Option<Range>, more: Range| *range = Some(range.map_or(more, |it| it.union(more)));
        for (from, input) in body.incoming(phi).filter(|&(from, _)| cfg.is_reachable(from)) {
            self.visits_left = MAX_VISITS;
            let range = self.search(input, Place::Edge(from, home), depth + 1)?;
            widen(&mut all, range);
            if !self.dominators.dominates(home, from) {
                widen(&mut entering, range);
            }
            if entering.is_some_and(Range::is_full) {
                break;
            }
        }
        self.visits_left = visits_left;
        let range = entering.and_then(|entering| self.counter_range(phi, home, entering, all?)).or(all)?;
        self.phis.insert(phi, range);
        Some(range)
    }

    /// For a counter, cuts from `all` the side that it moves away from, if no step can then lead out of the range.
    fn counter_range(&self, phi: Value, home: Block, entering: Range, all: Range) -> Option<Range> {
        let body = self.body;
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
    pub fn answer(&mut self, test: Value, block: Block) -> Option<bool> {
        let (body, target, place) = (self.body, self.target, Place::In(block));
        let ([left, right], predicate) = (body.first_operands(test), body.row(test).predicate());
        let (value, other, predicate) =
            if body.is_constant(left) { (right, left, predicate.swapped()) } else { (left, right, predicate) };
        if predicate.is_float() {
            if let Some(truth) = self.float_guard(value, predicate, other, place) {
                return Some(truth);
            }
            self.is_phi_of(value, block).then_some(())?;
            return common(body.operands(value).iter().map(|&it| target.compare_constants(body, predicate, it, other)));
        }
        let (range, others) = (self.at(value, place)?, self.at(other, place)?);
        let known = compare(range, predicate, others);
        if known.is_some() || !body.is_constant(other) {
            return known;
        }
        if body.ty(value).scalar().is_none()
            && matches!(predicate, Predicate::EQ | Predicate::NE)
            && let Some((_, is_equal)) = self.pointer_outcomes(value, place).find(|it| it.0 == other)
        {
            return Some(is_equal == (predicate == Predicate::EQ));
        }
        common(self.on_each_way(value, block)?.iter().map(|&range| compare(range, predicate, others)))
    }

    fn is_phi_of(&self, value: Value, block: Block) -> bool {
        self.body.op(value) == Op::Phi
            && self.survey.blocks[value] == block
            && self.body.operands(value).len() <= MAX_FAN
    }

    /// The range of `value` on each way into `block`, where those may say more than their union: 1 on one way and 5 on
    /// the other rules out 3.
    pub fn on_each_way(&mut self, value: Value, block: Block) -> Option<List<'a, Range>> {
        let (body, cfg, mut ranges) = (self.body, self.cfg, self.body.arena.list());
        if self.is_phi_of(value, block) {
            for (from, input) in body.incoming(value).filter(|it| cfg.is_reachable(it.0)) {
                ranges.push(self.at(input, Place::Edge(from, block)).filter(|range| !range.is_full())?);
            }
        } else {
            (self.has_facts(value) && (2..=MAX_FAN).contains(&cfg.predecessors(block).len())).then_some(())?;
            // A value with a fact on every way in is defined above them all.
            for from in ways_in(cfg, self.dominators, block) {
                self.fact_at(value, Place::Edge(from, block))?;
                ranges.push(self.at(value, Place::Edge(from, block))?);
            }
        }
        Some(ranges)
    }
}

/// [`Range::compare`], with a fast path for the commonest case.
#[inline]
fn compare(left: Range, predicate: Predicate, right: Range) -> Option<bool> {
    // Only the least or the greatest number, signed or not, can decide a comparison with any number at all.
    let is_extreme = |number: u64| (number.wrapping_add(1) & (left.extent() >> 1)) <= 1;
    let is_open = left.is_full() && right.single().is_none_or(|it| !is_extreme(it));
    if is_open { None } else { left.compare(predicate, right) }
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
