//! Calls and debug records.

use super::Parser;
use super::cursor::Symbol;
use crate::error::Result;
use crate::formats::text::words;
use crate::ir::{AttributeList, CallInfo, Detail, GlobalId, Op, Row, TailCall, Type, TypeId, Value};

/// What is called. Its type rests on the arguments, which come after it.
enum Callee<'a> {
    Global(Symbol<'a>),
    Expression(Value),
    /// One token, to read again.
    Other,
}

impl<'a> Parser<'a> {
    /// What follows `call`.
    pub(super) fn call(&mut self, tail: TailCall) -> Result<Row> {
        let (mut flags, mut convention, mut space) = (Default::default(), 0, self.program_space);
        if !self.is_at_type() {
            (flags, convention) = (self.flags(Op::Call)?, self.convention()?);
            self.result_attributes()?;
            space = self.address_space()?.unwrap_or(space);
        }
        let stated = self.ty()?;
        let (callee_start, callee) = (self.cursor.at, self.callee()?);
        self.arguments()?;
        self.function_attributes()?;
        if self.cursor.peek() == b'[' {
            return Err(self.cursor.unsupported("an operand bundle"));
        }
        let attributes = self.take_attributes()?;

        let known = if let Callee::Global(symbol) = callee { *self.globals.entry(symbol) } else { None };
        let (signature, result) = self.call_signature(stated, known);
        let callee = match callee {
            Callee::Global(symbol) => {
                let id = known.map_or_else(|| self.declare_intrinsic(symbol, signature, callee_start), Ok)?;
                if self.module.globals[id].ty != signature && symbol.name().starts_with(b"llvm.") {
                    return Err(self.cursor.unsupported("an intrinsic that is called with several types"));
                }
                if convention == 0
                    && self.module.globals[id].ty == signature
                    && let Some(code) = self.operands.first().and_then(|&first| self.body.bits(first))
                    && let Some(row) = self.recognizer.row(&self.module, id, code, result, attributes)
                {
                    self.operands.remove(0);
                    return Ok(row);
                }
                self.body.global(id, self.module.globals[id].pointer)
            }
            Callee::Expression(value) => value,
            Callee::Other => {
                let (end, pointer) = (self.cursor.at, self.module.pointer_type(signature, space));
                self.cursor.at = callee_start;
                let value = self.value(pointer)?;
                self.cursor.at = end;
                value
            }
        };
        self.operands.push(callee);
        Ok(Row::new(Op::Call, result).flagged(flags).with(CallInfo { signature, attributes, convention, tail }))
    }

    #[inline]
    fn callee(&mut self) -> Result<Callee<'a>> {
        Ok(match self.cursor.peek() {
            b'@' => Callee::Global(self.cursor.symbol()?),
            b'%' => self.cursor.symbol().map(|_| Callee::Other)?,
            _ if self.cursor.is_at("asm") => return Err(self.cursor.unsupported("inline assembly")),
            _ if ["null", "undef", "poison"].iter().any(|word| self.cursor.eat_word(word)) => Callee::Other,
            _ => Callee::Expression(self.constant_expression(TypeId::NONE)?),
        })
    }

    #[inline]
    fn arguments(&mut self) -> Result<()> {
        self.cursor.expect(b'(')?;
        self.list(b')', |parser| {
            // A `musttail` call passes on the variable arguments of its function. Bitcode does not say so.
            if parser.cursor.peek() == b'.' && parser.eat_ellipsis()? {
                return Ok(());
            }
            let ty = parser.ty()?;
            if ty == TypeId::METADATA {
                return parser.push_metadata_operand();
            }
            parser.slot_attributes(parser.operands.len() as u32 + 1)?;
            parser.push_value(ty)
        })
    }

    /// The function type of a call and its result. Text states either; the arguments are on the stack.
    #[inline]
    fn call_signature(&mut self, stated: TypeId, callee: Option<GlobalId>) -> (TypeId, TypeId) {
        if let Type::Function { result, .. } = self.module.types[stated] {
            return (stated, result);
        }
        let base = self.type_stack.len();
        self.type_stack.extend(self.operands.iter().map(|&argument| self.body.ty(argument)));
        let called = Type::Function { result: stated, parameters: &self.type_stack[base..], is_variadic: false };
        match callee.map(|id| self.module.globals[id].ty) {
            Some(declared) if self.module.types[declared] == called => {
                self.type_stack.truncate(base);
                (declared, stated)
            }
            _ => (self.signature(stated, base, false), stated),
        }
    }

    /// An intrinsic or a DXIL operation needs no declaration.
    #[cold]
    fn declare_intrinsic(&mut self, symbol: Symbol<'a>, signature: TypeId, at: usize) -> Result<GlobalId> {
        let name = symbol.name();
        if !name.starts_with(b"llvm.") && !name.starts_with(b"dx.op.") {
            return Err(self.cursor.blame(at, "is never defined"));
        }
        let id = self.module.add_function(name, signature, AttributeList::EMPTY, false);
        *self.globals.entry(symbol) = Some(id);
        Ok(id)
    }

    /// `#dbg_value(...)`
    pub(super) fn debug_record(&mut self) -> Result<Row> {
        let start = self.cursor.at;
        self.needs(19, start)?;
        self.cursor.at += 1;
        let code = self.one_of(words::DEBUG_RECORDS, "debug record")?;
        self.cursor.expect(b'(')?;
        self.list(b')', Self::push_metadata_operand)?;
        if !words::fits_debug_record(code, &self.module.metadata, &self.body, &self.operands) {
            return Err(self.cursor.blame(start, "has the wrong operands"));
        }
        self.needs(if code == words::DEBUG_DECLARE_VALUE { 22 } else { 19 }, start)?;
        Ok(Row::new(Op::DebugRecord, TypeId::VOID).with(Detail(code)))
    }

    /// Reads what follows the type `metadata` onto the stack.
    fn push_metadata_operand(&mut self) -> Result<()> {
        let base = self.operands.len();
        let op = if self.cursor.is_at("!DIArgList") {
            self.needs(words::MODERN, self.cursor.at)?;
            self.cursor.advance("!DIArgList".len());
            self.cursor.expect(b'(')?;
            self.list(b')', |parser| parser.push_typed_value().map(drop))?;
            Op::MetadataList
        } else if self.cursor.peek() == b'!' {
            let node = self.metadata()?;
            let operand = self.body.metadata(node);
            self.operands.push(operand);
            return Ok(());
        } else {
            self.push_typed_value()?;
            Op::MetadataValue
        };
        let wrapper = self.body.add(Row::new(op, TypeId::METADATA), &self.operands[base..]);
        self.operands.truncate(base);
        self.operands.push(wrapper);
        Ok(())
    }
}
