//! Metadata. A node gets its number when it is first mentioned, and all that it refers to right after.

use super::Printer;
use crate::arena::{List, Map};
use crate::error::Result;
use crate::formats::debug_info::{self, EXPRESSION, LOCATION};
use crate::ir::{Attachment, Field, Location, MdId, Module, Node, Table};

const UNNUMBERED: u32 = u32::MAX;

#[derive(Clone, Copy)]
enum Definition {
    Node(MdId),
    /// The location of instructions, which is no node in the IR.
    Location(Location),
}

pub struct NodeNumbers<'a> {
    numbers: Table<'a, MdId, u32>,
    locations: Map<'a, Location, u32>,
    /// What each number stands for.
    definitions: List<'a, Definition>,
    waiting: List<'a, MdId>,
}

impl<'a> NodeNumbers<'a> {
    pub fn new(module: &Module<'a>) -> Self {
        let (arena, count) = (module.arena, module.metadata.nodes.len());
        Self {
            numbers: Table::filled(arena, UNNUMBERED, count),
            locations: arena.map(),
            definitions: arena.list_for(count),
            waiting: arena.list(),
        }
    }

    /// The number of `location`, which is the next one if it is new.
    fn of_location(&mut self, location: Location) -> u32 {
        *self.locations.entry(location).or_insert_with(|| {
            self.definitions.push(Definition::Location(location));
            self.waiting.extend([location.inlined_at, location.scope]);
            self.definitions.len() as u32 - 1
        })
    }
}

impl Printer<'_, '_> {
    /// Numbers what LLVM numbers before it looks at any function.
    pub(super) fn number_roots(&mut self) {
        let variables = self.module.globals.items().iter().filter(|global| global.is_variable());
        let attached = variables.flat_map(|global| global.attachments).map(|attachment| attachment.node);
        for id in attached.chain(self.module.metadata.named.iter().flat_map(|named| named.items).copied()) {
            self.nodes.waiting.push(id);
            self.number_waiting();
        }
    }

    /// Whether `node` is written out wherever it is used.
    fn is_inline(&self, node: &Node<'_>) -> bool {
        match *node {
            Node::String(_) | Node::Constant(_) => true,
            Node::Debug { code, fields } => code == EXPRESSION && self.version != 0 && !debug_info::is_distinct(fields),
            Node::Tuple { .. } => false,
        }
    }

    fn number_waiting(&mut self) {
        while let Some(id) = self.nodes.waiting.pop() {
            let Some(node) = self.module.metadata.nodes.get(id) else { continue };
            if self.nodes.numbers[id] != UNNUMBERED || self.is_inline(node) {
                continue;
            }
            let nodes = &mut self.nodes;
            match *node {
                Node::Tuple { items, .. } => nodes.waiting.extend(items.iter().rev()),
                Node::Debug { fields, .. } => {
                    if let Some(location) = debug_info::location(node).filter(|_| !debug_info::is_distinct(fields)) {
                        nodes.numbers[id] = nodes.of_location(location);
                        continue;
                    }
                    let reference = |field: &Field| if let Field::Reference(id) = *field { id.some() } else { None };
                    nodes.waiting.extend(fields.iter().rev().filter_map(reference));
                }
                _ => {}
            }
            nodes.numbers[id] = nodes.definitions.len() as u32;
            nodes.definitions.push(Definition::Node(id));
        }
    }

    /// A mention of any metadata, or `null`.
    pub(super) fn metadata(&mut self, id: MdId) {
        match self.module.metadata.nodes.get(id) {
            None => _ = self.out.text("null"),
            Some(node) if self.is_inline(node) => self.node(node),
            Some(_) => {
                if self.nodes.numbers[id] == UNNUMBERED {
                    self.nodes.waiting.push(id);
                    self.number_waiting();
                }
                self.out.text("!").number(self.nodes.numbers[id]);
            }
        }
    }

    /// `, !dbg !0`
    pub(super) fn location(&mut self, location: &Location) {
        let number = self.nodes.of_location(*location);
        self.number_waiting();
        self.out.text(", !dbg !").number(number);
    }

    /// `!kind !0` for each attachment, after `before`.
    #[inline]
    pub(super) fn attachments(&mut self, attachments: &[Attachment], before: &str) {
        for attachment in attachments {
            self.out.text(before).metadata_name(self.module.metadata.kinds[attachment.kind]).text(" ");
            self.metadata(attachment.node);
        }
    }

    fn node(&mut self, node: &Node<'_>) {
        match *node {
            Node::String(text) => _ = self.out.text("!").string(text),
            Node::Constant(value) => self.typed_value(self.module_scope(), value),
            Node::Debug { code, fields } => self.debug_node(code, fields),
            Node::Tuple { items, is_distinct } => {
                self.out.when(is_distinct, "distinct ").text("!{");
                self.list(items.iter().copied(), Self::metadata);
                self.out.text("}");
            }
        }
    }

    pub(super) fn metadata_definitions(&mut self) -> Result<()> {
        let metadata = &self.module.metadata;
        self.out.when(!metadata.named.is_empty(), "\n");
        for named in &metadata.named {
            self.out.metadata_name(named.name).text(" = ");
            self.node(&Node::Tuple { items: named.items, is_distinct: false });
            self.out.text("\n");
        }
        self.out.when(!self.nodes.definitions.is_empty(), "\n");
        for number in 0..self.nodes.definitions.len() {
            self.out.text("!").number(number as u64).text(" = ");
            match self.nodes.definitions[number] {
                Definition::Node(id) => self.node(&metadata[id]),
                Definition::Location(location) => self.debug_node(LOCATION, &debug_info::location_fields(&location)),
            }
            self.out.text("\n");
            self.check()?;
        }
        Ok(())
    }
}
