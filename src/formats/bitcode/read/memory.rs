//! Reads the record of an instruction that makes or touches memory.

use super::function::FunctionReader;
use super::{Fields, address_space, malformed, missing, unknown};
use crate::error::{Error, Result};
use crate::formats::bitcode::codes::{ALLOCA_ALIGN, ALLOCA_EXPLICIT_TYPE, inst};
use crate::ir::{Access, Align, Allocation, Flags, Op, Ordering, RmwOp, Row, Type, TypeId};

impl FunctionReader<'_, '_> {
    pub(super) fn read_memory(&mut self, code: u32, fields: &mut Fields<'_>) -> Result<Row> {
        Ok(match code {
            inst::ALLOCA => {
                let [ty, count_ty, count, bits] = fields.take()?;
                let count = self.absolute(count as u32, self.file.ty(count_ty)?);
                self.operands.push(count);
                let ty =
                    if bits & ALLOCA_EXPLICIT_TYPE != 0 { self.file.ty(ty)? } else { self.pointee(self.file.ty(ty)?)? };
                if bits & !(ALLOCA_EXPLICIT_TYPE | ALLOCA_ALIGN) != 0 {
                    return Err(Error::unsupported("an inalloca or swifterror stack slot"));
                }
                let align = Align::from_code(bits & 31 | bits >> 8 << 5).ok_or_else(|| malformed("an alignment"))?;
                let space = if fields.is_empty() { self.stack_space } else { address_space(fields.next()?)? };
                Row::new(Op::Alloca, self.file.module.pointer_type(ty, space)).with(Allocation { ty, align })
            }
            inst::LOAD | inst::ATOMIC_LOAD => {
                let pointer = self.push_typed(fields)?;
                let states_type = fields.0.len() % 2 == 1;
                let ty = if states_type { self.file.ty(fields.next()?)? } else { self.pointee(pointer)? };
                self.read_access(Row::new(Op::Load, ty), fields)?
            }
            inst::STORE | inst::ATOMIC_STORE => {
                self.push_typed(fields)?;
                self.push_typed(fields)?;
                self.read_access(Row::new(Op::Store, TypeId::VOID), fields)?
            }
            inst::ATOMIC_RMW | inst::OLD_ATOMIC_RMW => {
                let ty = self.push_address_and_value(fields, code == inst::ATOMIC_RMW)?;
                let [operation, is_volatile] = fields.take()?;
                let operation = RmwOp::from_code(operation).ok_or_else(|| missing("atomic operation", operation))?;
                let access = self.read_atomic(fields)?;
                Row::new(Op::AtomicRmw, ty)
                    .with(Access { operation, align: optional_align(fields)?, ..access })
                    .flagged(volatile(is_volatile))
            }
            inst::CMPXCHG | inst::OLD_CMPXCHG => self.read_compare_exchange(code, fields)?,
            inst::FENCE => Row::new(Op::Fence, TypeId::VOID).with(self.read_atomic(fields)?),
            other => return Err(unknown("instruction", other)),
        })
    }

    fn read_compare_exchange(&mut self, code: u32, fields: &mut Fields<'_>) -> Result<Row> {
        let ty = self.push_address_and_value(fields, code == inst::CMPXCHG)?;
        self.push(fields, ty)?;
        let (flags, access) = (volatile(fields.next()?), self.read_atomic(fields)?);
        let failure = match access.ordering {
            _ if !fields.is_empty() => read_ordering(fields)?,
            Ordering::RELEASE => Ordering::MONOTONIC,
            Ordering::ACQUIRE_RELEASE => Ordering::ACQUIRE,
            same => same,
        };
        let pair = Type::Struct { name: None, fields: self.body.arena.copy(&[ty, TypeId::I1]), is_packed: false };
        let row = Row::new(Op::CmpXchg, self.file.module.types.intern(pair))
            .with(Access { failure, ..access })
            .flagged(flags);
        if !fields.is_empty() {
            let row = row.flagged(if fields.next()? != 0 { Flags::WEAK } else { Flags::empty() });
            return Ok(row.with(Access { failure, align: optional_align(fields)?, ..access }));
        }
        // Without the `weak` field, the record means the old instruction, which gave only the value.
        let operands = [self.operands[0], self.operands[1], self.operands[2]];
        let pair = self.add_unnumbered(row, &operands);
        self.operands.clear();
        self.operands.push(pair);
        Ok(Row::new(Op::ExtractValue, ty).with(self.body.add_path(&[0])))
    }

    /// Takes the first two operands of an atomic instruction, and returns the type of the second.
    fn push_address_and_value(&mut self, fields: &mut Fields<'_>, states_type: bool) -> Result<TypeId> {
        let pointer = self.push_typed(fields)?;
        if states_type {
            return self.push_typed(fields);
        }
        let ty = self.pointee(pointer)?;
        self.push(fields, ty).map(|()| ty)
    }

    /// Completes the row of a load or store.
    #[inline]
    fn read_access(&self, row: Row, fields: &mut Fields<'_>) -> Result<Row> {
        let (align, flags) = (fields.align()?, volatile(fields.next()?));
        let access =
            if fields.is_empty() { Access::plain(align) } else { Access { align, ..self.read_atomic(fields)? } };
        Ok(row.with(access).flagged(flags))
    }

    fn read_atomic(&self, fields: &mut Fields<'_>) -> Result<Access> {
        let (ordering, scope) = (read_ordering(fields)?, fields.next()?);
        // To LLVM, a scope that has no name is the whole system.
        let scope = if scope < self.file.module.sync_scopes.len() as u64 { scope as u8 } else { 1 };
        Ok(Access { ordering, scope, ..Access::plain(Align(0)) })
    }

    fn pointee(&self, pointer: TypeId) -> Result<TypeId> {
        self.file.module.types.pointee(pointer).ok_or_else(|| Error::damaged("an address is no pointer"))
    }
}

fn optional_align(fields: &mut Fields<'_>) -> Result<Align> {
    if fields.is_empty() { Ok(Align(0)) } else { fields.align() }
}

fn read_ordering(fields: &mut Fields<'_>) -> Result<Ordering> {
    let code = fields.next()?;
    Ordering::from_code(code).filter(|&it| it != Ordering::NOT_ATOMIC).ok_or_else(|| missing("atomic ordering", code))
}

fn volatile(field: u64) -> Flags {
    if field != 0 { Flags::VOLATILE } else { Flags::empty() }
}
