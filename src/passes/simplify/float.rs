//! Rules for float arithmetic. They hold for every input, signed zeros included, whatever the fast-math flags allow.

use super::Simplifier;
use crate::analysis::is_power_of_two;
use crate::ir::{Flags, Math, Op, Row, Value};
use crate::semantics;

impl Simplifier<'_, '_> {
    pub(super) fn float_binary(&mut self, inst: Value, op: Op) -> Option<Value> {
        let [left, right] = self.body.first_operands(inst);
        let row = self.body.row(inst);
        if !row.ty.is_float() {
            let (value, bits) = self.with_constant(inst, op)?;
            return self.float_identity(inst, op, value, bits);
        }
        match (self.body.bits(left), self.body.bits(right)) {
            (Some(a), Some(b)) => {
                let bits = self.target.fold(row, row.ty, [a, b])?;
                return Some(self.number(inst, bits));
            }
            (None, None) => {}
            _ => {
                let found =
                    self.with_constant(inst, op).and_then(|(value, bits)| self.float_identity(inst, op, value, bits));
                if let Some(found) = found.or_else(|| self.fold_into_choice(inst)).or_else(|| self.by_reciprocal(inst))
                {
                    return Some(found);
                }
            }
        }
        if let Some(once) = self.negation_of(inst) {
            return self.negation_of(once).filter(|_| self.may_become_copy(inst));
        }
        let with = |op| Row { op, ..row };
        match (op, self.negation_of(left), self.negation_of(right)) {
            (_, None, None) => None,
            (Op::FAdd, _, Some(right)) => self.rewrite_as(inst, with(Op::FSub), &[left, right]),
            (Op::FAdd, Some(left), None) => self.rewrite_as(inst, with(Op::FSub), &[right, left]),
            (Op::FSub, _, Some(right)) => self.rewrite_as(inst, with(Op::FAdd), &[left, right]),
            (Op::FMul | Op::FDiv, ..) => {
                let operands = self.both_negated(left, right)?;
                self.rewrite_as(inst, row, &operands)
            }
            _ => None,
        }
    }

    /// A quotient by a power of two is a product with its reciprocal.
    fn by_reciprocal(&mut self, inst: Value) -> Option<Value> {
        let ((value, divisor), row) = (self.with_constant(inst, Op::FDiv)?, self.body.row(inst));
        let ty = row.ty.scalar().filter(|&ty| is_power_of_two(ty, divisor))?;
        let reciprocal = self.number(inst, semantics::from_f64(ty, semantics::to_f64(ty, divisor).recip()));
        self.rewrite_as(inst, Row { op: Op::FMul, ..row }, &[value, reciprocal])
    }

    /// Whether `inst` may give way to its operand. Arithmetic can flush a denormal, which a copy does not; that is
    /// left open unless the function asks for flushing or the instruction is precise.
    pub(super) fn may_become_copy(&self, inst: Value) -> bool {
        self.has_plain_floats
            && (self.body.flags(inst).contains(Flags::UNSAFE_ALGEBRA) || self.context.platform.has_exact_floats)
    }

    fn float_identity(&mut self, inst: Value, op: Op, value: Value, bits: u64) -> Option<Value> {
        let ty = self.lane_type(inst).scalar()?;
        let is_neutral = match op {
            Op::FMul | Op::FDiv => bits == semantics::from_f64(ty, 1.0),
            Op::FAdd => bits == ty.sign_bit() || (bits == 0 && self.is_never_negative_zero(value)),
            _ => bits == 0,
        };
        (is_neutral && self.may_become_copy(inst)).then_some(value)
    }

    /// A square is not negative, and an integer has only one zero.
    fn is_never_negative_zero(&self, value: Value) -> bool {
        matches!(self.body.op(value), Op::UiToFp | Op::SiToFp)
            || self.math(value) == Some(Math::FAbs)
            || self.parts(value, Op::FMul).is_some_and(|[left, right]| left == right)
    }

    /// What `value` is the negation of: `fneg x`, `-0.0 - x` or `x * -1.0`.
    #[inline]
    pub(super) fn negation_of(&self, value: Value) -> Option<Value> {
        let body = &*self.body;
        match body.op(value) {
            Op::FNeg => Some(body.operand(value, 0)),
            Op::FSub => (body.bits(body.operand(value, 0))? == body.ty(value).scalar()?.sign_bit())
                .then(|| body.operand(value, 1)),
            Op::FMul => {
                let (negated, bits) = self.with_constant(value, Op::FMul)?;
                (bits == semantics::from_f64(body.ty(value).scalar()?, -1.0)).then_some(negated)
            }
            _ => None,
        }
    }

    /// The negations of both, if each is a negation or a constant.
    pub(super) fn both_negated(&mut self, left: Value, right: Value) -> Option<[Value; 2]> {
        let known = [left, right].map(|value| self.negation_of(value));
        let ty = self.body.ty(left).scalar().filter(|_| known != [None; 2])?;
        let mut negated = |known: Option<Value>, value| {
            known.or_else(|| Some(self.number(value, self.body.bits(value)? ^ ty.sign_bit())))
        };
        Some([negated(known[0], left)?, negated(known[1], right)?])
    }

    /// `-a < -b` is `b < a`.
    pub(super) fn compare_negations(&mut self, inst: Value) -> Option<Value> {
        let [left, right] = self.body.first_operands(inst);
        let (operands, row) = (self.both_negated(left, right)?, self.body.row(inst));
        self.rewrite_as(inst, row.with(row.predicate().swapped()), &operands)
    }

    pub(super) fn negate(&mut self, inst: Value) -> Option<Value> {
        let operand = self.body.operand(inst, 0);
        match self.body.bits(operand).zip(self.body.ty(inst).scalar()) {
            Some((bits, ty)) => Some(self.number(inst, semantics::negate(ty, bits))),
            None => self.parts(operand, Op::FNeg).map(|[twice]| twice),
        }
    }
}
