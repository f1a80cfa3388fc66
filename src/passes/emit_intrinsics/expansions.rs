//! Plain instructions for operations that the back end cannot select.

use crate::ir::{Editor, Flags, Module, Op, Predicate, Row, Type, TypeId, Types, Value};

/// Replaces one instruction by others, which go before it.
pub struct Expansion<'e, 'b, 'a> {
    types: &'e mut Types<'a>,
    body: &'e mut Editor<'b, 'a>,
    inst: Value,
}

impl<'e, 'b, 'a> Expansion<'e, 'b, 'a> {
    pub fn at(module: &'e mut Module<'a>, body: &'e mut Editor<'b, 'a>, inst: Value) -> Self {
        body.resolve_operands(inst);
        Self { types: &mut module.types, body, inst }
    }

    /// SPIR-V's booleans have no order, so a comparison by size becomes logic.
    pub fn order_of_booleans(mut self) {
        let ([left, right], predicate) = (self.body.first_operands(self.inst), self.body.row(self.inst).predicate());
        if self.types.lane(self.body.ty(left)) != TypeId::I1 {
            return;
        }
        // As a signed number, `true` is -1.
        let (op, negated, other) = match predicate {
            Predicate::ULT | Predicate::SGT => (Op::And, left, right),
            Predicate::UGT | Predicate::SLT => (Op::And, right, left),
            Predicate::ULE | Predicate::SGE => (Op::Or, left, right),
            Predicate::UGE | Predicate::SLE => (Op::Or, right, left),
            _ => return,
        };
        let negated = self.with_number(Op::Xor, negated, 1);
        let result = self.binary(op, negated, other);
        self.body.replace(self.inst, result);
    }

    /// Expands a call of `llvm.NAME`, if it is one of those that need it.
    pub fn intrinsic(mut self, name: &[u8]) -> Option<()> {
        let mut words = name.split(|&byte| byte == b'.');
        let words: [&[u8]; 3] = std::array::from_fn(|_| words.next().unwrap_or_default());
        let ty = self.body.ty(self.inst);
        let are_of = |ty, values: &[Value]| values.iter().all(|&value| self.body.ty(value) == ty);
        let result = match (words, self.body.call_arguments(self.inst)) {
            ([b"bswap", ..], &[value]) if are_of(ty, &[value]) => self.swap_bytes(value)?,
            ([way @ (b"fshl" | b"fshr"), ..], &[high, low, amount]) if are_of(ty, &[high, low, amount]) => {
                self.funnel_shift(way == b"fshl", high, low, amount)?
            }
            ([operation, b"with", b"overflow"], &[left, right]) if are_of(self.body.ty(left), &[right]) => {
                self.with_overflow(operation, left, right)?
            }
            ([b"vector", b"reduce", operation], &[vector]) => self.reduce(operation, None, vector)?,
            ([b"vector", b"reduce", operation], &[start, vector]) if are_of(ty, &[start]) => {
                self.reduce(operation, Some(start), vector)?
            }
            _ => return None,
        };
        (self.body.ty(result) == ty).then(|| self.body.replace(self.inst, result))
    }

    fn swap_bytes(&mut self, value: Value) -> Option<Value> {
        let last = self.lane_bits(value).filter(|bits| bits.is_multiple_of(16))? - 8;
        let mut result = None;
        for from in (0..=last).step_by(8) {
            let to = last - from;
            let moved = self.with_number(if to > from { Op::Shl } else { Op::LShr }, value, from.abs_diff(to));
            let byte = if from == 0 || to == 0 { moved } else { self.with_number(Op::And, moved, 0xff << to) };
            result = Some(result.map_or(byte, |others| self.binary(Op::Or, others, byte)));
        }
        result
    }

    /// The far half moves in two steps, so that no shift is by the whole width.
    fn funnel_shift(&mut self, is_left: bool, high: Value, low: Value, amount: Value) -> Option<Value> {
        let bits = self.lane_bits(high).filter(|&bits| bits > 1)?;
        let ((toward, near), (away, far)) =
            if is_left { ((Op::Shl, high), (Op::LShr, low)) } else { ((Op::LShr, low), (Op::Shl, high)) };
        let amount = self.with_number(Op::URem, amount, bits);
        let most = self.splat(self.body.ty(high), bits - 1);
        let (rest, far) = (self.binary(Op::Sub, most, amount), self.with_number(away, far, 1));
        let (near, far) = (self.binary(toward, near, amount), self.binary(away, far, rest));
        Some(self.binary(Op::Or, near, far))
    }

    fn with_overflow(&mut self, operation: &[u8], left: Value, right: Value) -> Option<Value> {
        let (ty, bits) = (self.body.ty(left), self.lane_bits(left).filter(|&bits| bits > 1)?);
        let zero = self.splat(ty, 0);
        let op = match operation {
            b"uadd" | b"sadd" => Op::Add,
            b"usub" | b"ssub" => Op::Sub,
            b"umul" | b"smul" => Op::Mul,
            _ => return None,
        };
        let value = self.binary(op, left, right);
        let overflows = match operation {
            b"uadd" => self.compare(Predicate::ULT, value, left),
            b"usub" => self.compare(Predicate::ULT, left, right),
            b"umul" => self.exceeds(left, right, u64::MAX >> (64 - bits)),
            b"smul" => {
                let signs = self.binary(Op::Xor, left, right);
                let (left, right) = (self.magnitude(left, zero), self.magnitude(right, zero));
                let limit = u64::MAX >> (65 - bits);
                let (is_negative, positive, negative) = (
                    self.compare(Predicate::SLT, signs, zero),
                    self.exceeds(left, right, limit),
                    self.exceeds(left, right, limit + 1),
                );
                self.select(is_negative, negative, positive)
            }
            _ => {
                let predicate = if op == Op::Add { Predicate::SLT } else { Predicate::SGT };
                let (should_fall, falls) =
                    (self.compare(predicate, right, zero), self.compare(Predicate::SLT, value, left));
                self.binary(Op::Xor, should_fall, falls)
            }
        };
        let pair = self.body.ty(self.inst);
        let members = [ty, self.body.ty(overflows)];
        matches!(self.types[pair], Type::Struct { fields, .. } if fields == members).then_some(())?;
        let empty = self.body.undef(pair);
        Some([value, overflows].into_iter().zip(0..).fold(empty, |whole, (member, position)| {
            let row = Row::new(Op::InsertValue, pair).with(self.body.add_path(&[position]));
            self.body.insert_before(self.inst, row, &[whole, member])
        }))
    }

    /// Whether the product of two unsigned numbers is more than `limit`.
    fn exceeds(&mut self, left: Value, right: Value, limit: u64) -> Value {
        let [zero, one, limit] = [0, 1, limit].map(|number| self.splat(self.body.ty(left), number));
        let is_nonzero = self.compare(Predicate::NE, right, zero);
        let divisor = self.select(is_nonzero, right, one);
        let most = self.binary(Op::UDiv, limit, divisor);
        let is_more = self.compare(Predicate::UGT, left, most);
        self.binary(Op::And, is_nonzero, is_more)
    }

    fn magnitude(&mut self, value: Value, zero: Value) -> Value {
        let (is_negative, negated) = (self.compare(Predicate::SLT, value, zero), self.binary(Op::Sub, zero, value));
        self.select(is_negative, negated, value)
    }

    /// Combines the lanes one after another, which is the order that floats need.
    fn reduce(&mut self, operation: &[u8], start: Option<Value>, vector: Value) -> Option<Value> {
        let Type::Vector { element, len: len @ ..=16 } = self.types[self.body.ty(vector)] else { return None };
        // Booleans have no order in SPIR-V. As a signed number, `true` is -1.
        let operation: &[u8] = match (element, operation) {
            (TypeId::I1, b"umax" | b"smin") => b"or",
            (TypeId::I1, b"umin" | b"smax") => b"and",
            _ => operation,
        };
        let arithmetic = [Op::Add, Op::Mul, Op::And, Op::Or, Op::Xor, Op::FAdd, Op::FMul];
        let op = arithmetic.into_iter().find(|op| op.name().as_bytes() == operation);
        let predicate = match operation {
            b"smin" => Predicate::SLT,
            b"smax" => Predicate::SGT,
            b"umin" => Predicate::ULT,
            b"umax" => Predicate::UGT,
            _ => op.map(|_| Predicate::EQ)?,
        };
        // The verifier does not know the signatures of intrinsics.
        let fits = match op {
            Some(Op::FAdd | Op::FMul) => element.is_float(),
            _ => matches!(self.types[element], Type::Int(_)),
        };
        (fits && element == self.body.ty(self.inst)).then_some(())?;
        (0..len).fold(start, |sum, lane| {
            let index = self.body.int32(lane);
            let lane = self.body.insert_before(self.inst, Row::new(Op::ExtractElement, element), &[vector, index]);
            Some(match (sum, op) {
                (None, _) => lane,
                (Some(sum), Some(op)) => self.binary(op, sum, lane),
                (Some(sum), None) => {
                    let wins = self.compare(predicate, lane, sum);
                    self.select(wins, lane, sum)
                }
            })
        })
    }

    fn lane_bits(&self, value: Value) -> Option<u64> {
        match self.types[self.types.lane(self.body.ty(value))] {
            Type::Int(bits @ ..=64) => Some(bits.into()),
            _ => None,
        }
    }

    fn splat(&mut self, ty: TypeId, number: u64) -> Value {
        let lane = self.body.scalar(self.types.lane(ty), number);
        match self.types[ty] {
            Type::Vector { .. } if number == 0 => self.body.zero(self.types, ty),
            Type::Vector { len, .. } => {
                let lanes = self.body.arena.filled(lane, len as usize);
                self.body.constant(Row::new(Op::Aggregate, ty), &lanes)
            }
            _ => lane,
        }
    }

    fn with_number(&mut self, op: Op, value: Value, number: u64) -> Value {
        let number = self.splat(self.body.ty(value), number);
        self.binary(op, value, number)
    }

    fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        let row = Row::new(op, self.body.ty(left)).flagged(self.body.flags(self.inst) & Flags::FAST_MATH);
        self.body.insert_before(self.inst, row, &[left, right])
    }

    fn compare(&mut self, predicate: Predicate, left: Value, right: Value) -> Value {
        let ty = self.types.shaped_like(TypeId::I1, self.body.ty(left));
        self.body.insert_before(self.inst, Row::new(Op::ICmp, ty).with(predicate), &[left, right])
    }

    fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        let row = Row::new(Op::Select, self.body.ty(if_true));
        self.body.insert_before(self.inst, row, &[condition, if_true, if_false])
    }
}
