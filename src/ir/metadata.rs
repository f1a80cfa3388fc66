//! Metadata: a graph of strings, constants and nodes. Writers keep what can be reached, and renumber it.

use std::ops::{Index, IndexMut};

use super::{Name, Table, Value, define_id};
use crate::arena::{Arena, List};

define_id! {
    /// A string, constant or node. `NONE` is `null`.
    pub MdId
}

define_id! {
    /// What an attachment means, such as `dx.precise`: a position in [`Metadata::kinds`].
    pub MdKind
}

/// One field of a debug-info node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    /// A number, as bitcode encodes it.
    Number(u64),
    /// Other metadata, or `null`.
    Reference(MdId),
}

/// One piece of metadata.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node<'a> {
    /// `!"text"`
    String(Name<'a>),
    /// A row of [`Module::constants`](super::Module).
    Constant(Value),
    /// `!{...}`
    Tuple {
        /// The members.
        items: &'a [MdId],
        /// Whether it stays apart from an equal tuple.
        is_distinct: bool,
    },
    /// `!DISubprogram(...)` and the like, which no pass reads, as the record that bitcode has for it.
    Debug {
        /// The record's code.
        code: u32,
        /// The record's fields.
        fields: &'a [Field],
    },
}

/// Metadata on an instruction or a global.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attachment {
    /// What it means.
    pub kind: MdKind,
    /// What it says.
    pub node: MdId,
}

/// `!name = !{...}`
#[derive(Clone, Copy, Debug)]
pub struct NamedMetadata<'a> {
    /// The name.
    pub name: Name<'a>,
    /// The nodes.
    pub items: &'a [MdId],
}

/// The metadata of a module.
#[derive(Clone)]
pub struct Metadata<'a> {
    arena: &'a Arena,
    /// All nodes, whether or not anything refers to them. Equal ones may repeat.
    pub nodes: Table<'a, MdId, Node<'a>>,
    /// The roots that have names.
    pub named: List<'a, NamedMetadata<'a>>,
    /// The names of the attachment kinds.
    pub kinds: Table<'a, MdKind, Name<'a>>,
}

impl<'a> Metadata<'a> {
    /// No metadata.
    pub fn new(arena: &'a Arena) -> Self {
        Self { arena, nodes: Table::new(arena), named: arena.list(), kinds: Table::new(arena) }
    }

    /// Adds a tuple that is not distinct.
    pub fn add_tuple(&mut self, items: &[MdId]) -> MdId {
        self.nodes.push(Node::Tuple { items: self.arena.copy(items), is_distinct: false })
    }

    /// The nodes listed under `name`; none if there is no such list.
    pub fn named(&self, name: &str) -> &'a [MdId] {
        self.named.iter().find(|named| named.name == name.as_bytes()).map_or(&[], |named| named.items)
    }

    /// Lists `items` under `name`, in place of what was there.
    pub fn set_named(&mut self, name: &'a str, items: &[MdId]) {
        let new = NamedMetadata { name: name.as_bytes(), items: self.arena.copy(items) };
        match self.named.iter_mut().find(|named| named.name == new.name) {
            Some(old) => *old = new,
            None => self.named.push(new),
        }
    }

    /// The members of a tuple; none for `null` and anything else.
    pub fn items(&self, id: MdId) -> &'a [MdId] {
        match self.nodes.get(id) {
            Some(&Node::Tuple { items, .. }) => items,
            _ => &[],
        }
    }

    /// The text of a string.
    pub fn string(&self, id: MdId) -> Option<Name<'a>> {
        match self.nodes.get(id)? {
            &Node::String(text) => Some(text),
            _ => None,
        }
    }

    /// The module's constant that `id` wraps.
    pub fn constant(&self, id: MdId) -> Option<Value> {
        match self.nodes.get(id)? {
            &Node::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// The attachment kind called `name`.
    pub fn find_kind(&self, name: &[u8]) -> Option<MdKind> {
        self.kinds.iter().find(|(_, known)| **known == name).map(|(kind, _)| kind)
    }

    /// The attachment kind called `name`, which is added if it is new.
    pub fn kind(&mut self, name: Name<'a>) -> MdKind {
        self.find_kind(name).unwrap_or_else(|| self.kinds.push(name))
    }

    /// The `n`th thing that `id` refers to, for [`PostOrder`](super::PostOrder).
    #[inline]
    pub fn child(&self, id: MdId, n: usize) -> Option<MdId> {
        let child = match self[id] {
            Node::Tuple { items, .. } => *items.get(n)?,
            Node::Debug { fields, .. } => match *fields.get(n)? {
                Field::Reference(child) => child,
                Field::Number(_) => MdId::NONE,
            },
            Node::String(_) | Node::Constant(_) => return None,
        };
        Some(child.some().unwrap_or(id))
    }
}

impl<'a> Index<MdId> for Metadata<'a> {
    type Output = Node<'a>;

    #[inline]
    fn index(&self, id: MdId) -> &Node<'a> {
        &self.nodes[id]
    }
}

impl<'a> IndexMut<MdId> for Metadata<'a> {
    fn index_mut(&mut self, id: MdId) -> &mut Node<'a> {
        &mut self.nodes[id]
    }
}
