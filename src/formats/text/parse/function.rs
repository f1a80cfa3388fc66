//! The bodies of functions: blocks, and the names of values.

use super::Parser;
use super::cursor::Symbol;
use super::globals::Definition;
use super::symbols::Symbols;
use crate::analysis;
use crate::arena::{Arena, List};
use crate::error::Result;
use crate::formats::text::words::MODERN;
use crate::ir::{Access, Align, Block, Body, Layout, Op, Row, Type, TypeId, Value};

/// About how much text an instruction takes, to size tables by.
const BYTES_PER_VALUE: usize = 48;

#[derive(Clone, Copy)]
enum Local {
    Value(Value),
    Block(Block),
}

/// The names of one function. What is used before its definition is made then, empty, and filled in later.
pub struct Locals<'a> {
    symbols: Symbols<'a, Local>,
    /// The number of the next value or block that has no name.
    next_number: u32,
    early_uses: List<'a, (Local, usize)>,
    /// The blocks, in the order of their definitions.
    order: List<'a, Block>,
    /// Where each instruction starts.
    starts: List<'a, u32>,
}

impl<'a> Locals<'a> {
    pub fn new(arena: &'a Arena, bytes: usize) -> Self {
        Self {
            symbols: Symbols::new(arena, bytes),
            next_number: 0,
            early_uses: arena.list(),
            order: arena.list(),
            starts: arena.list_for(bytes / BYTES_PER_VALUE),
        }
    }
}

impl<'a> Parser<'a> {
    /// Reads and verifies all bodies.
    pub(super) fn functions(&mut self) -> Result<()> {
        analysis::verify(&self.module)?;
        self.is_in_function = true;
        for definition in std::mem::replace(&mut self.postponed.definitions, self.arena.list()) {
            self.function(&definition)?;
            self.check_types()?;
            if let Err(error) = analysis::verify_body(&self.module, &self.body) {
                let culprit = analysis::faulty_instruction(&self.module, &self.body);
                let at = culprit.map_or(definition.text.start, |position| self.locals.starts[position] as usize);
                return Err(error.at(self.cursor.place(at)));
            }
            self.earlier_values += self.body.count();
            self.earlier_blocks += self.body.block_count();
            let empty = Body::new(self.arena, definition.function, &[]);
            self.module.bodies.push(std::mem::replace(&mut self.body, empty));
        }
        Ok(())
    }

    fn function(&mut self, definition: &Definition<'a>) -> Result<()> {
        let Definition { function, ref text, .. } = *definition;
        let Type::Function { parameters, .. } = self.module.types[self.module.globals[function].ty] else {
            unreachable!("a header makes a function type")
        };
        self.body = Body::new(self.arena, function, parameters);
        self.body.reserve(text.len() / BYTES_PER_VALUE);
        self.locals = Locals::new(self.arena, text.len());
        self.cursor.at = text.start;
        self.cursor.advance(1);
        if self.cursor.is_at("entry") {
            // Compilers that keep this name keep them all.
            self.locals.symbols.reserve_names(text.len() / BYTES_PER_VALUE / 2);
        }
        for (argument, &(symbol, at)) in self.body.arguments().zip(definition.parameters) {
            if matches!(symbol, Some(Symbol::Number(_))) {
                self.needs(MODERN, at)?;
            }
            let symbol = self.claim(symbol, at)?;
            if self.locals.symbols.entry(symbol).replace(Local::Value(argument)).is_some() {
                return Err(self.cursor.blame(at, "is already defined"));
            }
            self.name_value(argument, symbol);
        }
        while self.locals.order.is_empty() || self.cursor.peek() != b'}' {
            let block = self.label()?;
            while !self.statement_in(block)? {}
        }
        let is_undefined = |&&(local, _): &&(Local, usize)| match local {
            Local::Value(value) => self.body.op(value) == Op::Removed,
            Local::Block(block) => self.body.insts(block).is_empty(),
        };
        if let Some(&(_, at)) = self.locals.early_uses.iter().find(is_undefined) {
            return Err(self.cursor.blame(at, "is never defined"));
        }
        if !self.locals.order.iter().copied().eq(self.body.blocks()) {
            self.body.reorder_blocks(&self.locals.order);
        }
        Ok(())
    }

    /// The symbol of a definition: the one that it states, or else the next number.
    #[inline]
    fn claim(&mut self, stated: Option<Symbol<'a>>, at: usize) -> Result<Symbol<'a>> {
        let symbol = stated.unwrap_or(Symbol::Number(self.locals.next_number));
        if let Symbol::Number(number) = symbol {
            if number < self.locals.next_number || number == u32::MAX {
                return Err(self
                    .cursor
                    .blame(at, &format!("is out of order: the next number is {}", self.locals.next_number)));
            }
            self.locals.next_number = number + 1;
        }
        Ok(symbol)
    }

    #[inline]
    fn name_value(&mut self, value: Value, symbol: Symbol<'a>) {
        if let Symbol::Name(name) = symbol {
            self.body.notes_mut(value).name = name;
        }
    }

    /// Whether `name:` stands here.
    pub(super) fn is_at_label(&self) -> bool {
        let word = self.cursor.peek_word();
        self.cursor.peek() == b'"' || !word.is_empty() && self.cursor.peek_at(word.len()) == b':'
    }

    /// Starts a block, whose label may be left out.
    fn label(&mut self) -> Result<Block> {
        let (start, mut stated) = (self.cursor.at, None);
        if self.is_at_label() {
            stated = Some(self.cursor.bare_symbol()?);
            self.cursor.expect(b':')?;
        }
        let symbol = self.claim(stated, start)?;
        match *self.locals.symbols.entry(symbol).get_or_insert_with(|| Local::Block(self.body.add_block())) {
            Local::Block(block) if self.body.insts(block).is_empty() => {
                self.body.set_block_name(block, symbol.name());
                self.locals.order.push(block);
                Ok(block)
            }
            _ => Err(self.cursor.error_at(start, "this label already stands for something else")),
        }
    }

    /// Reads one instruction, and says whether it ends the block.
    #[inline]
    fn statement_in(&mut self, block: Block) -> Result<bool> {
        let (start, mut stated) = (self.cursor.at, None);
        self.locals.starts.push(start as u32);
        if self.cursor.peek() == b'%' {
            stated = Some(self.cursor.symbol()?);
            self.cursor.expect(b'=')?;
        }
        self.operands.clear();
        let row = self.instruction()?;
        let inst = match stated {
            None if row.ty == TypeId::VOID => self.body.add(row, &self.operands),
            Some(_) if row.ty == TypeId::VOID => return Err(self.cursor.blame(start, "names what has no result")),
            _ => self.define(stated, row, start)?,
        };
        self.body.insts_mut(block).push(inst);
        if self.cursor.peek() == b',' {
            self.instruction_attachments(inst)?;
        }
        self.check_counts().map(|()| row.op.is_terminator())
    }

    #[inline]
    fn define(&mut self, stated: Option<Symbol<'a>>, row: Row, at: usize) -> Result<Value> {
        let symbol = self.claim(stated, at)?;
        let entry = self.locals.symbols.entry(symbol);
        let value = match *entry {
            None => self.body.add(row, &self.operands),
            Some(Local::Value(early)) if self.body.op(early) == Op::Removed => {
                if self.body.ty(early) != row.ty {
                    return Err(self.cursor.blame(at, "was used with another type"));
                }
                self.body.rewrite(early, row, &self.operands);
                early
            }
            Some(_) => return Err(self.cursor.blame(at, "is already defined")),
        };
        *entry = Some(Local::Value(value));
        self.name_value(value, symbol);
        Ok(value)
    }

    /// `%name`, as an operand of type `ty`.
    #[inline]
    pub(super) fn local(&mut self, ty: TypeId) -> Result<Value> {
        let (start, symbol) = (self.cursor.at, self.cursor.symbol()?);
        let local = *self.locals.symbols.entry(symbol).get_or_insert_with(|| {
            let early = Local::Value(self.body.add(Row::new(Op::Removed, ty), &[]));
            self.locals.early_uses.push((early, start));
            early
        });
        match local {
            Local::Value(value) if self.body.ty(value) == ty => Ok(value),
            _ => Err(self.wrong_type(start)),
        }
    }

    /// `%name`, as a block.
    pub(super) fn block(&mut self) -> Result<Block> {
        if self.cursor.peek() != b'%' {
            return Err(self.cursor.expected("a block"));
        }
        let (start, symbol) = (self.cursor.at, self.cursor.symbol()?);
        let local = *self.locals.symbols.entry(symbol).get_or_insert_with(|| {
            let early = Local::Block(self.body.add_block());
            self.locals.early_uses.push((early, start));
            early
        });
        match local {
            Local::Block(block) => Ok(block),
            Local::Value(_) => Err(self.cursor.blame(start, "is no block")),
        }
    }

    /// In modern text, a load or store without `align` has that of its type. Without a data layout, that is for
    /// whoever picks the target to say.
    pub(super) fn state_alignments(&mut self) {
        if self.module.is_dxil() || self.module.data_layout.is_empty() {
            return;
        }
        let is_unstated = |body: &Body<'_>, inst| body.row(inst).access().align == Align(0);
        let accesses = |body: &Body<'_>| {
            self.arena
                .collect(body.rows_of(Op::Load).chain(body.rows_of(Op::Store)).filter(|&it| is_unstated(body, it)))
        };
        let mut layout = None;
        for index in 0..self.module.bodies.len() {
            for inst in accesses(&self.module.bodies[index]) {
                let layout = layout.get_or_insert_with(|| Layout::of(&self.module));
                let body = &mut self.module.bodies[index];
                let moved = if body.op(inst) == Op::Load { inst } else { body.operand(inst, 1) };
                let access = Access { align: Align::of(layout.align(body.ty(moved))), ..body.row(inst).access() };
                body.set_detail(inst, access);
            }
        }
    }
}
