//! Rules for calls: folding, and the DXIL operations that LLVM has no intrinsic for.

use super::Simplifier;
use crate::ir::{AttributeList, CallInfo, DxOp, Op, Value};
use crate::semantics;

impl Simplifier<'_, '_> {
    pub(super) fn call(&mut self, call: Value) -> Option<Value> {
        if let Some([bits, ..]) = self.constant_results(call)
            && self.target.exact_type(self.body.ty(call)).is_some()
        {
            return Some(self.number(call, bits));
        }
        if let Some(math) = self.math(call) {
            return self.math_call(call, math);
        }
        match self.body.dx_op(call)? {
            DxOp::LEGACY_F16_TO_F32 => {
                // It reads only the low half.
                let simpler = self.keeping_bits(self.body.operand(call, 0), 0xffff)?;
                self.with_arguments(call, &[simpler])
            }
            DxOp::MAKE_DOUBLE => self.rejoined_double(call),
            DxOp::DISCARD if self.body.bits(self.body.operand(call, 0)) == Some(0) => {
                self.body.remove(call);
                Some(call)
            }
            _ => None,
        }
    }

    /// The results of `call`, if its arguments are constants and every target agrees on them.
    #[inline]
    pub(super) fn constant_results(&self, call: Value) -> Option<[u64; 4]> {
        let (body, types) = (&*self.body, &self.context.module.types);
        let arguments = body.call_arguments(call);
        let is_exact = |&it: &Value| body.op(it) == Op::Scalar && self.target.exact_type(body.ty(it)).is_some();
        if !arguments.iter().all(is_exact) {
            return None;
        }
        let first = types.scalar(body.ty(*arguments.first()?))?;
        let bits = body.arena.collect(arguments.iter().filter_map(|&argument| body.bits(argument)));
        let Some(op) = body.dx_op(call) else {
            let [result, flag] = self.math(call)?.fold(first, &bits)?;
            return Some([result, flag, 0, 0]);
        };
        let actual = [call].into_iter().chain(arguments.iter().copied()).map(|it| body.ty(it));
        semantics::dx_fold(op, op.info().overload(types, actual).scalar().unwrap_or(first), &bits)
    }

    /// Gives `call` other arguments, from which it computes the same.
    pub(super) fn with_arguments(&mut self, call: Value, arguments: &[Value]) -> Option<Value> {
        self.body.operands_mut(call)[..arguments.len()].copy_from_slice(arguments);
        if self.body.op(call) == Op::Call {
            // What the attributes promised of the old arguments may not hold of these.
            let info = CallInfo { attributes: AttributeList::EMPTY, ..self.body.row(call).call() };
            self.body.set_detail(call, info);
        }
        Some(call)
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
}
