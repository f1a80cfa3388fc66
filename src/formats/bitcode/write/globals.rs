//! Writes attributes, the target, and the records and names of globals.

use super::{ModuleWriter, Numbering, abbreviations};
use crate::arena::{List, Map};
use crate::formats::bitcode::codes::{attribute, block, encode_signed, module, symbol};
use crate::formats::bitstream::Writer;
use crate::ir::{Attribute, Global, GlobalKind, Name};

impl<'a> ModuleWriter<'_, 'a> {
    pub(super) fn write_attributes(&mut self) {
        let (arena, lists) = (self.module.arena, self.module.attributes.lists());
        if lists.is_empty() {
            return;
        }
        let (mut numbers, mut fields) = (arena.map(), arena.list_for(16));
        let block = self.stream.begin_block(block::ATTRIBUTE_GROUPS, 3);
        for group in lists.iter().flat_map(|groups| *groups) {
            let (number, is_new) = number_of(&mut numbers, group);
            if is_new {
                fields.clear();
                fields.extend([number, group.slot.into()]);
                group.attributes.iter().for_each(|attribute| push_attribute(attribute, self.numbering, &mut fields));
                self.stream.record(attribute::GROUP, &fields);
            }
        }
        self.stream.end_block(block);

        let block = self.stream.begin_block(block::ATTRIBUTE_LISTS, 3);
        for groups in lists {
            self.stream.begin_record(attribute::LIST, groups.len());
            groups.iter().for_each(|group| self.stream.field(numbers[&group]));
        }
        self.stream.end_block(block);
    }

    /// Gives the table of strings that holds the names in modern bitcode.
    pub(super) fn write_globals(&mut self) -> List<'a, u8> {
        let (module, numbering, stream) = (self.module, self.numbering, &mut self.stream);
        let globals = || numbering.globals.iter().map(|&id| &module.globals[id]);
        let (mut comdats, mut sections, mut strings) = (module.arena.map(), module.arena.map(), module.arena.list());
        let mut place_of = |name: Name<'_>| {
            strings.extend_from_slice(name);
            [(strings.len() - name.len()) as u64, name.len() as u64]
        };
        for comdat in globals().filter_map(|global| global.comdat).filter(|it| number_of(&mut comdats, it.name).1) {
            if module.is_dxil() {
                stream.text_record(module::COMDAT, &[comdat.selection.into(), comdat.name.len() as u64], comdat.name);
            } else {
                let [start, len] = place_of(comdat.name);
                stream.record(module::COMDAT, &[start, len, comdat.selection.into()]);
            }
        }
        let source_name = (module::SOURCE_NAME, if module.is_dxil() { b"" } else { module.source_name });
        for (code, text) in [(module::TRIPLE, module.triple), (module::DATA_LAYOUT, module.data_layout), source_name] {
            if !text.is_empty() {
                stream.text_record(code, &[], text);
            }
        }
        for section in globals().map(|global| global.section).filter(|section| !section.is_empty()) {
            if number_of(&mut sections, section).1 {
                stream.text_record(module::SECTION, &[], section);
            }
        }

        let mut fields = module.arena.list_for(20);
        for global in globals() {
            fields.clear();
            if !module.is_dxil() {
                fields.extend(place_of(global.name));
            }
            let section = sections.get(global.section).copied().unwrap_or(0);
            let comdat = global.comdat.map_or(0, |comdat| comdats[comdat.name]);
            let code = self.gather_global(global, section, comdat, &mut fields);
            self.stream.record(code, &fields);
        }
        strings
    }

    /// Appends the fields of a variable or function, and gives the code of its record.
    fn gather_global(&self, global: &Global<'_>, section: u64, comdat: u64, fields: &mut List<'_, u64>) -> u32 {
        let (ty, is_modern) = (self.numbering.ty(global.ty), !self.module.is_dxil());
        let space = u64::from(self.module.types.space(global.pointer).unwrap_or(0));
        let [linkage, align, visibility, unnamed_addr, dll_storage] =
            [global.linkage.0, global.align.0, global.visibility, global.unnamed_addr as u8, global.dll_storage]
                .map(u64::from);
        match global.kind {
            GlobalKind::Variable { initializer, is_constant, is_externally_initialized, thread_local } => {
                let initializer = initializer.map_or(0, |constant| self.numbering.value(constant) + 1);
                fields.extend([ty, space << 2 | 2 | u64::from(is_constant), initializer, linkage, align, section]);
                let tail = [
                    visibility,
                    thread_local.into(),
                    unnamed_addr,
                    is_externally_initialized.into(),
                    dll_storage,
                    comdat,
                ];
                if is_modern {
                    fields.extend(tail.into_iter().chain([0, global.is_dso_local.into()]));
                } else if tail != [0; 6] {
                    fields.extend(tail);
                }
                module::VARIABLE
            }
            GlobalKind::Function { convention, attributes, is_defined } => {
                fields.extend([ty, convention.into(), (!is_defined).into(), linkage, attributes.0.into()]);
                fields.extend([align, section, visibility, 0, unnamed_addr, 0, dll_storage, comdat, 0, 0]);
                if is_modern {
                    fields.extend([global.is_dso_local.into(), space]);
                }
                module::FUNCTION
            }
            GlobalKind::Removed => unreachable!("what is removed gets no number"),
        }
    }

    pub(super) fn write_global_names(&mut self) {
        let block = self.stream.begin_block(block::SYMBOLS, 4);
        // DXC sorts them, and an archive need not store an order that it can work out.
        let names = self.numbering.globals.iter().map(|&id| self.module.globals[id].name);
        let mut names = self.module.arena.collect(names.zip(0..));
        names.sort_unstable();
        for &(name, number) in &names {
            write_symbol(&mut self.stream, symbol::VALUE, number, name);
        }
        self.stream.end_block(block);
    }
}

/// Names a value or a block, in the narrowest encoding that fits.
pub(super) fn write_symbol(stream: &mut Writer<'_>, code: u32, number: u64, name: Name<'_>) {
    match (code, Writer::is_char6(name)) {
        _ if name.is_empty() => {}
        (symbol::VALUE, true) => stream.abbreviated_text(abbreviations::SYMBOL_6, [number], name),
        (symbol::VALUE, false) if name.is_ascii() => stream.abbreviated_text(abbreviations::SYMBOL_7, [number], name),
        (_, true) => stream.abbreviated_text(abbreviations::BLOCK_SYMBOL_6, [number], name),
        (_, false) => stream.abbreviated_text(abbreviations::SYMBOL_8, [code.into(), number], name),
    }
}

/// Numbers things from 1 as they are first seen, and says whether this one is new.
fn number_of<K: Eq + std::hash::Hash>(numbers: &mut Map<'_, K, u64>, key: K) -> (u64, bool) {
    let next = numbers.len() as u64 + 1;
    let number = *numbers.entry(key).or_insert(next);
    (number, number == next)
}

fn push_attribute(attribute: &Attribute<'_>, numbering: &Numbering<'_>, fields: &mut List<'_, u64>) {
    fn terminated(text: Name<'_>) -> impl Iterator<Item = u64> {
        text.iter().map(|&byte| byte.into()).chain([0])
    }
    match *attribute {
        Attribute::Flag(kind) => fields.extend([0, kind.0.into()]),
        Attribute::Number(kind, number) => fields.extend([1, kind.0.into(), number]),
        Attribute::Text(key, b"") => fields.extend([3].into_iter().chain(terminated(key))),
        Attribute::Text(key, value) => fields.extend([4].into_iter().chain(terminated(key)).chain(terminated(value))),
        Attribute::Type(kind, None) => fields.extend([5, kind.0.into()]),
        Attribute::Type(kind, Some(ty)) => fields.extend([6, kind.0.into(), numbering.ty(ty)]),
        Attribute::Range(kind, width, bounds) => {
            fields.extend([7, kind.0.into(), width.into()].into_iter().chain(bounds.map(encode_signed)));
        }
        Attribute::Ranges(kind, width, ranges) => {
            fields.extend([8, kind.0.into(), ranges.len() as u64, width.into()]);
            fields.extend(ranges.as_flattened().iter().copied().map(encode_signed));
        }
    }
}
