//! Types.

use super::cursor::decimal;
use super::{Guess, Parser};
use crate::error::Result;
use crate::formats::data_layout::MAX_SPACE;
use crate::formats::text::words::{MODERN, WIDE_FLOATS, number_of};
use crate::ir::{Name, Type, TypeId};

/// LLVM's limit.
const MAX_INTEGER_BITS: u64 = 1 << 23;

impl<'a> Parser<'a> {
    /// `%name = type ...`
    pub(super) fn type_definition(&mut self) -> Result<()> {
        let (start, symbol) = (self.cursor.at, self.cursor.symbol()?);
        self.cursor.expect(b'=')?;
        self.cursor.expect_word("type")?;
        let is_struct = self.cursor.peek() == b'{' || self.is_at_packed_struct() || self.cursor.is_at("opaque");
        let known = *self.types.entry(symbol);
        if known.is_some_and(|id| !is_struct || self.postponed.defined_types.contains_key(&id)) {
            return Err(self.cursor.blame(start, "is already defined"));
        }
        let name = symbol.name();
        let id = match known {
            Some(id) => id,
            None if is_struct => self.module.types.intern(Type::Opaque { name }),
            None => self.ty()?,
        };
        *self.types.entry(symbol) = Some(id);
        self.postponed.defined_types.insert(id, ());
        if is_struct && !self.cursor.eat_word("opaque") {
            let ty = self.struct_type(Some(name))?;
            self.module.types.define(id, ty);
        }
        Ok(())
    }

    /// Refuses a type that is never defined.
    pub(super) fn check_types(&mut self) -> Result<()> {
        match self.early_types.drain(..).find(|(id, _)| !self.postponed.defined_types.contains_key(id)) {
            Some((_, at)) => Err(self.cursor.blame(at, "is a type that is never defined")),
            None => Ok(()),
        }
    }

    /// Any type, `void` included.
    #[inline]
    pub(super) fn ty(&mut self) -> Result<TypeId> {
        let (ty, len) = match self.cursor.rest() {
            [b'i', b'3', b'2', b' ' | b',', ..] => (TypeId::I32, 3),
            [b'i', b'6', b'4', b' ' | b',', ..] => (TypeId::I64, 3),
            [b'i', b'8', b' ' | b',', ..] => (TypeId::I8, 2),
            [b'i', b'1', b' ' | b',', ..] => (TypeId::I1, 2),
            [b'f', b'l', b'o', b'a', b't', b' ' | b',', ..] => (TypeId::F32, 5),
            [b'p', b't', b'r', b' ' | b',', ..] => (self.opaque_pointer()?, 0),
            _ => (self.base_type()?, 0),
        };
        if len > 0 {
            self.cursor.advance(len);
        }
        if matches!(self.cursor.peek(), b'*' | b'(' | b'a') { self.suffixes(ty) } else { Ok(ty) }
    }

    /// A type that a value in memory can have.
    pub(super) fn member_type(&mut self) -> Result<TypeId> {
        let (start, ty) = (self.cursor.at, self.ty()?);
        match self.module.types[ty] {
            Type::Void | Type::Label | Type::Metadata | Type::Function { .. } => {
                Err(self.cursor.error_at(start, "no value can have this type"))
            }
            _ => Ok(ty),
        }
    }

    /// Whether a type starts here, and no attribute or other keyword.
    #[inline]
    pub(super) fn is_at_type(&self) -> bool {
        match self.cursor.peek_word() {
            [] | [b'i', b'0'..=b'9', ..] | b"void" | b"float" | b"ptr" | b"half" | b"double" => true,
            b"bfloat" | b"target" | b"token" | b"label" | b"metadata" => true,
            word => number_of(WIDE_FLOATS, word).is_some(),
        }
    }

    fn base_type(&mut self) -> Result<TypeId> {
        let start = self.cursor.at;
        let word = self.cursor.peek_word();
        let ty = match word {
            [b'i', digits @ ..] if let Some(bits @ 1..=MAX_INTEGER_BITS) = decimal(digits) => Type::Int(bits as u32),
            b"ptr" => return self.opaque_pointer(),
            b"float" => Type::Float,
            b"void" => Type::Void,
            b"half" => Type::Half,
            b"double" => Type::Double,
            b"label" => Type::Label,
            b"metadata" => Type::Metadata,
            b"bfloat" => self.needs(MODERN, start).map(|()| Type::BFloat)?,
            b"token" => self.needs(MODERN, start).map(|()| Type::Token)?,
            b"target" => return self.nested(Self::target_type),
            [] if self.cursor.peek() == b'%' => return self.named_type(),
            [] => return self.nested(Self::aggregate_type),
            _ => Type::WideFloat(number_of(WIDE_FLOATS, word).ok_or_else(|| self.unknown("type"))? as u8),
        };
        self.cursor.advance(word.len());
        Ok(self.module.types.intern(ty))
    }

    fn opaque_pointer(&mut self) -> Result<TypeId> {
        if self.module.has_typed_pointers {
            return Err(self.guess_again(Guess::OpaquePointers, self.cursor.at));
        }
        self.cursor.advance(3);
        let space = self.address_space()?.unwrap_or(0);
        let mut intern = || self.module.types.intern(Type::Pointer { pointee: None, space });
        Ok(match self.pointers.get_mut(space as usize) {
            Some(known) => *known.get_or_insert_with(intern),
            None => intern(),
        })
    }

    /// `addrspace(1)`, if it is there.
    #[inline]
    pub(super) fn address_space(&mut self) -> Result<Option<u32>> {
        if self.cursor.eat_word("addrspace") { self.space_number().map(Some) } else { Ok(None) }
    }

    /// What follows `addrspace`.
    pub(super) fn space_number(&mut self) -> Result<u32> {
        if self.cursor.peek_at(1) == b'"' {
            return Err(self.cursor.unsupported("a named address space"));
        }
        let (start, space) = (self.cursor.at, self.cursor.number_in_parentheses()?);
        if space <= MAX_SPACE { Ok(space) } else { Err(self.cursor.error_at(start, "no such address space")) }
    }

    fn named_type(&mut self) -> Result<TypeId> {
        let (start, symbol) = (self.cursor.at, self.cursor.symbol()?);
        Ok(*self.types.entry(symbol).get_or_insert_with(|| {
            let id = self.module.types.intern(Type::Opaque { name: symbol.name() });
            self.early_types.push((id, start));
            id
        }))
    }

    /// Takes `*`, `addrspace(1)*` and parameter lists.
    fn suffixes(&mut self, mut ty: TypeId) -> Result<TypeId> {
        loop {
            let start = self.cursor.at;
            if self.cursor.peek() == b'(' {
                ty = self.nested(|parser| parser.function_type(ty))?;
            } else if self.cursor.peek() == b'*' || self.cursor.is_at("addrspace") {
                let space = self.address_space()?.unwrap_or(0);
                self.cursor.expect(b'*')?;
                if matches!(ty, TypeId::VOID | TypeId::LABEL | TypeId::METADATA) {
                    return Err(self.cursor.error_at(start, "nothing can point to this type"));
                }
                self.check_counts()?;
                self.has_seen_star = true;
                ty = self.module.pointer_type(ty, space);
            } else {
                return Ok(ty);
            }
        }
    }

    fn function_type(&mut self, result: TypeId) -> Result<TypeId> {
        let (base, mut is_variadic) = (self.type_stack.len(), false);
        self.cursor.expect(b'(')?;
        self.list(b')', |parser| {
            is_variadic = parser.eat_ellipsis()?;
            if !is_variadic {
                let parameter = parser.parameter_type()?;
                parser.type_stack.push(parameter);
            }
            Ok(())
        })?;
        Ok(self.signature(result, base, is_variadic))
    }

    pub(super) fn parameter_type(&mut self) -> Result<TypeId> {
        if self.cursor.eat_word("metadata") { Ok(TypeId::METADATA) } else { self.member_type() }
    }

    /// Takes the `...` that ends a list of parameters.
    pub(super) fn eat_ellipsis(&mut self) -> Result<bool> {
        let is_there = self.cursor.eat_word("...");
        if is_there && self.cursor.peek() != b')' { Err(self.cursor.expected("`)`")) } else { Ok(is_there) }
    }

    /// The function type whose parameters are on the stack from `base`, which it takes off.
    pub(super) fn signature(&mut self, result: TypeId, base: usize, is_variadic: bool) -> TypeId {
        let (types, parameters) = (&mut self.module.types, &self.type_stack[base..]);
        let ty = types.find(Type::Function { result, parameters, is_variadic });
        let ty = ty.unwrap_or_else(|| {
            types.intern(Type::Function { result, parameters: self.arena.copy(parameters), is_variadic })
        });
        self.type_stack.truncate(base);
        ty
    }

    pub(super) fn is_at_packed_struct(&mut self) -> bool {
        let start = self.cursor.at;
        let is_packed = self.cursor.eat(b'<') && self.cursor.peek() == b'{';
        self.cursor.at = start;
        is_packed
    }

    fn aggregate_type(&mut self) -> Result<TypeId> {
        let start = self.cursor.at;
        let ty = if self.cursor.peek() == b'{' || self.is_at_packed_struct() {
            self.struct_type(None)?
        } else if self.cursor.eat(b'[') {
            let (len, element) = self.length_and_element(b']')?;
            Type::Array { element, len }
        } else if self.cursor.eat(b'<') {
            if self.cursor.is_at("vscale") {
                return Err(self.cursor.unsupported("a scalable vector"));
            }
            let (len, element) = self.length_and_element(b'>')?;
            if len == 0 || self.module.types.member_count(element).is_some() {
                return Err(self.cursor.error_at(start, "a vector needs at least one lane, and lanes that are scalar"));
            }
            Type::Vector { element, len }
        } else {
            return Err(self.cursor.expected("a type"));
        };
        Ok(self.module.types.intern(ty))
    }

    fn length_and_element<T: TryFrom<u64>>(&mut self, close: u8) -> Result<(T, TypeId)> {
        let len = self.cursor.number()?;
        self.cursor.expect_word("x")?;
        let element = self.member_type()?;
        self.cursor.expect(close)?;
        Ok((len, element))
    }

    fn struct_type(&mut self, name: Option<Name<'a>>) -> Result<Type<'a>> {
        let (base, is_packed) = (self.type_stack.len(), self.cursor.eat(b'<'));
        self.cursor.expect(b'{')?;
        self.list(b'}', |parser| parser.member_type().map(|field| parser.type_stack.push(field)))?;
        if is_packed {
            self.cursor.expect(b'>')?;
        }
        Ok(Type::Struct { name, fields: self.arena.slice(self.type_stack.drain(base..)), is_packed })
    }

    /// `target("spirv.Image", void, 1, 0)`
    fn target_type(&mut self) -> Result<TypeId> {
        self.needs(16, self.cursor.at)?;
        self.cursor.expect_word("target")?;
        self.cursor.expect(b'(')?;
        let (name, mut types, mut numbers) = (self.cursor.string()?, self.arena.list(), self.arena.list());
        while self.cursor.has_more(b')')? {
            if numbers.is_empty() && !self.cursor.peek().is_ascii_digit() {
                types.push(self.ty()?);
            } else {
                numbers.push(self.cursor.number()?);
            }
        }
        Ok(self.module.types.intern(Type::Target { name, types: types.leak(), numbers: numbers.leak() }))
    }
}
