//! Rules for integer arithmetic and logic.

use super::Simplifier;
use crate::analysis::offset_form;
use crate::ir::{Flags, Op, Row, Scalar, TypeId, Value};
use crate::semantics;

impl Simplifier<'_, '_> {
    pub(super) fn integer_binary(&mut self, inst: Value, op: Op) -> Option<Value> {
        let ty = self.context.module.types.scalar(self.lane_type(inst))?;
        let is_exact = self.target.exact_type(self.lane_type(inst)).is_some();
        let [left, right] = self.body.first_operands(inst);
        if let (Some(a), Some(b)) = (self.body.bits(left), self.body.bits(right)) {
            // Under minimum precision only small numbers give the same at any width.
            let bits = semantics::binary(op, ty, a, b)?;
            let is_safe = is_exact
                || ((a | b) < ty.sign_bit()
                    && semantics::binary(op, Scalar::Int(32), a, b) == Some(bits & (ty.sign_bit() - 1)));
            return is_safe.then(|| self.number(inst, bits));
        }
        let found = match self.with_constant(inst, op) {
            Some((value, bits)) => self
                .identity(op, ty, value, bits)
                .or_else(|| is_exact.then(|| self.with_constant_operand(inst, op, ty, value, bits))?)
                .or_else(|| self.by_power_of_two(inst, op, ty, value, bits)),
            None if self.splat_bits(left) == Some(0) && matches!(op, Op::Shl | Op::LShr | Op::AShr) => Some(left),
            None if is_exact => self.of_two_values(inst, op, left, right),
            None => None,
        };
        found.or_else(|| self.masks(inst, op)).or_else(|| self.fold_into_choice(inst))
    }

    /// `value op bits`, where the constant leaves the value as it is or leaves nothing of it.
    fn identity(&mut self, op: Op, ty: Scalar, value: Value, bits: u64) -> Option<Value> {
        let is_all_ones = bits == ty.mask() && self.target.exact_type(self.lane_type(value)).is_some();
        match (op, bits) {
            (Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::LShr | Op::AShr, 0) => Some(value),
            (Op::Mul | Op::UDiv, 1) => Some(value),
            (Op::SDiv, 1) if ty.bits() > 1 => Some(value),
            (Op::And, _) if is_all_ones => Some(value),
            (Op::Or, _) if is_all_ones => Some(self.number(value, bits)),
            (Op::Mul | Op::And, 0) | (Op::URem, 1) => Some(self.number(value, 0)),
            _ => None,
        }
    }

    /// A product, quotient or remainder by a power of two is a shift or a mask, at any width.
    fn by_power_of_two(&mut self, inst: Value, op: Op, ty: Scalar, value: Value, bits: u64) -> Option<Value> {
        (bits.is_power_of_two() && bits < ty.sign_bit()).then_some(())?;
        let (flags, amount) = (self.body.flags(inst), bits.trailing_zeros().into());
        // A signed quotient rounds toward zero, so a shift serves only if there is no sign or no remainder.
        let is_natural = self.possible_bits(value) < ty.sign_bit();
        let (op, operand, kept) = match op {
            Op::Mul => (Op::Shl, amount, Flags::NUW | Flags::NSW),
            Op::SDiv if !is_natural && flags.contains(Flags::EXACT) => (Op::AShr, amount, Flags::EXACT),
            Op::SDiv | Op::SRem if !is_natural => return None,
            Op::UDiv | Op::SDiv => (Op::LShr, amount, Flags::EXACT),
            Op::URem | Op::SRem => (Op::And, bits - 1, Flags::empty()),
            _ => return None,
        };
        let operand = self.number(inst, operand);
        self.rewrite_as(inst, Row::new(op, self.body.ty(inst)).flagged(flags & kept), &[value, operand])
    }

    fn rewrite_with(&mut self, inst: Value, op: Op, value: Value, bits: u64) -> Option<Value> {
        let constant = self.number(inst, bits);
        self.rewrite(inst, op, &[value, constant])
    }

    /// `value` as another value times a constant.
    fn scaled_form(&self, value: Value, ty: Scalar) -> Option<(Value, u64)> {
        let shifted = || {
            self.with_constant(value, Op::Shl)
                .filter(|it| it.1 < ty.bits().into())
                .map(|(base, amount)| (base, 1 << amount))
        };
        self.with_constant(value, Op::Mul).or_else(shifted)
    }

    fn with_constant_operand(&mut self, inst: Value, op: Op, ty: Scalar, value: Value, bits: u64) -> Option<Value> {
        match op {
            Op::Add | Op::Sub => {
                let added = if op == Op::Add { bits } else { bits.wrapping_neg() };
                if let Some((base, offset)) = offset_form(&self.body, value) {
                    return self.rewrite_with(inst, Op::Add, base, offset.wrapping_add(added));
                }
                let [from, subtracted] = self.parts(value, Op::Sub)?;
                let from = self.number(inst, self.body.bits(from)?.wrapping_add(added));
                self.rewrite(inst, Op::Sub, &[from, subtracted])
            }
            Op::Mul | Op::Shl => self.scale(inst, op, ty, value, bits),
            Op::LShr | Op::AShr if bits < ty.bits().into() => self.shift_right(inst, op, ty, value, bits),
            Op::And => self.mask(inst, value, bits),
            Op::Xor if ty.bits() == 1 && matches!(self.body.op(value), Op::ICmp | Op::FCmp) => {
                self.rewrite_as_not(inst, value)
            }
            Op::Or | Op::Xor => {
                let (base, inner) = self.with_constant(value, op)?;
                self.rewrite_with(inst, op, base, semantics::binary(op, ty, inner, bits)?)
            }
            Op::UDiv | Op::URem if self.possible_bits(value) < bits => {
                Some(if op == Op::URem { value } else { self.number(inst, 0) })
            }
            _ => None,
        }
    }

    /// `value * bits`, or `value << bits`.
    fn scale(&mut self, inst: Value, op: Op, ty: Scalar, value: Value, bits: u64) -> Option<Value> {
        let (_, factor) = self.scaled_form(inst, ty)?;
        if let Some((base, inner)) = self.scaled_form(value, ty) {
            return match factor.wrapping_mul(inner) & ty.mask() {
                product if product.is_power_of_two() => {
                    self.rewrite_with(inst, Op::Shl, base, product.trailing_zeros().into())
                }
                product => self.rewrite_with(inst, Op::Mul, base, product),
            };
        }
        if op == Op::Shl
            && let Some((base, _)) = self.with_constant(value, Op::LShr).filter(|it| it.1 == bits)
        {
            return self.rewrite_with(inst, Op::And, base, ty.mask() << bits);
        }
        let simpler = self.keeping_bits(value, ty.mask() >> factor.trailing_zeros())?;
        self.rewrite_with(inst, op, simpler, bits)
    }

    fn shift_right(&mut self, inst: Value, op: Op, ty: Scalar, value: Value, amount: u64) -> Option<Value> {
        let width = u64::from(ty.bits());
        if self.possible_bits(value) >> amount == 0 {
            return Some(self.number(inst, 0));
        }
        if let Some((base, inner)) = self.with_constant(value, op).filter(|it| it.1 < width - amount) {
            return self.rewrite_with(inst, op, base, inner + amount);
        }
        if let Some((base, factor)) =
            self.scaled_form(value, ty).filter(|it| op == Op::LShr && it.1.trailing_zeros() >= amount as u32)
        {
            if self.possible_bits(base).checked_mul(factor).is_some_and(|product| product <= ty.mask()) {
                return self.rewrite_with(inst, Op::Mul, base, factor >> amount);
            }
            if factor == 1 << amount {
                return self.rewrite_with(inst, Op::And, base, ty.mask() >> amount);
            }
        }
        // The low bits of an added constant cannot carry, if the other side has none. Byte offsets into a constant
        // buffer lose the position within the row this way, so that loads of one row meet.
        let low = (1 << amount) - 1;
        if let Some((base, added)) = self.with_constant(value, Op::Add).filter(|it| it.1 & low != 0)
            && self.possible_bits(base) & low == 0
        {
            let added = self.number(inst, added & !low);
            let sum = self.emit(Row::new(Op::Add, self.body.ty(inst)), &[base, added]);
            return self.rewrite_with(inst, op, sum, amount);
        }
        let simpler = self.keeping_bits(value, ty.mask() & !low)?;
        self.rewrite_with(inst, op, simpler, amount)
    }

    /// `value & mask`
    fn mask(&mut self, inst: Value, value: Value, mask: u64) -> Option<Value> {
        let possible = self.possible_bits(value);
        if possible & !mask == 0 {
            return Some(value);
        }
        if possible & mask == 0 {
            return Some(self.number(inst, 0));
        }
        let (base, inner) =
            self.with_constant(value, Op::And).or_else(|| Some((self.keeping_bits(value, mask)?, mask)))?;
        self.rewrite_with(inst, Op::And, base, inner & mask)
    }

    fn negated(&self, value: Value) -> Option<Value> {
        let [zero, negated] = self.parts(value, Op::Sub)?;
        (self.splat_bits(zero) == Some(0)).then_some(negated)
    }

    /// The operand of `value`, an `op`, that is not `known`.
    fn other_operand(&self, value: Value, op: Op, known: Value) -> Option<Value> {
        let [left, right] = self.parts(value, op)?;
        if right == known { Some(left) } else { (left == known && op.is_commutative()).then_some(right) }
    }

    fn of_two_values(&mut self, inst: Value, op: Op, left: Value, right: Value) -> Option<Value> {
        match op {
            Op::And | Op::Or if left == right => return Some(left),
            Op::Sub | Op::Xor if left == right => return Some(self.number(inst, 0)),
            Op::UDiv => {
                let [one, amount] = self.parts(right, Op::Shl)?;
                return (self.splat_bits(one)? == 1).then(|| self.rewrite(inst, Op::LShr, &[left, amount]))?;
            }
            Op::Sub => {
                if let Some(added) = self.negated(right) {
                    return self.rewrite(inst, Op::Add, &[left, added]);
                }
                let taken_back = self.parts(right, Op::Sub).and_then(|[from, taken]| (from == left).then_some(taken));
                return self.other_operand(left, Op::Add, right).or(taken_back);
            }
            _ => {}
        }
        [(left, right), (right, left)].into_iter().find_map(|(one, other)| match op {
            Op::Add => match self.negated(other) {
                Some(subtracted) => self.rewrite(inst, Op::Sub, &[one, subtracted]),
                None => self.other_operand(other, Op::Sub, one),
            },
            Op::Xor => self.other_operand(other, Op::Xor, one),
            Op::And | Op::Or => {
                let absorbed =
                    self.other_operand(other, if op == Op::And { Op::Or } else { Op::And }, one).map(|_| one);
                absorbed.or(self.other_operand(other, op, one).map(|_| other))
            }
            _ => None,
        })
    }

    /// The condition of a mask: a value that is all ones where an `i1` is true, and else zero.
    pub(super) fn mask_condition(&self, value: Value) -> Option<Value> {
        let [condition] = self.parts(value, Op::SExt)?;
        (self.body.ty(condition) == TypeId::I1).then_some(condition)
    }

    /// DXBC holds truth values as masks. Logic on masks is logic on their conditions, and masking is a select.
    pub(super) fn masks(&mut self, inst: Value, op: Op) -> Option<Value> {
        let [left, right] = self.body.first_operands(inst);
        let (one, other, other_value) = match (self.mask_condition(left), self.mask_condition(right)) {
            _ if !matches!(op, Op::And | Op::Or | Op::Xor) => return None,
            (Some(one), other) => (one, other, right),
            (None, Some(one)) => (one, None, left),
            (None, None) => return None,
        };
        let is_inversion = op == Op::Xor && self.body.bits(other_value) == Some(self.body.ty(inst).scalar()?.mask());
        match other.or_else(|| is_inversion.then(|| self.body.boolean(true))) {
            Some(other) => {
                let combined = self.emit(Row::new(op, TypeId::I1), &[one, other]);
                self.rewrite(inst, Op::SExt, &[combined])
            }
            None if op == Op::And && !self.body.is_undefined(other_value) => {
                let zero = self.number(inst, 0);
                self.rewrite(inst, Op::Select, &[one, other_value, zero])
            }
            None => None,
        }
    }
}
