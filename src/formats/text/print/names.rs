//! What values, blocks and globals are called. Passes may leave two with one name; here each gets its own.

use std::io::Write as _;

use crate::arena::{Arena, Map};
use crate::ir::{Block, Body, GlobalId, GlobalKind, Module, Name, Table, TypeId, Value};

/// What follows `%` or `@`.
#[derive(Clone, Copy)]
pub enum Label<'a> {
    Number(u32),
    Name(Name<'a>),
}

/// Hands out the labels of one scope.
pub struct Labeler<'a> {
    arena: &'a Arena,
    next_number: u32,
    taken: Map<'a, Name<'a>, ()>,
    last_suffix: u32,
}

impl<'a> Labeler<'a> {
    /// A scope with about `names` names.
    pub fn new(arena: &'a Arena, names: usize) -> Self {
        let mut taken = arena.map();
        taken.reserve(names);
        Self { arena, next_number: 0, taken, last_suffix: 0 }
    }

    /// The label for something called `name`: the next number if that is empty, or the name with a suffix if it is
    /// taken.
    #[inline]
    pub fn label(&mut self, name: Name<'a>) -> Label<'a> {
        if name.is_empty() {
            self.next_number += 1;
            return Label::Number(self.next_number - 1);
        }
        let mut unique = name;
        while self.taken.insert(unique, ()).is_some() {
            self.last_suffix += 1;
            let mut longer = self.arena.collect(name.iter().copied());
            let _ = write!(longer, ".{}", self.last_suffix);
            unique = longer.leak();
        }
        Label::Name(unique)
    }
}

/// Variables are numbered before functions, as they are printed. What others can see keeps its name.
pub fn global_labels<'a>(module: &Module<'a>) -> Table<'a, GlobalId, Label<'a>> {
    let mut labels = Table::filled(module.arena, Label::Number(0), module.globals.len());
    let mut labeler = Labeler::new(module.arena, module.globals.len());
    for round in 0..3 {
        for (id, global) in module.globals.iter().filter(|(_, global)| global.kind != GlobalKind::Removed) {
            let is_visible = !global.name.is_empty() && !global.linkage.is_local();
            if round == if is_visible { 0 } else { 1 + u8::from(global.is_function()) } {
                labels[id] = labeler.label(global.name);
            }
        }
    }
    labels
}

/// The labels of the function that is being printed.
pub struct LocalLabels<'a> {
    pub values: Table<'a, Value, Label<'a>>,
    pub blocks: Table<'a, Block, Label<'a>>,
}

impl<'a> LocalLabels<'a> {
    pub fn new(arena: &'a Arena) -> Self {
        Self { values: Table::new(arena), blocks: Table::new(arena) }
    }

    pub fn assign(&mut self, body: &Body<'a>) {
        self.values.grow(body.count(), Label::Number(0));
        self.blocks.grow(body.block_count(), Label::Number(0));
        let names = body.all_notes().iter().filter(|notes| !notes.name.is_empty()).count();
        let mut labeler = Labeler::new(body.arena, if names == 0 { 0 } else { names + body.block_count() });
        for argument in body.arguments() {
            self.values[argument] = labeler.label(body.name(argument));
        }
        for block in body.blocks() {
            self.blocks[block] = labeler.label(body.block_name(block));
            for &inst in body.insts(block).iter().filter(|&&inst| body.ty(inst) != TypeId::VOID) {
                self.values[inst] = labeler.label(body.name(inst));
            }
        }
    }
}
