//! Rules for selects, and for whatever is a choice between two constants.

use super::Simplifier;
use crate::ir::{Op, TypeId, Value};
use crate::semantics;

impl Simplifier<'_, '_> {
    pub(super) fn select(&mut self, inst: Value) -> Option<Value> {
        let [condition, if_true, if_false] = self.body.first_operands(inst);
        if let Some(truth) = self.splat_bits(condition) {
            return Some(if truth != 0 { if_true } else { if_false });
        }
        if if_true == if_false {
            return Some(if_true);
        }
        if self.body.ty(condition) != TypeId::I1 {
            return None;
        }
        let row = self.body.row(inst);
        if let Some((negated, _)) = self.with_constant(condition, Op::Xor).filter(|it| it.1 == 1) {
            return self.rewrite_as(inst, row, &[negated, if_false, if_true]);
        }
        let inner = |arm, side: usize| {
            self.parts::<3>(arm, Op::Select).filter(|it| it[0] == condition).map_or(arm, |it| it[side])
        };
        let arms = [inner(if_true, 1), inner(if_false, 2)];
        if arms != [if_true, if_false] {
            return self.rewrite_as(inst, row, &[condition, arms[0], arms[1]]);
        }
        let ty = self.target.range_type(row.ty).filter(|_| row.ty.scalar().is_some())?;
        match (self.body.bits(if_true), self.body.bits(if_false)) {
            (Some(1), Some(0)) if ty.bits() == 1 => Some(condition),
            (Some(0), Some(1)) if ty.bits() == 1 => self.rewrite_as_not(inst, condition),
            (Some(1), Some(0)) => self.rewrite(inst, Op::ZExt, &[condition]),
            (Some(ones), Some(0)) if ones == ty.mask() => self.rewrite(inst, Op::SExt, &[condition]),
            _ => None,
        }
    }

    /// `value` as a condition, and the constants that it is if that is true and if it is false.
    #[inline]
    pub(super) fn choice_of(&self, value: Value) -> Option<(Value, [u64; 2])> {
        let (body, op) = (&*self.body, self.body.op(value));
        if !matches!(op, Op::Select | Op::ZExt | Op::SExt | Op::UiToFp | Op::SiToFp)
            || body.ty(body.operand(value, 0)) != TypeId::I1
        {
            return None;
        }
        let arms = match op {
            Op::Select => [body.bits(body.operand(value, 1))?, body.bits(body.operand(value, 2))?],
            _ => [semantics::cast(op, TypeId::I1.scalar()?, body.ty(value).scalar()?, 1)?, 0],
        };
        Some((body.operand(value, 0), arms))
    }

    /// An operation on a choice between constants, and on constants, is a choice between its two results.
    pub(super) fn fold_into_choice(&mut self, inst: Value) -> Option<Value> {
        let (row, operands) = (self.body.row(inst), self.body.operands(inst));
        let position = usize::from(operands.len() == 2 && self.body.op(operands[0]) == Op::Scalar);
        let (condition, arms) = self.choice_of(operands[position])?;
        let other = operands.get(1 - position).map_or(Some(0), |&other| self.body.bits(other))?;
        let from = self.body.ty(operands[position]);
        let [if_true, if_false] =
            arms.map(|arm| self.target.fold(row, from, if position == 0 { [arm, other] } else { [other, arm] }));
        let (if_true, if_false) = (if_true?, if_false?);
        let arms = [if_true, if_false].map(|bits| self.number(inst, bits));
        self.rewrite(inst, Op::Select, &[condition, arms[0], arms[1]])
    }
}
