//! Writes the record of one instruction.

use super::abbreviations;
use super::function::FunctionWriter;
use crate::formats::bitcode::codes::{
    ALLOCA_EXPLICIT_TYPE, binary_code, call, cast_code, encode_flags, encode_gep_flags, encode_signed, inst,
};
use crate::ir::{Flags, Op, Ordering, Row, TailCall, Type, TypeId, Value};

impl FunctionWriter<'_, '_> {
    /// The common kinds go straight to the stream. The others, and any whose first operand comes later and so needs
    /// its type stated, are gathered as fields first.
    #[inline(always)]
    pub(super) fn write_instruction(&mut self, inst: Value) {
        let (body, numbering) = (self.body, self.out.numbering);
        let (row, operands) = (body.row(inst), body.operands(inst));
        match *operands {
            [left, right] if row.op.is_binary() && self.is_defined(left) => {
                let (left, right, code) = (self.distance(left), self.distance(right), binary_code(row.op));
                match encode_flags(row.op, row.flags) {
                    0 => self.out.stream.abbreviated(abbreviations::BINARY, [left, right, code]),
                    flags @ ..128 => {
                        self.out.stream.abbreviated(abbreviations::FLAGGED_BINARY, [left, right, code, flags])
                    }
                    _ => self.write_less_common(inst),
                }
            }
            _ if row.op == Op::Dx => {
                let dx = row.dx_call();
                let signature = numbering.ty(self.out.module.globals[dx.declaration].ty);
                let (callee, opcode) =
                    (self.next - numbering.global(dx.declaration), self.distance(self.local.opcodes[dx.op]));
                let (next, numbers) = (self.next, &self.numbers);
                let head =
                    self.out.stream.record_run(inst::CALL, 5 + operands.len()).small_field(dx.attributes.0.into());
                let head = head.constant_field::<{ call::EXPLICIT_TYPE }>().field(signature).field(callee.into());
                head.field(opcode).fields(operands, |argument| next.wrapping_sub(numbers[argument]).into()).end();
            }
            [whole] if row.op == Op::ExtractValue && self.is_defined(whole) && body.path(inst).len() == 1 => {
                let (whole, index) = (self.distance(whole), body.path(inst)[0].into());
                self.out.stream.record_run(inst::EXTRACT_VALUE, 2).field(whole).small_field(index).end();
            }
            [source] if row.op.is_cast() && row.flags.is_empty() && self.is_defined(source) => {
                let fields = [self.distance(source), numbering.ty(row.ty), cast_code(row.op)];
                self.out.stream.abbreviated(abbreviations::CAST, fields);
            }
            _ if row.op == Op::Phi => self.write_phi(inst),
            _ if row.op == Op::Br => {
                let (targets, next, numbers) = (body.targets(inst), self.next, &self.numbers);
                let run = self.out.stream.record_run(inst::BR, targets.len() + operands.len());
                let run = run.fields(targets, |block| block.0.into());
                run.fields(operands, |condition| next.wrapping_sub(numbers[condition]).into()).end();
            }
            _ => self.write_less_common(inst),
        }
    }

    #[inline(always)]
    fn write_phi(&mut self, phi: Value) {
        let (body, numbering) = (self.body, self.out.numbering);
        let flags = Some(encode_flags(Op::Phi, body.flags(phi))).filter(|&flags| flags != 0);
        let count = 1 + 2 * body.operands(phi).len() + flags.as_slice().len();
        self.out.stream.record_run(inst::PHI, count).field(numbering.ty(body.ty(phi))).end();
        for (block, input) in body.incoming(phi) {
            let distance = encode_signed(i64::from(self.next) - i64::from(self.numbers[input]));
            self.out.stream.run().field(distance).field(block.0.into()).end();
        }
        flags.into_iter().for_each(|flags| self.out.stream.field(flags));
    }

    #[inline(never)]
    fn write_less_common(&mut self, inst: Value) {
        let (body, numbering) = (self.body, self.out.numbering);
        let (row, operands) = (body.row(inst), body.operands(inst));
        self.fields.clear();
        let code = match (row.op, operands) {
            (op, &[left, right]) if op.is_binary() || op == Op::ICmp || op == Op::FCmp => {
                self.push_typed(left);
                self.push(right);
                self.fields.push(if op.is_binary() { binary_code(op) } else { row.predicate().code() });
                self.push_flags(row);
                if op.is_binary() { inst::BINARY } else { inst::COMPARE }
            }
            (op, &[source]) if op.is_cast() => {
                self.push_typed(source);
                self.fields.extend([numbering.ty(row.ty), cast_code(op)]);
                self.push_flags(row);
                inst::CAST
            }
            (Op::Select, &[condition, if_true, if_false]) => {
                self.push_typed(if_true);
                self.push(if_false);
                self.push_typed(condition);
                self.push_flags(row);
                inst::SELECT
            }
            (Op::Gep, _) => {
                operands.iter().for_each(|&operand| self.push_typed(operand));
                let head = [encode_gep_flags(row.flags, self.out.module.dialect), numbering.ty(row.source_type())];
                let (stream, fields) = (&mut self.out.stream, self.fields.iter().copied());
                return match head {
                    [0 | 1, _] => stream.abbreviated_array(abbreviations::GEP, head, fields),
                    _ => stream.abbreviated_array(abbreviations::FLAGGED_GEP, head, fields),
                };
            }
            (Op::FNeg, &[source]) => {
                self.push_typed(source);
                self.fields.push(0);
                self.push_flags(row);
                inst::UNARY
            }
            (Op::Freeze, &[source]) => {
                self.push_typed(source);
                inst::FREEZE
            }
            (Op::ExtractValue | Op::InsertValue, _) => {
                operands.iter().for_each(|&operand| self.push_typed(operand));
                self.fields.extend(body.path(inst).iter().map(|&index| u64::from(index)));
                if row.op == Op::ExtractValue { inst::EXTRACT_VALUE } else { inst::INSERT_VALUE }
            }
            (Op::ExtractElement, &[vector, index]) => {
                self.push_typed(vector);
                self.push_typed(index);
                inst::EXTRACT_ELEMENT
            }
            (Op::InsertElement | Op::ShuffleVector, &[vector, second, last]) => {
                self.push_typed(vector);
                self.push(second);
                self.push_typed(last);
                if row.op == Op::InsertElement { inst::INSERT_ELEMENT } else { inst::SHUFFLE_VECTOR }
            }
            (Op::DebugRecord, _) => return,
            (Op::Call, &[ref arguments @ .., callee]) => self.gather_call(row, arguments, callee),
            (op, _) if op.is_terminator() => self.gather_terminator(inst),
            (Op::Alloca, &[count]) => self.gather_alloca(row, count),
            _ => self.gather_memory(row, operands),
        };
        match (code, &self.fields[..]) {
            (inst::LOAD, &[pointer, ty, align, is_volatile]) => {
                self.out.stream.abbreviated(abbreviations::LOAD, [pointer, ty, align, is_volatile]);
            }
            (inst::STORE, &[pointer, value, align, is_volatile]) if !self.out.module.is_dxil() => {
                self.out.stream.abbreviated(abbreviations::STORE, [pointer, value, align, is_volatile]);
            }
            (inst::RET, []) => self.out.stream.abbreviated(abbreviations::RET_VOID, []),
            (inst::RET, &[value]) => self.out.stream.abbreviated(abbreviations::RET_VALUE, [value]),
            (inst::UNREACHABLE, _) => self.out.stream.abbreviated(abbreviations::UNREACHABLE, []),
            (code, fields) => self.out.stream.record(code, fields),
        }
    }

    fn gather_call(&mut self, row: Row, arguments: &[Value], callee: Value) -> u32 {
        let info = row.call();
        let tail = match info.tail {
            TailCall::May => call::TAIL,
            TailCall::Must => call::TAIL | call::MUST_TAIL,
            TailCall::Never => call::NO_TAIL,
            TailCall::No => 0,
        };
        let bits = u64::from(info.convention) << 1 | tail | call::EXPLICIT_TYPE;
        self.fields.extend([info.attributes.0.into(), bits]);
        if row.flags.intersects(Flags::FAST_MATH) && !self.out.module.is_dxil() {
            self.fields[1] |= call::FAST_MATH;
            self.push_flags(row);
        }
        self.fields.push(self.out.numbering.ty(info.signature));
        self.push_typed(callee);
        let fixed_count = match self.out.module.types[info.signature] {
            Type::Function { parameters, .. } => parameters.len(),
            _ => 0,
        };
        let (fixed, variable) = arguments.split_at(fixed_count);
        fixed.iter().for_each(|&argument| self.push(argument));
        variable.iter().for_each(|&argument| self.push_typed(argument));
        inst::CALL
    }

    fn gather_terminator(&mut self, terminator: Value) -> u32 {
        let body = self.body;
        let mut targets = body.targets(terminator).iter().map(|block| u64::from(block.0));
        match (body.op(terminator), body.operands(terminator)) {
            (Op::Ret, value) => {
                value.iter().for_each(|&value| self.push_typed(value));
                inst::RET
            }
            (op @ (Op::Switch | Op::IndirectBr), &[selector, ref cases @ ..]) => {
                self.fields.push(self.out.numbering.ty(body.ty(selector)));
                self.push(selector);
                for &case in cases {
                    self.fields.extend(targets.next().into_iter().chain([self.numbers[case].into()]));
                }
                self.fields.extend(targets);
                if op == Op::Switch { inst::SWITCH } else { inst::INDIRECT_BR }
            }
            _ => inst::UNREACHABLE,
        }
    }

    fn gather_alloca(&mut self, row: Row, count: Value) -> u32 {
        let (module, numbering, allocation) = (self.out.module, self.out.numbering, row.allocation());
        let bits = u64::from(allocation.align.0 & 31) | u64::from(allocation.align.0 >> 5) << 8 | ALLOCA_EXPLICIT_TYPE;
        let types = [allocation.ty, self.body.ty(count)].map(|ty: TypeId| numbering.ty(ty));
        self.fields.extend([types[0], types[1], self.numbers[count].into(), bits]);
        let space = module.types.space(row.ty).filter(|&space| !module.is_dxil() && space != numbering.stack_space);
        self.fields.extend(space.map(u64::from));
        inst::ALLOCA
    }

    fn gather_memory(&mut self, row: Row, operands: &[Value]) -> u32 {
        let (numbering, access) = (self.out.numbering, row.access());
        let (align, is_volatile) = (u64::from(access.align.0), u64::from(row.flags.contains(Flags::VOLATILE)));
        let (atomic, is_modern) = ([access.ordering.code(), access.scope.into()], !self.out.module.is_dxil());
        match (row.op, operands) {
            (Op::Load | Op::Store, _) => {
                operands.iter().for_each(|&operand| self.push_typed(operand));
                let is_load = row.op == Op::Load;
                self.fields.extend(is_load.then(|| numbering.ty(row.ty)));
                self.fields.extend([align, is_volatile]);
                if access.ordering == Ordering::NOT_ATOMIC {
                    return if is_load { inst::LOAD } else { inst::STORE };
                }
                self.fields.extend(atomic);
                if is_load { inst::ATOMIC_LOAD } else { inst::ATOMIC_STORE }
            }
            (Op::AtomicRmw, &[pointer, value]) => {
                self.push_typed(pointer);
                if is_modern {
                    self.push_typed(value)
                } else {
                    self.push(value)
                }
                self.fields.extend([access.operation.code(), is_volatile, atomic[0], atomic[1]]);
                self.fields.extend(is_modern.then_some(align));
                if is_modern { inst::ATOMIC_RMW } else { inst::OLD_ATOMIC_RMW }
            }
            (Op::CmpXchg, &[pointer, expected, new]) => {
                self.push_typed(pointer);
                self.push_typed(expected);
                self.push(new);
                let is_weak = row.flags.contains(Flags::WEAK).into();
                self.fields.extend([is_volatile, atomic[0], atomic[1], access.failure.code(), is_weak]);
                self.fields.extend(is_modern.then_some(align));
                inst::CMPXCHG
            }
            (Op::Fence, []) => {
                self.fields.extend(atomic);
                inst::FENCE
            }
            (op, _) => unreachable!("there is no {} with {} operands", op.name(), operands.len()),
        }
    }

    #[inline(always)]
    fn is_defined(&self, value: Value) -> bool {
        self.numbers[value] < self.next
    }

    #[inline(always)]
    fn distance(&self, value: Value) -> u64 {
        self.next.wrapping_sub(self.numbers[value]).into()
    }

    #[inline]
    fn push(&mut self, operand: Value) {
        self.fields.push(self.distance(operand));
    }

    /// Pushes an operand, and its type if a reader cannot know it yet.
    #[inline]
    fn push_typed(&mut self, operand: Value) {
        self.push(operand);
        if !self.is_defined(operand) {
            self.fields.push(self.out.numbering.ty(self.body.ty(operand)));
        }
    }

    /// Some readers refuse a flags field that is there but zero.
    #[inline]
    fn push_flags(&mut self, row: Row) {
        let flags = encode_flags(row.op, row.flags);
        if flags != 0 {
            self.fields.push(flags);
        }
    }
}
