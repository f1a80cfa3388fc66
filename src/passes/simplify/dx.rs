//! Rules for DXIL's own operations, and for LLVM's arithmetic intrinsics.

use super::Simplifier;
use crate::ir::{DxOp, Op, Row, Value};
use crate::semantics;

impl Simplifier<'_, '_> {
    pub(super) fn dx_call(&mut self, call: Value) -> Option<Value> {
        match self.body.detail(call).dx().op {
            DxOp::FABS | DxOp::SATURATE | DxOp::FMAX | DxOp::FMIN => {
                self.dx_constant(call).or_else(|| self.float_bounds(call))
            }
            DxOp::IMAX | DxOp::IMIN | DxOp::UMAX | DxOp::UMIN => {
                self.dx_constant(call).or_else(|| self.integer_bounds(call))
            }
            DxOp::IMAD | DxOp::UMAD => self.dx_constant(call).or_else(|| self.multiply_add(call)),
            DxOp::LEGACY_F16_TO_F32 => self.dx_constant(call).or_else(|| {
                // It reads only the low half.
                let simpler = self.keeping_bits(self.body.operand(call, 0), 0xffff)?;
                self.rewrite_as(call, self.body.row(call), &[simpler])
            }),
            DxOp::MAKE_DOUBLE => self.dx_constant(call).or_else(|| self.rejoined_double(call)),
            DxOp::DISCARD if self.body.bits(self.body.operand(call, 0)) == Some(0) => {
                self.body.remove(call);
                Some(call)
            }
            op if semantics::dx_is_exact(op) => self.dx_constant(call),
            _ => None,
        }
    }

    /// The results of `call`, if its arguments are constants and every GPU agrees on them.
    #[inline]
    pub(super) fn dx_results(&self, call: Value) -> Option<[u64; 4]> {
        let (body, types) = (&*self.body, &self.context.module.types);
        let arguments = body.operands(call);
        if !arguments.iter().all(|&argument| body.op(argument) == Op::Scalar) {
            return None;
        }
        let (op, actual) =
            (body.detail(call).dx().op, [call].into_iter().chain(arguments.iter().copied()).map(|it| body.ty(it)));
        let overload = op.info().overload(types, actual).scalar().or(body.ty(*arguments.first()?).scalar())?;
        let is_exact = arguments.iter().all(|&argument| self.target.exact_type(body.ty(argument)).is_some());
        let arguments = body.arena.collect(arguments.iter().map(|&argument| body.detail(argument).0));
        semantics::dx_fold(op, overload, &arguments).filter(|_| is_exact)
    }

    #[inline]
    fn dx_constant(&mut self, call: Value) -> Option<Value> {
        let [bits, ..] = self.dx_results(call)?;
        self.target.exact_type(self.body.ty(call))?;
        Some(self.number(call, bits))
    }

    /// `value` as a call of the two-argument `op` on something and a constant.
    fn bounded_by(&self, value: Value, op: DxOp) -> Option<(Value, u64)> {
        let [left, right] = (self.body.dx_op(value)? == op).then(|| self.body.first_operands(value))?;
        self.body.bits(right).map(|bits| (left, bits)).or_else(|| Some((right, self.body.bits(left)?)))
    }

    fn float_bounds(&mut self, call: Value) -> Option<Value> {
        let (op, first, ty) = (self.body.detail(call).dx().op, self.body.operand(call, 0), self.body.ty(call));
        let one = semantics::from_f64(ty.scalar()?, 1.0);
        let is_saturated = |value| self.body.dx_op(value) == Some(DxOp::SATURATE);
        match op {
            _ if !self.body.attachments(call).is_empty() => None,
            DxOp::FABS | DxOp::SATURATE if self.body.dx_op(first) == Some(op) || is_saturated(first) => Some(first),
            DxOp::FABS => {
                let magnitude = self.negation_of(first).filter(|_| self.may_become_copy(first))?;
                self.rewrite_as(call, self.body.row(call), &[magnitude])
            }
            // Both turn NaN into zero, so a lower bound of zero adds nothing.
            DxOp::SATURATE => {
                let (inner, _) = self
                    .bounded_by(first, DxOp::FMAX)
                    .filter(|it| it.1 == 0 && self.body.attachments(first).is_empty())?;
                self.rewrite_as(call, self.body.row(call), &[inner])
            }
            _ => {
                let (value, _) =
                    self.bounded_by(call, op).filter(|it| it.1 == if op == DxOp::FMAX { 0 } else { one })?;
                if is_saturated(value) {
                    return Some(value);
                }
                let is_clamp = op == DxOp::FMIN && self.body.attachments(value).is_empty();
                let (inner, _) = self.bounded_by(value, DxOp::FMAX).filter(|it| it.1 == 0 && is_clamp)?;
                self.rewrite_as(call, Row::dx(DxOp::SATURATE, ty), &[inner])
            }
        }
    }

    fn integer_bounds(&mut self, call: Value) -> Option<Value> {
        let (op, [left, right]) = (self.body.detail(call).dx().op, self.body.first_operands(call));
        if left == right {
            return Some(left);
        }
        let (ty, (value, bound)) = (self.target.exact_type(self.body.ty(call))?, self.bounded_by(call, op)?);
        if let Some((inner, inner_bound)) = self.bounded_by(value, op) {
            let [tighter, ..] = semantics::dx(op, ty, &[bound, inner_bound])?;
            let tighter = self.number(call, tighter);
            return self.rewrite_as(call, self.body.row(call), &[inner, tighter]);
        }
        // The bound does nothing if it leaves the least and the greatest value alone.
        let greatest = self.possible_bits(value);
        let is_ordered = greatest < ty.sign_bit() || matches!(op, DxOp::UMAX | DxOp::UMIN);
        let is_kept = |number| semantics::dx(op, ty, &[number, bound]).is_some_and(|results| results[0] == number);
        (is_ordered && is_kept(0) && is_kept(greatest)).then_some(value)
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

    /// `makeDouble` of both halves of one `splitDouble`, in order, is the double.
    pub(super) fn rejoined_double(&mut self, call: Value) -> Option<Value> {
        let body = &*self.body;
        let [low, high] = (body.dx_op(call)? == DxOp::MAKE_DOUBLE).then(|| body.first_operands(call))?;
        let ([split], [same]) = (self.parts(low, Op::ExtractValue)?, self.parts(high, Op::ExtractValue)?);
        let is_split = |it| body.dx_op(it) == Some(DxOp::SPLIT_DOUBLE);
        let is_whole = is_split(split) && is_split(same) && body.operands(split) == body.operands(same);
        (is_whole && body.path(low) == [0] && body.path(high) == [1]).then(|| body.operand(split, 0))
    }

    pub(super) fn intrinsic_call(&mut self, call: Value) -> Option<Value> {
        let intrinsic = self.context.effects.intrinsic(self.body, call).filter(|intrinsic| intrinsic.is_exact())?;
        let (ty, arguments) = (self.target.exact_type(self.body.ty(call))?, self.body.call_arguments(call));
        arguments.iter().try_for_each(|&argument| self.body.bits(argument).map(drop))?;
        let arguments = self.body.arena.collect(arguments.iter().map(|&argument| self.body.detail(argument).0));
        let [bits, _] = intrinsic.apply(ty, &arguments)?;
        arguments.iter().chain([&bits]).all(|&bits| semantics::is_portable(ty, bits)).then(|| self.number(call, bits))
    }
}
