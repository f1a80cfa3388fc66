//! Runs one function of one module on all lanes, and records what can be seen from outside.

mod access;
mod calls;
mod dx;
mod flow;
mod frame;
mod threads;
mod wave;

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::cell::{Cell, Column, LANES, Lanes, Object, Taint, mix};
use super::expression::Expression;
use super::inputs::Inputs;
use super::memory::Memory;
use super::program::{Program, Root};
use super::trace::{Action, Aspect, Observation};
use crate::ir::{AttributeKind, DxOp, Op, Row, Scalar, TypeId, Value};
use frame::Frame;
use threads::Threads;

/// What keeps a run from meaning anything further on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    TooLong,
    TooDeep,
    UndefinedBranch,
    UndefinedAddress,
    Unreachable,
    Unsupported,
    /// The last two give an undefined value and let the run go on, since made-up inputs often lead to them.
    OutOfBounds,
    DivisionByZero,
}

impl Stop {
    pub fn reason(self) -> &'static str {
        match self {
            Self::TooLong => "it does not finish",
            Self::TooDeep => "its calls nest too deeply",
            Self::UndefinedBranch => "it branches on an undefined value",
            Self::UndefinedAddress => "it writes to an undefined address",
            Self::Unreachable => "it reaches code that is marked unreachable",
            Self::Unsupported => "it has an instruction that the interpreter does not know",
            Self::OutOfBounds => "it accesses a variable out of bounds",
            Self::DivisionByZero => "it divides by zero",
        }
    }
}

type Outcome<T = ()> = Result<T, Stop>;

/// All that one run has shown.
pub struct Run<'m> {
    pub end: Outcome,
    /// What went wrong without ending the run.
    pub faults: Vec<Stop>,
    pub traces: [Vec<Observation<'m>>; LANES],
    pub steps: u64,
    /// The blocks that ran, numbered through the whole module.
    pub reached: Vec<usize>,
}

/// What one lane keeps from function to function.
#[derive(Default)]
struct Lane<'m> {
    trace: Vec<Observation<'m>>,
    memory: Memory,
    outputs: BTreeMap<(DxOp, [u32; 4]), Cell>,
    /// How many effects it has had that may change what a resource, or an unknown function, gives.
    writes: u64,
    /// It has discarded, and only goes on to feed its neighbours' derivatives.
    is_helper: bool,
    returned: Vec<Cell>,
}

/// One instruction, about to be run by some lanes.
#[derive(Clone, Copy)]
struct Site<'m> {
    inst: Value,
    row: Row,
    /// Without the callee of a call.
    operands: &'m [Value],
    lanes: Lanes,
}

pub struct Machine<'m, 'i> {
    program: &'m Program<'m>,
    inputs: &'i mut Inputs<'m>,
    /// The worst taint that a branch or an address may have. The optimized module tolerates undefined values: if their
    /// arbitrary bits matter, its effects differ.
    tolerated: Taint,
    lanes: [Lane<'m>; LANES],
    /// The lanes whose invocation has ended in an operation that does not return.
    exited: Lanes,
    threads: Threads,
    /// By number, and by whether they are the 16-bit ones.
    registers: HashMap<(u64, bool), Column>,
    objects: u32,
    depth: u32,
    steps: u64,
    allowance: u64,
    faults: Vec<Stop>,
    reached: Vec<usize>,
    /// Room for the operands and the result of one expression, and for what one edge brings to its phis.
    scratch: [Vec<Cell>; 2],
    moving: Vec<Column>,
}

impl<'m, 'i> Machine<'m, 'i> {
    pub fn new(program: &'m Program<'m>, inputs: &'i mut Inputs<'m>, tolerated: Taint, allowance: u64) -> Self {
        Self {
            program,
            inputs,
            tolerated,
            lanes: Default::default(),
            exited: Lanes::NONE,
            threads: Threads::default(),
            registers: HashMap::default(),
            objects: program.module.globals.len() as u32,
            depth: 0,
            steps: 0,
            allowance,
            faults: Vec::new(),
            reached: Vec::new(),
            scratch: Default::default(),
            moving: Vec::new(),
        }
    }

    pub fn run(mut self, root: Root<'m>) -> Run<'m> {
        self.threads = Threads::choose(root.entry, self.inputs);
        self.seed_break_condition();
        let (mut frame, lanes) = (Frame::new(self.program.function(root.function)), self.threads.lanes);
        self.draw_arguments(&mut frame, lanes);
        let end = self.call(frame, lanes);
        if end.is_ok() {
            for lane in lanes {
                for cell in std::mem::take(&mut self.lanes[lane].returned) {
                    self.observe(lane, Action::Return, Aspect::Value, cell);
                }
                self.flush_outputs(lane);
                self.release(lane);
            }
        }
        let traces = self.lanes.map(|lane| lane.trace);
        Run { end, faults: self.faults, traces, steps: self.steps, reached: self.reached }
    }

    /// Pointers lead to buffers of their own, or in some runs to one buffer for all that may overlap.
    fn draw_arguments(&mut self, frame: &mut Frame<'m>, lanes: Lanes) {
        const NO_ALIAS: AttributeKind = AttributeKind(9);
        let (program, body) = (self.program, frame.code.body);
        let attributes = program.module.globals[body.function].attributes();
        let (is_uniform, do_overlap) = (self.inputs.choose(1, 2) == 0, self.inputs.choose(2, 4) == 0);
        for argument in body.arguments() {
            let has = |kind| program.module.attributes.find(attributes, argument.0 + 1, kind).is_some();
            let space = program.module.types.space(body.ty(argument));
            let is_apart = !do_overlap || has(NO_ALIAS) || has(AttributeKind::BY_VAL);
            let key = mix(if is_apart { argument.0.into() } else { u64::MAX }, space.unwrap_or(0).into());
            for lane in lanes {
                if space.is_some() {
                    frame.set(argument, lane, [Cell::start_of(Object::shared(key, program.is_constant_space(space)))]);
                } else {
                    let key = mix(argument.0.into(), if is_uniform { 0 } else { lane as u64 });
                    self.draw(frame, argument, Lanes::only(lane), &Column::filled(Cell::new(key)));
                }
            }
        }
    }

    /// Gives `value` the inputs that are known by `keys`. What no instruction reads is not drawn.
    fn draw(&mut self, frame: &mut Frame<'m>, value: Value, lanes: Lanes, keys: &Column) {
        let code = frame.code;
        // Constants are mostly the same in every lane, and need be looked up only once.
        let first_key = lanes.first().map(|lane| keys.bits[lane]);
        let shared_key = first_key.filter(|&key| lanes.into_iter().all(|lane| keys.bits[lane] == key));
        let leaves = self.program.shapes.leaves(code.body.ty(value)).iter().zip(code.spans[value].range());
        for (member, (leaf, at)) in leaves.enumerate().filter(|&(_, (_, at))| code.is_read[at]) {
            let (salt, ty) = (mix(member as u64, leaf.ty.bits().into()), code.usages[value].suit(member, leaf.ty));
            let mut input = |key: u64| match leaf.is_pointer {
                true => Cell::start_of(Object::shared(mix(key, salt), false)),
                false => Cell::new(self.inputs.scalar(key ^ salt, ty)),
            };
            let mut drawn = Column::default();
            match shared_key {
                Some(key) => drawn = Column::filled(input(key)),
                None => lanes.into_iter().for_each(|lane| drawn.set(lane, input(keys.bits[lane]))),
            }
            drawn.taint_with(keys);
            frame.columns[at].take(&drawn, lanes);
        }
    }

    /// For each lane, a hash of `operands`. A literal `undef` is a slot that is not used, and taints nothing.
    fn keys(&self, frame: &Frame<'m>, operands: &[Value], salt: u64) -> Column {
        let mut keys = Column::filled(Cell::new(mix(salt, 0)));
        for &operand in operands {
            match frame.code.body.op(operand) {
                Op::Undef if self.program.module.is_dxil() => keys.absorb(&Column::filled(Cell::new(u64::MAX))),
                _ => frame.of(operand).iter().for_each(|column| keys.absorb(column)),
            }
        }
        keys
    }

    fn spend(&mut self, steps: u64) -> Outcome {
        self.steps = self.steps.saturating_add(steps).min(self.allowance);
        if self.steps == self.allowance { Err(Stop::TooLong) } else { Ok(()) }
    }

    fn note(&mut self, fault: Stop) {
        if !self.faults.contains(&fault) {
            self.faults.push(fault);
        }
    }

    /// The bits of a value that decides where the run goes.
    fn decisive(&self, cell: Cell, otherwise: Stop) -> Outcome<u64> {
        if cell.taint > self.tolerated { Err(otherwise) } else { Ok(cell.bits) }
    }

    fn observe(&mut self, lane: usize, action: Action<'m>, aspect: Aspect, cell: Cell) {
        if !self.lanes[lane].is_helper {
            self.lanes[lane].trace.push(Observation { action, aspect, cell });
        }
    }

    /// Records `action` with all its operands.
    fn observe_site(&mut self, frame: &Frame<'m>, site: Site<'m>, lane: usize, action: Action<'m>, manner: u64) {
        self.observe(lane, action, Aspect::Manner, Cell::new(manner));
        for (index, &operand) in (0..).zip(site.operands) {
            for cell in frame.all(operand, lane) {
                self.observe(lane, action, Aspect::Operand(index), cell);
            }
        }
    }

    /// Runs an instruction that has no kernel, or whose kernel has given up. `ty` is a DXIL operation's overload.
    #[inline(never)]
    fn step(&mut self, frame: &mut Frame<'m>, site: Site<'m>, ty: Scalar) -> Outcome {
        match site.row.op {
            // Only what stands for a SPIR-V composite is an aggregate and no constant.
            op if op.is_expression() || op == Op::Aggregate => self.evaluate(frame, site),
            Op::Dx => self.dx(frame, site, ty),
            Op::Call => self.call_site(frame, site),
            Op::Load if self.load_constant(frame, site).is_some() => Ok(()),
            _ => site.lanes.into_iter().try_for_each(|lane| self.access(frame, site, lane)),
        }
    }

    fn evaluate(&mut self, frame: &mut Frame<'m>, Site { inst, row, operands, lanes }: Site<'m>) -> Outcome {
        let (program, body) = (self.program, frame.code.body);
        let path = if matches!(row.op, Op::ExtractValue | Op::InsertValue) { body.path(inst) } else { &[] };
        let expression = Expression { shapes: &program.shapes, row, path, invalid: program.invalid };
        let is_bad_divisor = |cell: Cell| cell.bits == 0 || cell.taint > self.tolerated;
        if row.op.is_division() && lanes.into_iter().flat_map(|it| frame.all(operands[1], it)).any(is_bad_divisor) {
            self.note(Stop::DivisionByZero);
        }
        let [gathered, result] = &mut self.scratch;
        for lane in lanes {
            gathered.clear();
            operands.iter().for_each(|&operand| gathered.extend(frame.all(operand, lane)));
            let operand = |index: usize| {
                let start: usize = operands[..index].iter().map(|&earlier| frame.of(earlier).len()).sum();
                (body.ty(operands[index]), &gathered[start..][..frame.of(operands[index]).len()])
            };
            expression.evaluate(operands.len(), operand, result).ok_or(Stop::Unsupported)?;
            frame.set(inst, lane, result.drain(..).chain(std::iter::repeat(Cell::default())));
        }
        Ok(())
    }

    /// The type of the first scalar in `ty`.
    #[inline]
    fn scalar(&self, ty: TypeId) -> Scalar {
        self.program.shapes.scalar(ty)
    }
}
