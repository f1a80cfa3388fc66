//! Statements and expressions that touch memory or other lanes.

use super::frame::{NARROW_REGISTER, RAW_OUTPUT, SAMPLER, TEXTURE, TYPED_OUTPUT};
use super::{Array, F32, Features, Form, Generator, Home, I1, I32, Target};
use crate::dxil::GROUPSHARED;
use crate::ir::{Access, Align, DxOp, Flags, Op, Ordering, RmwOp, Row, TypeId, Value};

impl Generator<'_> {
    fn base(&mut self, array: Array) -> Value {
        match array.home {
            Home::Global(id) => self.body.global(id, self.module.globals[id].pointer),
            Home::Local(slot) => slot,
        }
    }

    /// The address of one element.
    pub(super) fn element(&mut self, array: Array, index: Value) -> Value {
        let operands = [self.base(array), self.body.int32(0), index];
        let ty = self.module.gep_type(&self.body, array.ty, &operands).expect("an array can be indexed");
        let row = Row::new(Op::Gep, ty).with(array.ty);
        match operands.iter().all(|&operand| self.body.is_constant(operand)) && self.module.is_dxil() {
            true => self.body.constant(row.flagged(Flags::IN_BOUNDS), &operands),
            false => self.emit(row, &operands),
        }
    }

    /// A number below four: more often than not a constant.
    pub(super) fn index(&mut self) -> Value {
        if !self.one_in(3) {
            return self.body.int32(self.random.u32(..4));
        }
        let value = self.expression(I32, 0);
        self.masked(value, Self::ARRAY_LEN - 1)
    }

    /// Some element of an array, and the type to access it as.
    fn some_element(&mut self, array: Array) -> (Value, TypeId) {
        let index = self.index();
        let mut pointer = self.element(array, index);
        let space = self.module.types.space(self.body.ty(pointer)).unwrap_or(0);
        if !self.module.is_dxil() {
            if self.one_in(6) {
                let (test, other) = (self.condition(0), self.index());
                let other = self.element(array, other);
                pointer = self.op(Op::Select, self.body.ty(pointer), &[test, pointer, other]);
            }
            if self.one_in(8) {
                let (base, offset) = (self.base(array), self.body.int32(2 * self.random.u32(..3)));
                pointer = self.emit(Row::new(Op::Gep, self.body.ty(base)).with(TypeId::I8), &[base, offset]);
            }
            return (pointer, self.pick(&[array.element, array.element, array.element, TypeId::I16]));
        }
        let Some(counterpart) = array.element.bitcast_type().filter(|_| array.element != TypeId::F16 && self.one_in(4))
        else {
            return (pointer, array.element);
        };
        let viewed = self.module.pointer_type(counterpart, space);
        (self.op(Op::Bitcast, viewed, &[pointer]), counterpart)
    }

    pub(super) fn sample(&mut self, u: Value, v: Value) -> Value {
        let (no_float, no_integer, zero) = (self.body.undef(F32), self.body.undef(I32), self.body.int32(0));
        let (texture, sampler) = (self.handles[TEXTURE], self.handles[SAMPLER]);
        let has_quads = self.recipe.target == Target::Pixel && (self.depth == 0 || self.has(Features::WAVES));
        let (op, last) = if has_quads { (DxOp::SAMPLE, no_float) } else { (DxOp::SAMPLE_LEVEL, self.number(F32, 0.0)) };
        self.dx(op, F32, &[texture, sampler, u, v, no_float, no_float, zero, zero, no_integer, last])
    }

    /// A value that depends on when, or with which lanes, it is asked for.
    pub(super) fn effectful_read(&mut self, ty: TypeId) -> Option<Value> {
        let is_dxil = self.module.is_dxil();
        let value = match self.random.u32(..6) {
            0 if self.has(Features::WAVES) => self.cross_lanes(),
            1 if self.has(Features::SHARED) && is_dxil => {
                let (handle, address) = self.buffer_place();
                let overload = if handle == RAW_OUTPUT && ty == F32 { F32 } else { I32 };
                self.buffer_load(handle, overload, address)
            }
            2 if is_dxil => {
                let [u, v] = [(); 2].map(|()| self.expression(F32, 0));
                let (texel, channel) = (self.sample(u, v), self.random.u32(..4));
                self.extract(texel, channel)
            }
            _ => {
                let array = self.random.choice(self.arrays.clone())?;
                let (pointer, viewed) = self.some_element(array);
                self.load(viewed, pointer)
            }
        };
        Some(self.convert(value, ty))
    }

    fn cross_lanes(&mut self) -> Value {
        let (number, zero) = (self.expression(I32, 0), self.byte(0));
        match (self.recipe.target, self.random.u32(..7)) {
            (Target::Kernel, _) => self.call_named("_Z20sub_group_reduce_addi", I32, &[number]),
            (Target::Pixel, 0 | 1) => {
                let (op, value) = (self.pick(&[DxOp::DERIV_COARSE_X, DxOp::DERIV_FINE_Y]), self.expression(F32, 0));
                self.dx(op, F32, &[value])
            }
            (_, 2) => self.dx(DxOp::WAVE_READ_LANE_FIRST, I32, &[number]),
            (_, 3) => self.dx(DxOp::WAVE_PREFIX_OP, I32, &[number, zero, zero]),
            (_, 4) => self.dx(DxOp::WAVE_IS_FIRST_LANE, I1, &[]),
            (_, 5) => self.dx(DxOp::WAVE_GET_LANE_INDEX, I32, &[]),
            _ => self.dx(DxOp::WAVE_ACTIVE_OP, I32, &[number, zero, zero]),
        }
    }

    /// One of the UAVs, and an address in it.
    fn buffer_place(&mut self) -> (usize, Value) {
        let (index, two) = (self.index(), self.body.int32(2));
        if self.one_in(3) { (TYPED_OUTPUT, index) } else { (RAW_OUTPUT, self.op(Op::Shl, I32, &[index, two])) }
    }

    pub(super) fn effect(&mut self) {
        let (target, is_shared) = (self.recipe.target, self.has(Features::SHARED));
        let writable: Vec<Array> = self.arrays.iter().copied().filter(|array| !array.is_constant).collect();
        match (self.random.u32(..10), self.random.choice(writable)) {
            (0 | 1, _) if is_shared && target != Target::Kernel => self.buffer_effect(),
            (2, _) if is_shared && target == Target::Compute => {
                let mode = self.body.int32(11);
                self.dx(DxOp::BARRIER, TypeId::VOID, &[mode]);
            }
            (2, _) if is_shared && target == Target::Kernel => {
                let mode = self.body.int32(3);
                self.call_named("_Z7barrierj", TypeId::VOID, &[mode]);
            }
            (2, _) if self.has(Features::WAVES) && target == Target::Pixel && self.one_in(2) => {
                let test = self.expression(I1, 1);
                self.dx(DxOp::DISCARD, TypeId::VOID, &[test]);
            }
            (3 | 4, _) if let Some(subroutine) = self.random.choice(self.subroutines.clone()) => {
                if self.recipe.form == Form::Registers {
                    self.call(subroutine, TypeId::VOID, &[]);
                } else {
                    let arguments = [self.expression(I32, 0), self.expression(F32, 0)];
                    let result = self.call(subroutine, I32, &arguments);
                    self.assign(0, result);
                }
            }
            (0 | 1 | 5, Some(array)) if self.unusual_access(array).is_some() => {}
            (..9, Some(array)) => {
                let (pointer, viewed) = self.some_element(array);
                let value = self.expression(viewed, 1);
                self.store(pointer, value);
            }
            _ => {
                let ty = self.pick(&self.types());
                let (number, value) = (self.random.u32(..12), self.expression(ty, 1));
                self.output(number, value);
            }
        }
    }

    fn buffer_effect(&mut self) {
        let (handle, address) = self.buffer_place();
        if self.one_in(4) {
            let (add, unused, value) = (self.body.int32(0), self.body.undef(I32), self.expression(I32, 0));
            self.dx(DxOp::ATOMIC_BIN_OP, I32, &[self.handles[handle], add, address, unused, unused, value]);
        } else {
            let ty = if handle == RAW_OUTPUT { self.pick(&[I32, F32]) } else { I32 };
            let value = self.expression(ty, 1);
            self.buffer_store(handle, address, value);
        }
    }

    /// An atomic on groupshared memory, or `minPrecXReg*`; in a kernel a volatile load, or a call that gets the array.
    fn unusual_access(&mut self, array: Array) -> Option<()> {
        let (base, index) = (self.base(array), self.index());
        let (space, pointer) = (self.module.types.space(self.body.ty(base))?, self.element(array, index));
        let plain = Access::plain(Align::of(2));
        if space == GROUPSHARED && array.element == I32 {
            let align = if self.module.is_dxil() { Align(0) } else { Align::of(4) };
            let access = Access { ordering: Ordering::SEQUENTIAL, operation: RmwOp::ADD, align, ..plain };
            let value = self.expression(I32, 0);
            self.emit(Row::new(Op::AtomicRmw, I32).with(access), &[pointer, value]);
            return Some(());
        }
        if let Some(id) = self.module.find_global(NARROW_REGISTER) {
            let array = Array { ty: self.module.globals[id].ty, element: F32, home: Home::Global(id), ..array };
            let (zero, value) = (self.body.int32(0), self.expression(TypeId::F16, 1));
            let (start, numbers) = (self.element(array, zero), [self.random.u8(..4), self.random.u8(..4)]);
            let [to, from] = numbers.map(|component| self.byte(component));
            self.dx(DxOp::MIN_PREC_X_REG_STORE, TypeId::VOID, &[start, zero, to, value]);
            let loaded = self.dx(DxOp::MIN_PREC_X_REG_LOAD, TypeId::F16, &[start, zero, from]);
            self.output(8, loaded);
            return Some(());
        }
        (space == 0 && !self.module.is_dxil()).then_some(())?;
        let (size, is_volatile) = (self.body.int32(self.random.u32(1..=8)), self.body.boolean(false));
        let is_local = |other: &Array| matches!(other.home, Home::Local(_));
        let other = self.random.choice(self.arrays.iter().copied().filter(is_local).collect::<Vec<_>>());
        match (self.random.u32(..5), other.map(|other| self.base(other)).filter(|&other| other != base)) {
            (0, _) => self.emit(Row::new(Op::Load, array.element).with(plain).flagged(Flags::VOLATILE), &[pointer]),
            (1, _) => self.call_named("peek", I32, &[pointer]),
            (2, _) => self.call_named("poke", TypeId::VOID, &[pointer]),
            (3, Some(other)) => {
                self.call_named("llvm.memcpy.p0.p0.i32", TypeId::VOID, &[base, other, size, is_volatile])
            }
            _ => {
                let byte = self.pick(&[0, 63]);
                let byte = self.byte(byte);
                self.call_named("llvm.memset.p0.i32", TypeId::VOID, &[base, byte, size, is_volatile])
            }
        };
        Some(())
    }
}
