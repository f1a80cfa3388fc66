//! What every generated program has around its code: metadata, resources, inputs and outputs.

use std::ops::Range;

use super::{Array, F32, Features, Form, Generator, Home, I1, I32, Recipe, Target};
use crate::arena::Arena;
use crate::dxil::{GROUPSHARED, ShaderFlags, set_flags};
use crate::formats::text;
use crate::ir::{Align, DxOp, GlobalId, GlobalKind, Module, Op, Row, Type, TypeId, Value};

pub const MAIN: GlobalId = GlobalId(0);
/// The register that an engine shader's result gathers in.
const RESULTS: Range<usize> = 0..4;

/// The positions in [`Generator::handles`].
pub const TEXTURE: usize = 0;
pub const RAW_INPUT: usize = 1;
pub const RAW_OUTPUT: usize = 2;
pub const TYPED_OUTPUT: usize = 3;
pub const CONSTANTS: usize = 4;
pub const SAMPLER: usize = 5;
/// The class and the range of each.
const BINDINGS: [(u8, u32); 6] = [(0, 0), (0, 1), (1, 0), (1, 1), (2, 0), (3, 0)];
pub const BREAK_CONDITION: &[u8] = b"dx.break.cond";
/// The array that `minPrecXReg*` work on.
pub const NARROW_REGISTER: &[u8] = b"dx.v16.x2";
pub const CONSTANT_ROWS: u32 = 16;

const SHADER: &str = r#"
target datalayout = "e-m:e-p:32:32-i1:32-i8:LAYOUT-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"
%Texture = type { <4 x float> }
%Words = type { i32 }
%Constants = type { [16 x <4 x float>] }
define void @main() {
  ret void
}
!llvm.ident = !{!0}
!dx.version = !{!1}
!dx.valver = !{!2}
!dx.shaderModel = !{!3}
!dx.resources = !{!4}
!dx.entryPoints = !{!17}
!0 = !{!"shaderkiln synth"}
!1 = !{i32 1, i32 2}
!2 = !{i32 1, i32 6}
!4 = !{!5, !9, !13, !15}
!5 = !{!6, !8}
!6 = !{i32 0, %Texture* undef, !"", i32 0, i32 0, i32 1, i32 2, i32 0, !7}
!7 = !{i32 0, i32 9}
!8 = !{i32 1, %Words* undef, !"", i32 0, i32 1, i32 1, i32 11, i32 0, null}
!9 = !{!10, !11}
!10 = !{i32 0, %Words* undef, !"", i32 0, i32 0, i32 1, i32 11, i1 false, i1 false, i1 false, null}
!11 = !{i32 1, %Words* undef, !"", i32 0, i32 1, i32 1, i32 10, i1 false, i1 false, i1 false, !12}
!12 = !{i32 0, i32 5}
!13 = !{!14}
!14 = !{i32 0, %Constants* undef, !"", i32 0, i32 0, i32 1, i32 256, null}
!15 = !{!16}
!16 = !{i32 0, %Words* undef, !"", i32 0, i32 0, i32 1, i32 0, null}
"#;

const PIXEL: &str = r#"
!3 = !{!"ps", i32 6, i32 2}
!17 = !{void ()* @main, !"main", !18, !4, null}
!18 = !{!19, !23, null}
!19 = !{!20, !22}
!20 = !{i32 0, !"TEXCOORD", i8 9, i8 0, !21, i8 2, i32 1, i8 4, i32 0, i8 0, null}
!21 = !{i32 0}
!22 = !{i32 1, !"MATERIAL", i8 5, i8 0, !21, i8 1, i32 1, i8 4, i32 1, i8 0, null}
!23 = !{!24, !25}
!24 = !{i32 0, !"SV_Target", i8 9, i8 16, !21, i8 0, i32 1, i8 4, i32 0, i8 0, null}
!25 = !{i32 1, !"SV_Target", i8 5, i8 16, !26, i8 0, i32 1, i8 4, i32 1, i8 0, null}
!26 = !{i32 1}
"#;

const COMPUTE: &str = r#"
!3 = !{!"cs", i32 6, i32 2}
!17 = !{void ()* @main, !"main", null, !4, !18}
!18 = !{i32 4, !19}
!19 = !{i32 4, i32 3, i32 2}
"#;

const KERNEL: &str = r#"
source_filename = "synth.cl"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64"
define spir_kernel void @main() {
  ret void
}
declare i32 @_Z12get_local_idj(i32) convergent nounwind willreturn memory(none)
declare void @_Z7barrierj(i32) convergent nounwind
declare i32 @_Z20sub_group_reduce_addi(i32) convergent nounwind
declare i32 @input(i32) nounwind willreturn memory(none)
declare i32 @peek(ptr) nounwind willreturn memory(read)
declare void @poke(ptr) nounwind
declare void @output(i32) nounwind memory(inaccessiblemem: readwrite)
declare i32 @llvm.smin.i32(i32, i32)
declare i32 @llvm.umax.i32(i32, i32)
declare i32 @llvm.usub.sat.i32(i32, i32)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
"#;

/// A module whose `main` has no code yet.
pub fn new_module<'a>(recipe: &Recipe, arena: &'a Arena) -> Module<'a> {
    let is_native = recipe.features & (Features::NARROW | Features::MIN_PRECISION) == Features::NARROW;
    let layout = if is_native { "8-i16:16-i32:32-i64:64-f16:16" } else { "32-i16:32-i32:32-i64:64-f16:32" };
    let mut source = match recipe.target {
        Target::Pixel => SHADER.replace("LAYOUT", layout) + PIXEL,
        Target::Compute => SHADER.replace("LAYOUT", layout) + COMPUTE,
        Target::Kernel => KERNEL.into(),
    };
    if recipe.target != Target::Kernel && recipe.features.contains(Features::WAVES) {
        source += "@dx.break.cond = internal constant [1 x i32] zeroinitializer\n";
    }
    if recipe.form == Form::Registers && recipe.features.contains(Features::NARROW | Features::MIN_PRECISION) {
        source += "@dx.v16.x2 = internal global [4 x float] undef, align 4\n";
    }
    let mut module = text::read(arena.copy(source.as_bytes()), arena).expect("the frame is well formed");
    module.bodies.clear();
    if is_native && module.is_dxil() {
        set_flags(&mut module, ShaderFlags::NATIVE_LOW_PRECISION);
    }
    module
}

impl Generator<'_> {
    fn array_type(&mut self) -> (TypeId, TypeId) {
        let element = if self.has(Features::NARROW) && self.one_in(4) { TypeId::F16 } else { self.pick(&[I32, F32]) };
        (self.module.types.intern(Type::Array { element, len: Self::ARRAY_LEN }), element)
    }

    pub(super) fn add_global_arrays(&mut self) {
        let (has_arrays, is_kernel) = (self.has(Features::ARRAYS), self.recipe.target == Target::Kernel);
        let has_shared = self.has(Features::SHARED) && self.recipe.target != Target::Pixel;
        let wanted: [(&[u8], u32, bool); 6] = [
            (b"dx.v32.x0", 0, has_arrays),
            (b"dx.v32.x1", 0, has_arrays && !self.has(Features::ENGINE)),
            (b"table", 0, has_arrays),
            (b"tile", GROUPSHARED, has_shared),
            (b"counts", GROUPSHARED, has_shared),
            (b"buffer", 1, has_shared && is_kernel),
        ];
        for (name, space, _) in wanted.into_iter().filter(|wanted| wanted.2) {
            let ((ty, element), is_constant) = (self.array_type(), name == b"table");
            let bits = [(); 4].map(|()| self.constant(element)).map(|it| self.body.bits(it).unwrap_or(0));
            let members = bits.map(|bits| self.module.constants.scalar(element, bits));
            let initializer = match space == GROUPSHARED || !is_constant && self.has(Features::UNDEF) && self.one_in(3)
            {
                true => self.module.constants.undef(ty),
                false if bits == [0; 4] => self.module.constants.zero(&self.module.types, ty),
                false => self.module.constants.constant(Row::new(Op::Aggregate, ty), &members),
            };
            let id = self.module.add_variable(name, space, initializer);
            self.module.globals[id].align = Align::of(4);
            if let GlobalKind::Variable { is_constant: flag, .. } = &mut self.module.globals[id].kind {
                *flag = is_constant;
            }
            self.arrays.push(Array { ty, element, home: Home::Global(id), is_constant });
        }
    }

    pub(super) fn add_local_arrays(&mut self) {
        let count = if self.has(Features::ARRAYS) && !self.has(Features::ENGINE) { self.random.usize(..3) } else { 0 };
        let slots: Vec<_> = (0..count).map(|_| self.array_type()).collect();
        for (ty, element) in slots {
            let array = Array { ty, element, home: Home::Local(self.stack_slot(ty)), is_constant: false };
            self.arrays.push(array);
            if let Home::Local(slot) = array.home
                && !self.module.is_dxil()
                && self.one_in(2)
            {
                self.call_named("llvm.lifetime.start.p0", TypeId::VOID, &[slot]);
            }
            for index in u32::from(self.has(Features::UNDEF))..Self::ARRAY_LEN as u32 {
                let (index, value) = (self.body.int32(index), self.constant(element));
                let pointer = self.element(array, index);
                self.store(pointer, value);
            }
        }
    }

    pub(super) fn add_handles(&mut self) {
        for (class, range) in BINDINGS.into_iter().filter(|_| self.recipe.target != Target::Kernel).collect::<Vec<_>>()
        {
            let (range, is_divergent) = (self.body.int32(range), self.body.boolean(false));
            let class = self.byte(class);
            let handle = self.dx(DxOp::CREATE_HANDLE, TypeId::VOID, &[class, range, range, is_divergent]);
            self.handles.push(handle);
        }
    }

    /// A value from outside.
    pub(super) fn input(&mut self, wanted: TypeId) -> Value {
        let ty = if wanted.is_float() != self.one_in(6) { F32 } else { I32 };
        let (zero, column) = (self.body.int32(0), self.random.u32(..4));
        let value = match (self.recipe.target, self.random.u32(..3)) {
            (Target::Kernel, choice) => {
                let number = self.body.int32(column);
                self.call_named(if choice == 0 { "_Z12get_local_idj" } else { "input" }, I32, &[number])
            }
            // Only the entry point may read the signature.
            (target, choice) if choice == 0 || target == Target::Pixel && self.body.function != MAIN => {
                let row = self.body.int32(self.random.u32(..CONSTANT_ROWS));
                let row = self.dx(DxOp::CBUFFER_LOAD_LEGACY, ty, &[self.handles[CONSTANTS], row]);
                self.extract(row, column)
            }
            (Target::Pixel, _) => {
                let operands =
                    [self.body.int32((ty == I32).into()), zero, self.byte(column as u8), self.body.undef(I32)];
                self.dx(DxOp::LOAD_INPUT, ty, &operands)
            }
            (_, 1) if ty == I32 => {
                let (op, axis) = (self.pick(&[DxOp::THREAD_ID_IN_GROUP, DxOp::THREAD_ID]), self.body.int32(column % 3));
                self.dx(op, I32, &[axis])
            }
            _ => {
                let (thread, stride) =
                    (self.dx(DxOp::FLATTENED_THREAD_ID_IN_GROUP, I32, &[]), self.body.int32(4 << column));
                let address = self.op(Op::Mul, I32, &[thread, stride]);
                self.buffer_load(RAW_INPUT, ty, address)
            }
        };
        self.convert(value, wanted)
    }

    /// Makes `value` seen from outside, in the `number`th place.
    pub(super) fn output(&mut self, number: u32, value: Value) {
        let words = match self.body.ty(value) {
            F32 | I32 => vec![value],
            TypeId::F64 | TypeId::I64 => {
                let (whole, width) = (self.convert(value, TypeId::I64), self.number(TypeId::I64, 32.0));
                let high = self.op(Op::LShr, TypeId::I64, &[whole, width]);
                vec![self.convert(whole, I32), self.convert(high, I32)]
            }
            ty => vec![self.convert(value, if ty == I1 || !ty.is_float() { I32 } else { F32 })],
        };
        for word in words {
            match self.recipe.target {
                Target::Kernel => {
                    let word = self.convert(word, I32);
                    self.call_named("output", TypeId::VOID, &[word]);
                }
                Target::Pixel if number < 8 && self.body.function == MAIN => {
                    let id = u32::from(self.body.ty(word) == I32);
                    let operands = [self.body.int32(id), self.body.int32(0), self.byte(number as u8 % 4), word];
                    self.dx(DxOp::STORE_OUTPUT, TypeId::VOID, &operands);
                }
                _ => {
                    let address = self.body.int32(4 * number);
                    self.buffer_store(RAW_OUTPUT, address, word);
                }
            }
        }
    }

    /// Shows the variables, and returns.
    pub(super) fn leave(&mut self) {
        if self.body.function == MAIN {
            let shown: Vec<usize> = match self.has(Features::ENGINE) {
                true => RESULTS.collect(),
                false => (0..self.variables.len() - Self::MAX_DEPTH).filter(|_| !self.one_in(5)).collect(),
            };
            for (number, index) in (0..).zip(shown) {
                let value = self.read(index);
                self.output(number, value);
            }
        }
        let result = (self.body.arguments().len() > 0).then(|| self.expression(I32, 1));
        self.op(Op::Ret, TypeId::VOID, result.as_slice());
    }

    pub(super) fn buffer_load(&mut self, handle: usize, ty: TypeId, address: Value) -> Value {
        let (unused, mask, align) = (self.body.undef(I32), self.byte(1), self.body.int32(4));
        let operands = [self.handles[handle], address, unused, mask, align];
        let loaded = match handle != TYPED_OUTPUT && self.one_in(2) {
            true => self.dx(DxOp::RAW_BUFFER_LOAD, ty, &operands),
            false => self.dx(DxOp::BUFFER_LOAD, ty, &operands[..3]),
        };
        self.extract(loaded, 0)
    }

    pub(super) fn buffer_store(&mut self, handle: usize, address: Value, value: Value) {
        let (ty, is_typed) = (self.body.ty(value), handle == TYPED_OUTPUT);
        let rest = if is_typed { value } else { self.body.undef(ty) };
        let (unused, mask, align) =
            (self.body.undef(I32), self.byte(if is_typed { 15 } else { 1 }), self.body.int32(4));
        let operands = [self.handles[handle], address, unused, value, rest, rest, rest, mask, align];
        match !is_typed && self.one_in(2) {
            true => self.dx(DxOp::RAW_BUFFER_STORE, TypeId::VOID, &operands),
            false => self.dx(DxOp::BUFFER_STORE, TypeId::VOID, &operands[..8]),
        };
    }
}
