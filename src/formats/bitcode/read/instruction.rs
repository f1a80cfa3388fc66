//! Reads the record of one instruction.

use super::constants::comparison;
use super::function::FunctionReader;
use super::memo::{Key, Operation};
use super::{Fields, cast, malformed};
use crate::error::Result;
use crate::formats::bitcode::codes::{binary_op, call, decode_flags, decode_gep_flags, decode_signed, inst};
use crate::ir::{AttributeList, CallInfo, Detail, DxCall, Op, Row, TailCall, Type, TypeId, Value};

/// The row of the binary operation with this number and flags field, if there is one.
#[inline(always)]
pub(super) fn binary_row(ty: TypeId, is_float: bool, code: u64, flags: u64) -> Option<Row> {
    binary_op(code, is_float).map(|op| Row::new(op, ty).flagged(decode_flags(op, flags)))
}

impl<'a> FunctionReader<'_, 'a> {
    /// Adds the instruction to the value table.
    #[inline(always)]
    pub(super) fn read_instruction(&mut self, code: u32, mut fields: Fields<'_>) -> Result<Value> {
        let fields = &mut fields;
        self.operands.clear();
        let row = match code {
            inst::CALL => return self.read_call(*fields),
            inst::PHI => return self.read_phi(*fields),
            inst::BINARY => {
                let ty = self.push_typed(fields)?;
                self.push(fields, ty)?;
                let is_float = self.file.module.types.has_float_lanes(ty);
                binary_row(ty, is_float, fields.next()?, fields.optional())
                    .ok_or_else(|| malformed("a binary operation"))?
            }
            inst::CAST => {
                self.push_typed(fields)?;
                let [ty, op] = fields.take()?;
                let op = cast(op)?;
                Row::new(op, self.file.ty(ty)?).flagged(decode_flags(op, fields.optional()))
            }
            inst::EXTRACT_VALUE => {
                self.push_typed(fields)?;
                let (path, ty) = self.read_path(self.operands[0], *fields)?;
                Row::new(Op::ExtractValue, ty).with(path)
            }
            inst::COMPARE | inst::OLD_COMPARE => {
                let ty = self.push_typed(fields)?;
                self.push(fields, ty)?;
                let row = comparison(fields.next()?, self.file.module.types.shaped_like(TypeId::I1, ty))?;
                row.flagged(decode_flags(row.op, fields.optional()))
            }
            inst::SELECT => {
                let ty = self.push_typed(fields)?;
                self.push(fields, ty)?;
                self.push_typed(fields)?;
                self.operands.rotate_right(1);
                Row::new(Op::Select, ty).flagged(decode_flags(Op::Select, fields.optional()))
            }
            inst::GEP => {
                let [flags, source] = fields.take()?;
                while !fields.is_empty() {
                    self.push_typed(fields)?;
                }
                let source = self.file.ty(source)?;
                let ty = self.file.module.gep_type(&self.body, source, &self.operands);
                let flags = decode_gep_flags(flags);
                Row::new(Op::Gep, ty.ok_or_else(|| malformed("a getelementptr"))?).with(source).flagged(flags)
            }
            inst::UNARY if !self.file.module.is_dxil() => match (self.push_typed(fields)?, fields.next()?) {
                (ty, 0) => Row::new(Op::FNeg, ty).flagged(decode_flags(Op::FNeg, fields.optional())),
                _ => return Err(malformed("a unary operation")),
            },
            inst::FREEZE if !self.file.module.is_dxil() => Row::new(Op::Freeze, self.push_typed(fields)?),
            inst::INSERT_VALUE => {
                let ty = self.push_typed(fields)?;
                self.push_typed(fields)?;
                Row::new(Op::InsertValue, ty).with(self.read_path(self.operands[0], *fields)?.0)
            }
            inst::EXTRACT_ELEMENT | inst::INSERT_ELEMENT | inst::SHUFFLE_VECTOR => self.read_vector(code, fields)?,
            inst::RET | inst::BR | inst::SWITCH | inst::INDIRECT_BR | inst::UNREACHABLE => {
                self.read_terminator(code, fields)?
            }
            _ => self.read_memory(code, fields)?,
        };
        Ok(self.body.add(row, &self.operands))
    }

    /// Takes an operand that states its type if it must, and returns that type.
    #[inline]
    pub(super) fn push_typed(&mut self, fields: &mut Fields<'_>) -> Result<TypeId> {
        let operand = self.typed_operand(fields)?;
        self.operands.push(operand);
        Ok(self.body.ty(operand))
    }

    #[inline]
    pub(super) fn push(&mut self, fields: &mut Fields<'_>, ty: TypeId) -> Result<()> {
        let operand = self.operand(fields, ty)?;
        self.operands.push(operand);
        Ok(())
    }

    /// The detail for the indices into `whole`, and the type that they lead to.
    fn read_path(&mut self, whole: Value, indices: Fields<'_>) -> Result<(Detail, TypeId)> {
        let path = &self.body.arena.collect(indices.0.iter().map(|&index| index as u32));
        let ty = self.file.module.types.member_at(self.body.ty(whole), path).filter(|_| !path.is_empty());
        Ok((self.body.add_path(path), ty.ok_or_else(|| malformed("an index into an aggregate"))?))
    }

    fn read_call(&mut self, mut fields: Fields<'_>) -> Result<Value> {
        let [attributes, bits] = fields.take()?;
        let attributes = self.file.attribute_list(attributes)?;
        let is_dxil = self.file.module.is_dxil();
        let fast_math = if bits & call::FAST_MATH != 0 && !is_dxil { fields.next()? } else { 0 };
        let stated = if bits & call::EXPLICIT_TYPE != 0 { Some(self.file.ty(fields.next()?)?) } else { None };
        if is_dxil && let Some(operation) = self.read_dx_call(fields, attributes) {
            return Ok(operation);
        }
        let call = self.read_plain_call(fields, attributes, bits, stated)?;
        self.body.set_flags(call, decode_flags(Op::Call, fast_math));
        Ok(call)
    }

    /// Reads a call as a DXIL operation, if it is one. Neither the callee nor the opcode becomes an operand.
    #[inline(always)]
    pub(super) fn read_dx_call(&mut self, fields: Fields<'_>, attributes: AttributeList) -> Option<Value> {
        let &[callee, opcode, ref arguments @ ..] = fields.0 else { return None };
        let key = (self.number_at(callee), self.number_at(opcode), self.body.function);
        let Operation { mut row, parameters } = self.memo.get(key).or_else(|| self.find_operation(key))?;
        if arguments.len() != parameters.len() {
            return None;
        }
        if row.op == Op::Dx {
            row = row.with(DxCall { attributes, ..row.dx_call() });
        }
        let (numbers, mut greatest) = (&self.numbers[..], Value(0));
        let call = self.body.add_mapped(row, arguments, |&distance| {
            let argument = numbers.get(numbers.len().wrapping_sub(distance as usize)).copied().unwrap_or(Value::NONE);
            greatest = greatest.max(argument);
            argument
        });
        if greatest == Value::NONE {
            for (index, (&distance, &ty)) in arguments.iter().zip(parameters).enumerate() {
                self.body.operands_mut(call)[index] = self.absolute(self.number_at(distance), ty);
            }
        }
        Some(call)
    }

    /// Works out which operation a call is, if any, and notes it.
    #[inline(never)]
    fn find_operation(&mut self, key @ (callee_number, opcode_number, _): Key) -> Option<Operation<'a>> {
        let module = &self.file.module;
        let callee = module.constants.as_global(*self.file.values.get(callee_number as usize)?)?;
        let Type::Function { result, parameters: [TypeId::I32, parameters @ ..], .. } =
            module.types[module.globals[callee].ty]
        else {
            return None;
        };
        let opcode = self.absolute(opcode_number, TypeId::I32);
        let row =
            self.recognizer.row(&self.file.module, callee, self.body.bits(opcode)?, result, AttributeList::EMPTY)?;
        Some(self.memo.insert(key, Operation { row, parameters }))
    }

    #[inline(never)]
    fn read_plain_call(
        &mut self,
        mut fields: Fields<'_>,
        attributes: AttributeList,
        bits: u64,
        stated: Option<TypeId>,
    ) -> Result<Value> {
        let callee = self.typed_operand(&mut fields)?;
        let types = &self.file.module.types;
        let signature = stated.or(types.pointee(self.body.ty(callee))).unwrap_or(TypeId::VOID);
        let Type::Function { result, parameters, is_variadic } = types[signature] else {
            return Err(malformed("a call"));
        };
        self.operands.clear();
        for &ty in parameters {
            if ty == TypeId::METADATA {
                let operand = self.metadata_operand(self.number_at(fields.next()?).into())?;
                self.operands.push(operand);
            } else {
                self.push(&mut fields, ty)?;
            }
        }
        while is_variadic && !fields.is_empty() {
            self.push_typed(&mut fields)?;
        }
        if !fields.is_empty() {
            return Err(malformed("a call"));
        }
        self.operands.push(callee);
        let tail = match bits {
            _ if bits & call::MUST_TAIL != 0 => TailCall::Must,
            _ if bits & call::TAIL != 0 => TailCall::May,
            _ if bits & call::NO_TAIL != 0 && !self.file.module.is_dxil() => TailCall::Never,
            _ => TailCall::No,
        };
        let info = CallInfo { signature, attributes, convention: (bits >> 1) as u16 & 0x3ff, tail };
        Ok(self.body.add(Row::new(Op::Call, result).with(info), &self.operands))
    }

    fn read_phi(&mut self, mut fields: Fields<'_>) -> Result<Value> {
        let ty = self.file.ty(fields.next()?)?;
        let first_early = self.early_inputs.len();
        self.targets.clear();
        while fields.0.len() >= 2 {
            let [distance, block] = fields.take()?;
            self.targets.push(self.block(block)?);
            let number = self.number_at(decode_signed(distance) as u64);
            let input = if (number as usize) < self.numbers.len() {
                self.absolute(number, ty)
            } else {
                self.early_inputs.push((Value::NONE, self.operands.len() as u32, number));
                Value::NONE
            };
            self.operands.push(input);
        }
        let targets = self.body.add_targets(&self.targets);
        let row = Row::new(Op::Phi, ty).with(targets).flagged(decode_flags(Op::Phi, fields.optional()));
        let phi = self.body.add(row, &self.operands);
        self.early_inputs[first_early..].iter_mut().for_each(|early| early.0 = phi);
        Ok(phi)
    }

    fn read_vector(&mut self, code: u32, fields: &mut Fields<'_>) -> Result<Row> {
        let vector = self.push_typed(fields)?;
        let lane = self.file.module.types.lane(vector);
        if code != inst::EXTRACT_ELEMENT {
            self.push(fields, if code == inst::INSERT_ELEMENT { lane } else { vector })?;
        }
        let last = self.push_typed(fields)?;
        Ok(match code {
            inst::EXTRACT_ELEMENT => Row::new(Op::ExtractElement, lane),
            inst::INSERT_ELEMENT => Row::new(Op::InsertElement, vector),
            _ => Row::new(Op::ShuffleVector, self.file.module.types.shaped_like(lane, last)),
        })
    }

    fn read_terminator(&mut self, code: u32, fields: &mut Fields<'_>) -> Result<Row> {
        self.targets.clear();
        let op = match code {
            inst::RET => {
                if !fields.is_empty() {
                    self.push_typed(fields)?;
                }
                Op::Ret
            }
            inst::BR => {
                self.targets.push(self.block(fields.next()?)?);
                if !fields.is_empty() {
                    self.targets.push(self.block(fields.next()?)?);
                    self.push(fields, TypeId::I1)?;
                }
                Op::Br
            }
            inst::SWITCH | inst::INDIRECT_BR => {
                let ty = self.file.ty(fields.next()?)?;
                self.push(fields, ty)?;
                while !fields.is_empty() {
                    if code == inst::SWITCH && !self.targets.is_empty() {
                        let case = self.absolute(fields.next()? as u32, ty);
                        self.operands.push(case);
                    }
                    self.targets.push(self.block(fields.next()?)?);
                }
                if code == inst::SWITCH { Op::Switch } else { Op::IndirectBr }
            }
            _ => Op::Unreachable,
        };
        Ok(Row::new(op, TypeId::VOID).with(self.body.add_targets(&self.targets)))
    }
}
