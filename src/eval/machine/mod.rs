//! Runs one function of one module on all lanes, and records what can be seen from outside.

mod access;
mod calls;
mod dx;
mod threads;
mod wave;

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::cell::{Cell, LANES, Lanes, Object, Taint, mix};
use super::expression::{Expression, Operand};
use super::inputs::Inputs;
use super::memory::Memory;
use super::program::{Function, Program, Root};
use super::trace::{Action, Aspect, Observation};
use crate::ir::{AttributeKind, Block, DxOp, Op, Row, Scalar, TypeId, Value};
pub use calls::Callee;
use threads::Threads;

/// Calls nest no deeper, since each takes the host's stack.
const MAX_DEPTH: u32 = 48;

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
    has_exited: bool,
    returned: Vec<Cell>,
}

/// The values of one call.
struct Frame<'m> {
    function: &'m Function<'m>,
    cells: Vec<Cell>,
}

impl<'m> Frame<'m> {
    fn new(function: &'m Function<'m>) -> Self {
        Self { function, cells: function.cells.initial.clone() }
    }

    #[inline]
    fn all(&self, value: Value, lane: usize) -> &[Cell] {
        &self.cells[self.function.cells.span(value, lane)]
    }

    /// The cells of `value` from the first of `lanes` to the last.
    #[inline]
    fn across(&self, value: Value, lanes: Lanes) -> &[Cell] {
        &self.cells[self.function.cells.across(value, lanes)]
    }

    /// Gives `lanes` their part of `cells`, which starts as [`Self::across`] is laid out. Returns the rest.
    #[inline]
    fn set_across<'c>(&mut self, value: Value, lanes: Lanes, cells: &'c [Cell]) -> &'c [Cell] {
        let all = self.function.cells.across(value, lanes);
        for lane in lanes {
            self.function.cells.span(value, lane).for_each(|at| self.cells[at] = cells[at - all.start]);
        }
        &cells[all.len()..]
    }

    /// The first cell of `value`.
    #[inline]
    fn one(&self, value: Value, lane: usize) -> Cell {
        self.all(value, lane).first().copied().unwrap_or_default()
    }

    #[inline]
    fn typed(&self, value: Value, lane: usize) -> Operand<'_> {
        (self.function.body.ty(value), self.all(value, lane))
    }

    #[inline]
    fn set(&mut self, value: Value, lane: usize, cells: impl IntoIterator<Item = Cell>) {
        self.cells[self.function.cells.span(value, lane)].iter_mut().zip(cells).for_each(|(old, new)| *old = new);
    }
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
    threads: Threads,
    /// By number, and by whether they are the 16-bit ones.
    registers: HashMap<(u64, bool), [Cell; LANES]>,
    objects: u32,
    depth: u32,
    steps: u64,
    allowance: u64,
    faults: Vec<Stop>,
    reached: Vec<usize>,
    scratch: Vec<Cell>,
}

impl<'m, 'i> Machine<'m, 'i> {
    pub fn new(program: &'m Program<'m>, inputs: &'i mut Inputs<'m>, tolerated: Taint, allowance: u64) -> Self {
        Self {
            program,
            inputs,
            tolerated,
            lanes: Default::default(),
            threads: Threads::default(),
            registers: HashMap::default(),
            objects: program.module.globals.len() as u32,
            depth: 0,
            steps: 0,
            allowance,
            faults: Vec::new(),
            reached: Vec::new(),
            scratch: Vec::new(),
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
        let (program, body) = (self.program, frame.function.body);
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
                    self.draw(frame, argument, lane, Cell::new(key));
                }
            }
        }
    }

    /// Gives `value` the inputs that are known by `key`.
    fn draw(&mut self, frame: &mut Frame<'m>, value: Value, lane: usize, key: Cell) {
        let function = frame.function;
        let leaves = self.program.shapes.leaves(function.body.ty(value)).iter().enumerate();
        let cells = leaves.map(|(member, leaf)| {
            let own = mix(key.bits, (member as u64) << 8 | u64::from(leaf.ty.bits()));
            match leaf.is_pointer {
                true => Cell::start_of(Object::shared(own, false)),
                false => Cell::new(self.inputs.scalar(own, function.usages[value].suit(member, leaf.ty))),
            }
            .tainted(key.taint)
        });
        frame.set(value, lane, cells);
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
            for &cell in frame.all(operand, lane) {
                self.observe(lane, action, Aspect::Operand(index), cell);
            }
        }
    }

    /// Runs a function to its end. Each lane's result is left in [`Lane::returned`].
    fn call(&mut self, mut frame: Frame<'m>, mut lanes: Lanes) -> Outcome {
        if self.depth == MAX_DEPTH {
            return Err(Stop::TooDeep);
        }
        self.depth += 1;
        let (function, body) = (frame.function, frame.function.body);
        self.spend(body.count() as u64 / 16)?;
        let mut waiting = [(0, Block::ENTRY); LANES];
        while let Some((place, block)) = lanes.into_iter().map(|lane| waiting[lane]).min() {
            let mut active = lanes.filter(|lane| waiting[lane].0 == place);
            let insts = body.insts(block);
            self.spend(insts.len() as u64)?;
            self.reached.push(function.first_block + block.0 as usize);
            for &inst in &insts[body.phis(block).len()..insts.len() - 1] {
                let (row, operands) = (body.row(inst), body.call_arguments(inst));
                self.step(&mut frame, Site { inst, row, operands, lanes: active })?;
                if matches!(row.op, Op::Call | Op::Dx) {
                    active = active.filter(|lane| !self.lanes[lane].has_exited);
                }
            }
            lanes = lanes.filter(|lane| !self.lanes[lane].has_exited);
            for lane in active {
                match self.successor(&frame, body.terminator(block), lane)? {
                    Some(next) => waiting[lane] = (function.schedule.place(block, next), next),
                    None => lanes = lanes.filter(|other| other != lane),
                }
            }
            let mut jumping = active.filter(|lane| lanes.contains(lane));
            while let Some((_, next)) = jumping.first().map(|lane| waiting[lane]) {
                self.enter(&mut frame, block, next, jumping.filter(|lane| waiting[lane].1 == next));
                jumping = jumping.filter(|lane| waiting[lane].1 != next);
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// Where `lane` jumps; `None` if it returns.
    fn successor(&mut self, frame: &Frame<'m>, terminator: Value, lane: usize) -> Outcome<Option<Block>> {
        let body = frame.function.body;
        let operands = body.operands(terminator);
        let selector = || self.decisive(frame.one(operands[0], lane), Stop::UndefinedBranch);
        let edge = match body.op(terminator) {
            Op::Br if operands.is_empty() => 0,
            Op::Br => usize::from(selector()? == 0),
            Op::Switch => {
                let selector = Some(selector()?);
                operands[1..].iter().position(|&case| body.bits(case) == selector).map_or(0, |case| case + 1)
            }
            Op::Ret => {
                self.lanes[lane].returned = operands.first().map_or(&[][..], |&it| frame.all(it, lane)).to_vec();
                return Ok(None);
            }
            Op::Unreachable => return Err(Stop::Unreachable),
            _ => return Err(Stop::Unsupported),
        };
        Ok(Some(body.targets(terminator)[edge]))
    }

    /// Gives the phis of `to` their values, all at once.
    fn enter(&mut self, frame: &mut Frame<'m>, from: Block, to: Block, lanes: Lanes) {
        let (body, phis) = (frame.function.body, frame.function.body.phis(to));
        self.scratch.clear();
        for &phi in phis {
            let (_, value) = body.incoming(phi).find(|&(block, _)| block == from).expect("a phi lists every edge");
            self.scratch.extend_from_slice(frame.across(value, lanes));
        }
        phis.iter().fold(&self.scratch[..], |cells, &phi| frame.set_across(phi, lanes, cells));
    }

    #[inline]
    fn step(&mut self, frame: &mut Frame<'m>, site: Site<'m>) -> Outcome {
        let body = frame.function.body;
        match site.row.op {
            Op::ExtractValue => self.extract(frame, site),
            Op::InsertValue => self.evaluate(frame, site, body.path(site.inst)),
            op if op.is_expression() || op == Op::Aggregate => self.evaluate(frame, site, &[]),
            Op::Dx => self.dx(frame, site),
            Op::Call => self.call_site(frame, site),
            Op::DebugRecord => Ok(()),
            _ => site.lanes.into_iter().try_for_each(|lane| self.access(frame, site, lane)),
        }
    }

    #[inline]
    fn evaluate(&mut self, frame: &mut Frame<'m>, site: Site<'m>, path: &[u32]) -> Outcome {
        let Site { inst, row, operands, lanes } = site;
        let expression = Expression { shapes: &self.program.shapes, row, path, invalid: self.program.invalid };
        let is_bad_divisor = |cell: &Cell| cell.bits == 0 || cell.taint > self.tolerated;
        if row.op.is_division() && lanes.into_iter().flat_map(|it| frame.all(operands[1], it)).any(is_bad_divisor) {
            self.note(Stop::DivisionByZero);
        }
        // A value's lanes lie side by side, so where elements do not mix they can be taken for one long vector.
        let (body, cells) = (frame.function.body, &frame.function.cells);
        let is_one_vector =
            expression.is_elementwise() && operands.iter().all(|&it| cells.width(it) == cells.width(inst));
        let mut run = |lanes: Lanes| {
            self.scratch.clear();
            let operand = |index: usize| (body.ty(operands[index]), frame.across(operands[index], lanes));
            expression.evaluate(operands.len(), operand, &mut self.scratch).ok_or(Stop::Unsupported)?;
            self.scratch.resize(cells.across(inst, lanes).len(), Cell::default());
            frame.set_across(inst, lanes, &self.scratch);
            Ok(())
        };
        if is_one_vector { run(lanes) } else { lanes.into_iter().try_for_each(|lane| run(Lanes(1 << lane))) }
    }

    fn extract(&self, frame: &mut Frame<'m>, site: Site<'m>) -> Outcome {
        let (Function { body, cells, .. }, whole) = (frame.function, site.operands[0]);
        let member = self.program.shapes.span(body.ty(whole), body.path(site.inst));
        let member = member.filter(|member| member.end <= cells.width(whole)).ok_or(Stop::Unsupported)?;
        for lane in site.lanes {
            for (to, from) in cells.span(site.inst, lane).zip(cells.span(whole, lane).start + member.start..) {
                frame.cells[to] = frame.cells[from];
            }
        }
        Ok(())
    }

    /// Runs an operation on scalars once for each element of its vectors. A struct that it gives holds one scalar, or
    /// one vector, for each of the `N` results. Returns `None` if `function` does.
    #[inline]
    fn elementwise<const N: usize>(
        &mut self,
        frame: &mut Frame<'m>,
        site: Site<'m>,
        lane: usize,
        function: impl Fn(&[u64]) -> Option<[u64; N]>,
    ) -> Option<()> {
        let (result, elements) =
            (frame.function.cells.span(site.inst, lane), frame.all(*site.operands.first()?, lane).len());
        for element in 0..elements {
            let (mut args, mut taint) = ([0; 8], Taint::Defined);
            for (arg, &operand) in args.iter_mut().zip(site.operands) {
                let cells = frame.all(operand, lane);
                let cell = cells.get(element).or(cells.first())?;
                (*arg, taint) = (cell.bits, taint.max(cell.taint));
            }
            let members = function(args.get(..site.operands.len())?)?;
            for (at, bits) in result.clone().skip(element).step_by(elements).zip(members) {
                frame.cells[at] = Cell::new(bits).tainted(taint);
            }
        }
        Some(())
    }

    /// The type of the first scalar in `ty`.
    #[inline]
    fn scalar(&self, ty: TypeId) -> Scalar {
        self.program.shapes.scalar(ty)
    }
}
