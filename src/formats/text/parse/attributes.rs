//! Attributes of functions, parameters and calls.

use super::Parser;
use crate::arena::{Arena, List, Map};
use crate::error::Result;
use crate::formats::attributes::{self, Form};
use crate::formats::limits;
use crate::formats::text::words::{self, MEMORY_HAS_ERRNO, MEMORY_PLACES, MODERN, Words};
use crate::ir::{Attribute, AttributeGroup, AttributeKind, AttributeList, FUNCTION_SLOT, Scalar, Type};

/// The attributes that have been read, and those of the function or call that is being read.
pub struct AttributeTables<'a> {
    /// `attributes #0 = { ... }`
    numbered: Map<'a, u32, &'a [Attribute<'a>]>,
    /// The distinct lists by their text's parts, and in order. They enter the module once its version is known.
    ids: Map<'a, Mentions<'a>, AttributeList>,
    lists: List<'a, Mentions<'a>>,
    current: List<'a, Mention<'a>>,
}

/// An attribute of a slot, or a numbered group of the function's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mention<'a> {
    One(u32, Attribute<'a>),
    Group(u32),
}

type Mentions<'a> = &'a [Mention<'a>];

impl<'a> AttributeTables<'a> {
    pub fn new(arena: &'a Arena) -> Self {
        Self { numbered: arena.map(), ids: arena.map(), lists: arena.list(), current: arena.list() }
    }
}

impl<'a> Parser<'a> {
    /// `#0 = { ... }`
    pub(super) fn attribute_group(&mut self) -> Result<()> {
        let start = self.cursor.at;
        self.cursor.expect(b'#')?;
        let number = self.cursor.number()?;
        self.cursor.expect(b'=')?;
        self.cursor.expect(b'{')?;
        let mut group = self.arena.list();
        while !self.cursor.eat(b'}') {
            group.push(self.attribute()?.ok_or_else(|| self.unknown("attribute"))?);
        }
        match self.attributes.numbered.insert(number, group.leak()) {
            Some(_) => Err(self.cursor.blame(start, "is already defined")),
            None => Ok(()),
        }
    }

    /// Adds the attributes that stand here to `slot` of the current list.
    #[inline]
    pub(super) fn slot_attributes(&mut self, slot: u32) -> Result<()> {
        while matches!(self.cursor.peek(), b'a'..=b'z' | b'"') {
            let Some(attribute) = self.attribute()? else { break };
            self.attributes.current.push(Mention::One(slot, attribute));
        }
        Ok(())
    }

    /// Adds the attributes before a result type.
    #[inline]
    pub(super) fn result_attributes(&mut self) -> Result<()> {
        while self.cursor.peek() == b'"' || !self.is_at_type() && !self.cursor.is_at("addrspace") {
            let attribute = self.attribute()?.ok_or_else(|| self.unknown("type"))?;
            self.attributes.current.push(Mention::One(0, attribute));
        }
        Ok(())
    }

    /// Adds the attributes and groups after a list of parameters or arguments. There `align` is no attribute.
    #[inline]
    pub(super) fn function_attributes(&mut self) -> Result<()> {
        loop {
            let mention = match self.cursor.peek() {
                b'#' if self.cursor.peek_at(1).is_ascii_digit() => {
                    self.cursor.at += 1;
                    Mention::Group(self.cursor.number()?)
                }
                b'a'..=b'z' | b'"' if !self.cursor.is_at("align") => match self.attribute()? {
                    Some(attribute) => Mention::One(FUNCTION_SLOT, attribute),
                    None => return Ok(()),
                },
                _ => return Ok(()),
            };
            self.attributes.current.push(mention);
        }
    }

    /// Ends the current list.
    #[inline]
    pub(super) fn take_attributes(&mut self) -> Result<AttributeList> {
        let tables = &mut self.attributes;
        if tables.current.is_empty() {
            return Ok(AttributeList::EMPTY);
        }
        let id = match tables.ids.get(&tables.current[..]) {
            Some(&id) => id,
            None => {
                let mentions = self.arena.copy(&tables.current);
                tables.lists.push(mentions);
                let id = u16::try_from(tables.lists.len()).map(AttributeList);
                let id = id.map_err(|_| self.cursor.error("more attribute lists than the limit of 65,535"))?;
                *tables.ids.entry(mentions).or_insert(id)
            }
        };
        tables.current.clear();
        Ok(id)
    }

    /// Gives the module its lists. A group that is never defined is empty, as it is to LLVM.
    pub(super) fn finish_attributes(&mut self) -> Result<()> {
        let tables = &self.attributes;
        let (mut flat, mut total) = (self.arena.list(), 0);
        for &mentions in &tables.lists {
            flat.clear();
            for &mention in mentions {
                match mention {
                    Mention::One(slot, attribute) => flat.push((slot, attribute)),
                    Mention::Group(number) => {
                        let group = tables.numbered.get(&number).copied().unwrap_or_default();
                        total += group.len();
                        limits::ATTRIBUTES.check(total)?;
                        flat.extend(group.iter().map(|&attribute| (FUNCTION_SLOT, attribute)));
                    }
                }
            }
            let groups = flat.chunk_by(|left, right| left.0 == right.0).map(|run| AttributeGroup {
                slot: run[0].0,
                attributes: self.arena.slice(run.iter().map(|&(_, attribute)| attribute)),
            });
            self.module.attributes.push(self.arena.collect(groups).leak())?;
        }
        Ok(())
    }

    /// The attribute that stands here, if one does.
    fn attribute(&mut self) -> Result<Option<Attribute<'a>>> {
        let start = self.cursor.at;
        let attribute = if self.cursor.peek() == b'"' {
            let key = self.cursor.string()?;
            Attribute::Text(key, if self.cursor.eat(b'=') { self.cursor.string()? } else { b"" })
        } else {
            let Some(kind) = attributes::named(self.cursor.peek_word()) else { return Ok(None) };
            self.cursor.word();
            if self.cursor.peek() != b':' {
                self.needs(attributes::version(kind), start)?;
            }
            self.attribute_argument(kind, start)?
        };
        if self.cursor.peek() == b':' {
            // The label of the block after a call.
            self.cursor.at = start;
            return Ok(None);
        }
        if attribute.kind().is_none() && !attributes::is_well_formed(&attribute) {
            return Err(self.cursor.error_at(start, "an attribute holds a zero byte"));
        }
        Ok(Some(attribute))
    }

    fn attribute_argument(&mut self, kind: AttributeKind, at: usize) -> Result<Attribute<'a>> {
        let form = attributes::form(kind);
        let is_optional = matches!(form, Form::Type | Form::UnwindTable);
        if form == Form::Flag || self.cursor.peek() == b':' || is_optional && self.cursor.peek() != b'(' {
            return Ok(Attribute::Flag(kind));
        }
        if matches!(form, Form::Align | Form::StackAlign) && self.cursor.peek() != b'(' {
            self.cursor.eat(b'=');
            return Ok(Attribute::Number(kind, self.alignment()?.bytes().unwrap_or(1)));
        }
        if is_optional {
            self.needs(MODERN, at)?;
        }
        self.cursor.expect(b'(')?;
        let number = |number| Attribute::Number(kind, number);
        let attribute = match form {
            Form::Flag | Form::Bytes => number(self.cursor.number()?),
            Form::Align | Form::StackAlign => number(self.alignment()?.bytes().unwrap_or(1)),
            Form::Type => Attribute::Type(kind, Some(self.ty()?)),
            Form::UnwindTable => number(self.one_of(words::UNWIND_TABLES, "kind of table")?),
            Form::Pair(missing) => {
                let first: u32 = self.cursor.number()?;
                let missing = if missing == 0 { first } else { missing };
                let second = if self.cursor.eat(b',') { self.cursor.number()? } else { missing };
                number(u64::from(first) << 32 | u64::from(second))
            }
            Form::AllocKind => {
                let mut kinds = self.cursor.string()?.split(|&byte| byte == b',');
                let bits = kinds.try_fold(0, |bits, kind| Some(bits | words::number_of(words::ALLOC_KINDS, kind)?));
                number(bits.ok_or_else(|| self.cursor.unsupported("a kind of allocation"))?)
            }
            Form::FloatClasses => number(self.float_classes()?),
            Form::Memory => number(self.memory()?),
            Form::Captures => number(self.captures()?),
            Form::Range => self.range(kind)?,
            Form::Ranges => self.ranges(kind)?,
        };
        self.cursor.expect(b')')?;
        Ok(attribute)
    }

    pub(super) fn one_of(&mut self, words: Words, what: &str) -> Result<u64> {
        self.cursor.eat_any(words).ok_or_else(|| self.unknown(what))
    }

    fn float_classes(&mut self) -> Result<u64> {
        let mut bits = 0;
        while self.cursor.peek() != b')' {
            bits |= match self.cursor.peek() {
                b'0'..=b'9' => self.cursor.number()?,
                _ => self.one_of(words::FLOAT_CLASSES, "class of floats")?,
            };
        }
        Ok(bits)
    }

    /// Two bits for each of [`MEMORY_PLACES`], as LLVM 22 writes them, whatever the module's version. Older releases
    /// read the same from that: they take `errnomem` for all other memory, and ignore the higher bits.
    fn memory(&mut self) -> Result<u64> {
        let mut bits = 0;
        loop {
            if let Some(access) = self.cursor.eat_any(words::ACCESSES) {
                bits = access * 0x555;
            } else {
                let word = self.cursor.peek_word();
                let place = MEMORY_PLACES.iter().position(|place| place.0.as_bytes() == word && !word.is_empty());
                let place = place.ok_or_else(|| self.unknown("kind of memory"))?;
                self.needs(MEMORY_PLACES[place].1, self.cursor.at)?;
                self.cursor.word();
                self.cursor.expect(b':')?;
                bits = bits & !(3 << (2 * place)) | self.one_of(words::ACCESSES, "kind of access")? << (2 * place);
            }
            if !self.cursor.eat(b',') {
                return Ok(bits | MEMORY_HAS_ERRNO);
            }
        }
    }

    /// Four bits for what the result captures, and above them four for the rest.
    fn captures(&mut self) -> Result<u64> {
        let (mut other, mut returned) = (0, None);
        loop {
            if self.cursor.eat_word("ret") {
                self.cursor.expect(b':')?;
                returned = Some(0);
            }
            *returned.as_mut().unwrap_or(&mut other) |= self.one_of(words::CAPTURES, "kind of capture")?;
            if !self.cursor.eat(b',') {
                return Ok(other << 4 | returned.unwrap_or(other));
            }
        }
    }

    /// `i32 0, 4`
    fn range(&mut self, kind: AttributeKind) -> Result<Attribute<'a>> {
        let ty = self.ty()?;
        let Type::Int(width @ ..=64) = self.module.types[ty] else {
            return Err(self.cursor.unsupported("a range wider than 64 bits"));
        };
        let bounds = self.bounds()?.map(|bound| Scalar::Int(width as u8).signed(bound as u64));
        Ok(Attribute::Range(kind, width, bounds))
    }

    /// `(0, 4), (8, 12)`
    fn ranges(&mut self, kind: AttributeKind) -> Result<Attribute<'a>> {
        let mut ranges = self.arena.list();
        while ranges.is_empty() || self.cursor.eat(b',') {
            self.cursor.expect(b'(')?;
            ranges.push(self.bounds()?);
            self.cursor.expect(b')')?;
        }
        Ok(Attribute::Ranges(kind, 64, ranges.leak()))
    }

    fn bounds(&mut self) -> Result<[i64; 2]> {
        let low = self.cursor.signed()?;
        self.cursor.expect(b',')?;
        Ok([low as i64, self.cursor.signed()? as i64])
    }
}
