//! Induction variables and trip counts: how often a loop runs, and whether it must end.
//!
//! A *counter* is a phi of the loop's header. An *exit test* is a branch or switch that can leave the loop, and that
//! every iteration passes on its way round. One exit test that comes to fail is enough to end the loop.
//!
//! ```text
//! head:  %i = phi [1, entry], [%next, head]        %i     1   2   4   8
//!        %next = shl %i, 1                         %next  2   4   8  16
//!        %more = icmp ult %next, 16                %more  1   1   1   0      the trip count is 4
//!        br %more, head, exit
//! ```
//!
//! The trip count is found as in this table: by running the few instructions that a test depends on, from the counters'
//! first values ([`Iteration`]). That serves any step and any test that constant folding can compute, on integers and
//! floats. Where the start or the bound is unknown, or the count is large, `termination` reasons about the step
//! instead.

mod iteration;
mod termination;
#[cfg(test)]
mod tests;

pub use self::iteration::Iteration;
use super::{Cfg, Dominators, LoopId, Loops, Target, common};
use crate::arena::List;
use crate::ir::{Block, Body, Op, Value};

/// How many blocks above a latch are searched for exit tests, besides the header.
const MAX_TESTS: usize = 32;

/// How many values are looked at for one exit test.
const MAX_SLICE: usize = 96;

/// One loop, with all that it takes to ask about it.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "a function and its analyses")]
pub struct Induction<'r, 'a> {
    pub target: &'r Target<'r, 'a>,
    pub body: &'r Body<'a>,
    pub cfg: &'r Cfg<'a>,
    pub dominators: &'r Dominators<'a>,
    pub loops: &'r Loops<'a>,
    pub id: LoopId,
}

/// The most iterations that a loop starts. Other exits may end it sooner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TripCount {
    /// How often the header runs: at least once.
    pub count: usize,
    /// The block whose exit test fails in the last iteration.
    pub test: Block,
    /// The value that is tested then, and where that leads.
    pub exit: (u64, Block),
}

impl<'r, 'a> Induction<'r, 'a> {
    /// The loop's header.
    pub fn header(self) -> Block {
        self.loops[self.id].header
    }

    /// Whether the loop, or one inside it, holds `block`.
    pub fn contains(self, block: Block) -> bool {
        self.loops.contains(self.id, block)
    }

    /// The blocks that jump back to the header.
    pub fn latches(self) -> impl Iterator<Item = Block> + Clone {
        self.cfg.predecessors(self.header()).iter().copied().filter(move |&from| self.contains(from))
    }

    /// Whether every iteration that goes round again has passed `block`.
    pub fn is_on_every_way(self, block: Block) -> bool {
        self.latches().all(|latch| self.dominators.dominates(block, latch))
    }

    /// The blocks that end in an exit test.
    fn exit_tests(self) -> impl Iterator<Item = Block> {
        let above = std::iter::successors(self.latches().next(), move |&block| self.dominators.parent(block));
        let below_header = above.take_while(move |&block| block != self.header()).take(MAX_TESTS);
        below_header.chain([self.header()]).filter(move |&block| {
            self.body.successors(block).iter().any(|&to| !self.contains(to))
                && matches!(self.body.op(self.body.terminator(block)), Op::Br | Op::Switch)
                && self.is_on_every_way(block)
        })
    }

    /// What the exit test of `block` branches on.
    fn tested(self, block: Block) -> Value {
        self.body.operand(self.body.terminator(block), 0)
    }

    fn is_counter(self, value: Value) -> bool {
        self.body.op(value) == Op::Phi && self.body.phis(self.header()).contains(&value)
    }

    /// What `counter` gets from the latches, or else from outside the loop.
    fn inputs(self, counter: Value, from_latches: bool) -> impl Iterator<Item = Value> {
        let is_wanted = move |from| self.contains(from) == from_latches && self.cfg.is_reachable(from);
        self.body.incoming(counter).filter(move |it| is_wanted(it.0)).map(|it| it.1)
    }

    /// The constant that `counter` starts from.
    fn start(self, counter: Value) -> Option<u64> {
        common(self.inputs(counter, false).map(|input| self.body.bits(input)))
    }

    /// The trip count, if it is known and at most `limit`.
    pub fn trip_count(self, limit: usize) -> Option<TripCount> {
        let tests = self.exit_tests().filter(|&test| self.loops.innermost(test) == Some(self.id));
        tests.fold(None, |least: Option<TripCount>, test| {
            self.trip_count_by(test, least.map_or(limit, |least| least.count)).or(least)
        })
    }

    fn trip_count_by(self, test: Block, limit: usize) -> Option<TripCount> {
        let slice = Slice::of(self, self.tested(test), |counter| self.start(counter).is_some())?;
        let mut iteration = Iteration::first(self, &slice.counters);
        for count in 1..=limit {
            slice.insts.iter().for_each(|&inst| _ = iteration.compute(inst));
            if let Some(exit) = iteration.decision(test).filter(|&(_, to)| !self.contains(to)) {
                return Some(TripCount { count, test, exit });
            }
            iteration.advance().then_some(())?;
        }
        None
    }
}

/// The part of a loop that one value depends on, as far as constants can decide it.
struct Slice<'a> {
    counters: List<'a, Value>,
    /// Each after its operands.
    insts: List<'a, Value>,
    visits_left: usize,
}

impl<'a> Slice<'a> {
    /// The slice of `value`, unless it is plain that the counters which `is_known` accepts cannot decide it.
    fn of(induction: Induction<'_, 'a>, value: Value, is_known: impl Fn(Value) -> bool) -> Option<Self> {
        let arena = induction.body.arena;
        let mut slice = Self { counters: arena.list(), insts: arena.list(), visits_left: MAX_SLICE };
        slice.add(induction, value, &is_known).then_some(())?;
        let mut done = 0;
        while let Some(&counter) = slice.counters.get(done) {
            induction.inputs(counter, true).for_each(|next| _ = slice.add(induction, next, &is_known));
            done += 1;
        }
        Some(slice)
    }

    /// Adds `value` after its operands, and says whether it may turn out to be a constant.
    fn add(&mut self, induction: Induction<'_, 'a>, value: Value, is_known: &impl Fn(Value) -> bool) -> bool {
        let (body, op) = (induction.body, induction.body.op(value));
        if op == Op::Scalar || self.insts.contains(&value) || self.counters.contains(&value) {
            return true;
        }
        let Some(left) = self.visits_left.checked_sub(1) else { return false };
        self.visits_left = left;
        if induction.is_counter(value) {
            self.counters.extend(is_known(value).then_some(value));
            return is_known(value);
        }
        let operands = match op {
            // A phi outside the loop may bring a value of the loop, but one from an earlier run.
            Op::Phi if !body.targets(value).iter().all(|&from| induction.contains(from)) => return false,
            Op::Dx | Op::Call if induction.target.effects.math(body, value).is_some() => body.call_arguments(value),
            Op::Phi | Op::ICmp | Op::FCmp | Op::Select => body.operands(value),
            _ if op.is_binary() || op.is_cast() => body.operands(value),
            _ => return false,
        };
        // The bound of a test is most often the unknown, and comes last.
        let mut are_known = operands.iter().rev().map(|&operand| self.add(induction, operand, is_known));
        let may_be_known = match op {
            Op::And | Op::Or | Op::Select => are_known.filter(|&is_known| is_known).count() > 0,
            _ => are_known.all(|is_known| is_known),
        };
        self.insts.extend(may_be_known.then_some(value));
        may_be_known
    }
}
