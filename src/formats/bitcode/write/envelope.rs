//! Writes the blocks that modern bitcode has before and after its module.

use std::io::Write as _;

use super::{ModuleWriter, abbreviations};
use crate::formats::bitcode::codes::{block, identification};
use crate::formats::bitcode::producer_version;
use crate::ir::Dialect;

impl ModuleWriter<'_, '_> {
    /// Names the version: by the producer of the input, unless that is not known or a pass has moved on from it.
    pub(super) fn write_identification(&mut self) {
        let Dialect::Llvm(version) = self.module.dialect else { return };
        let mut producer = self.module.arena.list();
        if producer_version(self.module.producer) == Some(version) {
            producer.extend_from_slice(self.module.producer);
        } else {
            let _ = write!(producer, "LLVM{version}");
        }
        let block = self.stream.begin_block(block::IDENTIFICATION, 5);
        self.stream.text_record(identification::PRODUCER, &[], &producer);
        self.stream.record(identification::EPOCH, &[0]);
        self.stream.end_block(block);
    }

    /// Writes the table that [`Self::write_globals`] has filled.
    pub(super) fn write_strings(&mut self, strings: &[u8]) {
        if !self.module.is_dxil() {
            let block = self.stream.begin_block(block::STRINGS, 3);
            self.stream.define(abbreviations::OF_STRINGS);
            self.stream.abbreviated_blob(abbreviations::STRINGS, [], strings);
            self.stream.end_block(block);
        }
    }
}
