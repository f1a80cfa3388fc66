//! Writes the module's metadata, and the kinds of attachment that are in use.

use super::{ModuleWriter, abbreviations};
use crate::formats::bitcode::codes::{block, metadata};
use crate::formats::debug_info;
use crate::ir::Node;

impl ModuleWriter<'_, '_> {
    pub(super) fn write_metadata(&mut self) {
        let (module, numbering, stream) = (self.module, self.numbering, &mut self.stream);
        if numbering.nodes.is_empty() && module.metadata.named.is_empty() {
            return;
        }
        let block = stream.begin_block(block::METADATA, 3);
        stream.define(abbreviations::OF_METADATA);
        let mut record = module.arena.list();
        for &id in &numbering.nodes {
            match module.metadata[id] {
                Node::String(text) => stream.abbreviated_text(abbreviations::METADATA_STRING, [], text),
                Node::Constant(value) => {
                    stream.record(metadata::VALUE, &[numbering.ty(module.constants.ty(value)), numbering.value(value)]);
                }
                Node::Tuple { items, is_distinct } => {
                    stream
                        .begin_record(if is_distinct { metadata::DISTINCT_NODE } else { metadata::NODE }, items.len());
                    items.iter().for_each(|&item| stream.field(numbering.optional_node(item)));
                }
                Node::Debug { code, fields } => {
                    record.clear();
                    debug_info::encode(code, fields, |node| numbering.node(node), &mut record);
                    stream.record(code, &record);
                }
            }
        }
        for named in &module.metadata.named {
            stream.abbreviated_text(abbreviations::METADATA_NAME, [], named.name);
            stream.begin_record(metadata::NAMED_NODE, named.items.len());
            named.items.iter().for_each(|&item| stream.field(numbering.node(item)));
        }
        stream.end_block(block);
    }

    pub(super) fn write_kinds(&mut self) {
        if self.numbering.kinds.iter().next().is_none() {
            return;
        }
        let block = self.stream.begin_block(block::METADATA, 3);
        for kind in self.numbering.kinds.iter() {
            self.stream.text_record(metadata::KIND, &[kind.0.into()], self.module.metadata.kinds[kind]);
        }
        self.stream.end_block(block);
    }
}
