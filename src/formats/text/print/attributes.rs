//! Attributes. Those of a function are printed as a numbered group.

use super::Printer;
use crate::arena::{List, Map};
use crate::formats::attributes::{self, Form};
use crate::formats::text::words::{self, MEMORY_HAS_ERRNO, word_of};
use crate::ir::{Attribute, AttributeKind, AttributeList, FUNCTION_SLOT, Module};

/// The groups that have been used.
pub struct GroupNumbers<'a> {
    /// The number for each list, once it is known.
    of_list: List<'a, Option<u32>>,
    numbers: Map<'a, &'a [Attribute<'a>], u32>,
    groups: List<'a, &'a [Attribute<'a>]>,
}

impl<'a> GroupNumbers<'a> {
    pub fn new(module: &Module<'a>) -> Self {
        let arena = module.arena;
        Self {
            of_list: arena.filled(None, module.attributes.lists().len() + 1),
            numbers: arena.map(),
            groups: arena.list(),
        }
    }
}

impl<'a> Printer<'_, 'a> {
    /// The attributes of a result or parameter, each after a space.
    #[inline]
    pub(super) fn slot_attributes(&mut self, list: AttributeList, slot: u32) {
        for &attribute in self.module.attributes.of_slot(list, slot) {
            self.attribute(attribute, false);
        }
    }

    /// The number of the function's attributes in `list`, if it has any.
    #[inline]
    pub(super) fn group_number(&mut self, list: AttributeList) -> Option<u32> {
        let group = Some(self.module.attributes.of_slot(list, FUNCTION_SLOT)).filter(|group| !group.is_empty())?;
        let GroupNumbers { of_list, numbers, groups } = &mut self.groups;
        Some(*of_list[usize::from(list.0)].get_or_insert_with(|| {
            *numbers.entry(group).or_insert_with(|| {
                groups.push(group);
                groups.len() as u32 - 1
            })
        }))
    }

    /// ` #0`, if the function has attributes in `list`.
    #[inline]
    pub(super) fn function_attributes(&mut self, list: AttributeList) {
        if let Some(number) = self.group_number(list) {
            self.out.text(" #").number(number);
        }
    }

    pub(super) fn attribute_groups(&mut self) {
        self.out.when(!self.groups.groups.is_empty(), "\n");
        for number in 0..self.groups.groups.len() {
            self.out.text("attributes #").number(number as u64).text(" = {");
            self.groups.groups[number].iter().for_each(|&attribute| self.attribute(attribute, true));
            self.out.text(" }\n");
        }
    }

    fn attribute(&mut self, attribute: Attribute<'a>, is_in_group: bool) {
        if self.out.is_full() {
            return;
        }
        self.out.text(" ");
        if let Some(kind) = attribute.kind() {
            let Some(name) = attributes::name(kind) else {
                return self.cannot_spell(&format!("attribute {}", kind.0));
            };
            self.out.text(name);
        }
        match attribute {
            Attribute::Flag(_) | Attribute::Type(_, None) => {}
            Attribute::Text(key, []) => _ = self.out.string(key),
            Attribute::Text(key, value) => _ = self.out.string(key).text("=").string(value),
            Attribute::Number(kind, number) => self.attribute_number(kind, number, is_in_group),
            Attribute::Type(_, Some(ty)) => {
                self.out.text("(");
                self.ty(ty);
                self.out.text(")");
            }
            Attribute::Range(_, width, [low, high]) => {
                self.out.text("(i").number(width).text(" ").signed(low).text(", ").signed(high).text(")");
            }
            Attribute::Ranges(_, _, ranges) => {
                self.out.text("(");
                self.list(ranges, |printer, &[low, high]| {
                    _ = printer.out.text("(").signed(low).text(", ").signed(high).text(")")
                });
                self.out.text(")");
            }
        }
    }

    fn attribute_number(&mut self, kind: AttributeKind, number: u64, is_in_group: bool) {
        let form = attributes::form(kind);
        let is_huge = matches!(form, Form::Align | Form::StackAlign) && number > words::MAX_DXIL_ALIGN;
        self.only_modern(is_huge || form == Form::UnwindTable && number == 1, "a newer form of an attribute");
        let out = &mut self.out;
        match form {
            Form::Align | Form::StackAlign if is_in_group => {
                _ = out.text("=").number(number);
                return;
            }
            Form::Align => {
                _ = out.text(" ").number(number);
                return;
            }
            Form::UnwindTable if number != 1 => return,
            _ => out.text("("),
        };
        match form {
            Form::StackAlign | Form::Bytes => _ = out.number(number),
            Form::UnwindTable => _ = out.text("sync"),
            Form::Pair(missing) if missing != 0 && number as u32 == missing => _ = out.number(number >> 32),
            Form::Pair(_) => _ = out.number(number >> 32).text(",").number(number as u32),
            Form::AllocKind => _ = out.text("\"").bits(number, "", words::ALLOC_KINDS, ",").text("\""),
            Form::FloatClasses => _ = out.bits(number, "", words::FLOAT_CLASSES, " "),
            Form::Captures => self.captures(number >> 4, number & 15),
            Form::Memory => self.memory(number),
            _ => self.cannot_spell(&format!("attribute {} with a number", kind.0)),
        }
        self.out.text(")");
    }

    fn captures(&mut self, other: u64, returned: u64) {
        let parts = [("", other, other != 0 || returned == 0), ("ret: ", returned, returned != other)];
        self.list(parts.into_iter().filter(|part| part.2), |printer, (prefix, bits, _)| {
            match bits {
                0 => printer.out.text(prefix).text("none"),
                _ => printer.out.text(prefix).bits(bits, "", words::CAPTURES, ", "),
            };
        });
    }

    /// The access to all other memory, and then each place that differs.
    fn memory(&mut self, bits: u64) {
        let version = if bits & MEMORY_HAS_ERRNO == 0 { 16 } else { self.version.max(21) };
        let accesses = words::memory_places(version).enumerate().map(|(at, place)| (place, bits >> (2 * at) & 3));
        let other = accesses.clone().find(|(place, _)| place.is_empty()).map_or(0, |(_, access)| access);
        let exceptions = accesses.filter(|&(_, access)| access != other);
        let general = (other != 0 || exceptions.clone().next().is_none()).then_some(("", other));
        self.list(general.into_iter().chain(exceptions), |printer, (place, access)| {
            printer
                .out
                .text(place)
                .when(!place.is_empty(), ": ")
                .text(word_of(words::ACCESSES, access).unwrap_or_default());
        });
    }
}
