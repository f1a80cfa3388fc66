//! Rules for taking structs and vectors apart.

use super::Simplifier;
use crate::ir::{DxOp, Op, Value};

/// How many insertions are passed in search of the one that is wanted.
const MAX_INSERTIONS: usize = 32;

impl Simplifier<'_, '_> {
    pub(super) fn extract_value(&mut self, inst: Value) -> Option<Value> {
        let whole = self.body.operand(inst, 0);
        match self.body.dx_op(whole) {
            Some(op) if op.is_exact() && op.info().has_two_results() => self.extract_result(inst, whole),
            Some(_) => None,
            None if self.math(whole).is_some() => self.extract_result(inst, whole),
            None => self.extract_inserted(inst, whole),
        }
    }

    fn extract_result(&mut self, inst: Value, call: Value) -> Option<Value> {
        let &[index @ (0 | 1)] = self.body.path(inst) else { return None };
        let &first = self.body.call_arguments(call).first()?;
        if self.body.dx_op(call) == Some(DxOp::SPLIT_DOUBLE) && self.body.dx_op(first) == Some(DxOp::MAKE_DOUBLE) {
            return Some(self.body.operand(first, index as usize))
                .filter(|&half| self.body.ty(half) == self.body.ty(inst));
        }
        let bits = self.constant_results(call)?[index as usize];
        self.body.ty(inst).scalar().map(|_| self.number(inst, bits))
    }

    fn extract_inserted(&mut self, inst: Value, mut whole: Value) -> Option<Value> {
        for _ in 0..MAX_INSERTIONS {
            let Some([rest, member]) = self.parts(whole, Op::InsertValue) else { break };
            let (wanted, given) = (self.body.path(inst), self.body.path(whole));
            if wanted == given {
                return Some(member);
            }
            if wanted.starts_with(given) || given.starts_with(wanted) {
                return None;
            }
            whole = rest;
        }
        let &[index] = self.body.path(inst) else { return None };
        self.body.constant_member(&self.context.module.types, whole, index.into())
    }

    pub(super) fn extract_element(&mut self, inst: Value) -> Option<Value> {
        let [mut vector, index] = self.body.first_operands(inst);
        let (types, mut lane) = (&self.context.module.types, self.body.bits(index)?);
        for _ in 0..MAX_INSERTIONS {
            if let Some([rest, element, position]) = self.parts(vector, Op::InsertElement) {
                if self.body.bits(position)? == lane {
                    return Some(element);
                }
                vector = rest;
            } else if let Some([first, second, mask]) = self.parts(vector, Op::ShuffleVector) {
                let (picked, len) =
                    (self.body.constant_member(types, mask, lane)?, types.member_count(self.body.ty(first))?);
                let picked = self.body.bits(picked)?;
                (vector, lane) = if picked < len { (first, picked) } else { (second, picked - len) };
            } else {
                break;
            }
        }
        self.body.constant_member(types, vector, lane)
    }
}
