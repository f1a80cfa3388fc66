//! Proves that a loop ends where its trip count is unknown or large. An exit test must come to fail if:
//!
//! - it compares an *affine* value, one that changes by the same step in each iteration, and that value cannot step
//!   over all that would leave. `i < n` with a step of 1 must end; with a step of 2 it need not, since `i` may wrap;
//! - it depends on a counter that promises not to overflow (`nsw`, `nuw`), and would have to;
//! - it fails once a counter that loses bits, such as `x >>= 1`, has run out of them.

use super::{Induction, Iteration, Slice, common};
use crate::analysis::{Range, offset_form, step_of};
use crate::ir::{Block, Flags, Op, Predicate, Scalar, Table, Value};

/// How many operations deep a test is looked into.
const MAX_DEPTH: u32 = 5;

/// How many iterations are run where nothing else proves an end.
const MAX_TRIPS: usize = 4096;

/// A value that is `start + n * step` in iteration `n`, wrapping.
#[derive(Clone, Copy, PartialEq)]
struct Affine {
    start: Option<u64>,
    step: u64,
}

impl Affine {
    fn combine(self, other: Self, operation: fn(u64, u64) -> u64) -> Self {
        let start = self.start.zip(other.start).map(|(left, right)| operation(left, right));
        Self { start, step: operation(self.step, other.step) }
    }

    fn times(self, factor: u64) -> Self {
        self.combine(Self { start: Some(factor), step: factor }, u64::wrapping_mul)
    }

    /// Wrapping around, it takes every value that differs from its start by a multiple of this power of two.
    fn stride(self, ty: Scalar) -> Option<u64> {
        (self.step & ty.mask() != 0).then(|| 1 << self.step.trailing_zeros())
    }

    /// Whether it comes to lie in `range`.
    fn reaches(self, range: Range) -> bool {
        self.stride(range.ty()).is_some_and(|stride| {
            self.start.map_or(stride - 1, |start| start.wrapping_sub(range.first()) % stride) <= range.extent()
        })
    }
}

impl<'a> Induction<'_, 'a> {
    /// Whether the loop goes round only so many times. This says nothing of the loops inside it.
    ///
    /// `parents` has the block of each instruction, and `range_at` gives the range of an integer in a block.
    pub fn must_end(
        self,
        parents: &Table<'a, Value, Block>,
        range_at: &mut dyn FnMut(Value, Block) -> Option<Range>,
    ) -> bool {
        let mut proof = Proof { induction: self, parents, range_at };
        self.exit_tests().any(|test| proof.test_fails(test) || proof.fails_once_drained(test))
            || self.trip_count(MAX_TRIPS).is_some()
    }
}

struct Proof<'r, 'a> {
    induction: Induction<'r, 'a>,
    parents: &'r Table<'a, Value, Block>,
    range_at: &'r mut dyn FnMut(Value, Block) -> Option<Range>,
}

impl Proof<'_, '_> {
    fn test_fails(&mut self, test: Block) -> bool {
        let (induction, body) = (self.induction, self.induction.body);
        let (terminator, tested) = (body.terminator(test), induction.tested(test));
        let stays = induction.contains(body.targets(terminator)[0]);
        if body.op(terminator) == Op::Br {
            return self.cannot_stay(test, tested, stays, 0);
        }
        let Some((ty, selector)) = induction.target.exact_type(body.ty(tested)).zip(self.affine(tested, 0)) else {
            return false;
        };
        let mut cases = body.incoming(terminator).skip(1);
        // A selector that takes more values than there are cases comes to the default.
        let outruns_cases = |stride| ty.mask() / stride >= body.operands(terminator).len() as u64 - 1;
        !stays && selector.stride(ty).is_some_and(outruns_cases)
            || cases
                .any(|(to, case)| !induction.contains(to) && selector.reaches(Range::exactly(ty, body.detail(case).0)))
            || self.must_overflow(tested, 0)
    }

    /// Whether `condition`, in the block `test`, cannot be `truth` in every iteration for ever.
    fn cannot_stay(&mut self, test: Block, condition: Value, truth: bool, depth: u32) -> bool {
        let body = self.induction.body;
        let mut part = |part, truth| depth < MAX_DEPTH && self.cannot_stay(test, part, truth, depth + 1);
        match (body.op(condition), body.operands(condition), truth) {
            (Op::And, &[left, right], true) | (Op::Or, &[left, right], false) => {
                part(left, truth) || part(right, truth)
            }
            // The forms of `and` and `or` that do not pass on poison.
            (Op::Select, &[left, right, other], true) | (Op::Select, &[left, other, right], false) => {
                body.bits(other) == Some((!truth).into()) && (part(left, truth) || part(right, truth))
            }
            (Op::Xor, &[left, right], _) => body.bits(right).is_some_and(|flip| part(left, truth ^ (flip != 0))),
            (Op::ICmp, &[left, right], _) if !body.is_undefined(left) && !body.is_undefined(right) => {
                let predicate = body.row(condition).predicate();
                self.comparison_fails(test, left, if truth { predicate } else { predicate.inverse() }, right)
            }
            _ => false,
        }
    }

    /// Whether `left stays right` comes to be false.
    fn comparison_fails(&mut self, test: Block, left: Value, stays: Predicate, right: Value) -> bool {
        let Induction { body, target, .. } = self.induction;
        let Some(ty) = target.exact_type(body.ty(left)) else { return false };
        let (affine_left, affine_right) = (self.affine(left, 0), self.affine(right, 0));
        let difference = affine_left.zip(affine_right).map(|(left, right)| left.combine(right, u64::wrapping_sub));
        let is_settled = match stays {
            Predicate::EQ => difference.is_some_and(|it| it.stride(ty).is_some()),
            Predicate::NE => difference.is_some_and(|it| it.reaches(Range::exactly(ty, 0))),
            _ => false,
        };
        if is_settled || self.must_overflow(left, 0) || self.must_overflow(right, 0) {
            return true;
        }
        [(affine_left, stays, right), (affine_right, stays.swapped(), left)].into_iter().any(|(value, stays, bound)| {
            let Some(value) = value.filter(|value| value.stride(ty).is_some()) else { return false };
            // What leaves, whichever of `bounds` the bound is at that time.
            let passes = |bounds: Range| {
                let leaving = bounds.allowed_by(stays).map_or(Some(Range::full(ty)), Range::complement);
                leaving.is_some_and(|leaving| value.reaches(leaving))
            };
            match body.bits(bound) {
                Some(bits) => passes(Range::exactly(ty, bits)),
                None => passes(Range::full(ty)) || (self.range_at)(bound, test).is_some_and(passes),
            }
        })
    }

    fn is_invariant(&self, value: Value) -> bool {
        self.parents[value].some().is_none_or(|home| !self.induction.contains(home))
    }

    /// The one value that `counter` gets from all latches.
    fn next(&self, counter: Value) -> Option<Value> {
        common(self.induction.inputs(counter, true).map(Some))
    }

    /// The constant that `next` adds to `counter`, on every path.
    fn step(&self, counter: Value, next: Value, depth: u32) -> Option<u64> {
        let body = self.induction.body;
        match body.op(next) {
            _ if next == counter => Some(0),
            _ if depth == MAX_DEPTH || self.is_invariant(next) || self.induction.is_counter(next) => None,
            Op::Phi if body.operands(next).len() <= MAX_DEPTH as usize => {
                common(body.operands(next).iter().map(|&input| self.step(counter, input, depth + 1)))
            }
            _ => {
                let (base, offset) = offset_form(body, next)?;
                Some(self.step(counter, base, depth + 1)?.wrapping_add(offset))
            }
        }
    }

    fn affine(&self, value: Value, depth: u32) -> Option<Affine> {
        let (induction, body) = (self.induction, self.induction.body);
        let ty = induction.target.exact_type(body.ty(value)).filter(|_| depth <= MAX_DEPTH)?;
        if self.is_invariant(value) {
            return (!body.is_undefined(value)).then_some(Affine { start: body.bits(value), step: 0 });
        }
        let operand = |index| self.affine(body.operand(value, index), depth + 1);
        let constant = |index| body.bits(body.operand(value, index));
        Some(match body.op(value) {
            Op::Phi if induction.is_counter(value) => {
                let step = common(induction.inputs(value, true).map(|next| self.step(value, next, 0)))?;
                Affine { start: induction.start(value), step }
            }
            Op::Add => operand(0)?.combine(operand(1)?, u64::wrapping_add),
            Op::Sub => operand(0)?.combine(operand(1)?, u64::wrapping_sub),
            Op::Mul => {
                constant(1).map_or_else(|| Some(operand(1)?.times(constant(0)?)), |it| Some(operand(0)?.times(it)))?
            }
            Op::Shl => operand(0)?.times(1 << constant(1).filter(|&amount| amount < ty.bits().into())?),
            Op::Trunc => operand(0)?,
            _ => return None,
        })
    }

    /// Whether `value` is computed from a counter that would overflow in an endless loop, and promises not to.
    fn must_overflow(&mut self, value: Value, depth: u32) -> bool {
        let (induction, body) = (self.induction, self.induction.body);
        match body.op(value) {
            _ if depth > MAX_DEPTH || self.is_invariant(value) => false,
            Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::SExt | Op::ZExt => {
                body.operands(value).iter().any(|&operand| self.must_overflow(operand, depth + 1))
            }
            Op::Phi if induction.is_counter(value) => self.next(value).is_some_and(|next| {
                let grows = || match self.with_constant(next, value) {
                    Some((Op::Shl, amount)) => amount > 0,
                    Some((Op::Mul, factor)) => body.ty(next).scalar().is_some_and(|ty| ty.signed(factor) > 1),
                    _ => false,
                };
                body.flags(next).intersects(Flags::NSW | Flags::NUW)
                    && (grows() && induction.start(value).is_some_and(|start| start != 0) || self.moves(value, next))
            }),
            _ => false,
        }
    }

    /// Whether `next` is `counter` plus or minus an amount that is the same in each iteration, and not zero.
    fn moves(&mut self, counter: Value, next: Value) -> bool {
        let (body, header) = (self.induction.body, self.induction.header());
        let amount = match (body.op(next), body.operands(next)) {
            (Op::Add | Op::Sub, &[left, amount]) | (Op::Add, &[amount, left]) if left == counter => amount,
            _ => return false,
        };
        match body.bits(amount) {
            Some(bits) => bits != 0,
            None => self.is_invariant(amount) && (self.range_at)(amount, header).is_some_and(|it| !it.contains(0)),
        }
    }

    /// `next` as `counter op constant`.
    fn with_constant(&self, next: Value, counter: Value) -> Option<(Op, u64)> {
        let (body, op) = (self.induction.body, self.induction.body.op(next));
        match op.is_integer_binary().then(|| body.first_operands(next))? {
            [left, right] if left == counter => Some((op, body.bits(right)?)),
            [left, right] if right == counter && op.is_commutative() => Some((op, body.bits(left)?)),
            _ => None,
        }
    }

    /// The values that `counter` may come to rest at, from any start, if it loses bits in each iteration.
    fn resting_values(&self, counter: Value) -> Option<[u64; 2]> {
        let Induction { body, target, .. } = self.induction;
        let (next, ty) = (self.next(counter)?, target.exact_type(body.ty(counter))?);
        let is_shift = |amount| (1..ty.bits().into()).contains(&amount);
        // `x & (x - 1)` clears the lowest bit that is set.
        let clears_a_bit = |[left, right]: [Value; 2]| {
            left == counter && step_of(body, counter, right).is_some_and(|step| step & ty.mask() == ty.mask())
        };
        match self.with_constant(next, counter) {
            Some((Op::Shl | Op::LShr, amount)) if is_shift(amount) => Some([0; 2]),
            Some((Op::AShr, amount)) if is_shift(amount) => Some([0, ty.mask()]),
            Some((Op::Mul, factor)) if factor % 2 == 0 => Some([0; 2]),
            Some((Op::UDiv, 2..)) => Some([0; 2]),
            Some((Op::SDiv, divisor)) if ty.signed(divisor).unsigned_abs() > 1 => Some([0; 2]),
            _ if body.op(next) == Op::And => {
                let [left, right] = body.first_operands(next);
                (clears_a_bit([left, right]) || clears_a_bit([right, left])).then_some([0; 2])
            }
            _ => None,
        }
    }

    /// Whether the test fails once some counter has come to rest.
    fn fails_once_drained(&self, test: Block) -> bool {
        let induction = self.induction;
        let Some(slice) = Slice::of(induction, induction.tested(test), |it| self.resting_values(it).is_some()) else {
            return false;
        };
        let leaves_at = |counter, bits| {
            let mut iteration = Iteration::with(induction, &slice.counters, |it| (it == counter).then_some(bits));
            slice.insts.iter().for_each(|&inst| _ = iteration.compute(inst));
            iteration.decision(test).is_some_and(|(_, to)| !induction.contains(to))
        };
        slice.counters.iter().any(|&counter| {
            self.resting_values(counter).is_some_and(|values| values.into_iter().all(|bits| leaves_at(counter, bits)))
        })
    }
}
