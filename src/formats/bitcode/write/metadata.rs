//! Writes the module's metadata, and the kinds of attachment that are in use.

use super::{ModuleWriter, abbreviations};
use crate::arena::List;
use crate::formats::bitcode::codes::{block, metadata};
use crate::formats::bitstream::Writer;
use crate::formats::debug_info;
use crate::ir::{Name, Node};

impl ModuleWriter<'_, '_> {
    pub(super) fn write_metadata(&mut self) {
        let (module, numbering, stream) = (self.module, self.numbering, &mut self.stream);
        if numbering.nodes.is_empty() && module.metadata.named.is_empty() {
            return;
        }
        let block = stream.begin_block(block::METADATA, 3);
        stream.define(abbreviations::OF_METADATA);
        let mut record = module.arena.list();
        let mut nodes = &numbering.nodes[..];
        if !module.is_dxil() {
            let strings = module.arena.collect(nodes.iter().map_while(|&id| module.metadata.string(id)));
            write_strings(stream, &strings);
            nodes = &nodes[strings.len()..];
        }
        for &id in nodes {
            match module.metadata[id] {
                Node::String(text) => stream.abbreviated_text(abbreviations::METADATA_STRING, [], text),
                Node::Constant(value) => {
                    stream.record(metadata::VALUE, &[numbering.ty(module.constants.ty(value)), numbering.value(value)]);
                }
                Node::Tuple { items, is_distinct } => {
                    let code = if is_distinct { metadata::DISTINCT_NODE } else { metadata::NODE };
                    stream.record_run(code, items.len()).fields(items, |item| numbering.optional_node(item)).end();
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
        // What has a body has its attachments there.
        for (number, global) in numbering.globals.iter().map(|&id| &module.globals[id]).enumerate() {
            if !global.attachments.is_empty() && (global.is_variable() || global.is_declared_function()) {
                stream.begin_record(metadata::GLOBAL_ATTACHMENT, 1 + 2 * global.attachments.len());
                let pairs = global.attachments.iter().flat_map(|it| [it.kind.0.into(), numbering.node(it.node)]);
                [number as u64].into_iter().chain(pairs).for_each(|field| stream.field(field));
            }
        }
        stream.end_block(block);
    }

    pub(super) fn write_kinds(&mut self, block: u32) {
        if self.numbering.kinds.iter().next().is_none() {
            return;
        }
        let block = self.stream.begin_block(block, 3);
        for kind in self.numbering.kinds.iter() {
            self.stream.text_record(metadata::KIND, &[kind.0.into()], self.module.metadata.kinds[kind]);
        }
        self.stream.end_block(block);
    }
}

/// Writes one blob: the lengths, packed into bits, and then the characters.
fn write_strings(stream: &mut Writer<'_>, strings: &List<'_, Name<'_>>) {
    if strings.is_empty() {
        return;
    }
    let characters: usize = strings.iter().map(|text| text.len()).sum();
    let mut blob = Writer::new(strings.allocator(), 2 * strings.len() + characters + 8);
    strings.iter().for_each(|text| blob.vbr(text.len() as u64, 6));
    blob.aligned_bytes(&[]);
    let offset = blob.bytes().len();
    blob.aligned_bytes(&strings.allocator().collect(strings.iter().flat_map(|text| text.iter().copied())));
    stream.define(abbreviations::OF_MODERN_METADATA);
    let counts = [strings.len() as u64, offset as u64];
    stream.abbreviated_blob(abbreviations::METADATA_STRINGS, counts, &blob.bytes()[..offset + characters]);
}
