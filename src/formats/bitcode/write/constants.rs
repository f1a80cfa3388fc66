//! Writes a block of constants, the module's or a function's.

use super::{ModuleWriter, abbreviations};
use crate::formats::bitcode::codes::{binary_code, block, cast_code, constant, encode_flags, encode_signed};
use crate::ir::{Flags, Op, Scalar, Type, TypeId, Types, Value, Values};

/// Whether `constant` is an array or vector that is written as one record of numbers. LLVM 3.7 has no such record
/// for `half`.
pub(super) fn is_data(types: &Types<'_>, table: &Values<'_>, constant: Value) -> bool {
    let (Type::Array { element, .. } | Type::Vector { element, .. }) = types[table.ty(constant)] else { return false };
    matches!(element, TypeId::I8 | TypeId::I16 | TypeId::I32 | TypeId::I64 | TypeId::F32 | TypeId::F64)
        && table.op(constant) == Op::Aggregate
        && !table.operands(constant).is_empty()
        && table.operands(constant).iter().all(|&member| table.op(member) == Op::Scalar)
}

impl ModuleWriter<'_, '_> {
    /// Writes `constants`, rows of `table`, whose value numbers `number` gives.
    pub(super) fn write_constants(&mut self, table: &Values<'_>, constants: &[Value], number: impl Fn(Value) -> u64) {
        if constants.is_empty() {
            return;
        }
        let block = self.stream.begin_block(block::CONSTANTS, 4);
        let mut current = TypeId::NONE;
        for &value in constants {
            let (ty, stream) = (table.ty(value), &mut self.stream);
            if std::mem::replace(&mut current, ty) != ty {
                stream.abbreviated(abbreviations::SET_TYPE, [self.numbering.ty(ty)]);
            }
            match (table.op(value), table.detail(value).0) {
                (Op::Zero, _) | (Op::Scalar, 0) => stream.abbreviated(abbreviations::NULL, []),
                (Op::Scalar, bits) => match self.module.types.scalar(ty) {
                    Some(int @ Scalar::Int(_)) => {
                        stream.abbreviated(abbreviations::INTEGER, [encode_signed(int.signed(bits))])
                    }
                    _ => stream.record(constant::FLOAT, &[bits]),
                },
                (Op::Undef | Op::Poison, _) => stream.record(constant::UNDEF, &[]),
                _ => self.write_compound(table, value, &number),
            }
        }
        self.stream.end_block(block);
    }

    fn write_compound(&mut self, table: &Values<'_>, value: Value, number: &dyn Fn(Value) -> u64) {
        let (row, operands, numbering) = (table.row(value), table.operands(value), self.numbering);
        let typed = |operand: Value| [numbering.ty(table.ty(operand)), number(operand)];
        let numbers = operands.iter().map(|&operand| number(operand));
        let mut fields = table.arena.list_for(operands.len() * 2 + 2);
        let code = match row.op {
            Op::Aggregate if is_data(&self.module.types, table, value) => {
                fields.extend(operands.iter().filter_map(|&member| table.bits(member)));
                constant::DATA
            }
            Op::Aggregate | Op::Select => {
                fields.extend(numbers);
                if row.op == Op::Select { constant::SELECT } else { constant::AGGREGATE }
            }
            Op::Gep => {
                fields.push(numbering.ty(row.detail.ty()));
                fields.extend(operands.iter().copied().flat_map(typed));
                if row.flags.contains(Flags::IN_BOUNDS) { constant::IN_BOUNDS_GEP } else { constant::GEP }
            }
            Op::ICmp | Op::FCmp => {
                fields
                    .extend(typed(operands[0]).into_iter().chain([number(operands[1]), row.detail.predicate().code()]));
                constant::COMPARE
            }
            op if op.is_cast() => {
                let [ty, source] = typed(operands[0]);
                return self.stream.abbreviated(abbreviations::CONSTANT_CAST, [cast_code(op), ty, source]);
            }
            op => {
                fields.extend([binary_code(op)].into_iter().chain(numbers));
                fields.extend(Some(encode_flags(op, row.flags)).filter(|&flags| flags != 0));
                constant::BINARY
            }
        };
        self.stream.record(code, &fields);
    }
}
