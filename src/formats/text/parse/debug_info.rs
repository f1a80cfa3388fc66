//! Debug-info nodes, by their schema.

use super::Parser;
use super::cursor::decimal;
use crate::arena::List;
use crate::error::{Error, Result};
use crate::formats::debug_info::{EXPRESSION, Kind, LANGUAGE_NAME, Names, Schema, Slot};
use crate::formats::text::dwarf;
use crate::formats::text::words::{MODERN, number_of};
use crate::ir::{Dialect, Field, MdId, Node, TypeId};

/// The first LLVM in which the size or offset of a type may be a variable or an expression.
const SIZES_AS_NODES: u8 = 21;

/// From this LLVM on, a derived type's annotations are read only from a record of the new length, which older releases
/// refuse. Text with typed pointers is certain to be for one of those; other text gets the new record.
const TYPE_ANNOTATIONS: u8 = 19;

impl<'a> Parser<'a> {
    /// `DIFile(filename: "a.hlsl", ...)`
    pub(super) fn debug_node(&mut self, is_distinct: bool) -> Result<Node<'a>> {
        let name = self.cursor.peek_word();
        let schema = Schema::of_name(self.module.dialect, name).ok_or_else(|| self.unknown_in_schema(name, None))?;
        self.cursor.advance(name.len());
        self.cursor.expect(b'(')?;
        let mut fields = self.arena.list_for(schema.slots.len() + 2);
        fields.push(Field::Number(schema.header | u64::from(is_distinct)));
        if schema.code == EXPRESSION {
            self.list(b')', |parser| parser.operation().map(|number| fields.push(Field::Number(number))))?;
            return Ok(Node::Debug { code: schema.code, fields: fields.leak() });
        }
        extend(&mut fields, schema, 0);
        // Fields mostly come in the schema's order, so each search starts where the last one ended.
        let mut next = 0;
        self.list(b')', |parser| {
            let (start, word) = (parser.cursor.at, parser.cursor.peek_word());
            let mut order = (next..schema.slots.len()).chain(0..next);
            let found = order.find(|&index| schema.slots[index].name.as_bytes() == word);
            next = 1 + found.ok_or_else(|| parser.unknown_in_schema(name, Some(word)))?;
            let slot = &schema.slots[next - 1];
            let is_type_annotation = (schema.name, slot.name) == ("DIDerivedType", "annotations");
            let since =
                if is_type_annotation && !parser.module.has_typed_pointers { TYPE_ANNOTATIONS } else { slot.since };
            if since != 0 {
                parser.needs(since, start)?;
                extend(&mut fields, schema, since);
            }
            parser.cursor.advance(word.len());
            parser.cursor.expect(b':')?;
            parser.field(slot, &mut fields)
        })?;
        if schema.slots.iter().any(|slot| slot.kind == Kind::Scope && fields[slot.at] == slot.default_field()) {
            return Err(self.cursor.error("the location before this has no scope"));
        }
        self.unify_sizes(schema, &mut fields)?;
        Ok(Node::Debug { code: schema.code, fields: fields.leak() })
    }

    /// One bit of a record speaks for all of its sizes. So if one is a node, the others become constants.
    fn unify_sizes(&mut self, schema: &Schema, fields: &mut [Field]) -> Result<()> {
        let Some(bit) = schema.size_bit_for(fields) else { return Ok(()) };
        fields[0] = Field::Number(header(fields) | bit);
        for slot in schema.slots.iter().filter(|slot| matches!(slot.kind, Kind::Size(_))) {
            if let Field::Number(size) = fields[slot.at] {
                fields[slot.at] = Field::Reference(if size == 0 { MdId::NONE } else { self.integer_node(size)? });
            }
        }
        Ok(())
    }

    /// The error for a kind of node, or a field of one, that this dialect lacks.
    #[cold]
    fn unknown_in_schema(&mut self, name: &[u8], field: Option<&[u8]>) -> Error {
        let has_field =
            |schema: &Schema| field.is_none_or(|word| schema.slots.iter().any(|it| it.name.as_bytes() == word));
        if Schema::of_name(Dialect::Llvm(MODERN), name).is_some_and(has_field)
            && let Err(error) = self.needs(MODERN, self.cursor.at)
        {
            return error;
        }
        self.unknown(if field.is_some() { "debug-info field" } else { "kind of metadata" })
    }

    fn field(&mut self, slot: &Slot, fields: &mut List<'a, Field>) -> Result<()> {
        let is_number = matches!(self.cursor.peek(), b'0'..=b'9' | b'-');
        let number = match slot.kind {
            Kind::Node | Kind::Scope | Kind::Bound | Kind::Text => {
                fields[slot.at] = Field::Reference(self.reference(slot, is_number)?);
                return Ok(());
            }
            Kind::Nodes => {
                self.cursor.expect(b'{')?;
                fields.truncate(slot.at);
                fields.extend(self.items(Self::metadata_or_null)?.iter().map(|&id| Field::Reference(id)));
                return Ok(());
            }
            Kind::Size(_) if !is_number => {
                self.needs(SIZES_AS_NODES, self.cursor.at)?;
                fields[slot.at] = Field::Reference(self.metadata_or_null()?);
                return Ok(());
            }
            Kind::Unsigned if !is_number => {
                // What is a number in DXIL may be a size in a later LLVM.
                if self.cursor.peek() == b'!' {
                    self.needs(MODERN, self.cursor.at)?;
                }
                return Err(self.unknown("number"));
            }
            Kind::Unsigned | Kind::Size(_) => self.cursor.number()?,
            Kind::Signed => self.cursor.signed()?,
            Kind::Rotated => self.cursor.signed().map(|number| number << 1 ^ (number as i64 >> 63) as u64)?,
            Kind::Optional => u64::from(self.cursor.number::<u32>()?) + 1,
            Kind::Bool => self.boolean()?,
            Kind::Bit(bit) => header(fields) | self.boolean()? << bit,
            Kind::Named(names) => self.named_number(names)?,
            Kind::LanguageName => self.named_number(Names::LanguageName)? | LANGUAGE_NAME,
            Kind::Bits(names) => {
                let mut bits = self.named_number(names)?;
                while self.cursor.eat(b'|') {
                    bits |= self.named_number(names)?;
                }
                bits
            }
            Kind::Wide => {
                if decimal(self.cursor.word_at(usize::from(self.cursor.peek() == b'-'))).is_none() && is_number {
                    return Err(self.cursor.unsupported("a constant wider than 64 bits"));
                }
                let value = self.cursor.signed()? as i64;
                fields[1] = Field::Number(64);
                value.unsigned_abs() << 1 | u64::from(value < 0)
            }
            Kind::Operations | Kind::Unspelled => {
                return Err(self.cursor.unsupported(format!("the field `{}`", slot.name)));
            }
        };
        fields[slot.at] = Field::Number(number);
        Ok(())
    }

    fn reference(&mut self, slot: &Slot, is_number: bool) -> Result<MdId> {
        match slot.kind {
            Kind::Text => Ok(match self.cursor.string()? {
                // Only a file's source, which came later, tells empty from absent.
                [] if slot.since == 0 => MdId::NONE,
                text => self.shared_node(Node::String(text)),
            }),
            Kind::Bound if is_number => self.cursor.signed().and_then(|bound| self.integer_node(bound)),
            Kind::Node if is_number && !self.module.is_dxil() => {
                Err(self.cursor.unsupported(format!("a number in the debug-info field `{}`", slot.name)))
            }
            _ => self.metadata_or_null(),
        }
    }

    fn integer_node(&mut self, bits: u64) -> Result<MdId> {
        let constant = self.module_constant(|parser| Ok(parser.body.scalar(TypeId::I64, bits)))?;
        Ok(self.shared_node(Node::Constant(constant)))
    }

    fn boolean(&mut self) -> Result<u64> {
        self.cursor.eat_any(&[("false", 0), ("true", 1)]).ok_or_else(|| self.cursor.expected("`true` or `false`"))
    }

    fn named_number(&mut self, names: Names) -> Result<u64> {
        let word = self.cursor.peek_word();
        if self.cursor.peek().is_ascii_digit() {
            return self.cursor.number();
        } else if word == dwarf::DEVICE_KERNEL {
            self.needs(21, self.cursor.at)?;
        }
        let (prefix, words) = dwarf::words(names, u8::MAX);
        let number = word.strip_prefix(prefix.as_bytes()).and_then(|rest| number_of(words, rest));
        let number = number.ok_or_else(|| self.unknown("debug-info constant"))?;
        self.cursor.advance(word.len());
        Ok(number)
    }

    /// An operation of an expression, or one of its arguments.
    fn operation(&mut self) -> Result<u64> {
        let Some(name) = self.cursor.peek_word().strip_prefix(b"DW_OP_") else {
            return self.named_number(Names::Encoding);
        };
        let literal = || Some(dwarf::FIRST_LITERAL + decimal(name.strip_prefix(b"lit")?).filter(|&it| it < 32)?);
        let number = number_of(dwarf::OPERATIONS, name).or_else(literal).ok_or_else(|| self.unknown("operation"))?;
        self.cursor.word();
        Ok(number)
    }
}

fn header(fields: &[Field]) -> u64 {
    let Field::Number(first) = fields[0] else { unreachable!("a record starts with a number") };
    first
}

/// Lengthens a record to what LLVM `version` writes, with each new field at its default.
fn extend(fields: &mut List<'_, Field>, schema: &Schema, version: u8) {
    let old_len = fields.len();
    for slot in
        schema.slots.iter().filter(|slot| slot.since <= version && slot.at >= old_len && slot.kind != Kind::Nodes)
    {
        fields.resize(fields.len().max(slot.at + 1), Field::Number(0));
        fields[slot.at] = slot.default_field();
    }
}
