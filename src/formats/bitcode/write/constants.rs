//! Writes a block of constants, the module's or a function's.

use super::{ModuleWriter, abbreviations};
use crate::arena::List;
use crate::formats::bitcode::codes::{
    binary_code, block, cast_code, constant, encode_flags, encode_gep_flags, encode_signed,
};
use crate::ir::{Body, Op, Scalar, Table, Type, TypeId, Types, Value, Values};

/// Whether `constant` is an array or vector that is written as one record of numbers. LLVM 3.7 has no such record
/// for `half`.
pub(super) fn is_data(types: &Types<'_>, table: &Values<'_>, constant: Value) -> bool {
    let (Type::Array { element, .. } | Type::Vector { element, .. }) = types[table.ty(constant)] else { return false };
    matches!(element, TypeId::I8 | TypeId::I16 | TypeId::I32 | TypeId::I64 | TypeId::F32 | TypeId::F64)
        && table.op(constant) == Op::Aggregate
        && !table.operands(constant).is_empty()
        && table.operands(constant).iter().all(|&member| table.op(member) == Op::Scalar)
}

/// Puts constants in the order that DXC writes them in: that of first use, sorted by type and then by falling count of
/// uses, with the integers swapped to the front. An archive need not store a table that is in this order.
pub(super) struct DxcOrder<'r, 'a> {
    types: &'r Types<'a>,
    table: &'r Values<'a>,
    /// What is not to be ordered starts at one, and so is never taken for new.
    use_counts: Table<'a, Value, u32>,
    order: List<'a, Value>,
}

impl<'r, 'a> DxcOrder<'r, 'a> {
    pub fn new(types: &'r Types<'a>, table: &'r Values<'a>, constants: &[Value]) -> Self {
        let mut use_counts = table.side_table(1);
        constants.iter().for_each(|&constant| use_counts[constant] = 0);
        Self { types, table, use_counts, order: table.arena.list_for(constants.len()) }
    }

    #[inline]
    pub fn use_all(&mut self, values: &[Value]) {
        for &value in values {
            self.use_counts[value] += 1;
            if self.use_counts[value] == 1 {
                self.add(value);
            }
        }
    }

    #[inline(never)]
    fn add(&mut self, constant: Value) {
        if !is_data(self.types, self.table, constant) {
            self.use_all(self.table.operands(constant));
        }
        self.order.push(constant);
    }

    /// The order of `constants`. Those that nothing has used count as used last.
    pub fn finish(mut self, constants: &[Value], type_numbers: &Table<'a, TypeId, u32>) -> List<'a, Value> {
        for &constant in constants {
            if self.use_counts[constant] == 0 {
                self.use_all(&[constant]);
            }
        }
        let Self { types, table, use_counts, mut order } = self;
        let rank = |(position, &constant): (usize, &Value)| {
            (
                u64::from(type_numbers[table.ty(constant)]) << 32 | u64::from(!use_counts[constant]),
                position as u32,
                constant.0,
            )
        };
        let mut ranks = table.arena.collect(order.iter().enumerate().map(rank));
        ranks.sort_unstable();
        order.iter_mut().zip(ranks.iter()).for_each(|(constant, rank)| *constant = Value(rank.2));

        let is_integer = |&constant: &Value| {
            let ty =
                if let Type::Vector { element, .. } = types[table.ty(constant)] { element } else { table.ty(constant) };
            matches!(types.scalar(ty), Some(Scalar::Int(_)))
        };
        let mut rest = &mut order[..];
        while let Some(first) = rest.iter().position(|constant| !is_integer(constant))
            && let Some(last) = rest[first..].iter().rposition(is_integer)
        {
            rest.swap(first, first + last);
            rest = &mut rest[first + 1..first + last];
        }
        order
    }
}

impl ModuleWriter<'_, '_> {
    /// Writes `constants`, rows of `table`, whose value numbers `number` gives. `body` is what has that table.
    pub(super) fn write_constants(
        &mut self,
        table: &Values<'_>,
        body: Option<&Body<'_>>,
        constants: &[Value],
        number: impl Fn(Value) -> u64,
    ) {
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
                // DXC leaves its abbreviation unused. With the same bits, an archive shares all code that uses a zero.
                (Op::Zero, _) | (Op::Scalar, 0) if self.module.is_dxil() => stream.record(constant::NULL, &[]),
                (Op::Zero, _) | (Op::Scalar, 0) => stream.abbreviated(abbreviations::NULL, []),
                (Op::Scalar, bits) => match self.module.types.scalar(ty) {
                    Some(int @ Scalar::Int(_)) => {
                        stream.abbreviated(abbreviations::INTEGER, [encode_signed(int.signed(bits))])
                    }
                    _ => stream.record(constant::FLOAT, &[bits]),
                },
                (Op::Poison, _) if !self.module.is_dxil() => stream.record(constant::POISON, &[]),
                (Op::BlockAddress, _) if let Some(body) = body => {
                    let (function, block) = (table.operand(value, 0), body.targets(value)[0].0.into());
                    stream.record(
                        constant::BLOCK_ADDRESS,
                        &[self.numbering.ty(table.ty(function)), number(function), block],
                    );
                }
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
                fields.push(numbering.ty(row.source_type()));
                let flags = encode_gep_flags(row.flags, self.module.dialect);
                fields.extend((flags > 1).then_some(flags));
                fields.extend(operands.iter().copied().flat_map(typed));
                [constant::GEP, constant::IN_BOUNDS_GEP, constant::FLAGGED_GEP][flags.min(2) as usize]
            }
            Op::FNeg => {
                fields.extend([0].into_iter().chain(numbers));
                constant::UNARY
            }
            Op::ExtractElement => {
                fields.extend(operands.iter().copied().flat_map(typed));
                constant::EXTRACT_ELEMENT
            }
            Op::InsertElement => {
                fields.extend(numbers.take(2).chain(typed(operands[2])));
                constant::INSERT_ELEMENT
            }
            Op::ShuffleVector => {
                fields.extend([numbering.ty(table.ty(operands[0]))].into_iter().chain(numbers));
                constant::RESIZING_SHUFFLE
            }
            Op::ICmp | Op::FCmp => {
                fields.extend(typed(operands[0]).into_iter().chain([number(operands[1]), row.predicate().code()]));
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
