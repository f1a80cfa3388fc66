//! Rules for casts.

use super::Simplifier;
use crate::ir::{Op, Row, Value};

impl Simplifier<'_, '_> {
    pub(super) fn cast(&mut self, inst: Value, op: Op) -> Option<Value> {
        let (source, ty) = (self.body.operand(inst, 0), self.body.ty(inst));
        let from = self.body.ty(source);
        if from == ty {
            return Some(source);
        }
        match self.body.op(source) {
            Op::Scalar => {
                let bits = self.target.fold(self.body.row(inst), from, [self.body.detail(source).0, 0])?;
                Some(self.number(inst, bits))
            }
            Op::Undef | Op::Poison if op == Op::Bitcast => Some(self.body.undef(ty)),
            inner if inner.is_cast() => {
                self.cast_of_cast(inst, op, source, inner).or_else(|| self.fold_into_choice(inst))
            }
            Op::Global | Op::Gep if op == Op::Bitcast => self.constant_address(inst),
            Op::And | Op::Or | Op::Xor if op == Op::Trunc => {
                let needed = self.target.exact_type(ty)?.mask();
                let simpler = self.keeping_bits(source, needed)?;
                self.rewrite(inst, Op::Trunc, &[simpler])
            }
            _ => self.fold_into_choice(inst),
        }
    }

    fn cast_of_cast(&mut self, inst: Value, outer: Op, middle: Value, inner: Op) -> Option<Value> {
        let (origin, ty) = (self.body.operand(middle, 0), self.body.ty(inst));
        let from = self.body.ty(origin);
        match (inner, outer) {
            (Op::Bitcast, Op::Bitcast) => return self.rewrite(inst, Op::Bitcast, &[origin]),
            (Op::ZExt | Op::SExt, Op::Trunc) if from == ty => return Some(origin),
            (Op::FpExt, Op::FpTrunc) if from == ty && self.has_plain_floats => return Some(origin),
            _ => {}
        }
        let [first, between, last] = [from, self.body.ty(middle), ty].map(|ty| self.target.exact_type(ty));
        let (first, between, last) = (first?, between?, last?);
        let op = match (inner, outer) {
            (Op::ZExt, Op::ZExt | Op::SExt) | (Op::SExt, Op::SExt) | (Op::Trunc, Op::Trunc) => inner,
            (Op::ZExt | Op::SExt, Op::Trunc) if first.bits() < last.bits() => inner,
            (Op::ZExt | Op::SExt, Op::Trunc) => Op::Trunc,
            (Op::Trunc, Op::ZExt) if from == ty => {
                let mask = self.number(inst, between.mask());
                return self.rewrite(inst, Op::And, &[origin, mask]);
            }
            _ => return None,
        };
        self.rewrite_as(inst, Row::new(op, ty), &[origin])
    }
}
