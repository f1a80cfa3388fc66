//! Rules for arithmetic that is spelled as a call. Each serves `dx.op.*` and `llvm.*` alike.

use super::Simplifier;
use crate::ir::{DxOp, Math, Op, Row, Value};
use crate::semantics;

impl Simplifier<'_, '_> {
    /// The arithmetic that `value` calls for.
    #[inline]
    pub(super) fn math(&self, value: Value) -> Option<Math> {
        self.context.effects.math(&self.body, value)
    }

    pub(super) fn math_call(&mut self, call: Value, math: Math) -> Option<Value> {
        match math {
            Math::FAbs | Math::Saturate | Math::MaxNum | Math::MinNum => self.float_bounds(call, math),
            Math::SMax | Math::SMin | Math::UMax | Math::UMin => self.integer_bounds(call, math),
            Math::MulAdd => self.multiply_add(call),
            _ => None,
        }
    }

    /// `value` as the two-argument `math` of something and a constant.
    fn bounded_by(&self, value: Value, math: Math) -> Option<(Value, u64)> {
        let &[left, right] = (self.math(value)? == math).then(|| self.body.call_arguments(value))? else { return None };
        self.body.bits(right).map(|bits| (left, bits)).or_else(|| Some((right, self.body.bits(left)?)))
    }

    fn float_bounds(&mut self, call: Value, math: Math) -> Option<Value> {
        let (&first, ty) = (self.body.call_arguments(call).first()?, self.body.ty(call));
        let one = semantics::from_f64(ty.scalar()?, 1.0);
        let is_saturated = |value| self.math(value) == Some(Math::Saturate);
        // `max(x, 0)`, unless it is precise.
        let not_below_zero = |value| {
            let (inner, bound) = self.bounded_by(value, Math::MaxNum)?;
            (bound == 0 && self.body.attachments(value).is_empty()).then_some(inner)
        };
        match math {
            _ if !self.body.attachments(call).is_empty() => None,
            // The magnitude of a saturated value is not that value: `saturate(-0)` may be -0.
            Math::FAbs | Math::Saturate if self.math(first) == Some(math) => Some(first),
            Math::FAbs => {
                let magnitude = self.negation_of(first).filter(|_| self.may_become_copy(first))?;
                self.with_arguments(call, &[magnitude])
            }
            // Both turn NaN into zero, so a lower bound of zero adds nothing.
            Math::Saturate => {
                let inner = not_below_zero(first)?;
                self.with_arguments(call, &[inner])
            }
            _ => {
                let (value, _) =
                    self.bounded_by(call, math).filter(|it| it.1 == if math == Math::MaxNum { 0 } else { one })?;
                if is_saturated(value) {
                    return Some(value);
                }
                // Only DXIL has an operation for the whole clamp.
                let inner = not_below_zero(value).filter(|_| self.body.dx_op(call) == Some(DxOp::FMIN))?;
                self.rewrite_as(call, Row::dx(DxOp::SATURATE, ty), &[inner])
            }
        }
    }

    fn integer_bounds(&mut self, call: Value, math: Math) -> Option<Value> {
        let &[left, right] = self.body.call_arguments(call) else { return None };
        if left == right {
            return Some(left);
        }
        let (ty, (value, bound)) = (self.target.exact_type(self.body.ty(call))?, self.bounded_by(call, math)?);
        let bounded = |number| math.apply(ty, &[number, bound]).map(|[result, _]| result);
        if let Some((inner, inner_bound)) = self.bounded_by(value, math) {
            let tighter = self.number(call, bounded(inner_bound)?);
            return self.with_arguments(call, &[inner, tighter]);
        }
        // The bound does nothing if it leaves the least and the greatest value alone.
        let greatest = self.possible_bits(value);
        let is_ordered = greatest < ty.sign_bit() || matches!(math, Math::UMax | Math::UMin);
        (is_ordered && bounded(0) == Some(0) && bounded(greatest) == Some(greatest)).then_some(value)
    }

    fn multiply_add(&mut self, call: Value) -> Option<Value> {
        let [left, right, added] = self.body.first_operands(call);
        self.target.exact_type(self.body.ty(call))?;
        let (op, operands) = match [left, right, added].map(|operand| self.body.bits(operand)) {
            _ if [left, right, added].iter().any(|&operand| self.body.is_undefined(operand)) => return None,
            [Some(a), Some(b), _] => (Op::Add, [added, self.number(call, a.wrapping_mul(b))]),
            [Some(0), ..] | [_, Some(0), _] => return Some(added),
            [Some(1), ..] => (Op::Add, [right, added]),
            [_, Some(1), _] => (Op::Add, [left, added]),
            [.., Some(0)] => (Op::Mul, [left, right]),
            _ => return None,
        };
        self.rewrite(call, op, &operands)
    }
}
