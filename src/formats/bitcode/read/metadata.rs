//! Reads metadata. The module's nodes have their numbers in the file as ids. Those of each function, whose numbers
//! start after the module's, are added behind all so far.

use super::{Fields, Reader, malformed, missing};
use crate::error::Result;
use crate::formats::bitcode::codes::metadata;
use crate::formats::bitstream::{BlockInfo, Cursor, Record, SubBlock};
use crate::formats::debug_info;
use crate::formats::limits;
use crate::ir::{Attachment, MdId, Name, NamedMetadata, Node};

impl<'a> Reader<'a> {
    pub(super) fn read_metadata(&mut self, block: &SubBlock<'a>, info: &BlockInfo<'a>) -> Result<()> {
        let mut name: Name<'a> = b"";
        self.module.metadata.nodes.reserve((block.size() / 8).min(limits::NODES.most));
        block.read_records(info, |record| self.read_metadata_record(record, &mut name))
    }

    fn read_metadata_record(&mut self, record: Record<'_, 'a>, name: &mut Name<'a>) -> Result<()> {
        let (mut fields, arena) = (Fields::of(record), self.module.arena);
        match record.code {
            metadata::NAMED_NODE if name.is_empty() => return Err(malformed("the name of a list of metadata")),
            metadata::KIND if record.fields.len() < 2 => return Err(malformed("a kind of attachment")),
            metadata::NAME => *name = fields.text(arena),
            metadata::NAMED_NODE => {
                let items = arena.slice(record.fields.iter().map(|&number| MdId(number as u32)));
                self.module.metadata.named.push(NamedMetadata { name, items });
            }
            metadata::KIND => {
                self.kinds.reserve(if self.kinds.is_empty() { 56 } else { 0 });
                self.kinds.insert(fields.next()?, self.module.metadata.kinds.push(fields.text(arena)));
            }
            metadata::GLOBAL_ATTACHMENT => {
                let global = self.module.constants.as_global(self.module_value(fields.next()?)?);
                let global = global.ok_or_else(|| malformed("an attachment"))?;
                self.module.globals[global].attachments = self.attachments(fields.0)?;
            }
            metadata::INDEX_OFFSET | metadata::INDEX => {}
            _ => return self.read_node(record),
        }
        limits::NODES.check(self.module.metadata.named.len() + self.module.metadata.kinds.len())
    }

    /// Reads a record that the module and functions both can have.
    #[inline]
    pub(super) fn read_node(&mut self, record: Record<'_, 'a>) -> Result<()> {
        let (mut fields, arena) = (Fields::of(record), self.module.arena);
        let node = match record.code {
            metadata::STRING => Node::String(fields.text(arena)),
            metadata::STRINGS => return self.read_strings(fields.take()?, record.blob),
            metadata::VALUE => Node::Constant(self.module_value(fields.take::<2>()?[1])?),
            metadata::NODE | metadata::DISTINCT_NODE => Node::Tuple {
                items: arena.slice(record.fields.iter().map(|&number| self.optional_node_id(number))),
                is_distinct: record.code == metadata::DISTINCT_NODE,
            },
            code => {
                let id = |number| self.node_id(number);
                Node::Debug { code, fields: debug_info::decode(self.module.dialect, code, record.fields, id, arena)? }
            }
        };
        self.module.metadata.nodes.push(node);
        limits::NODES.check(self.module.metadata.nodes.len())
    }

    /// The blob is the lengths, packed into bits, and from `offset` on the characters.
    fn read_strings(&mut self, [count, offset]: [u64; 2], blob: &'a [u8]) -> Result<()> {
        let fault = || malformed("a table of strings");
        let (bytes, mut characters) = blob.split_at_checked(offset as usize).ok_or_else(fault)?;
        limits::NODES.check(self.module.metadata.nodes.len().saturating_add(count as usize))?;
        let mut lengths = Cursor { bytes, position: 0 };
        for _ in 0..count {
            let text = characters.split_off(..lengths.vbr(6) as usize).filter(|_| lengths.position <= bytes.len() * 8);
            self.module.metadata.nodes.push(Node::String(text.ok_or_else(fault)?));
        }
        Ok(())
    }

    /// The id that the node with this number has, or will have. One too large to hold stays too large.
    #[inline]
    fn node_id(&self, number: u64) -> MdId {
        let shift = if number < self.shared_nodes as u64 { 0 } else { self.first_local_node - self.shared_nodes };
        MdId(number.saturating_add(shift as u64).min(u64::from(u32::MAX - 1)) as u32)
    }

    /// The same for one more than a number, where 0 is null.
    #[inline]
    fn optional_node_id(&self, number: u64) -> MdId {
        number.checked_sub(1).map_or(MdId::NONE, |number| self.node_id(number))
    }

    /// Nodes may refer to later ones, so their references are checked once all are there.
    pub(super) fn check_metadata(&self) -> Result<()> {
        let mut named = self.module.metadata.named.iter().flat_map(|named| named.items);
        named.try_for_each(|&id| self.root(id).map(drop))?;
        self.check_nodes(0)
    }

    /// Checks the references of the nodes from `first` on.
    pub(super) fn check_nodes(&self, first: usize) -> Result<()> {
        let metadata = &self.module.metadata;
        let children = |id: usize| (0..).map_while(move |n| metadata.child(MdId(id as u32), n));
        (first..metadata.nodes.len()).flat_map(children).try_for_each(|id| self.existing(id).map(drop))
    }

    #[inline]
    fn existing(&self, id: MdId) -> Result<MdId> {
        if (id.0 as usize) < self.module.metadata.nodes.len() { Ok(id) } else { Err(missing("metadata", id.0.into())) }
    }

    /// Only a node can be attached or listed, and no string or constant.
    #[inline]
    fn root(&self, id: MdId) -> Result<MdId> {
        match self.module.metadata[self.existing(id)?] {
            Node::Tuple { .. } | Node::Debug { .. } => Ok(id),
            Node::String(_) | Node::Constant(_) => Err(malformed("a reference to a metadata node")),
        }
    }

    #[inline]
    pub(super) fn metadata(&self, number: u64) -> Result<MdId> {
        self.existing(self.node_id(number))
    }

    /// Reads pairs of a kind and a node.
    pub(super) fn attachments(&self, pairs: &[u64]) -> Result<&'a [Attachment]> {
        let mut attachments = self.module.arena.list_for(pairs.len() / 2);
        for pair in pairs.chunks(2) {
            let &[kind, node] = pair else { return Err(malformed("an attachment")) };
            let kind = *self.kinds.get(&kind).ok_or_else(|| missing("metadata kind", kind))?;
            attachments.push(Attachment { kind, node: self.root(self.node_id(node))? });
        }
        Ok(attachments.leak())
    }
}
