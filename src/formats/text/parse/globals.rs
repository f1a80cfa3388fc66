//! Global variables, and the headers of functions.

use std::ops::Range;

use super::Parser;
use super::cursor::Symbol;
use crate::arena::{Arena, List, Map};
use crate::error::Result;
use crate::formats::text::words::{self, FIRST_MODERN_CONVENTION, MODERN};
use crate::ir::{Align, Comdat, Global, GlobalId, GlobalKind, Linkage, MdId, Name, Type, TypeId, UnnamedAddr, Value};

/// A function whose body the first pass has stepped over.
#[derive(Clone)]
pub struct Definition<'a> {
    pub function: GlobalId,
    /// What each parameter is called, and where.
    pub parameters: &'a [(Option<Symbol<'a>>, usize)],
    pub text: Range<usize>,
}

/// What holds a constant that names something defined later.
#[derive(Clone, Copy)]
pub enum Holder {
    Variable(GlobalId),
    Node(MdId),
}

/// What has to wait until the first pass is over.
pub struct Postponed<'a> {
    is_first_pass: bool,
    /// Whether the statement that is being read holds a stand-in for such a constant.
    has_stand_in: bool,
    /// What to read again, and from where.
    rereads: List<'a, (Holder, usize)>,
    pub definitions: List<'a, Definition<'a>>,
    pub defined_types: Map<'a, TypeId, ()>,
    comdats: Map<'a, Name<'a>, u8>,
    comdat_uses: List<'a, (GlobalId, Name<'a>, usize)>,
}

impl<'a> Postponed<'a> {
    pub fn new(arena: &'a Arena) -> Self {
        Self {
            is_first_pass: true,
            has_stand_in: false,
            rereads: arena.list(),
            definitions: arena.list(),
            defined_types: arena.map(),
            comdats: arena.map(),
            comdat_uses: arena.list(),
        }
    }

    pub fn has_stand_in(&self) -> bool {
        self.has_stand_in
    }

    /// Has what starts at `at` read again, if it holds a stand-in.
    pub fn reread_if_needed(&mut self, holder: Holder, at: usize) {
        if std::mem::take(&mut self.has_stand_in) {
            self.rereads.push((holder, at));
        }
    }
}

impl<'a> Parser<'a> {
    /// Says whether what is missing may still come. If so, the statement will be read again.
    pub(super) fn postpone(&mut self) -> bool {
        self.postponed.has_stand_in = self.postponed.is_first_pass;
        self.postponed.is_first_pass
    }

    pub(super) fn finish_globals(&mut self) -> Result<()> {
        self.postponed.is_first_pass = false;
        while let Some((holder, at)) = self.postponed.rereads.pop() {
            self.cursor.at = at;
            match holder {
                Holder::Node(id) => self.module.metadata[id] = self.node()?,
                Holder::Variable(id) => {
                    let value = self.constant(self.module.globals[id].ty)?;
                    if let GlobalKind::Variable { initializer, .. } = &mut self.module.globals[id].kind {
                        *initializer = Some(value);
                    }
                }
            }
        }
        for &(id, name, at) in &self.postponed.comdat_uses {
            let selection = self.postponed.comdats.get(name);
            let selection = *selection.ok_or_else(|| self.cursor.error_at(at, "this comdat is never defined"))?;
            self.module.globals[id].comdat = Some(Comdat { name, selection });
        }
        Ok(())
    }

    /// `@name`, as an operand of type `ty`.
    pub(super) fn global(&mut self, ty: TypeId) -> Result<Value> {
        let (start, symbol) = (self.cursor.at, self.cursor.symbol()?);
        let known = *self.globals.entry(symbol);
        match known {
            Some(id) => Ok(self.body.global(id, self.module.globals[id].pointer)),
            None if self.postpone() => Ok(self.body.undef(ty)),
            None => Err(self.cursor.blame(start, "is never defined")),
        }
    }

    /// `$name = comdat any`
    pub(super) fn comdat_definition(&mut self) -> Result<()> {
        let name = self.cursor.symbol()?.name();
        self.cursor.expect(b'=')?;
        self.cursor.expect_word("comdat")?;
        let selection = self.one_of(words::SELECTIONS, "kind of comdat")?;
        self.postponed.comdats.insert(name, selection as u8);
        Ok(())
    }

    /// `@name = global i32 0`
    pub(super) fn variable(&mut self) -> Result<()> {
        let (start, symbol) = (self.cursor.at, self.cursor.symbol()?);
        self.cursor.expect(b'=')?;
        let is_declared = self.cursor.is_at("external") || self.cursor.is_at("extern_weak");
        let mut global = self.linkage_and_visibility()?;
        let thread_local = self.thread_local()?;
        global.unnamed_addr = self.unnamed_addr()?;
        let space = self.address_space()?.unwrap_or(0);
        let is_externally_initialized = self.cursor.eat_word("externally_initialized");
        let is_constant = self.cursor.eat_word("constant");
        if self.cursor.is_at("alias") || self.cursor.is_at("ifunc") {
            return Err(self.cursor.unsupported("an alias"));
        } else if !is_constant {
            self.cursor.expect_word("global")?;
        }
        global.ty = self.member_type()?;
        let id = self.add_global(symbol, global, space, start)?;
        let value_start = self.cursor.at;
        let initializer = if is_declared { None } else { Some(self.constant(global.ty)?) };
        self.postponed.reread_if_needed(Holder::Variable(id), value_start);
        self.module.globals[id].kind =
            GlobalKind::Variable { initializer, is_constant, is_externally_initialized, thread_local };
        while self.cursor.eat(b',') {
            if self.cursor.peek() == b'!' {
                self.needs(MODERN, self.cursor.at)?;
                self.global_attachment()?;
            } else if !self.placement(id)? {
                return Err(self.unknown("property of a variable"));
            }
        }
        self.module.globals[id].attachments = self.take_attachments();
        match self.cursor.peek() {
            b'#' | b'"' => Err(self.cursor.unsupported("attributes on a variable")),
            _ => Ok(()),
        }
    }

    /// What follows `define` or `declare`, up to the body.
    pub(super) fn function_header(&mut self, is_defined: bool) -> Result<()> {
        while !is_defined && self.cursor.peek() == b'!' {
            self.needs(MODERN, self.cursor.at)?;
            self.global_attachment()?;
        }
        let mut global = self.linkage_and_visibility()?;
        let convention = self.convention()?;
        self.result_attributes()?;
        let result = self.ty()?;
        if self.cursor.peek() != b'@' {
            return Err(self.cursor.expected("the name of the function"));
        }
        let (start, symbol) = (self.cursor.at, self.cursor.symbol()?);
        let mut parameters = self.arena.list();
        global.ty = self.parameters(result, &mut parameters)?;
        global.unnamed_addr = self.unnamed_addr()?;
        let space = self.address_space()?.unwrap_or(self.program_space);
        self.needs(if space == 0 { 0 } else { MODERN }, start)?;
        let id = self.add_global(symbol, global, space, start)?;
        if symbol.name().starts_with(b"llvm.lifetime.") && parameters.len() == 1 && !self.module.is_dxil() {
            self.needs(22, start)?;
        }
        self.function_attributes()?;
        while self.placement(id)? {
            self.function_attributes()?;
        }
        if let word @ (b"gc" | b"prefix" | b"prologue" | b"personality" | b"partition") = self.cursor.peek_word() {
            return Err(self.cursor.unsupported(format!("a function with `{}`", word.escape_ascii())));
        }
        while is_defined && self.cursor.peek() == b'!' {
            self.global_attachment()?;
        }
        self.module.globals[id].attachments = self.take_attachments();
        self.module.globals[id].kind =
            GlobalKind::Function { convention, attributes: self.take_attributes()?, is_defined };
        if self.cursor.peek().is_ascii_lowercase() && (is_defined || !self.cursor.starts_line()) {
            return Err(self.unknown("attribute"));
        }
        if is_defined {
            let start = self.cursor.at;
            if self.cursor.peek() != b'{' {
                return Err(self.cursor.expected("`{`"));
            }
            self.cursor.skip_braces()?;
            let text = start..self.cursor.at;
            self.postponed.definitions.push(Definition { function: id, parameters: parameters.leak(), text });
        }
        Ok(())
    }

    /// Reads the parameters into `names`, and gives the function's type.
    fn parameters(&mut self, result: TypeId, names: &mut List<'a, (Option<Symbol<'a>>, usize)>) -> Result<TypeId> {
        let (base, mut is_variadic) = (self.type_stack.len(), false);
        self.cursor.expect(b'(')?;
        self.list(b')', |parser| {
            is_variadic = parser.eat_ellipsis()?;
            if is_variadic {
                return Ok(());
            }
            let ty = parser.parameter_type()?;
            parser.type_stack.push(ty);
            parser.slot_attributes(names.len() as u32 + 1)?;
            let at = parser.cursor.at;
            let symbol = match parser.cursor.peek() {
                b'%' => Some(parser.cursor.symbol()?),
                b'a'..=b'z' => return Err(parser.unknown("attribute")),
                _ => None,
            };
            names.push((symbol, at));
            Ok(())
        })?;
        if matches!(self.module.types[result], Type::Label | Type::Metadata | Type::Function { .. }) {
            return Err(self.cursor.error("no function can return this type"));
        }
        Ok(self.signature(result, base, is_variadic))
    }

    fn add_global(&mut self, symbol: Symbol<'a>, global: Global<'a>, space: u32, at: usize) -> Result<GlobalId> {
        let pointer = self.module.pointer_type(global.ty, space);
        let id = self.module.globals.push(Global { name: symbol.name(), pointer, ..global });
        match self.globals.entry(symbol).replace(id) {
            Some(_) => Err(self.cursor.blame(at, "is already defined")),
            None => Ok(id),
        }
    }

    /// A global with what both variables and functions start with, and nothing else yet.
    fn linkage_and_visibility(&mut self) -> Result<Global<'a>> {
        let mut global = Global::new(b"", GlobalKind::Removed, TypeId::VOID, TypeId::VOID);
        global.linkage = Linkage(self.cursor.eat_any(words::LINKAGES).unwrap_or(0) as u8);
        let start = self.cursor.at;
        let is_dso_local = self.cursor.eat_word("dso_local");
        if is_dso_local || self.cursor.eat_word("dso_preemptable") {
            self.needs(MODERN, start)?;
        }
        global.visibility = self.cursor.eat_any(words::VISIBILITIES).unwrap_or(0) as u8;
        global.dll_storage = self.cursor.eat_any(words::DLL_STORAGES).unwrap_or(0) as u8;
        let is_implied = global.implies_dso_local();
        global.is_dso_local = !self.module.is_dxil() && (is_dso_local || is_implied);
        Ok(global)
    }

    fn thread_local(&mut self) -> Result<u8> {
        if !self.cursor.eat_word("thread_local") {
            return Ok(0);
        } else if !self.cursor.eat(b'(') {
            return Ok(1);
        }
        let model = self.one_of(words::THREAD_MODELS, "thread-local model")?;
        self.cursor.expect(b')').map(|()| model as u8)
    }

    fn unnamed_addr(&mut self) -> Result<UnnamedAddr> {
        let start = self.cursor.at;
        if self.cursor.eat_word("local_unnamed_addr") {
            return self.needs(MODERN, start).map(|()| UnnamedAddr::Local);
        }
        Ok(if self.cursor.eat_word("unnamed_addr") { UnnamedAddr::Global } else { UnnamedAddr::No })
    }

    /// The calling convention; C's if none is stated.
    pub(super) fn convention(&mut self) -> Result<u16> {
        let start = self.cursor.at;
        let number = match self.cursor.peek_word() {
            [b'c', b'c'] | [b'c', b'c', b'0'..=b'9', ..] => {
                self.cursor.advance(2);
                Some(self.cursor.number()?).filter(|&number| number < 1024)
            }
            _ => match self.cursor.eat_any(words::CONVENTIONS) {
                Some(number @ FIRST_MODERN_CONVENTION..) => Some(self.needs(MODERN, start).map(|()| number)?),
                None if words::names_convention(self.cursor.peek_word()) => {
                    let word = self.cursor.token_at(start);
                    return Err(self.cursor.unsupported(format!("the calling convention `{word}`")));
                }
                number => number.or(Some(0)),
            },
        };
        number.map(|number| number as u16).ok_or_else(|| self.cursor.error_at(start, "no such calling convention"))
    }

    /// Takes a section, an alignment or a comdat, and says whether there was one.
    fn placement(&mut self, id: GlobalId) -> Result<bool> {
        let start = self.cursor.at;
        if self.cursor.eat_word("align") {
            self.module.globals[id].align = self.alignment()?;
        } else if self.cursor.eat_word("section") {
            self.module.globals[id].section = self.cursor.string()?;
        } else if self.cursor.eat_word("comdat") {
            let mut name = self.module.globals[id].name;
            if self.cursor.eat(b'(') {
                if self.cursor.peek() != b'$' {
                    return Err(self.cursor.expected("the name of a comdat"));
                }
                name = self.cursor.symbol()?.name();
                self.cursor.expect(b')')?;
            }
            self.postponed.comdat_uses.push((id, name, start));
        }
        Ok(self.cursor.at != start)
    }

    /// The number after `align`.
    #[inline]
    pub(super) fn alignment(&mut self) -> Result<Align> {
        let (start, bytes) = (self.cursor.at, self.cursor.number::<u64>()?);
        let is_valid =
            bytes.is_power_of_two() && bytes <= if self.module.is_dxil() { words::MAX_DXIL_ALIGN } else { 1 << 32 };
        if is_valid { Ok(Align::of(bytes)) } else { Err(self.cursor.blame(start, "is no alignment")) }
    }
}
