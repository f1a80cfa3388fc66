//! What each edge's own branch says.

use super::offset_form;
use crate::analysis::{Cfg, Range, Target};
use crate::arena::{List, Map};
use crate::ir::{Block, Body, Op, Predicate, Scalar, Table, Value};

/// How many parts of one condition are looked at.
const MAX_PARTS: usize = 12;

/// A comparison of a pointer with a constant, and the answer that means that they are equal.
pub struct PointerTest {
    pub test: Value,
    pub constant: Value,
    pub when: u64,
}

/// The facts on the edges of a body.
pub struct Conditions<'a> {
    facts: List<'a, (Value, Range)>,
    /// An edge's target and its run of `facts`. Each block's edges are one run of these, sorted by target.
    edges: List<'a, (Block, u32, u32)>,
    edges_of: Table<'a, Block, (u32, u32)>,
    pointer_tests: Map<'a, Value, List<'a, PointerTest>>,
}

impl<'a> Conditions<'a> {
    pub fn of(target: &Target<'_, 'a>, body: &Body<'a>, cfg: &Cfg<'a>) -> Self {
        let arena = body.arena;
        let (facts, edges) = (arena.list_for(body.block_count() * 3), arena.list_for(body.block_count() * 2));
        let mut found = Self { facts, edges, edges_of: body.block_table((0, 0)), pointer_tests: arena.map() };
        for &block in cfg.order() {
            let (first, branch) = (found.edges.len(), body.terminator(block));
            match (body.op(branch), body.targets(branch)) {
                (Op::Br, &[if_true, if_false]) if if_true != if_false => {
                    for to in [if_true.min(if_false), if_true.max(if_false)] {
                        let start = found.facts.len();
                        found.assume(target, body, body.operand(branch, 0), to == if_true, &mut { MAX_PARTS });
                        found.edges.push((to, start as u32, found.facts.len() as u32));
                    }
                }
                (Op::Switch, _) => found.add_switch(target, body, branch),
                _ => {}
            }
            found.edges_of[block] = (first as u32, found.edges.len() as u32);
        }
        found
    }

    /// What holds on every edge from one block to another.
    pub fn on(&self, from: Block, to: Block) -> &[(Value, Range)] {
        let (first, end) = self.edges_of[from];
        let edges = &self.edges[first as usize..end as usize];
        let found = edges.binary_search_by_key(&to, |edge| edge.0).map(|index| edges[index]);
        found.map_or(&[], |(_, start, end)| &self.facts[start as usize..end as usize])
    }

    pub fn pointer_tests(&self, pointer: Value) -> &[PointerTest] {
        self.pointer_tests.get(&pointer).map_or(&[], |tests| tests)
    }

    /// Adds what follows from `condition` being `truth`.
    fn assume(&mut self, target: &Target<'_, 'a>, body: &Body<'a>, condition: Value, truth: bool, budget: &mut usize) {
        let is_break = || body.operands(condition).iter().any(|&it| target.effects.is_break_condition(body, it));
        if *budget == 0 || body.is_constant(condition) || (body.op(condition) == Op::ICmp && is_break()) {
            return;
        }
        *budget -= 1;
        self.facts.push((condition, Range::exactly(Scalar::Int(1), truth.into())));
        match (body.op(condition), body.operands(condition), truth) {
            (Op::And, &[left, right], true) | (Op::Or, &[left, right], false) => {
                self.assume(target, body, left, truth, budget);
                self.assume(target, body, right, truth, budget);
            }
            // The forms of `and` and `or` that do not pass on poison.
            (Op::Select, &[left, right, other], true) | (Op::Select, &[left, other, right], false)
                if body.bits(other) == Some((!truth).into()) =>
            {
                self.assume(target, body, left, truth, budget);
                self.assume(target, body, right, truth, budget);
            }
            (Op::Xor, &[left, right], _) => {
                if let Some(flip) = body.bits(right) {
                    self.assume(target, body, left, truth ^ (flip != 0), budget);
                }
            }
            (Op::ICmp, &[left, right], _) => {
                let predicate = body.row(condition).predicate();
                let holds = if truth { predicate } else { predicate.inverse() };
                for (value, holds, other) in [(left, holds, right), (right, holds.swapped(), left)] {
                    self.assume_comparison(target, body, value, holds, other);
                    if holds == Predicate::EQ
                        && body.is_constant(other)
                        && target.module.types.space(body.ty(value)).is_some()
                    {
                        let test = PointerTest { test: condition, constant: other, when: truth.into() };
                        self.pointer_tests.entry(value).or_insert_with(|| body.arena.list()).push(test);
                    }
                }
            }
            _ => {}
        }
    }

    fn assume_comparison(
        &mut self,
        target: &Target<'_, 'a>,
        body: &Body<'a>,
        value: Value,
        holds: Predicate,
        other: Value,
    ) {
        let Some(ty) = target.range_type(body.ty(value)) else { return };
        let other = match body.op(other) {
            Op::Scalar | Op::Zero => Range::exactly(ty, body.detail(other).0),
            _ => Range::full(ty),
        };
        if let Some(range) = other.allowed_by(holds) {
            self.add(body, value, range);
        }
    }

    fn add(&mut self, body: &Body<'_>, value: Value, range: Range) {
        if !range.is_full() && !body.is_constant(value) {
            self.facts.push((value, range));
            self.facts
                .extend(offset_form(body, value).map(|(base, offset)| (base, range.shifted(offset.wrapping_neg()))));
        }
    }

    fn add_switch(&mut self, target: &Target<'_, 'a>, body: &Body<'a>, switch: Value) {
        let (selector, default) = (body.operand(switch, 0), body.targets(switch)[0]);
        let Some(ty) = target.range_type(body.ty(selector)) else { return };
        let mut cases = body.arena.collect(body.incoming(switch).skip(1).map(|(to, case)| (to, body.detail(case).0)));

        // The default is what is left beside the longest run of numbers that go elsewhere.
        cases.retain(|&(to, _)| to != default);
        cases.sort_unstable_by_key(|&(_, number)| number);
        let longest = cases.chunk_by(|one, next| next.1 - one.1 <= 1).max_by_key(|run| run.len());
        let rest = longest.and_then(|run| Range::between(ty, run[0].1, run[run.len() - 1].1).complement());

        cases.push((default, 0));
        cases.sort_unstable();
        for same_target in cases.chunk_by(|one, next| one.0 == next.0) {
            let (to, start) = (same_target[0].0, self.facts.len());
            let numbers = same_target.iter().map(|&(_, number)| Range::exactly(ty, number));
            if let Some(range) = if to == default { rest } else { numbers.reduce(Range::union) } {
                self.add(body, selector, range);
            }
            self.edges.push((to, start as u32, self.facts.len() as u32));
        }
    }
}
