//! Debug-info nodes, by their schema.

use super::Printer;
use crate::formats::debug_info::{self, EXPRESSION, Kind, LANGUAGE_NAME, Names, Schema, Slot};
use crate::formats::text::dwarf;
use crate::formats::text::words::word_of;
use crate::ir::{Field, MdId, Scalar};

fn number_at(fields: &[Field], at: usize) -> u64 {
    if let Some(&Field::Number(number)) = fields.get(at) { number } else { 0 }
}

impl Printer<'_, '_> {
    pub(super) fn debug_node(&mut self, code: u32, fields: &[Field]) {
        let Ok(schema) = Schema::of_code(self.module.dialect, code) else {
            return self.cannot_spell("unknown metadata");
        };
        self.out.when(debug_info::is_distinct(fields), "distinct ").text("!").text(schema.name).text("(");
        if code == EXPRESSION {
            self.operations(fields.get(1..).unwrap_or_default());
        } else {
            let shown = schema.slots.iter().filter_map(|slot| {
                let field = match slot.kind {
                    Kind::Bit(bit) => Field::Number(number_at(fields, 0) >> bit & 1),
                    _ => fields.get(slot.at).copied().unwrap_or(slot.default_field()),
                };
                let is_language_name = number_at(fields, slot.at) & LANGUAGE_NAME != 0;
                match slot.kind {
                    Kind::LanguageName => return is_language_name.then_some((slot, field)),
                    Kind::Named(Names::Language) if is_language_name => return None,
                    _ => {}
                }
                let is_absent = field == slot.default_field() || field == Field::Reference(MdId::NONE);
                let is_shown = if slot.kind == Kind::Nodes { fields.len() > slot.at } else { !is_absent };
                (is_shown || slot.is_always_shown).then_some((slot, field))
            });
            self.list(shown, |printer, (slot, field)| {
                printer.only_modern(slot.since != 0, "a newer debug-info field");
                printer.out.text(slot.name).text(": ");
                match field {
                    Field::Reference(id) => printer.reference(slot, id, fields),
                    Field::Number(number) => printer.field_number(slot, number, fields),
                }
            });
        }
        self.out.text(")");
    }

    fn reference(&mut self, slot: &Slot, id: MdId, fields: &[Field]) {
        let (metadata, constants) = (&self.module.metadata, &self.module.constants);
        let integer = || {
            let value = metadata.constant(id)?;
            Some((self.module.types.scalar(constants.ty(value))?, constants.bits(value)?))
        };
        match slot.kind {
            Kind::Text => _ = self.out.string(metadata.string(id).unwrap_or_default()),
            Kind::Bound if let Some((scalar, bits)) = integer() => _ = self.out.signed(scalar.signed(bits)),
            Kind::Size(_) if let Some((_, bits)) = integer() => _ = self.out.number(bits),
            Kind::Nodes => {
                self.out.text("{");
                self.list(&fields[slot.at..], |printer, field| match *field {
                    Field::Reference(id) => printer.metadata(id),
                    Field::Number(_) => {}
                });
                self.out.text("}");
            }
            _ => self.metadata(id),
        }
    }

    fn field_number(&mut self, slot: &Slot, number: u64, fields: &[Field]) {
        let out = &mut self.out;
        match slot.kind {
            Kind::Signed => _ = out.signed(number as i64),
            Kind::Rotated => _ = out.signed((number >> 1) as i64 ^ -((number & 1) as i64)),
            Kind::Optional => _ = out.number(number - 1),
            Kind::Bool | Kind::Bit(_) => _ = out.text(if number == 0 { "false" } else { "true" }),
            Kind::Named(names) => self.named_number(names, number),
            Kind::LanguageName => self.named_number(Names::LanguageName, number & !LANGUAGE_NAME),
            Kind::Bits(names) => {
                let (prefix, words) = dwarf::words(names, self.version);
                out.bits(number, prefix, words, " | ");
            }
            Kind::Wide => self.enumerator_value(number, fields),
            Kind::Unspelled => self.cannot_spell(&format!("the field `{}`", slot.name)),
            _ => _ = out.number(number),
        }
    }

    fn enumerator_value(&mut self, number: u64, fields: &[Field]) {
        let width @ 1..=64 = number_at(fields, 1) else { return self.cannot_spell("a wide enumerator") };
        let bits = match number {
            1 => 1 << 63,
            _ if number & 1 == 0 => number >> 1,
            _ => (number >> 1).wrapping_neg(),
        };
        let (scalar, is_unsigned) = (Scalar::Int(width as u8), number_at(fields, 0) & 2 != 0);
        if is_unsigned {
            self.out.number(bits & scalar.mask());
        } else {
            self.out.signed(scalar.signed(bits));
        }
    }

    fn named_number(&mut self, names: Names, number: u64) {
        let (prefix, words) = dwarf::words(names, self.version);
        match word_of(words, number) {
            Some(word) => self.out.text(prefix).text(word),
            None => self.out.number(number),
        };
    }

    /// Past an operation that has no name here, it is not known which numbers are operations: all are left numbers.
    fn operations(&mut self, fields: &[Field]) {
        let (mut operation, mut arguments_left) = (0, 0);
        self.list((0..fields.len()).map(|at| number_at(fields, at)), |printer, number| {
            if arguments_left > 0 {
                arguments_left -= 1;
                match (operation, arguments_left) {
                    (dwarf::CONVERT, 0) => printer.named_number(Names::Encoding, number),
                    _ => _ = printer.out.number(number),
                }
                return;
            }
            (operation, arguments_left) = (number, dwarf::argument_count(number, printer.version == 0));
            match (word_of(dwarf::OPERATIONS, number), number.wrapping_sub(dwarf::FIRST_LITERAL)) {
                (Some(word), _) => printer.out.text("DW_OP_").text(word),
                (None, literal @ ..32) => printer.out.text("DW_OP_lit").number(literal),
                (None, _) => {
                    arguments_left = usize::MAX;
                    printer.out.number(number)
                }
            };
        });
    }
}
