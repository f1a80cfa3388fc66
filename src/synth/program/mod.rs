//! Generates valid programs from a seed. Statements read and assign a few variables, which are kept in registers, in
//! stack slots or in SSA form.

mod effects;
mod engine;
mod flow;
mod frame;
mod values;

use fastrand::Rng;

use crate::analysis::Cfg;
use crate::arena::Arena;
use crate::ir::{
    Access, Align, Allocation, AttributeList, Block, Body, CallInfo, DxOp, GlobalId, Linkage, Module, Op, Row, TypeId,
    Value,
};
use crate::semantics::from_f64;
use flow::Loop;

const I1: TypeId = TypeId::I1;
const I32: TypeId = TypeId::I32;
const F32: TypeId = TypeId::F32;

/// What kind of module to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// A DXIL pixel shader.
    Pixel,
    /// A DXIL compute shader.
    Compute,
    /// An OpenCL kernel in LLVM 22.
    Kernel,
}

/// Where a program keeps its variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// In `tempReg` registers, as a converted DXBC shader does. Not for kernels.
    Registers,
    /// In stack slots, as unoptimized code does.
    Slots,
    /// In phis.
    Ssa,
}

bitflags::bitflags! {
    /// What a program may have besides arithmetic, branches and outputs.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Features: u32 {
        /// Loops, with breaks and continues. Some are dead.
        const LOOPS = 1;
        /// Switches, with repeated edges and fall-through.
        const SWITCHES = 1 << 1;
        /// A variable that starts undefined, and blocks that never run.
        const UNDEF = 1 << 2;
        /// 16-bit values.
        const NARROW = 1 << 3;
        /// The 16-bit values are minimum precision.
        const MIN_PRECISION = 1 << 4;
        /// 64-bit values.
        const WIDE = 1 << 5;
        /// Functions that the entry point calls.
        const SUBROUTINES = 1 << 6;
        /// Local, static and constant arrays.
        const ARRAYS = 1 << 7;
        /// Wave operations, derivatives and discards.
        const WAVES = 1 << 8;
        /// UAV and groupshared traffic, atomics and barriers.
        const SHARED = 1 << 9;
        /// Statements are the four-wide arithmetic and sampling of an engine's shaders, and not random expressions.
        const ENGINE = 1 << 10;
    }
}

/// All that decides a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recipe {
    /// The seed of every choice.
    pub seed: u64,
    /// The kind of module.
    pub target: Target,
    /// Where variables are kept.
    pub form: Form,
    /// What else it may have.
    pub features: Features,
    /// About how many instructions it has.
    pub size: usize,
}

impl Recipe {
    /// A small program of any kind, to look for faults with.
    pub fn random(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let target = [Target::Pixel, Target::Compute, Target::Kernel][random.usize(..3)];
        let form = [Form::Ssa, Form::Ssa, Form::Slots, Form::Registers, Form::Registers];
        let form = form[random.usize(..if target == Target::Kernel { 3 } else { 5 })];
        let features = (Features::from_bits_truncate(random.u32(..)) | Features::LOOPS) - Features::ENGINE;
        let size = random.usize(40..160) * if form == Form::Ssa { 1 } else { 2 };
        Self { seed: random.u64(..), target, form, features, size }
    }

    /// A pixel shader of about `size` instructions, like those that converting an engine's DXBC gives.
    pub fn engine(seed: u64, size: usize) -> Self {
        let features = Features::ENGINE | Features::LOOPS | Features::ARRAYS;
        Self { seed, target: Target::Pixel, form: Form::Registers, features, size }
    }

    /// The program. Its DXIL operations are not declared yet, and its flags not set: see [`Self::finished`].
    pub fn module<'a>(&self, arena: &'a Arena) -> Module<'a> {
        let module = frame::new_module(self, arena);
        let mut generator = Generator {
            recipe: *self,
            random: Rng::with_seed(self.seed),
            body: Body::new(arena, frame::MAIN, &[]),
            module,
            block: Block::ENTRY,
            end: 0,
            depth: 0,
            variables: Vec::new(),
            values: Vec::new(),
            tested: Vec::new(),
            loops: Vec::new(),
            arrays: Vec::new(),
            handles: Vec::new(),
            subroutines: Vec::new(),
        };
        generator.program();
        generator.module
    }

    /// The program as a compiler would leave it: with nothing unused, and with its flags.
    pub fn finished<'a>(&self, arena: &'a Arena) -> crate::Result<Module<'a>> {
        let mut module = self.module(arena);
        finish(&mut module).map(|()| module)
    }
}

/// Gives DXIL the declarations and flags that follow from its code.
pub fn finish(module: &mut Module<'_>) -> crate::Result<()> {
    if module.is_dxil() {
        let survey = crate::dxil::remove_unused(module, false)?;
        let flags = survey.flags(module) | survey.unchecked_flags();
        crate::dxil::set_flags(module, flags);
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Variable {
    ty: TypeId,
    /// Its present value, its stack slot, or the number of its register.
    place: Value,
    /// Only its loop assigns it.
    is_counter: bool,
}

/// An array of [`Generator::ARRAY_LEN`] elements.
#[derive(Clone, Copy)]
struct Array {
    ty: TypeId,
    element: TypeId,
    home: Home,
    is_constant: bool,
}

#[derive(Clone, Copy)]
enum Home {
    Global(GlobalId),
    Local(Value),
}

struct Generator<'a> {
    recipe: Recipe,
    random: Rng,
    module: Module<'a>,
    body: Body<'a>,
    /// Where instructions go.
    block: Block,
    /// The number of rows at which the function is long enough.
    end: usize,
    /// How many branches and loops are around this place.
    depth: usize,
    variables: Vec<Variable>,
    /// The scalars that dominate this place.
    values: Vec<Value>,
    /// The values that the branches around this place have tested.
    tested: Vec<Value>,
    loops: Vec<Loop>,
    arrays: Vec<Array>,
    handles: Vec<Value>,
    subroutines: Vec<GlobalId>,
}

impl<'a> Generator<'a> {
    const ARRAY_LEN: u64 = 4;
    const MAX_DEPTH: usize = 4;

    fn program(&mut self) {
        self.add_global_arrays();
        let count = if self.has(Features::SUBROUTINES) { self.random.usize(1..=2) } else { 0 };
        let size = self.recipe.size / (count + 3);
        for name in [&b"first"[..], b"second"].into_iter().take(count) {
            let signature: &[TypeId] = if self.recipe.form == Form::Registers { &[] } else { &[I32, F32] };
            let ty = self.module.types.function(signature.first().copied().unwrap_or(TypeId::VOID), signature);
            let id = self.module.add_function(name, ty, AttributeList::EMPTY, true);
            self.module.globals[id].linkage = Linkage::INTERNAL;
            self.function(id, signature, size);
            self.subroutines.push(id);
        }
        self.function(frame::MAIN, &[], self.recipe.size - count * size);
        self.module.bodies.sort_by_key(|body| body.function);
    }

    fn function(&mut self, id: GlobalId, parameters: &[TypeId], size: usize) {
        self.body = Body::new(self.module.arena, id, parameters);
        self.block = self.body.add_block();
        self.values = self.body.arguments().collect();
        self.variables.clear();
        self.tested.clear();
        self.handles.clear();
        self.arrays.retain(|array| matches!(array.home, Home::Global(_)));
        self.add_local_arrays();
        self.add_variables();
        self.end = self.body.count() + size;
        while self.body.count() < self.end {
            self.statement();
        }
        self.leave();

        let cfg = Cfg::of(&self.body);
        let unreached = self.body.blocks().filter(|&block| !cfg.is_reachable(block));
        let order: Vec<Block> = cfg.order().iter().copied().chain(unreached).collect();
        self.body.reorder_blocks(&order);
        self.module.bodies.push(self.body.clone());
    }

    /// The types that variables and expressions may have.
    fn types(&self) -> Vec<TypeId> {
        let mut types = vec![I32, F32, I32];
        types.extend([TypeId::I16, TypeId::F16].iter().filter(|_| self.has(Features::NARROW)));
        types.extend([TypeId::I64, TypeId::F64].iter().filter(|_| self.has(Features::WIDE)));
        types
    }

    fn add_variables(&mut self) {
        let is_shared = self.recipe.form == Form::Registers && self.body.function != frame::MAIN;
        let mut types = if self.has(Features::ENGINE) { engine::REGISTERS.to_vec() } else { self.types() };
        if !self.has(Features::ENGINE) {
            types.extend([F32, I1]);
        }
        if self.recipe.form == Form::Registers {
            types.retain(|ty| matches!(ty.scalar().map(|it| it.bits()), Some(16 | 32)));
        }
        let counters = types.len()..types.len() + Self::MAX_DEPTH;
        types.extend([I32; Self::MAX_DEPTH]);
        for (index, ty) in types.into_iter().enumerate() {
            let is_counter = counters.contains(&index);
            // Each function counts its loops in registers of its own.
            let register = index as u32 + if is_counter { 4 * self.body.function.0 } else { 0 };
            let place = match self.recipe.form {
                Form::Registers => self.body.int32(register),
                Form::Slots => self.stack_slot(ty),
                Form::Ssa => self.body.undef(ty),
            };
            self.variables.push(Variable { ty, place, is_counter });
        }
        self.add_handles();
        let undefined = (self.has(Features::UNDEF)).then(|| self.random.usize(..counters.start));
        for index in (0..counters.start).filter(|&index| Some(index) != undefined && !is_shared) {
            let ty = self.variables[index].ty;
            let value = if self.one_in(4) { self.constant(ty) } else { self.input(ty) };
            self.assign(index, value);
        }
    }

    fn stack_slot(&mut self, ty: TypeId) -> Value {
        let (pointer, one) = (self.module.pointer_type(ty, 0), self.body.int32(1));
        self.emit(Row::new(Op::Alloca, pointer).with(Allocation { ty, align: Align::of(4) }), &[one])
    }

    /// Reads a variable. A register may be read as either type of its width.
    fn read_as(&mut self, index: usize, ty: TypeId) -> Value {
        let Variable { place, ty: own, .. } = self.variables[index];
        let value = match self.recipe.form {
            Form::Registers => return self.dx(DxOp::TEMP_REG_LOAD, ty, &[place]),
            Form::Slots => self.load(own, place),
            // DXIL allows no `undef` operand.
            Form::Ssa if self.body.is_undefined(place) && self.module.is_dxil() => self.constant(own),
            Form::Ssa => place,
        };
        self.convert(value, ty)
    }

    fn read(&mut self, index: usize) -> Value {
        self.read_as(index, self.variables[index].ty)
    }

    /// Assigns a value of the variable's type, or of the other type of its width.
    fn assign(&mut self, index: usize, value: Value) {
        let Variable { place, ty, .. } = self.variables[index];
        if self.recipe.form == Form::Registers {
            self.dx(DxOp::TEMP_REG_STORE, TypeId::VOID, &[place, value]);
            return;
        }
        let value = self.convert(value, ty);
        match self.recipe.form {
            Form::Slots => self.store(place, value),
            _ => self.variables[index].place = value,
        }
    }

    fn has(&self, features: Features) -> bool {
        self.recipe.features.contains(features)
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.random.usize(..count) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn emit(&mut self, row: Row, operands: &[Value]) -> Value {
        let inst = self.body.append(self.block, row, operands);
        if row.ty.scalar().is_some() {
            self.values.push(inst);
        }
        inst
    }

    fn op(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Value {
        self.emit(Row::new(op, ty), operands)
    }

    fn dx(&mut self, op: DxOp, overload: TypeId, operands: &[Value]) -> Value {
        let ty = self.module.dx_result_type(op, overload).expect("the operation has a plain result");
        self.emit(Row::dx(op, ty), operands)
    }

    fn call(&mut self, function: GlobalId, result: TypeId, arguments: &[Value]) -> Value {
        let global = self.module.globals[function];
        let operands = [arguments, &[self.body.global(function, global.pointer)]].concat();
        self.emit(Row::new(Op::Call, result).with(CallInfo::plain(global.ty)), &operands)
    }

    /// Calls a function that a kernel declares.
    fn call_named(&mut self, name: &str, result: TypeId, arguments: &[Value]) -> Value {
        let function = self.module.find_global(name.as_bytes()).expect("every kernel declares it");
        self.call(function, result, arguments)
    }

    fn extract(&mut self, aggregate: Value, member: u32) -> Value {
        let ty = self.module.types.member(self.body.ty(aggregate), member.into()).expect("the struct has the member");
        let path = self.body.add_path(&[member]);
        self.emit(Row::new(Op::ExtractValue, ty).with(path), &[aggregate])
    }

    fn load(&mut self, ty: TypeId, pointer: Value) -> Value {
        self.emit(Row::new(Op::Load, ty).with(Access::plain(Align::of(2))), &[pointer])
    }

    fn store(&mut self, pointer: Value, value: Value) {
        self.emit(Row::new(Op::Store, TypeId::VOID).with(Access::plain(Align::of(2))), &[pointer, value]);
    }

    /// The constant of type `ty` that is closest to `number`.
    fn number(&mut self, ty: TypeId, number: f64) -> Value {
        let bits = ty.scalar().filter(|_| ty.is_float()).map_or(number as i64 as u64, |float| from_f64(float, number));
        self.body.scalar(ty, bits)
    }

    fn byte(&mut self, number: u8) -> Value {
        self.body.scalar(TypeId::I8, number.into())
    }
}
