//! One function, prepared for running: where its values are kept, its steps, and its edges.

use std::ops::Range;

use super::cell::{Cell, Column, Taint};
use super::constants::Constants;
use super::expression::Expression;
use super::inputs::Usage;
use super::kernels::{self, Kernel, MAX_OPERANDS, Operation};
use super::schedule::Schedule;
use super::shapes::{Leaf, Shapes};
use crate::analysis::Cfg;
use crate::ir::{Block, Body, Flags, Op, Scalar, Table, TypeId, Value};

/// A function whose values take more columns than this, or its code more steps or moves, is not interpreted.
const MAX_COLUMNS: usize = 1 << 21;

/// The columns of a value: one for each of its leaves.
#[derive(Clone, Copy, Default)]
pub struct Span {
    start: u32,
    width: u32,
}

impl Span {
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.width as usize
    }
}

/// An instruction, or one element of it.
pub struct Step {
    pub inst: Value,
    pub method: Method,
    pub operation: Operation,
}

/// How a step is run.
#[derive(Clone, Copy)]
pub enum Method {
    Kernel(Kernel),
    /// The lanes that are there copy the first operand to the result.
    Copy,
    LaneByLane,
}

/// One way out of a block.
pub struct Edge {
    pub to: Block,
    /// Where in the schedule a lane then waits.
    pub place: u32,
    moves: Range<usize>,
}

/// What one column of a phi gets on one edge.
#[derive(Clone, Copy)]
pub struct Move {
    edge: (Block, Block),
    pub phi: u32,
    pub input: u32,
}

pub struct Code<'m> {
    pub body: &'m Body<'m>,
    pub usages: Table<'m, Value, Usage>,
    /// How many blocks the functions before it have.
    pub first_block: usize,
    /// A member of a struct, or a cast that changes nothing, shares the columns of its operand and has no step.
    pub spans: Table<'m, Value, Span>,
    /// For each column, whether an instruction reads it.
    pub is_read: Vec<bool>,
    constants: Vec<(usize, Cell)>,
    /// The stack slots that are only loaded and stored whole. They need no address: their span is their content.
    is_variable: Table<'m, Value, bool>,
    steps: Vec<Step>,
    edges: Vec<Edge>,
    moves: Vec<Move>,
    /// For each block, where its steps start and end, and where its edges start.
    blocks: Table<'m, Block, [usize; 3]>,
    /// The columns of an earlier call. Only their constants matter: all else is written before it is read.
    spare: std::cell::Cell<Vec<Column>>,
}

impl<'m> Code<'m> {
    pub fn of(
        shapes: &Shapes<'m>,
        body: &'m Body<'m>,
        constants: &Constants,
        invalid: Taint,
        first_block: usize,
    ) -> Option<Self> {
        let mut code = Self {
            body,
            usages: Usage::of(shapes.types, body),
            first_block,
            spans: body.side_table(Span::default()),
            is_read: Vec::new(),
            constants: Vec::new(),
            is_variable: variables(shapes, body),
            steps: Vec::with_capacity(body.inst_count()),
            edges: Vec::new(),
            moves: Vec::new(),
            blocks: body.block_table([0; 3]),
            spare: Default::default(),
        };
        for value in body.arguments().chain(body.constants().iter().copied()) {
            code.spans[value] = code.allocate(shapes, body.ty(value))?;
            code.constants.extend(code.spans[value].range().zip(constants.leaves(value).iter().copied()));
        }
        // In this order an instruction comes after its operands, unless it is a phi.
        let cfg = Cfg::of(body);
        for &block in cfg.order() {
            let first_step = code.steps.len();
            for &inst in body.insts(block) {
                match code.shared_span(shapes, inst) {
                    Some(span) => code.spans[inst] = span,
                    None => code.add_instruction(shapes, inst, invalid)?,
                }
            }
            code.blocks[block] = [first_step, code.steps.len(), 0];
        }
        code.add_edges(&cfg)?;
        Some(code)
    }

    fn allocate(&mut self, shapes: &Shapes<'_>, ty: TypeId) -> Option<Span> {
        let (start, width) = (self.is_read.len(), shapes.leaves(ty).len());
        self.is_read.resize(start + width, false);
        (start + width <= MAX_COLUMNS).then_some(Span { start: start as u32, width: width as u32 })
    }

    fn shared_span(&self, shapes: &Shapes<'_>, inst: Value) -> Option<Span> {
        let (body, &source) = (self.body, self.body.operands(inst).first()?);
        let (whole, [from, to]) = (self.spans[source], [source, inst].map(|value| body.ty(value)));
        match body.op(inst) {
            Op::Bitcast if shapes.scalar(from).bits() == shapes.scalar(to).bits() => Some(whole),
            Op::ExtractValue => {
                let member = shapes.span(from, body.path(inst)).filter(|member| member.end <= whole.width as usize)?;
                Some(Span { start: whole.start + member.start as u32, width: member.len() as u32 })
            }
            _ => None,
        }
    }

    fn add_instruction(&mut self, shapes: &Shapes<'_>, inst: Value, invalid: Taint) -> Option<()> {
        let (body, row, operands) = (self.body, self.body.row(inst), self.body.operands(inst));
        let held = if self.is_variable[inst] { row.allocation().ty } else { row.ty };
        self.spans[inst] = self.allocate(shapes, held)?;
        if row.op == Op::Phi {
            return Some(());
        }
        operands.iter().for_each(|&operand| self.is_read[self.spans[operand].range()].fill(true));
        if row.op.is_terminator() || row.op == Op::DebugRecord {
            return Some(());
        }
        let first = operands.first().and_then(|&operand| shapes.leaves(body.ty(operand)).first());
        let types = std::iter::once(inst).chain(operands.iter().copied()).map(|value| body.ty(value));
        let from = match body.dx_op(inst) {
            Some(op) => shapes.scalar(op.info().overload(shapes.types, types)),
            None => first.map_or(Scalar::Int(64), |leaf| leaf.ty),
        };
        let (result, to) = (self.spans[inst], shapes.scalar(row.ty));
        let mut operation =
            Operation { row, from, to, invalid, line: [0; 2], operands: [0; MAX_OPERANDS], result: result.start };
        let mut columns: Vec<Span> = operands.iter().map(|&operand| self.spans[operand]).collect();
        let (method, result) = match row.op {
            Op::Alloca if self.is_variable[inst] => {
                columns[0] = self.allocate(shapes, held)?;
                let junk = |leaf: &Leaf| Cell::junk(Taint::UNDEFINED, leaf.ty, leaf.offset);
                self.constants.extend(columns[0].range().zip(shapes.leaves(held).iter().map(junk)));
                (Method::Copy, result)
            }
            Op::Load if self.is_variable[operands[0]] => (Method::Copy, result),
            Op::Store if self.is_variable[operands[0]] => (Method::Copy, columns.remove(0)),
            Op::Gep
                if result.width == 1
                    && let Some(index) = self.plan_address(shapes, inst, &mut operation) =>
            {
                columns[1] = self.spans[index];
                (Method::Kernel(kernels::address), result)
            }
            _ if first.is_some_and(|leaf| !leaf.is_pointer)
                && columns.iter().all(|span| span.width == result.width)
                && let Some(kernel) = operation.kernel(operands.len()) =>
            {
                (Method::Kernel(kernel), result)
            }
            _ => (Method::LaneByLane, Span { width: 1, ..result }),
        };
        for element in 0..result.width {
            operation.result = result.start + element;
            operation.operands.iter_mut().zip(&columns).for_each(|(at, span)| *at = span.start + element);
            self.steps.push(Step { inst, method, operation });
        }
        (self.steps.len() <= MAX_COLUMNS).then_some(())
    }

    /// Fills in `operation` for a `getelementptr`, if no more than one of its indices varies. Gives that index.
    fn plan_address(&self, shapes: &Shapes<'_>, gep: Value, operation: &mut Operation) -> Option<Value> {
        let (body, indices) = (self.body, &self.body.operands(gep)[1..]);
        let mut varying = indices.iter().copied().filter(|&index| body.bits(index).is_none());
        let index = varying.next().or(indices.first().copied()).filter(|_| varying.next().is_none())?;
        let expression = Expression { shapes, row: operation.row, path: &[], invalid: operation.invalid };
        let offset_at = |number| {
            let known = |&index: &Value| (shapes.scalar(body.ty(index)), Cell::new(body.bits(index).unwrap_or(number)));
            Some(expression.address(operation.to, Cell::default(), indices.iter().map(known))?.bits)
        };
        // An index of one bit that is set counts as -1.
        operation.from = Some(shapes.scalar(body.ty(index))).filter(|ty| ty.bits() > 1)?;
        operation.line = [offset_at(0)?, offset_at(1)?.wrapping_sub(offset_at(0)?)];
        Some(index)
    }

    fn add_edges(&mut self, cfg: &Cfg<'m>) -> Option<()> {
        let (body, schedule) = (self.body, Schedule::of(self.body, cfg));
        for &to in cfg.order() {
            for &phi in body.phis(to) {
                for (from, input) in body.incoming(phi) {
                    self.is_read[self.spans[input].range()].fill(true);
                    let columns = self.spans[phi].range().zip(self.spans[input].range());
                    let each = |(phi, input)| Move { edge: (from, to), phi: phi as u32, input: input as u32 };
                    self.moves.extend(columns.map(each));
                    (self.moves.len() <= MAX_COLUMNS).then_some(())?;
                }
            }
        }
        self.moves.sort_unstable_by_key(|it| (it.edge, it.phi));
        self.moves.dedup_by_key(|it| (it.edge, it.phi));
        for &from in cfg.order() {
            self.blocks[from][2] = self.edges.len();
            self.edges.extend(body.successors(from).iter().map(|&to| {
                let start = self.moves.partition_point(|it| it.edge < (from, to));
                let end = self.moves.partition_point(|it| it.edge <= (from, to));
                Edge { to, place: schedule.place(from, to), moves: start..end }
            }));
        }
        Some(())
    }

    /// The steps between the phis of `block` and its terminator.
    #[inline]
    pub fn steps(&self, block: Block) -> &[Step] {
        &self.steps[self.blocks[block][0]..self.blocks[block][1]]
    }

    /// The way to target number `index` of the terminator of `block`.
    #[inline]
    pub fn edge(&self, block: Block, index: usize) -> &Edge {
        &self.edges[self.blocks[block][2] + index]
    }

    #[inline]
    pub fn moves(&self, edge: &Edge) -> &[Move] {
        &self.moves[edge.moves.clone()]
    }

    /// The columns for one call, with the constants filled in.
    pub fn take_columns(&self) -> Vec<Column> {
        let mut columns = self.spare.take();
        if columns.is_empty() {
            columns.resize(self.is_read.len(), Column::default());
            self.constants.iter().for_each(|&(at, cell)| columns[at] = Column::filled(cell));
        }
        columns
    }

    /// Keeps the columns of a call that has ended for the next.
    pub fn give_back(&self, columns: Vec<Column>) {
        self.spare.set(columns);
    }
}

fn variables<'m>(shapes: &Shapes<'_>, body: &Body<'m>) -> Table<'m, Value, bool> {
    let mut is_variable = body.side_table(false);
    let held = |slot| body.row(slot).allocation().ty;
    for slot in body.rows_of(Op::Alloca) {
        is_variable[slot] = body.bits(body.operand(slot, 0)) == Some(1) && shapes.is_held(held(slot));
    }
    for inst in body.all_insts() {
        for (index, &operand) in body.operands(inst).iter().enumerate() {
            let accessed = match (body.op(inst), index) {
                _ if body.flags(inst).contains(Flags::VOLATILE) => None,
                (Op::Load, 0) => Some(body.ty(inst)),
                (Op::Store, 0) => Some(body.ty(body.operand(inst, 1))),
                _ => None,
            };
            is_variable[operand] = is_variable[operand] && accessed == Some(held(operand));
        }
    }
    is_variable
}
