//! Proves that a loop ends: a test on every way round must come to fail as a counter steps.
//!
//! A loop that waits on memory has no such counter, so it stays.

use crate::analysis::{Cfg, Dominators, LoopId, Loops, Range, Target, offset_form, step_of};
use crate::ir::{Block, Body, Flags, Op, Predicate, Table, Value};

/// How many levels of `and`, `or` and `not` in a test are looked through.
const MAX_DEPTH: u32 = 4;

pub fn must_end(
    target: &Target<'_, '_>,
    body: &Body<'_>,
    (cfg, dominators, loops): (&Cfg<'_>, &Dominators<'_>, &Loops<'_>),
    parents: &Table<'_, Value, Block>,
    id: LoopId,
) -> bool {
    let latches = cfg.predecessors(loops[id].header).iter().copied().filter(|&from| loops.contains(id, from));
    let proof = Proof { target, body, loops, parents, id };
    // The blocks on every way round are those that dominate all latches: some of those above the first.
    let above = std::iter::successors(latches.clone().next(), |&block| dominators.parent(block));
    let on_every_way = above.take_while(|&block| loops.contains(id, block)).take(MAX_TESTS);
    on_every_way
        .filter(|&block| latches.clone().all(|latch| dominators.dominates(block, latch)))
        .chain([loops[id].header])
        .any(|block| {
            let branch = body.terminator(block);
            let (Op::Br, &[if_true, if_false]) = (body.op(branch), body.targets(branch)) else { return false };
            let stays_if = loops.contains(id, if_true);
            stays_if != loops.contains(id, if_false) && proof.cannot_stay(body.operand(branch, 0), stays_if, 0)
        })
}

/// How many blocks above a latch are searched for the test, besides the header.
const MAX_TESTS: usize = 32;

struct Proof<'r, 'a> {
    target: &'r Target<'r, 'a>,
    body: &'r Body<'a>,
    loops: &'r Loops<'a>,
    parents: &'r Table<'a, Value, Block>,
    id: LoopId,
}

impl Proof<'_, '_> {
    /// Whether `condition` cannot be `truth` on every round for ever.
    fn cannot_stay(&self, condition: Value, truth: bool, depth: u32) -> bool {
        let body = self.body;
        let part = |part, truth| depth < MAX_DEPTH && self.cannot_stay(part, truth, depth + 1);
        match (body.op(condition), body.operands(condition), truth) {
            (Op::Scalar, _, _) => body.bits(condition) != Some(truth.into()),
            (Op::And, &[left, right], true) | (Op::Or, &[left, right], false) => {
                part(left, truth) || part(right, truth)
            }
            (Op::Xor, &[left, right], _) => body.bits(right).is_some_and(|flip| part(left, truth ^ (flip != 0))),
            (Op::ICmp, &[left, right], _) => {
                let predicate = body.row(condition).predicate();
                let stays = if truth { predicate } else { predicate.inverse() };
                self.counter_leaves(left, stays, right) == Some(true)
                    || self.counter_leaves(right, stays.swapped(), left) == Some(true)
            }
            _ => false,
        }
    }

    /// Whether `tested` is a counter that comes to a value for which `tested stays bound` is false.
    fn counter_leaves(&self, tested: Value, stays: Predicate, bound: Value) -> Option<bool> {
        let (body, loops) = (self.body, self.loops);
        let ty = self.target.range_type(body.ty(tested))?;
        let (phi, offset) = offset_form(body, tested).unwrap_or((tested, 0));
        let is_invariant = self.parents[bound].some().is_none_or(|home| !loops.contains(self.id, home));
        if body.op(phi) != Op::Phi
            || self.parents[phi] != loops[self.id].header
            || !is_invariant
            || body.is_undefined(bound)
        {
            return None;
        }
        let inputs =
            |is_back| body.incoming(phi).filter(move |it| loops.contains(self.id, it.0) == is_back).map(|it| it.1);
        let next = inputs(true).next().filter(|&next| inputs(true).all(|other| other == next))?;
        let step = step_of(body, phi, next).map(|step| step & ty.mask()).filter(|&step| step != 0)?;

        // The counter takes every value that differs from its start by a multiple of this, wrapping around.
        let stride = 1 << step.trailing_zeros();
        let bounds = body.bits(bound).map_or(Range::full(ty), |bits| Range::exactly(ty, bits));
        let always_leaving = bounds.allowed_by(stays).map_or(Some(Range::full(ty)), Range::complement);
        let start = inputs(false)
            .next()
            .filter(|&start| inputs(false).all(|other| other == start))
            .and_then(|start| body.bits(start));
        let is_hit = always_leaving.is_some_and(|leaving| {
            let first_hit =
                start.map_or(stride - 1, |start| start.wrapping_add(offset).wrapping_sub(leaving.first()) % stride);
            first_hit <= leaving.extent()
        });
        let meets_bound = stride == 1 && stays == Predicate::NE;
        // A counter that promises not to wrap cannot step for ever: a branch on what it would become has no meaning.
        let cannot_wrap =
            body.flags(next).intersects(Flags::NSW | Flags::NUW) && self.target.platform.has_undefined_overflow;
        Some(is_hit || meets_bound || cannot_wrap || stays == Predicate::EQ)
    }
}
