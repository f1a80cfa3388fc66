//! Metadata, and its attachment to instructions and globals.

use super::Parser;
use super::cursor::Symbol;
use super::globals::Holder;
use super::symbols::Symbols;
use crate::arena::{Arena, List, Map};
use crate::error::Result;
use crate::formats::debug_info;
use crate::ir::{Attachment, MdId, MdKind, Name, NamedMetadata, Node, Value};

/// What a node holds from its first use until its definition.
const UNDEFINED: Node<'_> = Node::Constant(Value::NONE);

pub struct MetadataTables<'a> {
    numbered: Symbols<'a, MdId>,
    /// The nodes that were used before their definition, and where.
    early_uses: List<'a, (MdId, usize)>,
    /// Strings, constants, and nodes that are written where they are used.
    shared: Map<'a, Node<'a>, MdId>,
    kinds: Map<'a, Name<'a>, MdKind>,
    items: List<'a, MdId>,
    attachments: List<'a, Attachment>,
}

impl<'a> MetadataTables<'a> {
    pub fn new(arena: &'a Arena, bytes: usize) -> Self {
        Self {
            numbered: Symbols::new(arena, bytes),
            early_uses: arena.list(),
            shared: arena.map(),
            kinds: arena.map(),
            items: arena.list(),
            attachments: arena.list(),
        }
    }
}

impl<'a> Parser<'a> {
    /// `!0 = !{...}` or `!name = !{...}`
    pub(super) fn metadata_definition(&mut self) -> Result<()> {
        let start = self.cursor.at;
        if !self.cursor.peek_at(1).is_ascii_digit() {
            return self.named_metadata();
        }
        let id = self.numbered_node(false)?;
        if self.module.metadata[id] != UNDEFINED {
            return Err(self.cursor.blame(start, "is already defined"));
        }
        self.cursor.expect(b'=')?;
        let node_start = self.cursor.at;
        self.module.metadata[id] = self.node()?;
        self.postponed.reread_if_needed(Holder::Node(id), node_start);
        Ok(())
    }

    fn named_metadata(&mut self) -> Result<()> {
        let name = self.cursor.metadata_name()?;
        [b'=', b'!', b'{'].into_iter().try_for_each(|byte| self.cursor.expect(byte))?;
        let items = self.items(Self::node_reference)?;
        self.module.metadata.named.push(NamedMetadata { name, items });
        Ok(())
    }

    pub(super) fn check_metadata(&self) -> Result<()> {
        match self.metadata.early_uses.iter().find(|&&(id, _)| self.module.metadata[id] == UNDEFINED) {
            Some(&(_, at)) => Err(self.cursor.blame(at, "is never defined")),
            None => Ok(()),
        }
    }

    /// `!0`
    #[inline]
    fn numbered_node(&mut self, is_use: bool) -> Result<MdId> {
        let start = self.cursor.at;
        self.cursor.at += 1;
        let entry = self.metadata.numbered.entry(Symbol::Number(self.cursor.number()?));
        Ok(*entry.get_or_insert_with(|| {
            let id = self.module.metadata.nodes.push(UNDEFINED);
            self.metadata.early_uses.extend(is_use.then_some((id, start)));
            id
        }))
    }

    /// The content of a node: `!{...}` or `!DIFile(...)`, perhaps distinct.
    pub(super) fn node(&mut self) -> Result<Node<'a>> {
        let is_distinct = self.cursor.eat_word("distinct");
        self.cursor.expect(b'!')?;
        self.nested(|parser| match parser.cursor.eat(b'{') {
            true => Ok(Node::Tuple { items: parser.items(Self::metadata_or_null)?, is_distinct }),
            false => parser.debug_node(is_distinct),
        })
    }

    /// The items up to `}`.
    pub(super) fn items(&mut self, item: fn(&mut Self) -> Result<MdId>) -> Result<&'a [MdId]> {
        let base = self.metadata.items.len();
        self.list(b'}', |parser| item(parser).map(|id| parser.metadata.items.push(id)))?;
        Ok(self.arena.slice(self.metadata.items.drain(base..)))
    }

    /// A node by its number, or written out.
    #[inline]
    fn node_reference(&mut self) -> Result<MdId> {
        if self.cursor.peek() == b'!' && self.cursor.peek_at(1).is_ascii_digit() {
            return self.numbered_node(true);
        }
        let (start, is_distinct) = (self.cursor.at, self.cursor.is_at("distinct"));
        let node = self.node()?;
        // A node that must be read again is not shared: the next one that looks the same may differ.
        if is_distinct || self.postponed.has_stand_in() {
            let id = self.module.metadata.nodes.push(node);
            if self.depth == 0 {
                self.postponed.reread_if_needed(Holder::Node(id), start);
            }
            return Ok(id);
        }
        Ok(self.shared_node(node))
    }

    pub(super) fn shared_node(&mut self, node: Node<'a>) -> MdId {
        *self.metadata.shared.entry(node).or_insert_with(|| self.module.metadata.nodes.push(node))
    }

    #[inline]
    pub(super) fn metadata_or_null(&mut self) -> Result<MdId> {
        if self.cursor.eat_word("null") { Ok(MdId::NONE) } else { self.metadata() }
    }

    /// A node, a string or a constant.
    #[inline]
    pub(super) fn metadata(&mut self) -> Result<MdId> {
        let node = match self.cursor.rest() {
            [b'!', b'"', ..] => {
                self.cursor.at += 1;
                Node::String(self.cursor.string()?)
            }
            [b'!', ..] | [b'd', b'i', ..] => return self.node_reference(),
            _ => Node::Constant(self.module_constant(Self::typed_value)?),
        };
        Ok(self.shared_node(node))
    }

    /// Runs `make` so that the constant that it makes is the module's, even within a function.
    #[inline]
    pub(super) fn module_constant(&mut self, make: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Value> {
        if !self.is_in_function {
            return make(self);
        }
        self.swap_constants();
        self.is_in_function = false;
        let constant = make(self);
        self.is_in_function = true;
        self.swap_constants();
        constant
    }

    /// `!kind !0`
    pub(super) fn global_attachment(&mut self) -> Result<()> {
        let (name, node) = (self.cursor.metadata_name()?, self.node_reference()?);
        self.attach(name, node);
        Ok(())
    }

    fn attach(&mut self, name: Name<'a>, node: MdId) {
        let kind = *self.metadata.kinds.entry(name).or_insert_with(|| self.module.metadata.kinds.push(name));
        self.metadata.attachments.push(Attachment { kind, node });
    }

    pub(super) fn take_attachments(&mut self) -> &'a [Attachment] {
        self.arena.slice(self.metadata.attachments.drain(..))
    }

    /// `, !kind !0` and so on.
    pub(super) fn instruction_attachments(&mut self, inst: Value) -> Result<()> {
        while self.cursor.eat(b',') {
            if self.cursor.peek() != b'!' {
                return Err(self.unknown("attachment"));
            }
            let name = self.cursor.metadata_name()?;
            let (start, node) = (self.cursor.at, self.node_reference()?);
            if name != b"dbg" {
                self.attach(name, node);
                continue;
            }
            let location = debug_info::location(&self.module.metadata[node]);
            self.body.notes_mut(inst).location =
                Some(location.ok_or_else(|| self.cursor.blame(start, "is no location"))?);
        }
        if !self.metadata.attachments.is_empty() {
            self.body.notes_mut(inst).attachments = self.take_attachments();
        }
        Ok(())
    }
}
