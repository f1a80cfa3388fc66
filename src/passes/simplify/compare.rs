//! Rules for comparisons.

use super::Simplifier;
use crate::analysis::{Range, offset_form};
use crate::ir::{Flags, Op, Predicate, Row, TypeId, Value};

/// A phi with more edges is not searched for truth values.
const MAX_EDGES: usize = 8;

impl Simplifier<'_, '_> {
    pub(super) fn compare(&mut self, inst: Value) -> Option<Value> {
        let ([left, right], predicate) = (self.body.first_operands(inst), self.body.row(inst).predicate());
        if self.body.ty(inst) != TypeId::I1 {
            return None;
        }
        if let (Some(a), Some(b)) = (self.body.bits(left), self.body.bits(right))
            && let Some(truth) = self.target.fold(self.body.row(inst), self.body.ty(left), [a, b])
        {
            return Some(self.body.boolean(truth != 0));
        }
        if predicate.is_float() {
            return self.fold_into_choice(inst).or_else(|| self.compare_negations(inst));
        }
        if left == right && !self.body.is_undefined(left) {
            let holds_when_equal =
                matches!(predicate, Predicate::EQ | Predicate::UGE | Predicate::ULE | Predicate::SGE | Predicate::SLE);
            return Some(self.body.boolean(holds_when_equal));
        }
        let (value, predicate, bits) = match (self.body.bits(left), self.body.bits(right)) {
            (_, Some(bits)) => (left, predicate, bits),
            (Some(bits), None) => (right, predicate.swapped(), bits),
            (None, None) => return None,
        };
        self.fold_into_choice(inst).or_else(|| self.compare_with_constant(inst, value, predicate, bits))
    }

    fn compare_with_constant(&mut self, inst: Value, value: Value, predicate: Predicate, bits: u64) -> Option<Value> {
        let ty = self.target.exact_type(self.body.ty(value))?;
        let possible = self.possible_bits(value);
        if let Some(truth) = Range::between(ty, 0, possible).compare(predicate, Range::exactly(ty, bits)) {
            return Some(self.body.boolean(truth));
        }
        let is_equal = match predicate {
            Predicate::EQ | Predicate::NE => predicate == Predicate::EQ,
            _ => return None,
        };
        if bits & !possible != 0 {
            return Some(self.body.boolean(!is_equal));
        }
        if ty.bits() == 1 {
            return if is_equal == (bits == 1) { Some(value) } else { self.rewrite_as_not(inst, value) };
        }
        let (left, right) =
            if let Some((base, offset)) = offset_form(&self.body, value).filter(|it| self.body.op(it.0) != Op::Phi) {
                (base, self.number(base, bits.wrapping_sub(offset)))
            } else if let Some([left, right]) =
                self.parts(value, Op::Sub).or(self.parts(value, Op::Xor)).filter(|_| bits == 0)
            {
                (left, right)
            } else if let Some([narrow]) =
                self.parts(value, Op::ZExt).filter(|[it]| self.target.exact_type(self.body.ty(*it)).is_some())
            {
                (narrow, self.number(narrow, bits))
            } else {
                return self.compare_phi(value, is_equal, bits);
            };
        self.rewrite_as(inst, Row::new(Op::ICmp, TypeId::I1).with(predicate), &[left, right])
    }

    /// A test of a phi that only carries truth values is a phi of those.
    fn compare_phi(&mut self, phi: Value, is_equal: bool, bits: u64) -> Option<Value> {
        if self.body.op(phi) != Op::Phi || self.body.operands(phi).len() > MAX_EDGES {
            return None;
        }
        let mut answers = self.body.arena.list_for(MAX_EDGES);
        for index in 0..self.body.operands(phi).len() {
            let input = self.body.operand(phi, index);
            let input = self.body.resolve(input);
            let passes = |number| (number == bits) == is_equal;
            answers.push(match (self.body.bits(input), self.choice_of(input)) {
                (Some(number), _) => self.body.boolean(passes(number)),
                (_, Some((condition, [if_true, if_false]))) if passes(if_true) && !passes(if_false) => condition,
                _ => return None,
            });
        }
        let sources = self.body.arena.copy(self.body.targets(phi));
        let row = Row::new(Op::Phi, TypeId::I1).with(self.body.add_targets(sources));
        Some(self.body.insert_after(phi, row, &answers))
    }

    /// `not value`, in the place of `inst`.
    pub(super) fn rewrite_as_not(&mut self, inst: Value, value: Value) -> Option<Value> {
        if self.body.op(value) == Op::ICmp || self.body.op(value) == Op::FCmp {
            let (row, operands) = (self.body.row(value), self.body.first_operands::<2>(value));
            let row = Row::new(row.op, row.ty).with(row.predicate().inverse()).flagged(row.flags & Flags::PROMISES);
            return self.rewrite_as(inst, row, &operands);
        }
        let all_ones = self.body.boolean(true);
        self.rewrite(inst, Op::Xor, &[value, all_ones])
    }
}
