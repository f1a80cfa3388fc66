//! Which bits of an integer can be set.

use super::Simplifier;
use crate::ir::{DxOp, Math, Op, Operand, Value};

/// Every bit up to the highest of `bits`.
fn filled(bits: u64) -> u64 {
    u64::MAX.unbounded_shr(bits.leading_zeros())
}

impl Simplifier<'_, '_> {
    /// The bits that may be set in `value`, which is also its greatest value as an unsigned number.
    pub(super) fn possible_bits(&self, value: Value) -> u64 {
        self.body.bits(value).unwrap_or_else(|| {
            let all = self.target.exact_type(self.body.ty(value)).map_or(u64::MAX, |ty| ty.mask());
            all & !self.impossible_bits.get(value).copied().unwrap_or(0)
        })
    }

    /// The possible bits of an instruction, from those of its operands.
    pub(super) fn derive_bits(&self, value: Value) -> u64 {
        let body = &*self.body;
        let Some(ty) = self.target.exact_type(body.ty(value)) else { return u64::MAX };
        let of = |index| self.possible_bits(body.operand(value, index));
        let amount = || body.bits(body.operand(value, 1)).filter(|&amount| amount < ty.bits().into());
        let from_bit = |lowest: u32| u64::MAX.unbounded_shl(lowest);
        let bits = match body.op(value) {
            Op::And => of(0) & of(1),
            Op::Or | Op::Xor => of(0) | of(1),
            Op::Select => of(1) | of(2),
            Op::ZExt | Op::Trunc => of(0),
            Op::Shl => amount().map_or(u64::MAX, |amount| of(0) << amount),
            Op::LShr => amount().map_or(u64::MAX, |amount| of(0) >> amount),
            Op::Add => {
                let (left, right) = (of(0), of(1));
                if left & right == 0 {
                    left | right
                } else {
                    filled(left.saturating_add(right)) & from_bit((left | right).trailing_zeros())
                }
            }
            Op::Mul => {
                let (left, right) = (of(0), of(1));
                filled(left.saturating_mul(right)) & from_bit(left.trailing_zeros() + right.trailing_zeros())
            }
            op @ (Op::UDiv | Op::URem) => match body.bits(body.operand(value, 1)) {
                Some(divisor @ 1..) => filled(if op == Op::UDiv { of(0) / divisor } else { divisor - 1 }),
                _ => u64::MAX,
            },
            Op::Dx | Op::Call => match (self.math(value), body.dx_op(value)) {
                (Some(Math::UMin), _) => filled(of(0).min(of(1))),
                (Some(Math::UMax | Math::SMax | Math::SMin), _) => of(0) | of(1),
                (Some(Math::CountOnes), _) => 127,
                (_, Some(DxOp::LEGACY_F32_TO_F16)) => 0xffff,
                (_, Some(DxOp::UBFE)) => {
                    let width = body.dx_operand(value, Operand::Width).and_then(|width| body.bits(width));
                    width.map_or(u64::MAX, |width| (1 << (width & 31)) - 1)
                }
                _ => u64::MAX,
            },
            _ => u64::MAX,
        };
        bits & ty.mask()
    }

    /// A simpler value with the same `needed` bits as `value`.
    pub(super) fn keeping_bits(&self, value: Value, needed: u64) -> Option<Value> {
        if let Some((inner, mask)) = self.with_constant(value, Op::And) {
            return (needed & !mask == 0).then_some(inner);
        }
        let [left, right] = self.parts(value, Op::Or).or_else(|| self.parts(value, Op::Xor))?;
        let is_unneeded = |part| self.possible_bits(part) & needed == 0;
        if is_unneeded(right) { Some(left) } else { is_unneeded(left).then_some(right) }
    }
}
