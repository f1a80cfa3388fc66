//! Appends instructions to a function.

use std::ops::{Deref, DerefMut};

use half::f16;

use crate::arena::List;
use crate::dxil::Stage;
use crate::ir::{
    Access, Align, Attachment, Block, Body, DxOp, Effect, Flags, GlobalId, Module, Node, Op, Predicate, Row, Stages,
    TypeId, Value,
};
use crate::{Error, Result};

/// Whether `ty` is one of the two types of minimum precision.
#[inline]
pub fn is_narrow(ty: TypeId) -> bool {
    matches!(ty, TypeId::I16 | TypeId::F16)
}

/// The 32-bit type of the same kind as `ty`.
#[inline]
pub fn wide(ty: TypeId) -> TypeId {
    if ty.is_float() { TypeId::F32 } else { TypeId::I32 }
}

/// A function under construction. It derefs to its [`Body`].
pub struct Emitter<'m, 'a> {
    pub module: &'m mut Module<'a>,
    body: Body<'a>,
    /// Where instructions go; `NONE` if no path leads here.
    pub block: Block,
    /// The blocks in the order of the source.
    order: List<'a, Block>,
    /// What goes before all other instructions.
    prologue: List<'a, Value>,
    /// Whether float operations must be computed as they are written.
    pub is_precise: bool,
    may_refactor: bool,
    precise_mark: &'a [Attachment],
    /// The struct that a class of result, by its letter, has for an overload.
    results: List<'a, (u8, TypeId, TypeId)>,
    /// The stages that have every operation so far.
    stages: Stages,
    /// The small `i32` constants that are made already: most arguments are one.
    numbers: [Value; 64],
    /// Some reads since paths last joined, by a hash. Every operand of a shader reads its input or constant anew.
    reads: [Value; 128],
    /// The first value that was made since paths last joined.
    run_start: Value,
}

impl<'m, 'a> Emitter<'m, 'a> {
    /// `words` is the length of the source, by which room is made.
    pub fn new(module: &'m mut Module<'a>, function: GlobalId, words: usize, may_refactor: bool) -> Self {
        let arena = module.arena;
        let mut body = Body::new(arena, function, &[]);
        body.reserve(words + 16);
        body.reserve_constants(words.min(400) / 4 + 12);
        let block = body.add_block();
        body.insts_mut(block).reserve(words.min(1024));
        Self {
            module,
            body,
            block,
            order: arena.collect([block]),
            prologue: arena.list(),
            is_precise: false,
            may_refactor,
            precise_mark: &[],
            results: arena.list(),
            stages: Stages::all(),
            numbers: [Value::NONE; 64],
            reads: [Value::NONE; 128],
            run_start: Value(0),
        }
    }

    /// Ends the function, which belongs to a shader of `stage`.
    pub fn finish(mut self, stage: Stage) -> Result<Body<'a>> {
        if !self.stages.contains(stage.as_set()) {
            return Err(Error::unsupported("an operation that its stage does not have in shader model 6.0"));
        }
        if self.is_reachable() {
            self.emit(Row::new(Op::Ret, TypeId::VOID), &[]);
        }
        self.body.insts_mut(Block::ENTRY).splice(..0, self.prologue);
        if !self.order.is_sorted() {
            self.body.reorder_blocks(&self.order);
        }
        Ok(self.body)
    }

    #[inline]
    pub fn is_reachable(&self) -> bool {
        self.block != Block::NONE
    }

    /// Goes on in `block`.
    pub fn enter(&mut self, block: Block) {
        self.block = block;
        self.order.push(block);
    }

    #[inline]
    pub fn emit(&mut self, row: Row, operands: &[Value]) -> Value {
        self.body.append(self.block, row, operands)
    }

    /// Notes that another path leads here too, on which nothing so far need have run.
    pub fn forget(&mut self) {
        self.run_start = Value(self.count() as u32);
    }

    /// Like [`Self::emit`], for what gives the same value each time: it may find an earlier one instead.
    #[inline]
    fn emit_once(&mut self, row: Row, operands: &[Value]) -> Value {
        let mix = |hash: u32, word: u32| (hash ^ word).wrapping_mul(0x9e37_79b9).rotate_left(7);
        let hash = operands.iter().fold(mix(row.ty.0, row.detail.0 as u32), |hash, operand| mix(hash, operand.0));
        let slot = hash as usize % self.reads.len();
        let is_same =
            |&known: &Value| known >= self.run_start && self.row(known) == row && self.operands(known) == operands;
        self.reads[slot].some().filter(is_same).unwrap_or_else(|| {
            self.reads[slot] = self.emit(row, operands);
            self.reads[slot]
        })
    }

    /// Calls an operation that gives the same value each time, such as the read of an input or a constant.
    #[inline]
    pub fn read(&mut self, op: DxOp, overload: TypeId, arguments: &[Value]) -> Value {
        let row = self.call_row(op, overload);
        self.emit_once(row, arguments)
    }

    /// An `i32` constant.
    #[inline]
    pub fn int32(&mut self, number: u32) -> Value {
        match self.numbers.get_mut(number as usize) {
            Some(known) if *known != Value::NONE => *known,
            Some(known) => {
                *known = self.body.int32(number);
                *known
            }
            None => self.body.int32(number),
        }
    }

    /// Adds an instruction at the start of the function.
    pub fn emit_first(&mut self, row: Row, operands: &[Value]) -> Value {
        let inst = self.body.add(row, operands);
        self.prologue.push(inst);
        inst
    }

    #[inline]
    pub fn byte(&mut self, number: u8) -> Value {
        self.scalar(TypeId::I8, number.into())
    }

    /// `number` as a constant of a float type.
    pub fn float(&mut self, ty: TypeId, number: f32) -> Value {
        let bits = match ty {
            TypeId::F16 => f16::from_f32(number).to_bits().into(),
            TypeId::F64 => f64::from(number).to_bits(),
            _ => number.to_bits().into(),
        };
        self.scalar(ty, bits)
    }

    /// The number that `value` is, if it is a `half` or `float` constant.
    pub fn as_float(&self, value: Value) -> Option<f32> {
        match (self.bits(value)?, self.ty(value)) {
            (bits, TypeId::F32) => Some(f32::from_bits(bits as u32)),
            (bits, TypeId::F16) => Some(f16::from_bits(bits as u16).to_f32()),
            _ => None,
        }
    }

    /// Whether `value` is a `float` constant that hardware may flush or quieten. Such a literal is mostly an integer.
    #[inline]
    pub fn is_fragile_float(&self, value: Value) -> bool {
        self.ty(value) == TypeId::F32 && self.as_float(value).is_some_and(|it| it.is_subnormal() || it.is_nan())
    }

    #[inline]
    pub fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        let is_fast = !op.is_integer_binary() && self.may_refactor && !self.is_precise;
        let row = Row::new(op, self.ty(left)).flagged(if is_fast { Flags::DXIL_FAST } else { Flags::empty() });
        self.emit(row, &[left, right])
    }

    /// `left op right` for an address or an amount, which stays a constant if `left` is one.
    pub fn with_constant(&mut self, op: Op, left: Value, right: u32) -> Value {
        match (op, self.bits(left).map(|bits| bits as u32), right) {
            (Op::Add, _, 0) | (Op::Mul, _, 1) => left,
            (Op::Add, Some(left), _) => self.int32(left.wrapping_add(right)),
            (Op::Mul, Some(left), _) => self.int32(left.wrapping_mul(right)),
            (Op::And, Some(left), _) => self.int32(left & right),
            (Op::LShr, Some(left), _) => self.int32(left >> right),
            _ => {
                let right = self.int32(right);
                self.binary(op, left, right)
            }
        }
    }

    /// A comparison is never `fast`: Direct3D defines it for NaN, whatever else a shader allows.
    #[inline]
    pub fn compare(&mut self, predicate: Predicate, left: Value, right: Value) -> Value {
        let op = if predicate.is_float() { Op::FCmp } else { Op::ICmp };
        self.emit(Row::new(op, TypeId::I1).with(predicate), &[left, right])
    }

    /// Compares the integer `left` with a constant.
    pub fn compare_with(&mut self, predicate: Predicate, left: Value, right: u32) -> Value {
        let ty = self.ty(left);
        let right = self.scalar(ty, right.into());
        self.compare(predicate, left, right)
    }

    #[inline]
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(Row::new(Op::Select, self.ty(if_true)), &[condition, if_true, if_false])
    }

    #[inline]
    pub fn cast(&mut self, op: Op, value: Value, to: TypeId) -> Value {
        self.emit(Row::new(op, to), &[value])
    }

    /// `value` as a register of type `to` would hold it: the same bits, or under another precision the same number.
    #[inline]
    pub fn retype(&mut self, value: Value, to: TypeId, is_signed: bool) -> Value {
        if self.ty(value) == to { value } else { self.change_type(value, to, is_signed) }
    }

    fn change_type(&mut self, mut value: Value, to: TypeId, is_signed: bool) -> Value {
        let from = self.ty(value);
        if is_narrow(from) == is_narrow(to) {
            return match self.bits(value) {
                Some(bits) => self.scalar(to, bits),
                None => self.cast(Op::Bitcast, value, to),
            };
        }
        if is_narrow(from) {
            let op = match from {
                TypeId::F16 => Op::FpExt,
                _ if is_signed => Op::SExt,
                _ => Op::ZExt,
            };
            value = self.cast(op, value, wide(from));
            return self.retype(value, to, is_signed);
        }
        value = self.retype(value, wide(to), is_signed);
        match (self.as_float(value), self.bits(value)) {
            (Some(number), _) => self.float(to, number),
            (_, Some(bits)) => self.scalar(to, bits),
            _ => self.cast(if to.is_float() { Op::FpTrunc } else { Op::Trunc }, value, to),
        }
    }

    /// The row of a call of `op`.
    #[inline]
    pub fn call_row(&mut self, op: DxOp, overload: TypeId) -> Row {
        let info = op.info();
        self.stages &= if info.effect == Effect::Gradient { Stages::PIXEL } else { info.stages };
        let letter = info.signature.as_bytes()[0];
        Row::dx(op, if letter == b'o' { overload } else { self.result_type(op, letter, overload) })
    }

    fn result_type(&mut self, op: DxOp, letter: u8, overload: TypeId) -> TypeId {
        if let Some(known) = self.results.iter().find(|known| (known.0, known.1) == (letter, overload)) {
            return known.2;
        }
        let ty = self.module.dx_result_type(op, overload).expect("the operations of shader model 6.0 have known types");
        self.results.push((letter, overload, ty));
        ty
    }

    #[inline]
    pub fn call(&mut self, op: DxOp, overload: TypeId, arguments: &[Value]) -> Value {
        let row = self.call_row(op, overload);
        let call = self.emit(row, arguments);
        if self.is_precise {
            self.mark_precise(call, overload);
        }
        call
    }

    /// Calls an operation that has no result.
    #[inline]
    pub fn effect(&mut self, op: DxOp, arguments: &[Value]) {
        self.stages &= op.info().stages;
        self.emit(Row::dx(op, TypeId::VOID), arguments);
    }

    /// The validator refuses the mark on an operation of minimum precision.
    fn mark_precise(&mut self, call: Value, overload: TypeId) {
        if !matches!(overload, TypeId::F32 | TypeId::F64) {
            return;
        }
        if self.precise_mark.is_empty() {
            let Module { metadata, constants, arena, .. } = &mut *self.module;
            let one = metadata.nodes.push(Node::Constant(constants.int32(1)));
            let mark = Attachment { kind: metadata.kind(b"dx.precise"), node: metadata.add_tuple(&[one]) };
            self.precise_mark = arena.copy(&[mark]);
        }
        self.body.notes_mut(call).attachments = self.precise_mark;
    }

    /// A member of the struct that a call gave.
    #[inline]
    pub fn member(&mut self, whole: Value, index: usize) -> Value {
        let ty = self.module.types.member(self.ty(whole), index as u64).expect("a result has the member");
        let path = self.add_path(&[index as u32]);
        self.emit_once(Row::new(Op::ExtractValue, ty).with(path), &[whole])
    }

    /// The address of a variable.
    pub fn address_of(&mut self, variable: GlobalId) -> Value {
        let pointer = self.module.globals[variable].pointer;
        self.global(variable, pointer)
    }

    /// The address of an element of the array that `array` points to, unless `index` is known to lie outside it.
    pub fn element(&mut self, array: Value, index: Value) -> Option<Value> {
        let ty = self.module.types.pointee(self.ty(array))?;
        if self.bits(index) >= self.module.types.member_count(ty) {
            return None;
        }
        let operands = [array, self.int32(0), index];
        let pointer = self.module.gep_type(&self.body, ty, &operands)?;
        Some(self.emit(Row::new(Op::Gep, pointer).with(ty), &operands))
    }

    /// Element `index` of an array of `ty`, or zero if there is known to be none.
    pub fn load(&mut self, array: Value, index: Value, ty: TypeId) -> Value {
        match self.element(array, index) {
            Some(pointer) => self.emit(Row::new(Op::Load, ty).with(access(ty)), &[pointer]),
            None => self.scalar(ty, 0),
        }
    }

    /// Writes element `index` of an array, unless there is known to be none.
    pub fn store(&mut self, array: Value, index: Value, value: Value) {
        if let Some(pointer) = self.element(array, index) {
            self.emit(Row::new(Op::Store, TypeId::VOID).with(access(self.ty(value))), &[pointer, value]);
        }
    }
}

fn access(ty: TypeId) -> Access {
    Access::plain(Align::of(if is_narrow(ty) { 2 } else { 4 }))
}

impl<'a> Deref for Emitter<'_, 'a> {
    type Target = Body<'a>;

    #[inline]
    fn deref(&self) -> &Body<'a> {
        &self.body
    }
}

impl<'a> DerefMut for Emitter<'_, 'a> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Body<'a> {
        &mut self.body
    }
}
