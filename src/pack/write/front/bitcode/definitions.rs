//! Templates for a module's attributes, types, globals and constants.

use super::items::{Item, Record, records};
use super::{Converter, Indexed, Thing, Value, class};
use crate::formats::bitcode::codes::{constant, module, symbol, ty};
use crate::pack::coding::mix;
use crate::pack::template::{CLASSES, Encoding, Field, Form, Kind, MAX_HEIGHT, Role};
use crate::pack::write::front::builder::Draft;

pub struct TypeFacts {
    pub template: u32,
    pub code: u32,
    /// The numbers of the types that it is made of. For a function: its result, and then its parameters.
    pub members: Vec<u64>,
    pub class: u8,
    is_integer: bool,
}

/// A constant that is yet to get its template, with the number of its type and the template that sets that.
type Pending<'i, 'a> = (&'i Record<'a>, Option<(u64, u32)>);

impl Converter<'_, '_> {
    fn define(&mut self, kind: Kind, draft: &mut Draft) -> u32 {
        let template = self.distinct.intern(self.builder, kind, 0, &draft.fields);
        self.planner.expect(kind, Some(template));
        draft.clear();
        template
    }

    pub fn define_attributes(&mut self, groups: &[Item], lists: &[Item]) {
        let mut draft = Draft::default();
        for (number, record) in (1..).zip(records(groups)) {
            record.draft(&mut draft, |draft, index, value, encoding| {
                (index == 0 && value == number)
                    .then(|| draft.fields.push(Field::new(Role::Own, Form::PlusOne, encoding, 0_u8)))
            });
            let template = self.define(Kind::AttributeGroup, &mut draft);
            self.attribute_groups.insert(number, template);
        }
        for record in records(lists) {
            record.draft(&mut draft, |draft, _, value, encoding| {
                let group = Thing::Template(*self.attribute_groups.get(&value)?);
                self.refer(draft, group, Form::PlusOne, encoding, Indexed::Others)
            });
            let template = self.define(Kind::AttributeList, &mut draft);
            self.attribute_lists.push(template);
        }
    }

    pub fn refer_to_attributes(&mut self, draft: &mut Draft, value: u64, encoding: Encoding) -> Option<()> {
        let list = *self.attribute_lists.get(usize::try_from(value.checked_sub(1)?).ok()?)?;
        self.refer(draft, Thing::Template(list), Form::PlusOne, encoding, Indexed::Others)
    }

    pub fn define_types(&mut self, items: &[Item]) {
        let (mut draft, mut name) = (Draft::default(), &[][..]);
        for record in records(items).filter(|record| record.code != ty::COUNT) {
            if record.code == ty::NAME {
                record.draft(&mut draft, |_, _, _, _| None);
                let prefix = self.builder.template(Kind::Record, 0, &draft.fields);
                (draft.fields, name) = (vec![Field::hidden(Role::Prefix, prefix)], record.values);
                continue;
            }
            let members = match record.code {
                ty::POINTER => 0..1,
                ty::ARRAY | ty::VECTOR | ty::STRUCT | ty::NAMED_STRUCT | ty::FUNCTION => 1..record.values.len(),
                _ => 0..0,
            };
            record.draft(&mut draft, |draft, index, value, encoding| {
                members.contains(&index).then(|| self.refer_to_type(draft, value, encoding))?
            });
            let members = record.values.get(members).unwrap_or_default().to_vec();
            let class = match (record.code, record.values) {
                (ty::INTEGER, [1]) => class::BOOL,
                (ty::INTEGER, [32]) => class::INT,
                (ty::INTEGER, _) => class::OTHER_INT,
                (ty::FLOAT, _) => class::FLOAT,
                (ty::HALF | ty::DOUBLE, _) => class::OTHER_FLOAT,
                (ty::POINTER, &[pointee, space]) => {
                    self.pointers.insert((pointee, space), self.types.len() as u64);
                    class::POINTER
                }
                (ty::NAMED_STRUCT, _) => {
                    let hash = name.iter().fold(0, |hash, &letter| mix(hash, letter as u32));
                    class::FIRST_STRUCT + ((hash >> 16) % (CLASSES as u32 - u32::from(class::FIRST_STRUCT))) as u8
                }
                _ => class::OTHER,
            };
            let element = members.first().and_then(|&element| self.type_facts(element));
            let is_integer =
                record.code == ty::INTEGER || record.code == ty::VECTOR && element.is_some_and(|it| it.is_integer);
            let template = self.define(Kind::Type, &mut draft);
            self.types.push(TypeFacts { template, code: record.code, members, class, is_integer });
        }
    }

    /// A global is known by its name, so that the code that uses it does not depend on its record.
    pub fn define_symbols(&mut self, count: usize, items: &[Item]) {
        let mut entries = vec![None; count];
        for record in records(items).filter(|record| record.code == symbol::VALUE) {
            if let Some(entry) =
                record.values.first().and_then(|&number| entries.get_mut(usize::try_from(number).ok()?))
            {
                *entry = Some(record);
            }
        }
        let mut draft = Draft::default();
        for entry in entries {
            entry.into_iter().for_each(|record| {
                record.draft(&mut draft, |draft, index, _, encoding| {
                    (index == 0).then(|| draft.fields.push(Field::new(Role::Own, Form::Plain, encoding, 0_u8)))
                });
            });
            let thing = Thing::Template(self.define(Kind::Symbol, &mut draft));
            self.values.push(Value { thing, ty: None, class: class::POINTER });
        }
    }

    pub fn symbol_table(&mut self, items: &[Item]) -> Option<()> {
        if records(items).is_sorted_by_key(|record| record.values.get(1..)) {
            return self.table(items, Kind::SortedSymbols, Kind::Symbol);
        }
        self.names(items, &[])
    }

    /// Appends the record of global number `number`.
    pub fn global(&mut self, record: &Record, number: u64) -> Option<()> {
        let (mut draft, is_variable) = (Draft::default(), record.code == module::VARIABLE);
        let space = if is_variable { *record.values.get(1)? >> 2 } else { 0 };
        let pointer = self.pointers.get(&(*record.values.first()?, space)).copied();
        record.draft(&mut draft, |draft, index, value, encoding| match (index, is_variable) {
            (0, _) => {
                // LLVM numbers the type of the global's address first.
                self.refer(draft, self.value(number)?.thing, Form::Plain, Encoding::Hidden, Indexed::Values);
                pointer.and_then(|pointer| self.refer_to_type(draft, pointer, Encoding::Hidden));
                let ty = Thing::Template(self.type_facts(value)?.template);
                self.refer(draft, ty, Form::Plain, encoding, Indexed::TypesOfGlobals)
            }
            (2, true) => {
                self.refer(draft, self.value(value.checked_sub(1)?)?.thing, Form::PlusOne, encoding, Indexed::Values)?;
                draft.fields.last_mut().map(|initializer| initializer.role = Role::Mention)
            }
            (4, false) => self.refer_to_attributes(draft, value, encoding),
            _ => None,
        });
        self.row(Kind::Record, 0, &mut draft).map(|_| ())
    }

    /// LLVM numbers the initializers of variables after all globals.
    pub fn initializers<'i>(&mut self, globals: impl Iterator<Item = &'i Record<'i>>) -> Option<()> {
        for record in globals.filter(|record| record.code == module::VARIABLE) {
            let initializer = record.values.get(2).and_then(|number| self.value(number.checked_sub(1)?));
            if let Some(initializer) = initializer.filter(|_| self.order.module_is_sorted) {
                let mut draft = Draft::default();
                self.refer(&mut draft, initializer.thing, Form::Plain, Encoding::Hidden, Indexed::Values)?;
                self.row(Kind::Record, 0, &mut draft)?;
            }
        }
        Some(())
    }

    /// Gives the constants of a block their numbers and templates.
    pub fn define_constants(&mut self, items: &[Item]) -> Option<()> {
        let (mut pending, mut ty) = (Vec::new(), None);
        for record in records(items) {
            if record.code != constant::SET_TYPE {
                pending.push((record, ty));
                continue;
            }
            let mut draft = Draft::default();
            record.draft(&mut draft, |draft, _, value, encoding| self.refer_to_type(draft, value, encoding));
            ty = Some((*record.values.first()?, self.builder.template(Kind::Record, 0, &draft.fields)));
        }
        let mut done = vec![None; pending.len()];
        let values: Option<Vec<_>> =
            (0..pending.len()).map(|index| self.constant(&pending, &mut done, index, 0)).collect();
        self.values.extend(values?);
        Some(())
    }

    /// Makes the template of a constant, after those of its operands, which may come later in the block.
    fn constant(&mut self, pending: &[Pending], done: &mut [Option<Value>], index: usize, depth: u8) -> Option<Value> {
        if let Some(value) = *done.get(index)? {
            return Some(value);
        }
        let (record, ty) = pending[index];
        let (ty, prefix) = ty.filter(|_| depth < MAX_HEIGHT)?;
        let (mut draft, mut is_whole) =
            (Draft { fields: vec![Field::hidden(Role::Prefix, prefix)], targets: Vec::new() }, true);
        let len = record.values.len();
        record.draft(&mut draft, |draft, at, value, encoding| {
            let is_type = match (record.code, at) {
                (constant::AGGREGATE, _) | (constant::CAST, 2) | (constant::BINARY, 1 | 2) => false,
                (constant::CAST, 1) => true,
                // A type may come first, and then come pairs of a type and a value.
                (constant::GEP | constant::IN_BOUNDS_GEP, _) => (len - at) % 2 == 0 || at == 0,
                _ => return None,
            };
            if is_type {
                return self.refer_to_type(draft, value, encoding);
            }
            let local = usize::try_from(value).ok()?.checked_sub(self.values.len());
            let operand = match local {
                Some(local) => is_whole.then(|| self.constant(pending, done, local, depth + 1))?,
                None => self.value(value),
            };
            is_whole &= operand.is_some_and(|operand| matches!(operand.thing, Thing::Template(_)));
            self.refer(draft, operand.filter(|_| is_whole)?.thing, Form::Plain, encoding, Indexed::Values)
        });
        let facts = self.type_facts(ty).filter(|_| is_whole)?;
        let (class, kind) = (facts.class, if facts.is_integer { Kind::Integer } else { Kind::Constant });
        let thing = Thing::Template(self.define(kind, &mut draft));
        Some(*done[index].insert(Value { thing, ty: Some(ty), class }))
    }

    /// Appends the rows that write a block of constants, which are the values from `first` on.
    pub fn constant_table(&mut self, items: &[Item], first: usize, is_sorted: bool) -> Option<()> {
        if is_sorted {
            return self.table(items, Kind::SortedConstants, Kind::Constant);
        }
        for number in first..self.values.len() {
            match self.values[number].thing {
                Thing::Template(template) if self.is_in_code => self.builder.row(template, &[]),
                Thing::Template(template) => self.planner.row(self.builder, template, &[])?,
                Thing::Row(_) => return None,
            };
        }
        self.table(items, Kind::Definitions, Kind::Constant)
    }
}
