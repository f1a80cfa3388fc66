//! A module, prepared for running: where each value is kept, what the constants are, and where runs start.

use std::ops::Range;

use foldhash::HashMap;

use super::cell::{Cell, LANES, Lanes, Object, Taint, mix, mix_name};
use super::expression::Expression;
use super::inputs::Usage;
use super::machine::Callee;
use super::schedule::Schedule;
use super::shapes::Shapes;
use crate::dxil::{Description, Entry, Properties, ResourceClass, Resources};
use crate::ir::{Body, GlobalId, GlobalKind, Module, Op, Table, Value, Values};

/// A function whose values take more cells than this, in one lane, is not interpreted.
const MAX_CELLS: usize = 1 << 21;
/// The address space of OpenCL's constant memory.
const CONSTANT_SPACE: u32 = 2;
/// A constant zero that keeps a `break` inside its loop, as long as no pass looks at it. So it is an input here.
pub const BREAK_CONDITION: &[u8] = b"dx.break.cond";

/// The cells of every row of a value table: each row's lanes one after another. Constants are filled in.
pub struct Cells {
    spans: Vec<(u32, u32)>,
    pub initial: Vec<Cell>,
}

impl Cells {
    /// Where `lane` keeps `value`.
    #[inline]
    pub fn span(&self, value: Value, lane: usize) -> Range<usize> {
        let (start, width) = self.spans[value.0 as usize];
        let start = start as usize + lane * width as usize;
        start..start + width as usize
    }

    /// Where `value` is kept, from the first of `lanes` to the last.
    #[inline]
    pub fn across(&self, value: Value, lanes: Lanes) -> Range<usize> {
        let (first, past) = (lanes.first().unwrap_or(0), LANES - lanes.0.leading_zeros() as usize);
        self.span(value, first).start..self.span(value, past).start
    }

    /// How many cells `value` has in one lane.
    #[inline]
    pub fn width(&self, value: Value) -> usize {
        self.spans[value.0 as usize].1 as usize
    }
}

/// A function that has code.
pub struct Function<'m> {
    pub body: &'m Body<'m>,
    pub cells: Cells,
    pub schedule: Schedule<'m>,
    pub usages: Table<'m, Value, Usage>,
    /// How many blocks the functions before it have.
    pub first_block: usize,
}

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
    pub functions: Vec<Function<'m>>,
    /// What calling each global does.
    pub callees: Table<'m, GlobalId, Callee>,
    /// What each global is known by in both modules: its name, or its number among those that have none.
    pub keys: Table<'m, GlobalId, u64>,
    /// The globals of a library that stand for resources.
    pub resources: HashMap<Object, Properties>,
    /// What an operation gives that has no result.
    pub invalid: Taint,
    constants: Cells,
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
            invalid: if module.is_dxil() { Taint::Undefined } else { Taint::Poison },
            rows: module.bodies.iter().map(|body| body.count()).sum(),
            constants: Cells { spans: Vec::new(), initial: Vec::new() },
        };
        program.resources = program.resource_globals();
        program.constants = program.cells(&module.constants, 1)?;
        let mut first_block = 0;
        for body in &module.bodies {
            if !body.all_insts().all(|inst| program.can_run(body, inst)) {
                return Err("it has a value that is wider than the interpreter holds");
            }
            let (cells, usages) = (program.cells(body, LANES)?, Usage::of(&module.types, body));
            program.functions.push(Function { body, cells, schedule: Schedule::of(body), usages, first_block });
            first_block += body.block_count();
        }
        Ok(program)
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
    pub fn function(&self, id: GlobalId) -> &Function<'m> {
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
            GlobalKind::Variable { initializer: Some(_), .. } if space == Some(0) && global.linkage.is_local() => {
                private
            }
            GlobalKind::Variable { is_constant, .. } => {
                Object::shared(self.keys[id], is_constant || self.is_constant_space(space))
            }
            _ => Object::shared(self.keys[id], true),
        }
    }

    fn cells(&self, values: &Values<'_>, lanes: usize) -> Result<Cells, &'static str> {
        let mut cells = Cells { spans: Vec::with_capacity(values.count()), initial: Vec::new() };
        let mut constant = Vec::new();
        for value in values.ids() {
            let width = if values.op(value).is_gone() { 0 } else { self.shapes.leaves(values.ty(value)).len() };
            constant.clear();
            if values.is_constant(value) && width > 0 {
                self.constant(values, value, &cells, &mut constant);
            }
            constant.resize(width, Cell::default());
            cells.spans.push((cells.initial.len() as u32, width as u32));
            (0..lanes).for_each(|_| cells.initial.extend_from_slice(&constant));
            if cells.initial.len() > MAX_CELLS * lanes {
                return Err("a function has more values than the interpreter holds");
            }
        }
        Ok(cells)
    }

    /// Appends the leaves of a constant, but for trailing zeros. Its operands are earlier rows.
    fn constant(&self, values: &Values<'_>, value: Value, known: &Cells, out: &mut Vec<Cell>) -> Option<()> {
        let (row, operands) = (values.row(value), values.operands(value));
        let operand = |index: usize| (values.ty(operands[index]), &known.initial[known.span(operands[index], 0)]);
        match row.op {
            Op::Scalar => out.push(Cell::new(row.detail.0)),
            Op::Undef | Op::Poison => {
                let taint = if row.op == Op::Undef { Taint::Undefined } else { Taint::Poison };
                let leaves = (0..).zip(self.shapes.leaves(row.ty));
                out.extend(leaves.map(|(index, leaf)| Cell::junk(taint, leaf.ty, mix(value.0.into(), index))));
            }
            Op::Global => out.push(Cell::start_of(self.object(values.as_global(value)?))),
            _ if !self.shapes.is_held(row.ty) => {}
            op if (op.is_expression() || op == Op::Aggregate) && !operands.is_empty() => {
                let path = if matches!(op, Op::ExtractValue | Op::InsertValue) { values.path(value) } else { &[] };
                Expression { shapes: &self.shapes, row, path, invalid: self.invalid }.evaluate(
                    operands.len(),
                    operand,
                    out,
                )?;
            }
            _ => {}
        }
        Some(())
    }

    /// The byte at `offset` of one of the module's constants. Padding is zero.
    pub fn constant_byte(&self, mut constant: Value, mut offset: u64) -> Option<Cell> {
        let values = &self.module.constants;
        while values.op(constant) == Op::Aggregate {
            let index = self.shapes.member_around(values.ty(constant), offset)?;
            offset -= self.shapes.member(values.ty(constant), index)?.1;
            constant = *values.operands(constant).get(index as usize)?;
        }
        let cell = *self.constants.initial[self.constants.span(constant, 0)].first()?;
        let bits =
            if values.is_undefined(constant) { mix(cell.bits, offset) } else { cell.bits >> (offset.min(7) * 8) };
        Some(Cell { bits: bits & 0xff, ..cell })
    }
}
