//! A module, prepared for running: its functions, its memory, and where runs start.

use foldhash::HashMap;

use super::callee::Callee;
use super::cell::{Cell, Object, Taint, mix, mix_name};
use super::code::Code;
use super::constants::Constants;
use super::shapes::Shapes;
use crate::dxil::{Description, Entry, Properties, ResourceClass, Resources};
use crate::ir::{Body, GlobalId, GlobalKind, Module, Op, Table, Value, Values};

const TOO_LARGE: &str = "a function has more values than the interpreter holds";
/// The address space of OpenCL's constant memory.
const CONSTANT_SPACE: u32 = 2;
/// A constant zero that keeps a `break` inside its loop, as long as no pass looks at it. So it is an input here.
pub const BREAK_CONDITION: &[u8] = b"dx.break.cond";

/// A function that the world outside may call.
#[derive(Clone, Copy)]
pub struct Root<'m> {
    pub function: GlobalId,
    pub entry: Option<&'m Entry<'m>>,
}

pub struct Program<'m> {
    pub module: &'m Module<'m>,
    pub shapes: Shapes<'m>,
    pub description: Option<Description<'m>>,
    pub declared: Resources<'m>,
    /// In the order of the module's bodies.
    pub functions: Vec<Code<'m>>,
    /// What calling each global does.
    pub callees: Table<'m, GlobalId, Callee>,
    /// What each global is known by in both modules: its name, or its number among those that have none.
    pub keys: Table<'m, GlobalId, u64>,
    /// The globals of a library that stand for resources.
    pub resources: HashMap<Object, Properties>,
    /// What an operation gives that has no result.
    pub invalid: Taint,
    constants: Constants,
    rows: usize,
}

impl<'m> Program<'m> {
    pub fn of(module: &'m Module<'m>) -> Result<Self, &'static str> {
        let mut unnamed = 0;
        let keys = module.globals.items().iter().map(|global| {
            unnamed += u64::from(global.name.is_empty());
            mix(mix_name(global.name), if global.name.is_empty() { unnamed } else { 0 })
        });
        let mut program = Self {
            module,
            shapes: Shapes::of(module),
            description: Description::of(module),
            declared: Resources::of(module),
            functions: Vec::new(),
            callees: module.arena.collect(module.globals.ids().map(|global| Callee::of(module, global))).into(),
            keys: module.arena.collect(keys).into(),
            resources: HashMap::default(),
            invalid: if module.is_dxil() { Taint::UNDEFINED } else { Taint::POISON },
            rows: module.bodies.iter().map(|body| body.count()).sum(),
            constants: Constants::default(),
        };
        program.resources = program.resource_globals();
        program.constants = program.constants_of(&module.constants)?;
        let mut first_block = 0;
        for body in &module.bodies {
            if !body.all_insts().all(|inst| program.can_run(body, inst)) {
                return Err("it has a value that is wider than the interpreter holds");
            }
            let code = Code::of(&program.shapes, body, &program.constants_of(body)?, program.invalid, first_block);
            program.functions.push(code.ok_or(TOO_LARGE)?);
            first_block += body.block_count();
        }
        Ok(program)
    }

    fn constants_of(&self, values: &Values<'_>) -> Result<Constants, &'static str> {
        Constants::of(&self.shapes, values, self.invalid, |global| self.object(global)).ok_or(TOO_LARGE)
    }

    fn resource_globals(&self) -> HashMap<Object, Properties> {
        use ResourceClass::{ConstantBuffer, Sampler, Srv, Uav};
        let all = [Srv, Uav, ConstantBuffer, Sampler].into_iter().flat_map(|class| self.declared.of_class(class));
        all.filter_map(|resource| Some((self.object(resource.global?), resource.properties))).collect()
    }

    /// A library loads a whole constant buffer only to make a handle of it.
    fn can_run(&self, body: &Body<'_>, inst: Value) -> bool {
        let is_held = |&value: &Value| self.shapes.is_held(body.ty(value));
        match body.op(inst) {
            Op::Load | Op::Dx if self.module.is_dxil() => true,
            Op::Call => {
                matches!(body.callee(inst).map(|it| self.callees[it]), Some(Callee::Ignored)) || {
                    is_held(&inst) && body.operands(inst).iter().all(is_held)
                }
            }
            _ => is_held(&inst) && body.operands(inst).iter().all(is_held),
        }
    }

    /// The entry points; in a library or a plain module, every function that can be called from outside.
    pub fn roots(&self) -> Vec<Root<'m>> {
        let entries = self.description.map_or(&[][..], |description| description.entries);
        let mut entry_of = HashMap::default();
        for entry in entries {
            entry_of.extend([Some(entry.function), entry.patch_function].into_iter().flatten().map(|it| (it, entry)));
        }
        let has_exports = entries.is_empty() || self.description.is_some_and(|it| it.is_library());
        let is_root = |root: &Root<'_>| {
            root.entry.is_some() || has_exports && !self.module.globals[root.function].linkage.is_local()
        };
        let all = self.module.bodies.iter().map(|body| body.function);
        all.map(|function| Root { function, entry: entry_of.get(&function).copied() }).filter(is_root).collect()
    }

    /// The code of a function that has some.
    pub fn function(&self, id: GlobalId) -> &Code<'m> {
        &self.functions[self.module.body_index(id).expect("the function is defined")]
    }

    /// The rows of a function; of the whole module, if it calls other code.
    pub fn size(&self, id: GlobalId) -> u64 {
        let body = self.function(id).body;
        let calls_code =
            body.rows_of(Op::Global).any(|it| body.as_global(it).map(|it| self.callees[it]) == Some(Callee::Defined));
        (if calls_code { self.rows } else { body.count() }) as u64
    }

    /// Whether a pointer into `space` leads to memory that never changes.
    pub fn is_constant_space(&self, space: Option<u32>) -> bool {
        !self.module.is_dxil() && space == Some(CONSTANT_SPACE)
    }

    /// Whether `object` is a private global that is never written.
    pub fn is_constant_global(&self, object: Object) -> bool {
        let global = self.module.globals.get(GlobalId(object.0.wrapping_sub(1)));
        global.is_some_and(|global| matches!(global.kind, GlobalKind::Variable { is_constant: true, .. }))
    }

    /// The memory of `id`. A private one is numbered one more than its global.
    pub fn object(&self, id: GlobalId) -> Object {
        let (global, private) = (&self.module.globals[id], Object(id.0 + 1));
        let space = self.module.types.space(global.pointer);
        match global.kind {
            _ if global.name == BREAK_CONDITION => Object::shared(self.keys[id], true),
            GlobalKind::Variable { initializer: Some(_), is_constant: true, .. } => private,
            // Where the dialect is a guess, the next call may see what this one leaves.
            GlobalKind::Variable { initializer: Some(_), .. }
                if space == Some(0) && global.linkage.is_local() && self.module.is_dialect_known =>
            {
                private
            }
            GlobalKind::Variable { is_constant, .. } => {
                Object::shared(self.keys[id], is_constant || self.is_constant_space(space))
            }
            _ => Object::shared(self.keys[id], true),
        }
    }

    /// The byte at `offset` of one of the module's constants. Padding is zero.
    pub fn constant_byte(&self, mut constant: Value, mut offset: u64) -> Option<Cell> {
        let values = &self.module.constants;
        while values.op(constant) == Op::Aggregate {
            let index = self.shapes.member_around(values.ty(constant), offset)?;
            offset -= self.shapes.member(values.ty(constant), index)?.1;
            constant = *values.operands(constant).get(index as usize)?;
        }
        let cell = *self.constants.leaves(constant).first()?;
        let bits =
            if values.is_undefined(constant) { mix(cell.bits, offset) } else { cell.bits >> (offset.min(7) * 8) };
        Some(Cell { bits: bits & 0xff, ..cell })
    }
}
