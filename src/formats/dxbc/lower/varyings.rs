//! Inputs, outputs, patch constants and system values.

use std::ops::Range;

use super::emit::wide;
use super::operands::narrowed;
use super::{Lanes, Lowering, NO_LANES};
use crate::dxil::{SignatureKind, Stage};
use crate::formats::dxbc::interface::{Interface, TRIANGLE};
use crate::formats::dxbc::resources::Component;
use crate::formats::dxbc::signature::{CONSTANT, ROWS, SemanticKind};
use crate::formats::dxbc::tokens::{File, Instruction, Operand, Precision, lanes};
use crate::ir::{Block, DxOp, Op, Predicate, Row, TypeId, Value};
use crate::{Error, Result};

/// How many temporary registers stand in for outputs. The streams of a geometry shader share their registers, so
/// which elements those are is known only when a vertex is emitted.
pub fn shadow_rows(interface: &Interface<'_>) -> u32 {
    if interface.pipeline.streams == 1 { 0 } else { ROWS as u32 }
}

/// One component of a signature.
#[derive(Clone, Copy)]
struct Cell {
    side: SignatureKind,
    id: usize,
    /// The row within the element.
    row: Value,
    /// The component of the register.
    column: usize,
}

/// Where a component of an indexed register lies.
enum Location {
    In(Cell),
    /// In whichever of these registers the index names, if in any.
    Among(Range<u32>),
}

impl Lowering<'_, '_> {
    /// The cell at a known register.
    fn cell(&mut self, side: SignatureKind, stream: u8, register: u32, column: usize) -> Option<Cell> {
        let signature = self.interface.signature(side);
        let id = signature.owner(stream, register, column)?;
        Some(Cell { side, id, row: self.code.int32(register - signature.elements[id].row), column })
    }

    /// The registers that the variable index of `operand` can name. The ranges of different phases may overlap.
    fn reach(&self, side: SignatureKind, operand: &Operand<'_>, column: usize) -> Range<u32> {
        let base = operand.words[operand.last()];
        let ranges = self.interface.signature(side).ranges.iter().filter(|range| range.holds(base, 1 << column));
        let bounds = ranges.map(|range| (range.first, range.first.saturating_add(range.count)));
        let (first, end) = bounds.reduce(|all, one| (all.0.min(one.0), all.1.max(one.1))).unwrap_or((0, u32::MAX));
        first..end.min(ROWS as u32)
    }

    #[inline]
    fn find(&mut self, side: SignatureKind, operand: &Operand<'_>, index: Value, column: usize) -> Location {
        if let Some(register) = self.code.bits(index) {
            return self.cell(side, 0, register as u32, column).map_or(Location::Among(0..0), Location::In);
        }
        let (registers, signature) = (self.reach(side, operand, column), self.interface.signature(side));
        let mut owners = registers.clone().filter_map(|register| signature.owner(0, register, column));
        match owners.next().filter(|&id| signature.elements[id].rows() > 1 && owners.all(|other| other == id)) {
            Some(id) => {
                let row = self.code.with_constant(Op::Add, index, signature.elements[id].row.wrapping_neg());
                Location::In(Cell { side, id, row, column })
            }
            None => Location::Among(registers),
        }
    }

    /// The arguments that name `cell`, and its component type. `is_use` says that it counts as read or written.
    #[inline]
    fn address(&mut self, cell: Cell, is_use: bool) -> ([Value; 3], Component) {
        let element = &mut self.interface.signatures[cell.side as usize].elements[cell.id];
        let column = cell.column as u8 - element.column;
        element.used |= u8::from(is_use) << column;
        element.indexed |= u8::from(!self.code.is_constant(cell.row)) << column;
        ([self.code.int32(cell.id as u32), cell.row, self.code.byte(column)], element.component)
    }

    /// Loads `cell`, of one vertex if its signature has several.
    fn load_cell(&mut self, cell: Cell, vertex: Value) -> Value {
        let is_input = cell.side == SignatureKind::Input || self.interface.tokens.stage == Stage::Domain;
        let ([id, row, column], component) = self.address(cell, is_input);
        match cell.side {
            SignatureKind::Input
                if self.interface.signature(SignatureKind::Input).elements[cell.id].kind
                    == SemanticKind::SampleIndex =>
            {
                self.code.call(DxOp::SAMPLE_INDEX, TypeId::I32, &[])
            }
            SignatureKind::Input => self.code.read(DxOp::LOAD_INPUT, component.ty(), &[id, row, column, vertex]),
            SignatureKind::Output => {
                self.code.call(DxOp::LOAD_OUTPUT_CONTROL_POINT, component.ty(), &[id, row, column, vertex])
            }
            SignatureKind::Patch => self.code.call(DxOp::LOAD_PATCH_CONSTANT, component.ty(), &[id, row, column]),
        }
    }

    fn store_cell(&mut self, cell: Cell, value: Value, is_signed: bool) {
        let ([id, row, column], component) = self.address(cell, true);
        let value = self.code.retype(value, component.ty(), is_signed);
        self.code.effect(store_op(cell.side), &[id, row, column, value]);
    }

    /// What `load` gives for the cell that `operand` names in each of `components`; zero where there is none.
    #[inline]
    fn load_indexed(
        &mut self,
        side: SignatureKind,
        operand: &Operand<'_>,
        components: u8,
        mut load: impl FnMut(&mut Self, Cell) -> Result<Value>,
    ) -> Result<Lanes> {
        let (index, mut values) = (self.index(operand, operand.last())?, NO_LANES);
        for column in lanes(components) {
            let registers = match self.find(side, operand, index, column) {
                Location::In(cell) => {
                    values[column] = load(self, cell)?;
                    continue;
                }
                Location::Among(registers) => registers,
            };
            let mut chosen = None;
            for register in registers {
                let Some(cell) = self.cell(side, 0, register, column) else { continue };
                let value = load(self, cell)?;
                let ty = wide(self.code.ty(chosen.unwrap_or(value)));
                let value = self.code.retype(value, ty, operand.precision == Precision::Int16);
                chosen = Some(chosen.map_or(value, |other| {
                    let is_named = self.code.compare_with(Predicate::EQ, index, register);
                    self.code.select(is_named, value, other)
                }));
            }
            values[column] = chosen.unwrap_or_else(|| self.code.int32(0));
        }
        Ok(values)
    }

    pub(super) fn read_varying(&mut self, side: SignatureKind, operand: &Operand<'_>, components: u8) -> Result<Lanes> {
        let vertices = match side {
            SignatureKind::Input => self.interface.input_vertices(),
            SignatureKind::Output if self.outputs == SignatureKind::Patch => self.interface.pipeline.output_points,
            SignatureKind::Output => {
                return Err(Error::damaged("an output control point is read outside a fork or join phase"));
            }
            SignatureKind::Patch => 0,
        };
        let vertex = if vertices == 0 { self.code.undef(TypeId::I32) } else { self.index(operand, 0)? };
        if self.code.bits(vertex) >= Some(vertices.into()) {
            return Ok([self.code.int32(0); 4]);
        }
        self.load_indexed(side, operand, components, |this, cell| Ok(this.load_cell(cell, vertex)))
    }

    /// Evaluates an input of a pixel shader at another place.
    pub(super) fn interpolate(&mut self, it: &Instruction<'_>, op: DxOp) -> Result<()> {
        let [destination, input, place, ..] = &it.operands;
        if input.file != File::Input {
            return Err(Error::damaged("what is evaluated is no input"));
        }
        let count = usize::from(it.opcode.operands == 3) + usize::from(op == DxOp::EVAL_SNAPPED);
        let [u, v, ..] = if count == 0 { NO_LANES } else { self.read_first(place, count, TypeId::I32)? };
        let ty = narrowed(TypeId::F32, destination.precision);
        let components = lanes(destination.mask).fold(0, |components, lane| components | 1 << input.swizzle[lane]);
        let values = self.load_indexed(SignatureKind::Input, input, components, |this, cell| {
            let element = &this.interface.signature(SignatureKind::Input).elements[cell.id];
            if element.kind == SemanticKind::Position {
                return Err(Error::unsupported("the position evaluated at another place in the pixel"));
            }
            if element.interpolation <= CONSTANT {
                let no_vertex = this.code.undef(TypeId::I32);
                return Ok(this.load_cell(cell, no_vertex));
            }
            let ([id, row, column], _) = this.address(cell, true);
            Ok(this.code.call(op, ty, &[id, row, column, u, v][..3 + count]))
        })?;
        let values = input.swizzle.map(|component| values[usize::from(component)]);
        let values = self.map_distinct(values, destination.mask, |this, value| {
            let value = this.code.retype(value, ty, false);
            this.modify(input, value)
        });
        self.result(it, values)
    }

    pub(super) fn read_system_value(&mut self, file: File, components: u8) -> Result<Lanes> {
        let scalar = |op| (op, 0);
        let (op, axes) = match file {
            File::ThreadId => (DxOp::THREAD_ID, 3),
            File::GroupId => (DxOp::GROUP_ID, 3),
            File::ThreadIdInGroup => (DxOp::THREAD_ID_IN_GROUP, 3),
            File::Domain => (DxOp::DOMAIN_LOCATION, 2 + u8::from(self.interface.pipeline.domain == TRIANGLE)),
            File::ThreadIndex => scalar(DxOp::FLATTENED_THREAD_ID_IN_GROUP),
            File::PrimitiveId => scalar(DxOp::PRIMITIVE_ID),
            File::GeometryInstance => scalar(DxOp::GS_INSTANCE_ID),
            File::Coverage => scalar(DxOp::COVERAGE),
            File::InnerCoverage => scalar(DxOp::INNER_COVERAGE),
            File::ControlPointId if self.outputs == SignatureKind::Output => scalar(DxOp::OUTPUT_CONTROL_POINT_ID),
            File::ForkInstance | File::JoinInstance => return Ok([self.code.int32(self.instance); 4]),
            File::CycleCounter => {
                let (count, zero) = (self.code.call(DxOp::CYCLE_COUNTER_LEGACY, TypeId::VOID, &[]), self.code.int32(0));
                return Ok([self.code.member(count, 0), self.code.member(count, 1), zero, zero]);
            }
            _ => return Err(Error::damaged("a source that cannot be read here")),
        };
        if axes == 0 {
            return Ok([self.code.call(op, TypeId::I32, &[]); 4]);
        }
        let (ty, axis_type) = if file == File::Domain { (TypeId::F32, TypeId::I8) } else { (TypeId::I32, TypeId::I32) };
        let mut values = [self.code.scalar(ty, 0); 4];
        for axis in lanes(components & ((1 << axes) - 1)) {
            let number = self.code.scalar(axis_type, axis as u64);
            values[axis] = self.code.read(op, ty, &[number]);
        }
        Ok(values)
    }

    pub(super) fn write_output(&mut self, operand: &Operand<'_>, values: Lanes) -> Result<()> {
        let (index, side, is_signed) = (self.index(operand, 0)?, self.outputs, operand.precision == Precision::Int16);
        // For each register that a variable index may name, the columns that are then written.
        let mut guarded = [0u8; ROWS];
        for column in lanes(operand.mask) {
            if shadow_rows(self.interface) > 0 {
                self.write_shadow(index, column, values[column], is_signed);
                continue;
            }
            match self.find(side, operand, index, column) {
                Location::In(cell) => self.store_cell(cell, values[column], is_signed),
                Location::Among(registers) => {
                    let signature = self.interface.signature(side);
                    let owned = registers.filter(|&register| signature.owner(0, register, column).is_some());
                    owned.for_each(|register| guarded[register as usize] |= 1 << column);
                }
            }
        }
        if self.code.is_constant(index) {
            return Ok(());
        }
        for (register, columns) in (0..).zip(guarded).filter(|&(_, columns)| columns != 0) {
            let (is_named, mut after) = (self.code.compare_with(Predicate::EQ, index, register), Block::NONE);
            self.branch(is_named, false, &mut after);
            for column in lanes(columns) {
                if let Some(cell) = self.cell(side, 0, register, column) {
                    self.store_cell(cell, values[column], is_signed);
                }
            }
            self.join(after);
        }
        Ok(())
    }

    fn write_shadow(&mut self, index: Value, column: usize, value: Value, is_signed: bool) {
        let (first, ty) = (self.interface.temporaries, wide(self.code.ty(value)));
        let value = self.code.retype(value, ty, is_signed);
        match self.code.bits(index) {
            Some(register) if register < ROWS as u64 => {
                self.registers.write(first + register as u32, column, value, ty)
            }
            Some(_) => {}
            None => {
                let outputs = &self.interface.signature(SignatureKind::Output).elements;
                for register in 0..outputs.iter().map(|element| element.row + element.rows()).max().unwrap_or(0) {
                    let old = self.registers.read(&mut self.code, first + register, column, ty);
                    let old = self.code.retype(old, ty, false);
                    let is_named = self.code.compare_with(Predicate::EQ, index, register);
                    self.registers.write(first + register, column, self.code.select(is_named, value, old), ty);
                }
            }
        }
    }

    /// Writes an output of a pixel shader that has no register.
    pub(super) fn write_unpacked(&mut self, kind: SemanticKind, value: Value) -> Result<()> {
        let elements = &self.interface.signature(SignatureKind::Output).elements;
        let id = elements.iter().position(|element| element.kind == kind);
        let id = id.ok_or_else(|| Error::damaged("an output is not in the signature"))?;
        let cell =
            Cell { side: SignatureKind::Output, id, row: self.code.int32(0), column: elements[id].column.into() };
        self.store_cell(cell, value, false);
        Ok(())
    }

    /// Calls `visit` with each cell of the outputs of `stream`, and its register.
    fn each_output(&mut self, stream: u8, mut visit: impl FnMut(&mut Self, Cell, u32)) {
        for register in 0..self.interface.signature(SignatureKind::Output).height(stream) {
            for column in 0..4 {
                if let Some(cell) = self.cell(SignatureKind::Output, stream, register, column) {
                    visit(self, cell, register);
                }
            }
        }
    }

    /// Emits a vertex, ends a strip, or does both.
    pub(super) fn emit_vertex(&mut self, it: &Instruction<'_>, op: DxOp) -> Result<()> {
        let stream = it.operands().first().map_or(0, |operand| operand.words[0]);
        if self.interface.pipeline.streams.checked_shr(stream).is_none_or(|streams| streams & 1 == 0) {
            return Err(Error::damaged("a stream is not declared"));
        }
        if op != DxOp::CUT_STREAM && shadow_rows(self.interface) > 0 {
            self.each_output(stream as u8, |this, cell, register| {
                let ty = wide(this.interface.signature(SignatureKind::Output).elements[cell.id].component.ty());
                let value = this.registers.read(&mut this.code, this.interface.temporaries + register, cell.column, ty);
                this.store_cell(cell, value, false);
            });
        }
        let stream = self.code.byte(stream as u8);
        self.code.effect(op, &[stream]);
        Ok(())
    }

    /// What a hull shader without a control-point phase does.
    pub(super) fn pass_control_point_on(&mut self) {
        let point = self.code.call(DxOp::OUTPUT_CONTROL_POINT_ID, TypeId::I32, &[]);
        self.each_output(0, |this, output, register| {
            if let Some(input) = this.cell(SignatureKind::Input, 0, register, output.column) {
                let value = this.load_cell(input, point);
                let component = this.interface.signature(SignatureKind::Input).elements[input.id].component;
                this.store_cell(output, value, component == Component::I16);
            }
        });
    }

    /// The validator wants a store to every column of a system value. Those that the code leaves undefined get zero.
    pub(super) fn complete_outputs(&mut self) {
        let (side, code) = (self.outputs, &mut self.code);
        for (id, element) in (0..).zip(&mut self.interface.signatures[side as usize].elements) {
            if !matches!(element.kind, SemanticKind::Arbitrary | SemanticKind::Target) {
                let all = element.mask() >> element.column;
                for column in lanes(all & !std::mem::replace(&mut element.used, all)) {
                    let zero = code.scalar(element.component.ty(), 0);
                    let arguments = [code.int32(id), code.int32(0), code.byte(column as u8), zero];
                    code.emit_first(Row::dx(store_op(side), TypeId::VOID), &arguments);
                }
            }
        }
    }
}

fn store_op(side: SignatureKind) -> DxOp {
    if side == SignatureKind::Patch { DxOp::STORE_PATCH_CONSTANT } else { DxOp::STORE_OUTPUT }
}
