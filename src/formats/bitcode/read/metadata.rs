//! Reads the module's metadata. Its ids in the IR are its numbers in the file.

use super::{Fields, Reader, malformed, missing};
use crate::error::Result;
use crate::formats::bitcode::codes::metadata;
use crate::formats::bitstream::{BlockInfo, Record, SubBlock};
use crate::formats::debug_info;
use crate::ir::{Attachment, MdId, Name, NamedMetadata, Node};

impl<'a> Reader<'a> {
    pub(super) fn read_metadata(&mut self, block: &SubBlock<'a>, info: &BlockInfo<'a>) -> Result<()> {
        let mut name: Name<'a> = b"";
        self.module.metadata.nodes.reserve(block.size() / 8);
        block.read_records(info, |record| self.read_metadata_record(record, &mut name))
    }

    fn read_metadata_record(&mut self, record: Record<'_, 'a>, name: &mut Name<'a>) -> Result<()> {
        let (mut fields, arena) = (Fields::of(record), self.module.arena);
        let node = match record.code {
            metadata::STRING => Node::String(fields.text(arena)),
            metadata::VALUE => Node::Constant(self.module_value(fields.take::<2>()?[1])?),
            metadata::NODE | metadata::DISTINCT_NODE => Node::Tuple {
                items: arena.slice(record.fields.iter().map(|&number| MdId((number as u32).wrapping_sub(1)))),
                is_distinct: record.code == metadata::DISTINCT_NODE,
            },
            metadata::NAME => {
                *name = fields.text(arena);
                return Ok(());
            }
            metadata::NAMED_NODE => {
                let items = arena.slice(record.fields.iter().map(|&number| MdId(number as u32)));
                self.module.metadata.named.push(NamedMetadata { name, items });
                return Ok(());
            }
            metadata::KIND => {
                self.kinds.reserve(if self.kinds.is_empty() { 28 } else { 0 });
                self.kinds.insert(fields.next()?, self.module.metadata.kinds.push(fields.text(arena)));
                return Ok(());
            }
            code => Node::Debug { code, fields: debug_info::decode(self.module.dialect, code, record.fields, arena)? },
        };
        self.module.metadata.nodes.push(node);
        Ok(())
    }

    /// Nodes may refer to later ones, so their references are checked once all are there.
    pub(super) fn check_metadata(&self) -> Result<()> {
        let metadata = &self.module.metadata;
        let children = metadata.nodes.ids().flat_map(|id| (0..).map_while(move |n| metadata.child(id, n)));
        let named = metadata.named.iter().flat_map(|named| named.items.iter().copied());
        children.chain(named).try_for_each(|id| self.metadata(id.0.into()).map(drop))
    }

    pub(super) fn metadata(&self, number: u64) -> Result<MdId> {
        if number >= self.module.metadata.nodes.len() as u64 {
            return Err(missing("metadata", number));
        }
        Ok(MdId(number as u32))
    }

    /// Reads pairs of a kind and a node.
    pub(super) fn attachments(&self, pairs: &[u64]) -> Result<&'a [Attachment]> {
        let mut attachments = self.module.arena.list_for(pairs.len() / 2);
        for pair in pairs.chunks(2) {
            let &[kind, node] = pair else { return Err(malformed("an attachment")) };
            let kind = *self.kinds.get(&kind).ok_or_else(|| missing("metadata kind", kind))?;
            attachments.push(Attachment { kind, node: self.metadata(node)? });
        }
        Ok(attachments.leak())
    }
}
