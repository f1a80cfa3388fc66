//! Temporary registers and their arrays, and the immediate constant buffer.

use super::emit::{Emitter, is_narrow};
use super::{Lanes, Lowering, NO_LANES};
use crate::arena::{Arena, List};
use crate::formats::dxbc::interface::MAX_REGISTERS;
use crate::formats::dxbc::tokens::{Instruction, Operand, lanes};
use crate::ir::{Align, Allocation, DxOp, GlobalId, GlobalKind, Op, Row, Type, TypeId, Value};
use crate::{Error, Result};

#[derive(Clone, Copy)]
struct Slot {
    /// What the register holds, if `run` is the present one.
    value: Value,
    run: u32,
    is_unstored: bool,
}

/// The temporary registers. Most values die within the straight run of code that made them, so a register is loaded
/// only if that run has not met it, and stored only when the block ends.
pub struct Registers<'a> {
    /// Two for each component: its 32-bit and its 16-bit half are separate variables.
    slots: List<'a, Slot>,
    unstored: List<'a, u32>,
    /// How many times paths have joined so far.
    run: u32,
}

impl<'a> Registers<'a> {
    pub fn new(arena: &'a Arena, count: u32) -> Self {
        let unwritten = Slot { value: Value::NONE, run: 0, is_unstored: false };
        Self { slots: arena.filled(unwritten, 8 * count as usize), unstored: arena.list(), run: 0 }
    }

    #[inline]
    fn position(register: u32, component: usize, ty: TypeId) -> usize {
        8 * register as usize + 2 * component + usize::from(is_narrow(ty))
    }

    /// What a component holds, in some type as wide as `ty`.
    #[inline]
    pub fn read(&mut self, code: &mut Emitter<'_, '_>, register: u32, component: usize, ty: TypeId) -> Value {
        let position = Self::position(register, component, ty);
        let slot = &mut self.slots[position];
        if slot.run != self.run {
            let number = code.int32(position as u32 / 2);
            (slot.value, slot.run) = (code.emit(Row::dx(DxOp::TEMP_REG_LOAD, ty), &[number]), self.run);
        } else if slot.value == Value::NONE {
            slot.value = code.scalar(ty, 0);
        }
        slot.value
    }

    #[inline]
    pub fn write(&mut self, register: u32, component: usize, value: Value, ty: TypeId) {
        let position = Self::position(register, component, ty);
        let old = std::mem::replace(&mut self.slots[position], Slot { value, run: self.run, is_unstored: true });
        if !old.is_unstored {
            self.unstored.push(position as u32);
        }
    }

    /// Stores what was written. The block ends next.
    pub fn store(&mut self, code: &mut Emitter<'_, '_>) {
        for position in self.unstored.drain(..) {
            let slot = &mut self.slots[position as usize];
            slot.is_unstored = false;
            let number = code.int32(position / 2);
            code.effect(DxOp::TEMP_REG_STORE, &[number, slot.value]);
        }
    }

    /// Whether nothing waits to be stored.
    pub fn is_settled(&self) -> bool {
        self.unstored.is_empty()
    }

    /// Forgets what the registers hold, since another path leads here too.
    pub fn forget(&mut self) {
        self.run += 1;
    }
}

/// An indexable temporary.
#[derive(Clone, Copy)]
pub struct Array {
    rows: u32,
    columns: u32,
    /// The stack slots of its 32-bit and its 16-bit half, once they are used.
    halves: [Value; 2],
}

impl Lowering<'_, '_> {
    /// The number of the temporary register that `operand` names.
    #[inline]
    pub(super) fn temporary(&self, operand: &Operand<'_>) -> Result<u32> {
        let is_declared = operand.words[0] < self.interface.temporaries;
        if is_declared { Ok(operand.words[0]) } else { Err(Error::damaged("a register is not declared")) }
    }

    pub(super) fn declare_array(&mut self, it: &Instruction<'_>) -> Result<()> {
        let [number, rows, columns] = [0, 1, 2].map(|index| it.rest.get(index));
        if !(1..=MAX_REGISTERS).contains(&rows) || !(1..=4).contains(&columns) {
            return Err(Error::damaged("an array of registers is empty, or past the limit of 4,096"));
        }
        if self.arrays.get(&number).is_none_or(|known| (known.rows, known.columns) != (rows, columns)) {
            self.arrays.insert(number, Array { rows, columns, halves: [Value::NONE; 2] });
        }
        Ok(())
    }

    /// The half of an array that holds `ty`, the index of the row's first element, and the components that it has.
    fn array_row(&mut self, operand: &Operand<'_>, ty: TypeId) -> Result<(Value, Value, u8)> {
        let row = self.index(operand, 1)?;
        let array = self.arrays.get_mut(&operand.words[0]).ok_or_else(|| Error::damaged("an array is not declared"))?;
        let half = &mut array.halves[usize::from(is_narrow(ty))];
        if *half == Value::NONE {
            let module = &mut *self.code.module;
            let ty = module.types.intern(Type::Array { element: ty, len: (array.rows * array.columns).into() });
            let row = Row::new(Op::Alloca, module.pointer_type(ty, 0)).with(Allocation { ty, align: Align::of(4) });
            let one = self.code.int32(1);
            *half = self.code.emit_first(row, &[one]);
        }
        Ok((*half, self.code.with_constant(Op::Mul, row, array.columns), (1 << array.columns) - 1))
    }

    pub(super) fn read_array(&mut self, operand: &Operand<'_>, components: u8) -> Result<Lanes> {
        let ty = element_type(operand);
        let (array, first, present) = self.array_row(operand, ty)?;
        let mut values = [self.code.scalar(ty, 0); 4];
        for component in lanes(components & present) {
            let index = self.code.with_constant(Op::Add, first, component as u32);
            values[component] = self.code.load(array, index, ty);
        }
        // A small integer is kept by its bits, and is to be widened as an integer.
        if let Some(narrow) = super::operands::narrow_type(operand.precision) {
            lanes(components).for_each(|lane| values[lane] = self.code.retype(values[lane], narrow, false));
        }
        Ok(values)
    }

    pub(super) fn write_array(&mut self, operand: &Operand<'_>, values: Lanes) -> Result<()> {
        let ty = element_type(operand);
        let (array, first, present) = self.array_row(operand, ty)?;
        for component in lanes(operand.mask & present) {
            let index = self.code.with_constant(Op::Add, first, component as u32);
            let value = self.code.retype(values[component], ty, false);
            self.code.store(array, index, value);
        }
        Ok(())
    }

    pub(super) fn read_table(&mut self, operand: &Operand<'_>, components: u8) -> Result<Lanes> {
        let (row, words, mut values) = (self.index(operand, 0)?, self.interface.table, NO_LANES);
        let known_row = self.code.bits(row).or((words.iter().len() == 0).then_some(0));
        if let Some(row) = known_row {
            return Ok([0, 1, 2, 3].map(|lane| self.code.int32(words.get((row as usize).saturating_mul(4) | lane))));
        }
        if self.common.table == GlobalId::NONE {
            self.common.table = self.add_table();
        }
        // Direct3D reads zero past the end, where DXIL's load is undefined. So the table ends in a row of zeros.
        let zeros = self.code.int32(words.iter().len().div_ceil(4) as u32);
        let row = self.code.read(DxOp::UMIN, TypeId::I32, &[row, zeros]);
        let (table, first) = (self.code.address_of(self.common.table), self.code.with_constant(Op::Mul, row, 4));
        for component in lanes(components) {
            let index = self.code.with_constant(Op::Add, first, component as u32);
            values[component] = self.code.load(table, index, TypeId::F32);
        }
        Ok(values)
    }

    /// The elements are floats whatever they hold: some drivers misread a table of integers.
    fn add_table(&mut self) -> GlobalId {
        let module = &mut *self.code.module;
        let table = self.interface.table;
        let words = (0..table.iter().len().next_multiple_of(4) + 4).map(|index| table.get(index));
        let words = words.map(|word| module.constants.scalar(TypeId::F32, word.into()));
        let words = module.arena.collect(words);
        let ty = module.types.intern(Type::Array { element: TypeId::F32, len: words.len() as u64 });
        let content = module.constants.constant(Row::new(Op::Aggregate, ty), &words);
        let table = module.add_variable(b"icb", 0, content);
        module.globals[table].align = Align::of(4);
        if let GlobalKind::Variable { is_constant, .. } = &mut module.globals[table].kind {
            *is_constant = true;
        }
        table
    }
}

fn element_type(operand: &Operand<'_>) -> TypeId {
    if super::operands::narrow_type(operand.precision).is_some() { TypeId::F16 } else { TypeId::F32 }
}
