//! Random expressions, leaning toward the constants and the patterns that passes look for.

use super::{F32, Features, Form, Generator, I1, I32};
use crate::ir::{DxOp, Flags, Op, Predicate, Row, Scalar, Type, TypeId, Value};

fn scalar(ty: TypeId) -> Scalar {
    ty.scalar().expect("expressions are scalars")
}

impl Generator<'_> {
    pub(super) fn constant(&mut self, ty: TypeId) -> Value {
        if ty.is_float() {
            let number = self.pick(&[0.0, 1.0, -0.0, -1.0, 2.0, 0.5, 0.25, 0.3, 3.0, 1e-40, 1e4]);
            return self.number(ty, number);
        }
        let (small, all, top) = (self.random.u64(..10), scalar(ty).mask(), scalar(ty).sign_bit());
        let edges = [0, 1, all, top, top - 1, 255, 31, 1 << small, all << small, small.wrapping_neg()];
        let bits = if self.one_in(2) { small } else { self.pick(&edges) };
        self.body.scalar(ty, bits)
    }

    /// `value` as a `to`: with the same bits where the widths agree, or else with about the same number.
    pub(super) fn convert(&mut self, value: Value, to: TypeId) -> Value {
        let from = self.body.ty(value);
        let is_wider = scalar(to).bits() > scalar(from).bits();
        let op = match (from.is_float(), to.is_float()) {
            _ if from == to => return value,
            _ if from.bitcast_type() == Some(to) => Op::Bitcast,
            _ if to == I1 => {
                let zero = self.number(from, 0.0);
                return self.compare(if from.is_float() { Predicate::F_UNE } else { Predicate::NE }, value, zero);
            }
            (false, false) if is_wider => self.pick(&[Op::ZExt, Op::SExt]),
            (false, false) => Op::Trunc,
            (true, true) if is_wider => Op::FpExt,
            (true, true) => Op::FpTrunc,
            (false, true) => self.pick(&[Op::UiToFp, Op::SiToFp]),
            (true, false) => self.pick(&[Op::FpToUi, Op::FpToSi]),
        };
        let flags = match op {
            Op::Trunc => self.modern_promise(&[Flags::NUW, Flags::NSW]),
            Op::ZExt => self.modern_promise(&[Flags::NON_NEGATIVE]),
            _ => Flags::empty(),
        };
        self.emit(Row::new(op, to).flagged(flags), &[value])
    }

    fn modern_promise(&mut self, choices: &[Flags]) -> Flags {
        if !self.module.is_dxil() && self.one_in(8) { self.pick(choices) } else { Flags::empty() }
    }

    pub(super) fn compare(&mut self, predicate: Predicate, a: Value, b: Value) -> Value {
        self.emit(Row::new(if predicate.is_float() { Op::FCmp } else { Op::ICmp }, I1).with(predicate), &[a, b])
    }

    pub(super) fn binary(&mut self, op: Op, a: Value, b: Value) -> Value {
        let ty = self.body.ty(a);
        let flags = match op {
            _ if ty.is_float() && self.module.is_dxil() && !self.one_in(8) => Flags::DXIL_FAST,
            _ if self.has(Features::ENGINE) => Flags::empty(),
            Op::Add | Op::Sub | Op::Mul | Op::Shl if self.one_in(6) => self.pick(&[Flags::NSW, Flags::NUW]),
            Op::LShr | Op::AShr | Op::UDiv if self.one_in(16) => Flags::EXACT,
            Op::Or => self.modern_promise(&[Flags::DISJOINT]),
            _ => Flags::empty(),
        };
        self.emit(Row::new(op, ty).flagged(flags), &[a, b])
    }

    /// `value` with only the bits of `mask`.
    pub(super) fn masked(&mut self, value: Value, mask: u64) -> Value {
        let ty = self.body.ty(value);
        let mask = self.body.scalar(ty, mask);
        self.binary(Op::And, value, mask)
    }

    /// A value of type `ty` that is at hand, or takes one step to get.
    fn leaf(&mut self, ty: TypeId) -> Value {
        let recent = self.values.iter().rev().take(24).copied().filter(|&value| self.body.ty(value) == ty);
        let recent: Vec<Value> = recent.collect();
        let may_pun = self.recipe.form == Form::Registers || self.one_in(4);
        let fits = |own: TypeId| own == ty || may_pun && own.bitcast_type() == Some(ty);
        let is_set =
            |index: usize| !self.variables[index].is_counter || self.loops.iter().any(|it| it.counter == index);
        let variables: Vec<usize> =
            (0..self.variables.len()).filter(|&it| fits(self.variables[it].ty) && is_set(it)).collect();
        match self.random.u32(..10) {
            0 => self.constant(ty),
            1..=3 if !recent.is_empty() => self.pick(&recent),
            1..=8 if !variables.is_empty() => {
                let index = self.pick(&variables);
                self.read_as(index, ty)
            }
            _ => self.input(ty),
        }
    }

    /// The second operand of an operation: often a constant.
    fn partner(&mut self, ty: TypeId, depth: u32) -> Value {
        if self.one_in(2) { self.constant(ty) } else { self.expression(ty, depth) }
    }

    pub(super) fn expression(&mut self, ty: TypeId, depth: u32) -> Value {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        match self.random.u32(..16) {
            0 => self.leaf(ty),
            1 | 2 => {
                let operands = [self.expression(I1, depth.max(1)), self.partner(ty, depth), self.partner(ty, depth)];
                self.op(Op::Select, ty, &operands)
            }
            3 if let Some(repeated) = self.repetition(ty) => repeated,
            _ if ty == I1 => self.condition(depth),
            4 | 5 => {
                let from = if self.one_in(2) {
                    ty.bitcast_type().unwrap_or(I1)
                } else {
                    self.pick(&[&self.types()[..], &[I1]].concat())
                };
                let value = self.expression(from, depth);
                self.convert(value, ty)
            }
            6 | 7 if self.module.is_dxil() => self.dx_arithmetic(ty, depth),
            6 | 7 => self.modern_arithmetic(ty, depth),
            8 | 9 if let Some(read) = self.effectful_read(ty) => read,
            10 if ty == I32 => self.mask_idiom(depth),
            _ if ty.is_float() => {
                let (op, a, b) = (
                    self.pick(&[Op::FAdd, Op::FSub, Op::FMul, Op::FDiv]),
                    self.expression(ty, depth),
                    self.partner(ty, depth),
                );
                if self.one_in(4) { self.binary(op, b, a) } else { self.binary(op, a, b) }
            }
            _ => self.integer_arithmetic(ty, depth),
        }
    }

    /// An earlier instruction again, which may or may not give what it gave.
    fn repetition(&mut self, ty: TypeId) -> Option<Value> {
        let body = &self.body;
        let is_fit = |&it: &Value| body.ty(it) == ty && body.is_instruction(it) && body.op(it) != Op::Phi;
        let earlier: Vec<Value> = self.values.iter().rev().take(48).copied().filter(is_fit).collect();
        let model = self.random.choice(earlier)?;
        let (mut row, mut operands) = (self.body.row(model), self.body.operands(model).to_vec());
        if row.op == Op::ExtractValue {
            let (source, arguments) = (self.body.row(operands[0]), self.body.operands(operands[0]).to_vec());
            operands[0] = self.emit(source, &arguments);
        } else if self.one_in(3) {
            row.flags -= Flags::PROMISES;
        }
        Some(self.emit(row, &operands))
    }

    /// A comparison, often of a value that an enclosing branch has tested too; or logic on truths.
    pub(super) fn condition(&mut self, depth: u32) -> Value {
        if depth > 0 && self.one_in(4) {
            let (op, a, b) =
                (self.pick(&[Op::And, Op::Or, Op::Xor]), self.expression(I1, depth), self.partner(I1, depth));
            return self.op(op, I1, &[a, b]);
        }
        let mut a = match self.random.choice(self.tested.clone()) {
            Some(tested) if self.one_in(2) => tested,
            _ => {
                let ty = self.pick(&self.types());
                self.expression(ty, depth.min(1))
            }
        };
        self.tested.push(a);
        let ty = self.body.ty(a);
        if !ty.is_float() && self.one_in(5) {
            let offset = self.constant(ty);
            a = self.binary(Op::Add, a, offset);
        }
        let b = if self.one_in(4) { self.leaf(ty) } else { self.constant(ty) };
        let predicate = self.pick(if ty.is_float() { &Predicate::ALL[..16] } else { &Predicate::ALL[16..] });
        if self.one_in(8) { self.compare(predicate, b, a) } else { self.compare(predicate, a, b) }
    }

    fn integer_arithmetic(&mut self, ty: TypeId, depth: u32) -> Value {
        use Op::{AShr, Add, And, LShr, Mul, Or, SDiv, SRem, Shl, Sub, UDiv, URem, Xor};
        let op = self.pick(&[Add, Add, Sub, Mul, And, And, Or, Xor, Shl, LShr, AShr, UDiv, URem, SDiv, SRem]);
        let (a, mut b) = (self.expression(ty, depth), self.partner(ty, depth));
        let width = u64::from(scalar(ty).bits());
        match (op, self.body.bits(b)) {
            (Shl | LShr | AShr, Some(amount)) => b = self.body.scalar(ty, amount % width),
            (Shl | LShr | AShr, None) => b = self.masked(b, width - 1),
            (_, Some(0)) if op.is_division() => b = self.body.scalar(ty, 4),
            (Add | Sub | Mul | And | Or | Xor, _) if self.one_in(4) => return self.binary(op, b, a),
            _ => {}
        }
        self.binary(op, a, b)
    }

    /// What DXBC does with the result of a comparison: all ones or zero, as an operand of bitwise logic.
    fn mask_idiom(&mut self, depth: u32) -> Value {
        let truth = self.condition(depth);
        let mask = self.op(Op::SExt, I32, &[truth]);
        let other = match self.random.u32(..4) {
            0 => return mask,
            1 if depth > 0 => self.mask_idiom(depth - 1),
            _ => {
                let number = self.partner(F32, depth);
                self.convert(number, I32)
            }
        };
        let op = self.pick(&[Op::And, Op::And, Op::Or, Op::Xor]);
        self.binary(op, mask, other)
    }

    fn dx_arithmetic(&mut self, ty: TypeId, depth: u32) -> Value {
        const FLOAT: [DxOp; 5] = [DxOp::FABS, DxOp::SATURATE, DxOp::FMAX, DxOp::FMIN, DxOp::FMAD];
        const SINGLE: [DxOp; 5] = [DxOp::SQRT, DxOp::FRC, DxOp::ROUND_DOWN, DxOp::LOG, DxOp::DOT2];
        const INTEGER: [DxOp; 6] = [DxOp::IMAX, DxOp::IMIN, DxOp::UMAX, DxOp::UMIN, DxOp::IMAD, DxOp::BFREV];
        const WORD: [DxOp; 7] =
            [DxOp::UBFE, DxOp::IBFE, DxOp::BFI, DxOp::COUNTBITS, DxOp::FIRSTBIT_HI, DxOp::UDIV, DxOp::UMUL];
        if ty == TypeId::F64 && self.one_in(2) {
            let whole = self.expression(ty, depth);
            let split = self.dx(DxOp::SPLIT_DOUBLE, ty, &[whole]);
            let halves = self.pick(&[[0, 1], [0, 1], [1, 0], [1, 1]]).map(|half| self.extract(split, half));
            return self.dx(DxOp::MAKE_DOUBLE, ty, &halves);
        }
        let op = match ty {
            F32 | TypeId::F16 if self.one_in(3) => self.pick(&SINGLE),
            I32 if self.one_in(2) => self.pick(&WORD),
            _ if ty.is_float() => self.pick(&FLOAT),
            _ => self.pick(&INTEGER),
        };
        let operands: Vec<Value> = op.info().letters().skip(1).map(|_| self.partner(ty, depth)).collect();
        let (result, member) = (self.dx(op, ty, &operands), self.random.u32(..2));
        if self.body.ty(result) == ty { result } else { self.extract(result, member) }
    }

    /// What only modern LLVM has: `freeze`, `poison`, `fneg`, intrinsics, vectors and aggregates.
    fn modern_arithmetic(&mut self, ty: TypeId, depth: u32) -> Value {
        let (a, b) = (self.expression(ty, depth), self.partner(ty, depth));
        match self.random.u32(..6) {
            0 => self.op(Op::Freeze, ty, &[a]),
            1 if self.has(Features::UNDEF) => {
                let (test, kind) = (self.condition(0), self.pick(&[Op::Undef, Op::Poison]));
                let undefined = self.body.constant(Row::new(kind, ty), &[]);
                self.op(Op::Select, ty, &[test, a, undefined])
            }
            1 | 2 if ty.is_float() => self.op(Op::FNeg, ty, &[a]),
            1 | 2 if ty == I32 => {
                let name = self.pick(&["llvm.smin.i32", "llvm.umax.i32", "llvm.usub.sat.i32"]);
                self.call_named(name, ty, &[a, b])
            }
            3 => {
                let pair = self.module.types.intern(Type::Array { element: ty, len: 2 });
                let mut whole = self.body.zero(&self.module.types, pair);
                for member in [a, b] {
                    let path = self.body.add_path(&[self.random.u32(..2)]);
                    whole = self.emit(Row::new(Op::InsertValue, pair).with(path), &[whole, member]);
                }
                self.extract(whole, 0)
            }
            _ => {
                let pair = self.module.types.intern(Type::Vector { element: ty, len: 2 });
                let mut whole = self.body.zero(&self.module.types, pair);
                for member in [a, b] {
                    let index = self.body.int32(self.random.u32(..2));
                    whole = self.op(Op::InsertElement, pair, &[whole, member, index]);
                }
                if self.one_in(2) {
                    whole = self.op(if ty.is_float() { Op::FMul } else { Op::Add }, pair, &[whole, whole]);
                }
                let index = self.body.int32(self.random.u32(..2));
                self.op(Op::ExtractElement, ty, &[whole, index])
            }
        }
    }
}
