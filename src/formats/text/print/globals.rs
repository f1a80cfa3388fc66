//! Global variables and functions.

use super::Printer;
use super::names::Label;
use crate::error::Result;
use crate::formats::text::words::{self, Words, word_of};
use crate::ir::{AttributeList, Body, Global, GlobalId, GlobalKind, Linkage, Type, UnnamedAddr};

impl<'a> Printer<'_, 'a> {
    pub(super) fn globals(&mut self) -> Result<()> {
        let module = self.module;
        self.number_roots();
        for global in module.globals.items().iter().filter(|global| global.is_function()) {
            self.group_number(global.attributes());
        }
        self.comdats();
        self.out.when(module.globals.items().iter().any(Global::is_variable), "\n");
        for id in module.globals.ids().filter(|&id| module.globals[id].is_variable()) {
            self.variable(id);
            self.check()?;
        }
        for (id, global) in module.globals.iter() {
            if let GlobalKind::Function { convention, attributes, .. } = global.kind {
                self.function(id, convention, attributes)?;
            }
        }
        Ok(())
    }

    fn comdats(&mut self) {
        let mut seen = self.module.arena.map();
        let live = self.module.globals.items().iter().filter(|global| global.kind != GlobalKind::Removed);
        for comdat in live.filter_map(|global| global.comdat).filter(|comdat| seen.insert(comdat.name, ()).is_none()) {
            if comdat.name.is_empty() {
                self.cannot_spell("a comdat without a name");
            }
            self.out.text("\n$").name(comdat.name).text(" = comdat");
            match comdat.selection {
                4 if self.version == 0 => _ = self.out.text(" noduplicates"),
                selection => self.keyword(words::SELECTIONS, selection),
            }
            self.out.text("\n");
        }
    }

    /// The word for `number` after a space; nothing for 0.
    fn keyword(&mut self, words: Words, number: u8) {
        match word_of(words, number.into()) {
            _ if number == 0 => {}
            Some(word) => _ = self.out.text(" ").text(word),
            None => self.cannot_spell("an unknown property of a global"),
        }
    }

    fn linkage_and_visibility(&mut self, global: &Global<'a>) {
        self.keyword(words::LINKAGES, global.linkage.0);
        let is_implied = global.implies_dso_local();
        self.out.when(global.is_dso_local && !is_implied && self.version != 0, " dso_local");
        self.keyword(words::VISIBILITIES, global.visibility);
        self.keyword(words::DLL_STORAGES, global.dll_storage);
    }

    fn unnamed_addr_and_space(&mut self, global: &Global<'a>, assumed_space: u32) {
        self.out.when(global.unnamed_addr == UnnamedAddr::Global, " unnamed_addr");
        self.out.when(global.unnamed_addr == UnnamedAddr::Local, " local_unnamed_addr");
        self.address_space(" ", self.module.types.space(global.pointer).unwrap_or(0), assumed_space);
    }

    /// The section, comdat and alignment, each after `before`.
    fn placement(&mut self, id: GlobalId, before: &str) {
        let global = &self.module.globals[id];
        if !global.section.is_empty() {
            self.out.text(before).text("section ").string(global.section);
        }
        if let Some(comdat) = global.comdat {
            self.out.text(before).text("comdat");
            if !matches!(self.global_labels[id], Label::Name(name) if name == comdat.name) {
                self.out.text("($").name(comdat.name).text(")");
            }
        }
        self.alignment(before, global.align);
    }

    fn variable(&mut self, id: GlobalId) {
        let global = &self.module.globals[id];
        let GlobalKind::Variable { initializer, is_constant, is_externally_initialized, thread_local } = global.kind
        else {
            return;
        };
        if initializer.is_none() && ![Linkage::EXTERNAL, Linkage::EXTERN_WEAK].contains(&global.linkage) {
            self.cannot_spell("a variable that is neither external nor initialized");
        }
        self.out.label("@", self.global_labels[id]).text(" =");
        self.out.when(initializer.is_none() && global.linkage == Linkage::EXTERNAL, " external");
        self.linkage_and_visibility(global);
        self.out.when(thread_local != 0, " thread_local");
        if let Some(model) = word_of(words::THREAD_MODELS, thread_local.into()) {
            self.out.text("(").text(model).text(")");
        }
        self.unnamed_addr_and_space(global, 0);
        self.out.when(is_externally_initialized, " externally_initialized");
        self.out.text(if is_constant { " constant " } else { " global " });
        match initializer {
            Some(value) => self.typed_value(self.module_scope(), value),
            None => self.ty(global.ty),
        }
        self.placement(id, ", ");
        self.only_modern(!global.attachments.is_empty(), "metadata on a variable");
        self.attachments(global.attachments, ", ");
        self.out.text("\n");
    }

    /// The calling convention after a space; nothing for C's.
    #[inline]
    pub(super) fn convention(&mut self, number: u16) {
        let has_name = self.version != 0 || u64::from(number) < words::FIRST_MODERN_CONVENTION;
        if number != 0 {
            match word_of(words::CONVENTIONS, number.into()).filter(|_| has_name) {
                Some(word) => self.out.text(" ").text(word),
                None => self.out.text(" cc ").number(number),
            };
        }
    }

    fn function(&mut self, id: GlobalId, convention: u16, attributes: AttributeList) -> Result<()> {
        let (global, body) = (&self.module.globals[id], self.module.body_of(id));
        let Type::Function { result, parameters, is_variadic } = self.module.types[global.ty] else {
            self.cannot_spell("a function without a function type");
            return self.check();
        };
        if let Some(body) = body {
            self.locals.assign(body);
            self.out.text("\ndefine");
        } else {
            self.out.text("\ndeclare");
            self.only_modern(!global.attachments.is_empty(), "metadata on a declaration");
            self.attachments(global.attachments, " ");
        }
        self.linkage_and_visibility(global);
        self.convention(convention);
        self.slot_attributes(attributes, 0);
        self.out.text(" ");
        self.ty(result);
        self.out.label(" @", self.global_labels[id]).text("(");
        let mut arguments = body.map(Body::arguments).into_iter().flatten();
        self.list(parameters.iter().zip(1..), |printer, (&ty, slot)| {
            printer.ty(ty);
            printer.slot_attributes(attributes, slot);
            // LLVM 3.7 cannot read a parameter's number.
            match arguments.next().map(|argument| printer.locals.values[argument]) {
                Some(Label::Number(_)) if printer.version == 0 => {}
                Some(label) => _ = printer.out.label(" %", label),
                None => {}
            }
        });
        self.out.when(is_variadic && !parameters.is_empty(), ", ").when(is_variadic, "...").text(")");
        self.unnamed_addr_and_space(global, self.program_space);
        self.function_attributes(attributes);
        self.placement(id, " ");
        if let Some(body) = body {
            self.attachments(global.attachments, " ");
            self.body(body)?;
        }
        self.out.text("\n");
        self.check()
    }
}
