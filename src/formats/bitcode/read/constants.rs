//! Reads a block of constants, the module's or a function's.

use super::{Fields, Reader, cast, malformed, missing, numbered, unknown};
use crate::arena::List;
use crate::error::{Error, Result};
use crate::formats::bitcode::codes::{binary_op, constant, decode_flags, decode_gep_flags, decode_signed};
use crate::formats::bitstream::{BlockInfo, Record, SubBlock};
use crate::formats::limits;
use crate::ir::{
    Detail, Flags, MAX_NESTING, Op, PostOrder, Predicate, Row, Table, Type, TypeId, Types, Value, Values, define_id,
};

define_id! {
    /// A position among the constants of one block.
    Slot
}

/// A constant with operands. They may come later in the block, so it is made at the block's end.
#[derive(Clone, Copy)]
struct Compound<'a> {
    row: Row,
    operands: &'a [u64],
}

/// Reads constants into a value table.
pub(super) struct ConstantReader<'r, 'a> {
    pub types: &'r Types<'a>,
    pub type_numbers: &'r [TypeId],
    pub table: &'r mut Values<'a>,
    /// The row of each value number. The block's constants are appended.
    pub numbers: &'r mut List<'a, Value>,
}

impl<'a> Reader<'a> {
    pub(super) fn read_module_constants(&mut self, block: &SubBlock<'a>, info: &BlockInfo<'a>) -> Result<()> {
        let (types, table) = (&self.module.types, &mut self.module.constants);
        let reader = ConstantReader { types, type_numbers: &self.types, table, numbers: &mut self.values };
        reader.read(block, info, |_, number| Err(missing("value", number)))?;
        self.module.constants.rows_of(Op::BlockAddress).next().map_or(Ok(()), |_| Err(foreign_block()))
    }
}

impl<'a> ConstantReader<'_, 'a> {
    /// `import` gives the row of an earlier value that has none in this table yet.
    pub fn read(
        mut self,
        block: &SubBlock<'a>,
        info: &BlockInfo<'a>,
        import: impl FnMut(&mut Values<'a>, u64) -> Result<Value>,
    ) -> Result<()> {
        let first = self.numbers.len();
        let mut compounds = Table::new(self.table.arena);
        let mut ty = TypeId::I32;
        self.table.reserve_constants((block.size() / 3).min(limits::VALUES.most));
        block.read_records(info, |record| {
            if record.code == constant::SET_TYPE {
                ty = numbered(self.type_numbers, Fields::of(record).next()?, "type")?;
            } else if let Some(value) = self.read_leaf(record, ty)? {
                self.numbers.push(value);
            } else {
                compounds.grow(self.numbers.len() - first, None);
                compounds.push(Some(self.read_compound(record, ty)?));
                self.numbers.push(Value::NONE);
            }
            limits::VALUES.check(self.numbers.len())
        })?;
        if compounds.is_empty() {
            return Ok(());
        }
        self.make_compounds(first, &compounds, import).map_err(|error| error.at(block.place()))
    }

    /// Reads a constant that refers to no other.
    #[inline]
    fn read_leaf(&mut self, record: Record<'_, 'a>, ty: TypeId) -> Result<Option<Value>> {
        let mut fields = Fields::of(record);
        Ok(Some(match record.code {
            constant::NULL => self.table.zero(self.types, ty),
            constant::UNDEF => self.table.undef(ty),
            constant::POISON => self.table.constant(Row::new(Op::Poison, ty), &[]),
            constant::INTEGER => self.scalar(ty, decode_signed(fields.next()?) as u64)?,
            constant::FLOAT => self.scalar(ty, fields.next()?)?,
            constant::DATA | constant::STRING | constant::C_STRING => {
                let elements = record.fields.iter().copied().chain((record.code == constant::C_STRING).then_some(0));
                let element = self.types.member(ty, 0).ok_or_else(|| malformed("a data constant"))?;
                let mut members = self.table.arena.list_for(record.fields.len() + 1);
                for bits in elements {
                    members.push(self.scalar(element, bits)?);
                }
                self.table.constant(Row::new(Op::Aggregate, ty), &members)
            }
            _ => return Ok(None),
        }))
    }

    #[inline]
    fn scalar(&mut self, ty: TypeId, bits: u64) -> Result<Value> {
        match self.types.scalar(ty) {
            Some(scalar) => Ok(self.table.scalar(ty, bits & scalar.mask())),
            None => match self.types[ty] {
                Type::BFloat => Ok(self.table.scalar(ty, bits & 0xffff)),
                Type::Int(_) | Type::WideFloat(_) => Err(Error::unsupported("a constant wider than 64 bits")),
                Type::Vector { .. } => Err(Error::unsupported("a vector constant held as one number")),
                _ => Err(malformed("a number")),
            },
        }
    }

    fn read_compound(&self, record: Record<'_, 'a>, ty: TypeId) -> Result<Compound<'a>> {
        let (mut fields, arena) = (Fields::of(record), self.table.arena);
        let (row, operands) = match record.code {
            constant::AGGREGATE => (Row::new(Op::Aggregate, ty), arena.copy(record.fields)),
            constant::BINARY => {
                let op = binary_op(fields.next()?, self.types.has_float_lanes(ty));
                let op = op.ok_or_else(|| malformed("a constant expression"))?;
                let operands = arena.copy(&fields.take::<2>()?);
                (Row::new(op, ty).flagged(decode_flags(op, fields.optional())), operands)
            }
            constant::CAST => {
                let [op, _, source] = fields.take()?;
                (Row::new(cast(op)?, ty), arena.copy(&[source]))
            }
            constant::GEP | constant::IN_BOUNDS_GEP => {
                let source = match *record.fields {
                    [base, _, ..] if record.fields.len().is_multiple_of(2) => {
                        let base = numbered(self.type_numbers, base, "type")?;
                        self.types.pointee(base).ok_or_else(|| malformed("a constant expression"))?
                    }
                    _ => numbered(self.type_numbers, fields.next()?, "type")?,
                };
                let flags = if record.code == constant::GEP { Flags::empty() } else { Flags::IN_BOUNDS };
                let operands = arena.slice(fields.0.chunks_exact(2).map(|typed| typed[1]));
                (Row::new(Op::Gep, ty).with(source).flagged(flags), operands)
            }
            constant::FLAGGED_GEP => {
                let [source, flags] = fields.take()?;
                let row = Row::new(Op::Gep, ty).with(numbered(self.type_numbers, source, "type")?);
                (row.flagged(decode_gep_flags(flags)), arena.slice(fields.0.chunks_exact(2).map(|typed| typed[1])))
            }
            constant::UNARY => (Row::new(Op::FNeg, ty), arena.copy(&fields.take::<2>()?[1..])),
            constant::EXTRACT_ELEMENT => {
                let [_, vector, _, index] = fields.take()?;
                (Row::new(Op::ExtractElement, ty), arena.copy(&[vector, index]))
            }
            constant::INSERT_ELEMENT => {
                let [vector, element, _, index] = fields.take()?;
                (Row::new(Op::InsertElement, ty), arena.copy(&[vector, element, index]))
            }
            constant::SHUFFLE_VECTOR => (Row::new(Op::ShuffleVector, ty), arena.copy(&fields.take::<3>()?)),
            constant::RESIZING_SHUFFLE => (Row::new(Op::ShuffleVector, ty), arena.copy(&fields.take::<4>()?[1..])),
            // The detail is the block's number, until the function's reader makes a target of it.
            constant::BLOCK_ADDRESS => {
                let [_, function, block] = fields.take()?;
                (Row::new(Op::BlockAddress, ty).with(Detail(block)), arena.copy(&[function]))
            }
            constant::SELECT => (Row::new(Op::Select, ty), arena.copy(&fields.take::<3>()?)),
            constant::COMPARE => {
                let [_, left, right, predicate] = fields.take()?;
                (comparison(predicate, ty)?, arena.copy(&[left, right]))
            }
            other => return Err(unknown("constant", other)),
        };
        Ok(Compound { row, operands })
    }

    /// Makes each compound after its operands.
    fn make_compounds(
        &mut self,
        first: usize,
        compounds: &Table<'a, Slot, Option<Compound<'a>>>,
        mut import: impl FnMut(&mut Values<'a>, u64) -> Result<Value>,
    ) -> Result<()> {
        let arena = self.table.arena;
        let slot_of = |number: u64| {
            let slot = number.checked_sub(first as u64).filter(|&slot| slot < compounds.len() as u64)?;
            Some(Slot(slot as u32))
        };
        let mut walk = PostOrder::new(arena, compounds.len());
        for root in compounds.ids() {
            walk.visit(root, |slot, n| Some(slot_of(*compounds[slot]?.operands.get(n)?).unwrap_or(slot)));
        }
        let (mut depths, mut operands) = (Table::filled(arena, 0, compounds.len()), arena.list());
        for &slot in &walk.order {
            let Some(compound) = compounds[slot] else { continue };
            operands.clear();
            for &number in compound.operands {
                operands.push(match numbered(self.numbers, number, "value")?.some() {
                    Some(known) => known,
                    None if slot_of(number).is_some() => return Err(Error::damaged("a constant holds itself")),
                    None => import(self.table, number)?,
                });
                depths[slot] = depths[slot].max(1 + slot_of(number).map_or(0, |inner| depths[inner]));
            }
            // A function's constants can hold the module's, so each gets half of the limit.
            if depths[slot] > MAX_NESTING / 2 {
                return Err(Error::damaged(format!("a constant nests past the limit of {}", MAX_NESTING / 2)));
            }
            if !operands.iter().all(|&operand| self.table.is_constant(operand)) {
                return Err(Error::damaged("a constant holds a value that is not constant"));
            }
            self.numbers[first + slot.0 as usize] = self.table.constant(compound.row, &operands);
        }
        Ok(())
    }
}

#[cold]
pub(super) fn foreign_block() -> Error {
    Error::unsupported("the address of a block outside its function")
}

/// The row of an `icmp` or `fcmp`.
#[inline]
pub(super) fn comparison(predicate: u64, ty: TypeId) -> Result<Row> {
    let predicate = Predicate::from_code(predicate).ok_or_else(|| missing("predicate", predicate))?;
    Ok(Row::new(if predicate.is_float() { Op::FCmp } else { Op::ICmp }, ty).with(predicate))
}
