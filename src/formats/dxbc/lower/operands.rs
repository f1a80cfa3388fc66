//! Reads sources and writes destinations, with their swizzles, modifiers and precisions.

use super::emit::{is_narrow, wide};
use super::{Lanes, Lowering, NO_LANES};
use crate::dxil::{ResourceClass, SignatureKind};
use crate::formats::dxbc::resources::{Binding, MAX_CONSTANT_ROWS};
use crate::formats::dxbc::signature::SemanticKind;
use crate::formats::dxbc::tokens::{File, Instruction, Operand, Precision, Selection, lanes};
use crate::ir::{DxOp, Op, Predicate, TypeId, Value};
use crate::{Error, Result};

/// As the type to read in: whichever the value has.
pub const ANY_TYPE: TypeId = TypeId::NONE;

/// The type of a register of minimum precision.
#[inline]
pub fn narrow_type(precision: Precision) -> Option<TypeId> {
    match precision {
        Precision::Full => None,
        Precision::Float16 => Some(TypeId::F16),
        Precision::Int16 | Precision::Uint16 => Some(TypeId::I16),
    }
}

/// `ty`, or its narrow form if that is what `precision` asks for.
#[inline]
pub fn narrowed(ty: TypeId, precision: Precision) -> TypeId {
    narrow_type(precision).filter(|&narrow| wide(narrow) == ty).unwrap_or(ty)
}

/// The first lane of each double that `mask` touches.
#[inline]
pub fn double_lanes(mask: u8) -> u8 {
    (mask | mask >> 1) & 0b101
}

impl<'a> Lowering<'_, 'a> {
    /// The lanes `mask` of a source, as `ty`.
    pub(super) fn read(&mut self, operand: &Operand<'_>, mask: u8, ty: TypeId) -> Result<Lanes> {
        if ty == TypeId::F64 {
            return self.read_doubles(operand, mask);
        }
        let components = lanes(mask).fold(0, |components, lane| components | 1 << operand.swizzle[lane]);
        if operand.selection == Selection::Mask && operand.mask != 0 && components & !operand.mask != 0 {
            return Err(Error::unsupported("a source whose mask lacks a component that is read"));
        }
        let mut values = self.fetch(operand, components, if ty == ANY_TYPE { TypeId::F32 } else { wide(ty) })?;
        if ty == ANY_TYPE {
            for component in lanes(components) {
                if self.code.is_fragile_float(values[component]) {
                    values[component] = self.code.retype(values[component], TypeId::I32, false);
                }
            }
        } else {
            if operand.is_absolute && !ty.is_float() {
                return Err(Error::unsupported("the absolute value of an integer, as a modifier"));
            }
            for component in lanes(components) {
                let value = self.code.retype(values[component], ty, operand.precision == Precision::Int16);
                values[component] = self.modify(operand, value);
            }
        }
        Ok(operand.swizzle.map(|component| values[usize::from(component & 3)]))
    }

    /// The first lane of a source.
    #[inline]
    pub(super) fn read_one(&mut self, operand: &Operand<'_>, ty: TypeId) -> Result<Value> {
        Ok(self.read(operand, 1, ty)?[0])
    }

    /// The first `count` lanes of a source, and `undef` for the others.
    pub(super) fn read_first(&mut self, operand: &Operand<'_>, count: usize, ty: TypeId) -> Result<Lanes> {
        let mut values = self.read(operand, (1 << count) - 1, ty)?;
        values[count..].fill(self.code.undef(ty));
        Ok(values)
    }

    fn read_doubles(&mut self, operand: &Operand<'_>, mask: u8) -> Result<Lanes> {
        let (firsts, mut values) = (double_lanes(mask), NO_LANES);
        let is_whole = |lane: usize| matches!(operand.swizzle[lane..lane + 2], [0, 1] | [2, 3]);
        if operand.file == File::ConstantBuffer
            && lanes(firsts).all(is_whole)
            && let Some(row) = self.constant_row(operand, TypeId::F64)?
        {
            lanes(firsts).for_each(|lane| values[lane] = self.code.member(row, usize::from(operand.swizzle[lane] / 2)));
        } else {
            let plain = Operand { is_negated: false, is_absolute: false, ..*operand };
            let halves = self.read(&plain, firsts | firsts << 1, TypeId::I32)?;
            for lane in lanes(firsts) {
                values[lane] = match (self.code.bits(halves[lane]), self.code.bits(halves[lane + 1])) {
                    (Some(low), Some(high)) => self.code.scalar(TypeId::F64, high << 32 | low),
                    _ => self.code.call(DxOp::MAKE_DOUBLE, TypeId::F64, &halves[lane..lane + 2]),
                };
            }
        }
        lanes(firsts).for_each(|lane| values[lane] = self.modify(operand, values[lane]));
        Ok(values)
    }

    /// Applies the modifiers of `operand` to `value`.
    #[inline]
    pub(super) fn modify(&mut self, operand: &Operand<'_>, mut value: Value) -> Value {
        if operand.is_absolute {
            let ty = self.code.ty(value);
            value = self.code.call(DxOp::FABS, ty, &[value]);
        }
        if operand.is_negated { self.negate(value) } else { value }
    }

    pub(super) fn negate(&mut self, value: Value) -> Value {
        let ty = self.code.ty(value);
        let (op, zero) =
            if ty.is_float() { (Op::FSub, self.code.float(ty, -0.0)) } else { (Op::Sub, self.code.scalar(ty, 0)) };
        self.code.binary(op, zero, value)
    }

    /// Whether each of the lanes `mask` of a source compares with zero as `predicate` says.
    pub(super) fn test(&mut self, operand: &Operand<'_>, mask: u8, predicate: Predicate) -> Result<Lanes> {
        let values = self.read(operand, mask, narrowed(TypeId::I32, operand.precision))?;
        Ok(self.map_distinct(values, mask, |this, value| this.code.compare_with(predicate, value, 0)))
    }

    /// The condition that is an instruction's first operand.
    pub(super) fn condition(&mut self, it: &Instruction<'_>) -> Result<Value> {
        Ok(self.test(&it.operands[0], 1, if it.tests_nonzero() { Predicate::NE } else { Predicate::EQ })?[0])
    }

    /// Applies `change` to the lanes `mask`, once for each different value.
    #[inline]
    pub(super) fn map_distinct(
        &mut self,
        values: Lanes,
        mask: u8,
        mut change: impl FnMut(&mut Self, Value) -> Value,
    ) -> Lanes {
        let mut results = NO_LANES;
        for lane in lanes(mask) {
            let earlier = lanes(mask & ((1 << lane) - 1)).find(|&earlier| values[earlier] == values[lane]);
            results[lane] = earlier.map_or_else(|| change(self, values[lane]), |earlier| results[earlier]);
        }
        results
    }

    /// Index `position` of `operand`.
    pub(super) fn index(&mut self, operand: &Operand<'_>, position: usize) -> Result<Value> {
        let Some(register) = operand.relative[position] else { return Ok(self.code.int32(operand.words[position])) };
        let variable = self.read_one(register, TypeId::I32)?;
        Ok(self.code.with_constant(Op::Add, variable, operand.words[position]))
    }

    /// These components of a register. `ty` is the type for what has none of its own.
    #[inline]
    fn fetch(&mut self, operand: &Operand<'_>, components: u8, ty: TypeId) -> Result<Lanes> {
        let mut values = NO_LANES;
        match operand.file {
            File::Temporary => {
                let (register, ty) = (self.temporary(operand)?, narrow_type(operand.precision).unwrap_or(ty));
                lanes(components)
                    .for_each(|lane| values[lane] = self.registers.read(&mut self.code, register, lane, ty));
            }
            File::Immediate | File::ImmediateDouble => {
                // The lanes are often equal, and looking a constant up costs more than comparing.
                let mut last = None;
                for lane in lanes(components) {
                    let word = operand.words[lane];
                    let known = last.filter(|&(before, _)| before == word).map(|(_, value)| value);
                    values[lane] = known.unwrap_or_else(|| self.code.scalar(ty, word.into()));
                    last = Some((word, values[lane]));
                }
            }
            File::ConstantBuffer => match self.constant_row(operand, ty)? {
                Some(row) => lanes(components).for_each(|lane| values[lane] = self.code.member(row, lane)),
                None => values.fill(self.code.scalar(ty, 0)),
            },
            File::Input | File::InputPoint => values = self.read_varying(SignatureKind::Input, operand, components)?,
            File::OutputPoint => values = self.read_varying(SignatureKind::Output, operand, components)?,
            File::PatchConstant => values = self.read_varying(SignatureKind::Patch, operand, components)?,
            File::Array => values = self.read_array(operand, components)?,
            File::Table => values = self.read_table(operand, components)?,
            _ => values = self.read_system_value(operand.file, components)?,
        }
        Ok(values)
    }

    /// The row of a constant buffer that `operand` names, unless no buffer can have it.
    fn constant_row(&mut self, operand: &Operand<'_>, overload: TypeId) -> Result<Option<Value>> {
        let (class, id) = self.interface.bindings.find(operand.file, operand.words[0])?;
        let row = self.index(operand, operand.last())?;
        if let Some(row) = self.code.bits(row) {
            if row >= MAX_CONSTANT_ROWS.into() {
                return Ok(None);
            }
            // Direct3D reads as far as the bound buffer goes, but the validator only as far as the declared one.
            let size = &mut self.interface.bindings.classes[class as usize][id].size;
            *size = (*size).max(16 * (row as u32 + 1));
        }
        let handle = self.handle_of(operand, class, id)?;
        Ok(Some(self.code.read(DxOp::CBUFFER_LOAD_LEGACY, overload, &[handle, row])))
    }

    /// The handle of the resource that `operand` names, which must be of one of these classes, and its binding.
    pub(super) fn resource(
        &mut self,
        operand: &Operand<'_>,
        classes: &[ResourceClass],
    ) -> Result<(Value, Binding<'a>)> {
        let (class, id) = self.interface.bindings.find(operand.file, operand.words[0])?;
        if !classes.contains(&class) {
            return Err(Error::damaged("a resource is of the wrong class for its instruction"));
        }
        Ok((self.handle_of(operand, class, id)?, self.interface.bindings.classes[class as usize][id]))
    }

    /// The binding that `operand` names, to note how it is used.
    pub(super) fn binding_mut(&mut self, operand: &Operand<'_>) -> Result<&mut Binding<'a>> {
        let (class, id) = self.interface.bindings.find(operand.file, operand.words[0])?;
        Ok(&mut self.interface.bindings.classes[class as usize][id])
    }

    #[inline]
    fn handle_of(&mut self, operand: &Operand<'_>, class: ResourceClass, id: usize) -> Result<Value> {
        let has_ranges = self.interface.tokens.has_ranges();
        let is_indexed = has_ranges && operand.relative[1].is_some();
        let is_first = !has_ranges || operand.words[1] == self.interface.bindings.classes[class as usize][id].first;
        let known = self.handles[class as usize][id].some().filter(|_| is_first && !is_indexed);
        known.map_or_else(|| self.create_handle(operand, class, id, is_indexed), Ok)
    }

    fn create_handle(
        &mut self,
        operand: &Operand<'_>,
        class: ResourceClass,
        id: usize,
        is_indexed: bool,
    ) -> Result<Value> {
        let binding = &mut self.interface.bindings.classes[class as usize][id];
        binding.is_indexed |= is_indexed;
        let (is_single, first, last) = (binding.count == 1 && !is_indexed, binding.first, binding.last());
        let register =
            if self.interface.tokens.has_ranges() { self.index(operand, 1)? } else { self.code.int32(first) };
        let known = self.code.bits(register);
        if known.is_some_and(|register| !(first..=last).contains(&(register as u32))) {
            return Err(Error::unsupported("a constant resource index outside its range"));
        }
        let code = &mut self.code;
        let is_marked = operand.is_non_uniform || operand.relative[1].is_some_and(|index| index.is_non_uniform);
        let is_non_uniform = code.boolean(is_marked && known.is_none());
        let arguments = [code.byte(class as u8), code.int32(id as u32), register, is_non_uniform];
        let row = code.call_row(DxOp::CREATE_HANDLE, TypeId::VOID);
        if !is_single {
            return Ok(code.emit(row, &arguments));
        }
        self.handles[class as usize][id] = code.emit_first(row, &arguments);
        Ok(self.handles[class as usize][id])
    }

    /// Writes the result of an instruction to its first operand.
    #[inline]
    pub(super) fn result(&mut self, it: &Instruction<'_>, values: Lanes) -> Result<()> {
        self.write(&it.operands[0], values, it.saturates())
    }

    /// Writes the lanes that `operand` names.
    pub(super) fn write(&mut self, operand: &Operand<'_>, mut values: Lanes, saturates: bool) -> Result<()> {
        operand.check_destination()?;
        let Some(first) = lanes(operand.mask).next() else { return Ok(()) };
        let is_double = values[first & 2].some().is_some_and(|value| self.code.ty(value) == TypeId::F64);
        let mask = if is_double { double_lanes(operand.mask) } else { operand.mask };
        if saturates {
            if !lanes(mask).all(|lane| self.code.ty(values[lane]).is_float()) {
                return Err(Error::unsupported("saturation of a result that is no float"));
            }
            values = self.map_distinct(values, mask, |this, value| {
                let ty = this.code.ty(value);
                this.code.call(DxOp::SATURATE, ty, &[value])
            });
        }
        if is_double {
            for lane in lanes(mask) {
                let halves = self.code.call(DxOp::SPLIT_DOUBLE, TypeId::F64, &[values[lane]]);
                (values[lane], values[lane + 1]) = (self.code.member(halves, 0), self.code.member(halves, 1));
            }
        }
        if let Some(narrow) = narrow_type(operand.precision) {
            values = self.map_distinct(values, operand.mask, |this, value| this.code.retype(value, narrow, false));
        }
        match operand.file {
            File::Temporary => {
                let register = self.temporary(operand)?;
                for lane in lanes(operand.mask) {
                    let (mut value, mut ty) = (values[lane], self.code.ty(values[lane]));
                    // An input is as narrow as its signature says, even if the operand that reads it does not.
                    if is_narrow(ty) && operand.precision == Precision::Full {
                        ty = wide(ty);
                        value = self.code.retype(value, ty, false);
                    }
                    self.registers.write(register, lane, value, ty);
                }
                Ok(())
            }
            File::Array => self.write_array(operand, values),
            File::Output => self.write_output(operand, values),
            File::Depth => self.write_unpacked(SemanticKind::Depth, values[first]),
            File::DepthGreaterEqual => self.write_unpacked(SemanticKind::DepthGreaterEqual, values[first]),
            File::DepthLessEqual => self.write_unpacked(SemanticKind::DepthLessEqual, values[first]),
            File::OutputCoverage => self.write_unpacked(SemanticKind::Coverage, values[first]),
            File::StencilRef => self.write_unpacked(SemanticKind::StencilRef, values[first]),
            _ => Err(Error::damaged("a destination that cannot be written")),
        }
    }
}
