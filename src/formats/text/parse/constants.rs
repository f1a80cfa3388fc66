//! Operands, and the constants among them.

use half::{bf16, f16};

use super::Parser;
use crate::error::Result;
use crate::formats::text::words::{self, MAX_SPLAT_LANES, MODERN};
use crate::ir::{Op, Row, Scalar, Type, TypeId, Value};

impl Parser<'_> {
    /// A type and a value.
    #[inline]
    pub(super) fn typed_value(&mut self) -> Result<Value> {
        let ty = self.ty()?;
        self.value(ty)
    }

    /// A value that must be of type `ty`.
    #[inline]
    pub(super) fn value(&mut self, ty: TypeId) -> Result<Value> {
        if self.cursor.peek() == b'%' && self.is_in_function && self.depth == 0 {
            return self.local(ty);
        }
        self.constant(ty)
    }

    /// Reads a type and a value onto the stack of operands.
    #[inline]
    pub(super) fn push_typed_value(&mut self) -> Result<TypeId> {
        let ty = self.ty()?;
        self.push_value(ty)?;
        Ok(ty)
    }

    #[inline]
    pub(super) fn push_value(&mut self, ty: TypeId) -> Result<()> {
        let value = self.value(ty)?;
        self.operands.push(value);
        Ok(())
    }

    pub(super) fn constant(&mut self, ty: TypeId) -> Result<Value> {
        let start = self.cursor.at;
        if matches!(ty, TypeId::VOID | TypeId::LABEL | TypeId::METADATA) {
            return Err(self.cursor.error("no constant can have this type"));
        }
        let value = match self.cursor.peek() {
            b'0'..=b'9' | b'-' | b'+' => return self.number(ty),
            b'@' => self.global(ty)?,
            b'[' | b'{' | b'<' => self.nested(|parser| parser.aggregate(ty))?,
            b'c' if self.cursor.peek_at(1) == b'"' => self.byte_string(ty)?,
            _ => self.keyword_constant(ty)?,
        };
        if self.body.ty(value) == ty { Ok(value) } else { Err(self.wrong_type(start)) }
    }

    #[cold]
    pub(super) fn wrong_type(&self, at: usize) -> crate::Error {
        self.cursor.blame(at, "has another type than is stated here")
    }

    fn keyword_constant(&mut self, ty: TypeId) -> Result<Value> {
        let (start, word) = (self.cursor.at, self.cursor.word());
        let is_right_type = match word {
            b"undef" => return Ok(self.body.undef(ty)),
            b"true" | b"false" => return Ok(self.body.boolean(word == b"true")),
            b"poison" => return self.needs(MODERN, start).map(|()| self.body.constant(Row::new(Op::Poison, ty), &[])),
            b"zeroinitializer" => true,
            b"null" => self.module.types.space(ty).is_some(),
            b"none" => self.module.types[ty] == Type::Token,
            b"splat" => return self.nested(|parser| parser.splat(ty, start)),
            b"blockaddress" => return self.block_address(ty),
            b"asm" => return Err(self.cursor.unsupported("inline assembly")),
            _ => {
                self.cursor.at = start;
                return self.constant_expression(ty);
            }
        };
        if is_right_type { Ok(self.body.zero(&self.module.types, ty)) } else { Err(self.wrong_type(start)) }
    }

    /// `bitcast (...)` and the like. Its type follows from its text; `ty` is only for one that must be read again.
    pub(super) fn constant_expression(&mut self, ty: TypeId) -> Result<Value> {
        let op = words::instruction(self.cursor.peek_word()).filter(|op| op.is_expression());
        let op = op.ok_or_else(|| self.unknown("value"))?;
        if matches!(op, Op::ExtractValue | Op::InsertValue | Op::Freeze) {
            return Err(self.cursor.unsupported(format!("a constant {}", op.name())));
        }
        self.cursor.word();
        let base = self.operands.len();
        let row = self.nested(|parser| parser.expression(op, true))?;
        let value = match row.ty.some() {
            Some(_) => self.body.constant(row, &self.operands[base..]),
            None => self.body.undef(ty),
        };
        self.operands.truncate(base);
        Ok(value)
    }

    fn number(&mut self, ty: TypeId) -> Result<Value> {
        let start = self.cursor.at;
        let bits = match (ty.scalar(), ty) {
            (Some(Scalar::Int(_)), _) => self.cursor.signed()?,
            (Some(_), _) => self.float(ty)?,
            (None, _) => match self.module.types[ty] {
                Type::Int(width @ ..64) => self.cursor.signed()? & Scalar::Int(width as u8).mask(),
                Type::Int(_) if self.cursor.eat_word("0") => return Ok(self.body.zero(&self.module.types, ty)),
                Type::Int(_) | Type::WideFloat(_) => {
                    return Err(self.cursor.unsupported("a constant wider than 64 bits"));
                }
                Type::BFloat => self.float(ty)?,
                _ => return Err(self.wrong_type(start)),
            },
        };
        Ok(self.body.scalar(ty, bits))
    }

    /// The bits of a float. Text gives any float as the double of the same value, or a 16-bit one as its bits.
    fn float(&mut self, ty: TypeId) -> Result<u64> {
        let (start, rest) = (self.cursor.at, self.cursor.rest());
        let len = rest.iter().position(|&byte| !words::is_name_byte(byte) && byte != b'+').unwrap_or(rest.len());
        let text = std::str::from_utf8(&rest[..len]).unwrap_or_default();
        self.cursor.advance(len);
        let prefix = match ty {
            TypeId::F32 | TypeId::F64 => None,
            TypeId::F16 => Some("0xH"),
            _ => Some("0xR"),
        };
        let bits = if let Some(digits) = prefix.and_then(|prefix| text.strip_prefix(prefix)) {
            u16::from_str_radix(digits, 16).ok().map(u64::from)
        } else if let Some(digits) = text.strip_prefix("0x") {
            u64::from_str_radix(digits, 16).ok().and_then(|double| narrow(double, ty))
        } else {
            text.parse::<f64>().ok().filter(|_| text.contains('.')).and_then(|double| narrow(double.to_bits(), ty))
        };
        bits.ok_or_else(|| self.cursor.blame(start, "is not exactly a float of this type"))
    }

    fn aggregate(&mut self, ty: TypeId) -> Result<Value> {
        let (start, base, is_packed) = (self.cursor.at, self.operands.len(), self.is_at_packed_struct());
        if is_packed {
            self.cursor.advance(1);
        }
        let (close, is_right_kind) = match (self.cursor.peek(), self.module.types[ty]) {
            (b'[', kind) => (b']', matches!(kind, Type::Array { .. })),
            (b'<', kind) => (b'>', matches!(kind, Type::Vector { .. })),
            (_, kind) => (b'}', matches!(kind, Type::Struct { is_packed: packed, .. } if packed == is_packed)),
        };
        self.cursor.advance(1);
        self.list(close, |parser| parser.push_typed_value().map(drop))?;
        if is_packed {
            self.cursor.expect(b'>')?;
        }
        if matches!(self.module.types[ty], Type::Opaque { .. }) && self.postpone() {
            self.operands.truncate(base);
            return Ok(self.body.undef(ty));
        }
        if is_right_kind { self.collect_members(ty, base, start) } else { Err(self.wrong_type(start)) }
    }

    /// The aggregate whose members are on the stack from `base`, which it takes off.
    fn collect_members(&mut self, ty: TypeId, base: usize, at: usize) -> Result<Value> {
        let (types, members) = (&self.module.types, &self.operands[base..]);
        let fits = |(index, &member): (usize, &Value)| types.member(ty, index as u64) == Some(self.body.ty(member));
        if types.member_count(ty) != Some(members.len() as u64) || !members.iter().enumerate().all(fits) {
            return Err(self.cursor.error_at(at, "these members do not fit the type"));
        }
        let op = if members.is_empty() { Op::Zero } else { Op::Aggregate };
        let value = self.body.constant(Row::new(op, ty), members);
        self.operands.truncate(base);
        Ok(value)
    }

    /// `c"text"`
    fn byte_string(&mut self, ty: TypeId) -> Result<Value> {
        let (start, base) = (self.cursor.at, self.operands.len());
        self.cursor.at += 1;
        let bytes = self.cursor.string()?;
        self.operands.extend(bytes.iter().map(|&byte| self.body.scalar(TypeId::I8, byte.into())));
        self.collect_members(ty, base, start)
    }

    fn splat(&mut self, ty: TypeId, at: usize) -> Result<Value> {
        self.needs(20, at)?;
        let Type::Vector { len, .. } = self.module.types[ty] else { return Err(self.wrong_type(at)) };
        if len > MAX_SPLAT_LANES {
            return Err(self.cursor.unsupported(format!("a splat of more than {MAX_SPLAT_LANES} lanes")));
        }
        self.cursor.expect(b'(')?;
        let (lane, base) = (self.typed_value()?, self.operands.len());
        self.cursor.expect(b')')?;
        self.operands.resize(base + len as usize, lane);
        self.collect_members(ty, base, at)
    }

    /// `(@function, %block)`
    fn block_address(&mut self, ty: TypeId) -> Result<Value> {
        self.cursor.expect(b'(')?;
        let start = self.cursor.at;
        let function = if self.cursor.peek() == b'@' { *self.globals.entry(self.cursor.symbol()?) } else { None };
        if !self.is_in_function || function != Some(self.body.function) {
            self.cursor.at = start;
            return Err(self.cursor.unsupported("the address of a block outside its function"));
        }
        self.cursor.expect(b',')?;
        let block = self.block()?;
        self.cursor.expect(b')')?;
        let function = self.body.function;
        let address = self.body.global(function, self.module.globals[function].pointer);
        let targets = self.body.add_targets(&[block]);
        Ok(self.body.constant(Row::new(Op::BlockAddress, ty).with(targets), &[address]))
    }
}

/// The bits of the float of type `ty` that equals `double`. A NaN keeps its payload, and stays signalling if it is.
fn narrow(double: u64, ty: TypeId) -> Option<u64> {
    let value = f64::from_bits(double);
    let (width, fraction, bits, is_exact) = match ty {
        TypeId::F64 => return Some(double),
        TypeId::F32 => (32, 23, (value as f32).to_bits(), f64::from(value as f32) == value),
        TypeId::F16 => (16, 10, f16::from_f64(value).to_bits().into(), f16::from_f64(value).to_f64() == value),
        _ => (16, 7, bf16::from_f64(value).to_bits().into(), bf16::from_f64(value).to_f64() == value),
    };
    if !value.is_nan() {
        return is_exact.then_some(bits.into());
    }
    let (sign, magnitude) = (double >> 63 << (width - 1), double >> (52 - fraction) & ((1 << (width - 1)) - 1));
    (double.trailing_zeros() >= 52 - fraction).then_some(sign | magnitude)
}
