//! Writes the instructions that compute indices.
//!
//! They work at the width of a pointer or more, and promise nothing about overflow. So they wrap just as the address
//! does, and an unsigned split, `n == n / d * d + n % d`, holds for negative `n` too.

use crate::analysis::pointee::{Offset, Term};
use crate::ir::{Editor, Op, TypeId, Types, Value};

/// Puts index arithmetic before one instruction.
pub struct Arithmetic<'b, 'e, 'a> {
    pub body: &'b mut Editor<'e, 'a>,
    types: &'b Types<'a>,
    anchor: Value,
    ty: TypeId,
    element_size: u64,
    /// The index that was last widened, and the result: a quotient and its remainder share that.
    last_widened: (Value, Value),
}

impl<'b, 'e, 'a> Arithmetic<'b, 'e, 'a> {
    /// Arithmetic that is wide enough for the pointers and indices of `offset`.
    pub fn new(body: &'b mut Editor<'e, 'a>, types: &'b Types<'a>, anchor: Value, offset: &Offset<'_>) -> Self {
        let widths = offset.terms.iter().filter_map(|term| types.scalar(body.ty(term.index)));
        let ty = if widths.chain([offset.width]).any(|width| width.bits() > 32) { TypeId::I64 } else { TypeId::I32 };
        Self { body, types, anchor, ty, element_size: offset.element_size, last_widened: (Value::NONE, Value::NONE) }
    }

    /// A constant index.
    pub fn index(&mut self, number: i64) -> Value {
        self.body.scalar(if i32::try_from(number).is_ok() { TypeId::I32 } else { TypeId::I64 }, number as u64)
    }

    /// The number that `index` is, if it is constant.
    pub fn number(&self, index: Value) -> Option<i64> {
        Some(self.types.scalar(self.body.ty(index))?.signed(self.body.bits(index)?))
    }

    /// How many times `unit` bytes go into `terms`, each of which they divide, plus `constant`.
    pub fn count(&mut self, terms: impl Iterator<Item = Term> + Clone, unit: u64, constant: i64) -> Value {
        // The sum is made in the offset's own unit, if that is the coarser, and scaled once.
        let own = self.element_size;
        let is_coarser = own > unit && own.is_multiple_of(unit) && terms.clone().all(|it| it.scale.is_multiple_of(own));
        let grain = if is_coarser { own } else { unit };
        let mut sum = self.index(0);
        for term in terms {
            let (shift, factor) = term.in_units_of(grain).expect("a route gives a step only terms that it divides");
            let whole = self.quotient(term.index, 1 << shift);
            let scaled = self.product(whole, factor);
            sum = self.add(sum, scaled);
        }
        let (sum, constant) = (self.product(sum, grain / unit), self.index(constant));
        self.add(sum, constant)
    }

    pub fn add(&mut self, left: Value, right: Value) -> Value {
        match (self.number(left), self.number(right)) {
            (Some(left), Some(right)) => self.index(left.wrapping_add(right)),
            (Some(0), _) => right,
            (_, Some(0)) => left,
            _ => self.binary(Op::Add, left, right),
        }
    }

    fn product(&mut self, value: Value, factor: u64) -> Value {
        self.scaled(Op::Shl, Op::Mul, value, factor)
    }

    pub fn quotient(&mut self, value: Value, divisor: u64) -> Value {
        self.scaled(Op::LShr, Op::UDiv, value, divisor)
    }

    pub fn remainder(&mut self, value: Value, divisor: u64) -> Value {
        if divisor == 1 || self.number(value) == Some(0) {
            return self.index(0);
        }
        let (op, operand) = if divisor.is_power_of_two() { (Op::And, divisor - 1) } else { (Op::URem, divisor) };
        let operand = self.index(operand as i64);
        self.binary(op, value, operand)
    }

    fn scaled(&mut self, shift: Op, general: Op, value: Value, by: u64) -> Value {
        if by == 1 || self.number(value) == Some(0) {
            return value;
        }
        let (op, operand) = if by.is_power_of_two() { (shift, by.trailing_zeros().into()) } else { (general, by) };
        let operand = self.index(operand as i64);
        self.binary(op, value, operand)
    }

    fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        let (left, right) = (self.widened(left), self.widened(right));
        self.body.before(self.anchor).binary(op, left, right)
    }

    fn widened(&mut self, value: Value) -> Value {
        match self.number(value) {
            Some(number) => self.body.scalar(self.ty, number as u64),
            None if self.body.ty(value) == self.ty => value,
            None => {
                if self.last_widened.0 != value {
                    self.last_widened = (value, self.body.before(self.anchor).cast(Op::SExt, value, self.ty));
                }
                self.last_widened.1
            }
        }
    }
}
