//! What each edge says by itself: what its branch has tested, and what the block before it has assumed.

use std::cmp::Reverse;

use super::survey::is_assumption;
use super::{Survey, offset_form, pointers};
use crate::analysis::{Cfg, Range, Target};
use crate::arena::{List, Map};
use crate::ir::{Block, Body, Op, Predicate, Scalar, Table, TypeId, Value};

/// How many parts of one condition are looked at.
const MAX_PARTS: usize = 12;

/// How many facts are taken from the instructions of one block, and how many runs of cases from one switch.
const MAX_ASSUMED: usize = 16;
const MAX_RUNS: usize = 4;

/// A comparison of a pointer with a constant, and the answer that means that they are equal.
pub struct PointerTest {
    pub test: Value,
    pub constant: Value,
    pub when: u64,
}

/// The facts on the edges of a body.
pub struct Conditions<'r, 'a> {
    target: &'r Target<'r, 'a>,
    body: &'r Body<'a>,
    survey: &'r Survey<'a>,
    facts: List<'a, (Value, Range)>,
    /// An edge's target and its run of `facts`. Each block's edges are one run of these, sorted by target.
    edges: List<'a, (Block, u32, u32)>,
    edges_of: Table<'a, Block, (u32, u32)>,
    pointer_tests: Map<'a, Value, List<'a, PointerTest>>,
}

impl<'r, 'a> Conditions<'r, 'a> {
    pub fn of(target: &'r Target<'r, 'a>, body: &'r Body<'a>, cfg: &Cfg<'a>, survey: &'r Survey<'a>) -> Self {
        let (arena, edges_of) = (body.arena, body.block_table((0, 0)));
        let (facts, edges) = (arena.list_for(body.block_count()), arena.list_for(body.block_count()));
        let mut found = Self { target, body, survey, facts, edges, edges_of, pointer_tests: arena.map() };
        for &block in cfg.order() {
            let (first, branch) = (found.edges.len(), body.terminator(block));
            let assumed = if survey.may_assume { found.assumed_in(block) } else { &[] };
            match (body.op(branch), body.targets(branch)) {
                (Op::Br, &[if_true, if_false]) if if_true != if_false => {
                    for to in [if_true.min(if_false), if_true.max(if_false)] {
                        let start = found.facts.len();
                        found.assume(body.operand(branch, 0), to == if_true, &mut { MAX_PARTS });
                        found.end_edge(to, start, assumed);
                    }
                }
                (Op::Br, &[to, ..]) => found.end_edge(to, found.facts.len(), assumed),
                (Op::Switch, _) => found.add_switch(branch, assumed),
                _ => {}
            }
            found.edges_of[block] = (first as u32, found.edges.len() as u32);
        }
        found
    }

    /// Gives the edge to `to` the facts from `start` on, and those of the block that it leaves.
    fn end_edge(&mut self, to: Block, start: usize, assumed: &[(Value, Range)]) {
        if !assumed.is_empty() {
            self.facts.extend_from_slice(assumed);
        }
        if self.facts.len() > start {
            self.edges.push((to, start as u32, self.facts.len() as u32));
        }
    }

    /// What holds once all of `block` has run.
    fn assumed_in(&mut self, block: Block) -> &'a [(Value, Range)] {
        let (body, mut assumed) = (self.body, self.body.arena.list());
        for &inst in body.insts(block) {
            assumed.extend(self.assumed_by(inst));
            assumed.extend(
                pointers::accessed_by(self.target, body, inst).filter(|it| self.survey.is_tested_for_null(it.0)),
            );
        }
        assumed.truncate(MAX_ASSUMED);
        assumed.leak()
    }

    /// What holds after `inst`, if that is a call of `llvm.assume`.
    pub fn assumed_by(&mut self, inst: Value) -> impl Iterator<Item = (Value, Range)> {
        let (body, start) = (self.body, self.facts.len());
        if is_assumption(self.target, body, inst)
            && let &[condition] = body.call_arguments(inst)
            && body.ty(condition) == TypeId::I1
        {
            self.assume(condition, true, &mut { MAX_PARTS });
        }
        self.facts.drain(start..)
    }

    /// The values that some edge has a fact of, with repeats.
    pub fn subjects(&self) -> impl Iterator<Item = Value> {
        self.facts.iter().map(|fact| fact.0)
    }

    /// What holds on every edge from one block to another.
    #[inline]
    pub fn on(&self, from: Block, to: Block) -> &[(Value, Range)] {
        let (first, end) = self.edges_of[from];
        let edges = &self.edges[first as usize..end as usize];
        let found = edges.binary_search_by_key(&to, |edge| edge.0).map(|index| edges[index]);
        found.map_or(&[], |(_, start, end)| &self.facts[start as usize..end as usize])
    }

    pub fn has_pointer_tests(&self) -> bool {
        !self.pointer_tests.is_empty()
    }

    pub fn pointer_tests(&self, pointer: Value) -> &[PointerTest] {
        self.pointer_tests.get(&pointer).map_or(&[], |tests| tests)
    }

    /// Adds what follows from `condition` being `truth`.
    fn assume(&mut self, condition: Value, truth: bool, budget: &mut usize) {
        let (target, body) = (self.target, self.body);
        let is_break = || body.operands(condition).iter().any(|&it| target.effects.is_break_condition(body, it));
        if *budget == 0 || body.is_constant(condition) || (body.op(condition) == Op::ICmp && is_break()) {
            return;
        }
        *budget -= 1;
        let outcome = (condition, Range::exactly(Scalar::Int(1), truth.into()));
        if self.survey.is_reused(condition) {
            self.facts.push(outcome);
        }
        match (body.op(condition), body.operands(condition), truth) {
            (Op::And, &[left, right], true) | (Op::Or, &[left, right], false) => {
                self.assume(left, truth, budget);
                self.assume(right, truth, budget);
            }
            // The forms of `and` and `or` that do not pass on poison.
            (Op::Select, &[left, right, other], true) | (Op::Select, &[left, other, right], false)
                if body.bits(other) == Some((!truth).into()) =>
            {
                self.assume(left, truth, budget);
                self.assume(right, truth, budget);
            }
            (Op::Xor, &[left, right], _) => {
                if let Some(flip) = body.bits(right) {
                    self.assume(left, truth ^ (flip != 0), budget);
                }
            }
            (Op::ICmp, &[left, right], _) => {
                let predicate = body.row(condition).predicate();
                let holds = if truth { predicate } else { predicate.inverse() };
                for (value, holds, other) in [(left, holds, right), (right, holds.swapped(), left)] {
                    self.assume_comparison(value, holds, other);
                    if matches!(holds, Predicate::EQ | Predicate::NE)
                        && body.ty(value).scalar().is_none()
                        && body.is_constant(other)
                        && !body.is_undefined(other)
                    {
                        let when = (predicate == Predicate::EQ).into();
                        let test = PointerTest { test: condition, constant: other, when };
                        self.facts.push(outcome);
                        self.pointer_tests.entry(value).or_insert_with(|| body.arena.list()).push(test);
                    }
                }
            }
            _ => {}
        }
    }

    fn assume_comparison(&mut self, value: Value, holds: Predicate, other: Value) {
        let body = self.body;
        if body.is_constant(value) || !self.survey.is_reused(value) && offset_form(body, value).is_none() {
            return;
        }
        let Some(ty) = self.target.range_type(body.ty(value)) else { return };
        let other = match body.op(other) {
            Op::Scalar | Op::Zero => Range::exactly(ty, body.detail(other).0),
            _ => Range::full(ty),
        };
        if let Some(range) = other.allowed_by(holds) {
            self.add(value, range);
        }
    }

    /// Adds that `value` lies in `range`; and if it is `x + 1`, say, what follows for `x`.
    fn add(&mut self, value: Value, range: Range) {
        let base = offset_form(self.body, value).map(|(base, offset)| (base, range.shifted(offset.wrapping_neg())));
        for (value, range) in [(value, range)].into_iter().chain(base) {
            if !range.is_full() && !self.body.is_constant(value) && self.survey.is_reused(value) {
                self.facts.push((value, range));
            }
        }
    }

    fn add_switch(&mut self, switch: Value, assumed: &[(Value, Range)]) {
        let body = self.body;
        let (selector, default) = (body.operand(switch, 0), body.targets(switch)[0]);
        let Some(ty) = self.target.range_type(body.ty(selector)) else { return };
        let mut cases = body.arena.collect(body.incoming(switch).skip(1).map(|(to, case)| (to, body.detail(case).0)));

        // The default is what is left beside the longest runs of numbers that go elsewhere.
        cases.retain(|&(to, _)| to != default);
        cases.sort_unstable_by_key(|&(_, number)| number);
        let runs = cases.chunk_by(|one, next| next.1 - one.1 <= 1);
        let mut runs = body.arena.collect(runs.map(|run| Range::between(ty, run[0].1, run[run.len() - 1].1)));
        runs.sort_unstable_by_key(|run| (Reverse(run.extent()), run.first()));

        cases.push((default, 0));
        cases.sort_unstable();
        for same_target in cases.chunk_by(|one, next| one.0 == next.0) {
            let (to, start) = (same_target[0].0, self.facts.len());
            if to == default {
                runs.iter().take(MAX_RUNS).filter_map(|run| run.complement()).for_each(|rest| self.add(selector, rest));
            } else if let Some(range) = same_target.iter().map(|it| Range::exactly(ty, it.1)).reduce(Range::union) {
                self.add(selector, range);
            }
            self.end_edge(to, start, assumed);
        }
    }
}
