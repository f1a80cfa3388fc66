//! Reads the bodies of all functions, in turn or on several threads.

use rayon::prelude::*;

use super::Reader;
use super::function::FunctionReader;
use crate::error::{Error, Result};
use crate::formats::bitstream::{BlockInfo, SubBlock};
use crate::formats::limits;
use crate::ir::{GlobalId, GlobalKind};

/// Less code than this is not worth another thread.
const MIN_SHARE_BYTES: usize = 64 << 10;

impl<'a> Reader<'a> {
    pub(super) fn read_bodies(&mut self, blocks: &[SubBlock<'a>], info: &BlockInfo<'a>, parallel: bool) -> Result<()> {
        let (arena, globals) = (self.module.arena, &self.module.globals);
        let is_defined = |&id: &GlobalId| matches!(globals[id].kind, GlobalKind::Function { is_defined: true, .. });
        let functions = arena.collect(globals.ids().filter(is_defined));
        if functions.len() != blocks.len() {
            return Err(Error::damaged(format!("{} functions have {} bodies", functions.len(), blocks.len())));
        }
        self.shared_nodes = self.module.metadata.nodes.len();
        if parallel && self.read_in_shares(&functions, blocks, info).is_some() {
            return Ok(());
        }
        self.read_in_turn(&functions, blocks, info).map(drop)
    }

    /// Gives how many values and blocks count towards the limits.
    fn read_in_turn(
        &mut self,
        functions: &[GlobalId],
        blocks: &[SubBlock<'a>],
        info: &BlockInfo<'a>,
    ) -> Result<[usize; 2]> {
        let mut reader = FunctionReader::new(self);
        for (&function, block) in functions.iter().zip(blocks) {
            let body = reader.read(function, block, info).map_err(|error| error.at(block.place()))?;
            reader.file.module.bodies.push(body);
        }
        Ok([reader.earlier_values, reader.earlier_blocks])
    }

    /// Has each thread read its share into a copy of the module. That counts only if none fails or adds to its copy
    /// what the others lack, which DXC's output never does; so the result is that of reading in turn.
    fn read_in_shares(&mut self, functions: &[GlobalId], blocks: &[SubBlock<'a>], info: &BlockInfo<'a>) -> Option<()> {
        let most_shares = (blocks.iter().map(SubBlock::size).sum::<usize>() / MIN_SHARE_BYTES).min(blocks.len());
        (most_shares > 1 && self.module.is_dxil()).then_some(())?;
        let share_len = blocks.len().div_ceil(most_shares.min(2 * rayon::current_num_threads()));
        let sizes = |reader: &Self| (reader.module.types.count(), reader.module.metadata.nodes.len());
        let shares = functions.par_chunks(share_len).zip(blocks.par_chunks(share_len)).map(|(functions, blocks)| {
            let mut copy = self.clone();
            let counts = copy.read_in_turn(functions, blocks, info).ok().filter(|_| sizes(&copy) == sizes(self))?;
            Some((copy.module, counts))
        });
        let shares: Vec<_> = shares.collect::<Option<_>>()?;
        let total = |which: usize| shares.iter().map(|(_, counts)| counts[which]).sum();
        limits::VALUES.check(total(0)).and(limits::BLOCKS.check(total(1))).ok()?;
        for (copy, _) in shares {
            for body in copy.bodies {
                self.module.globals[body.function].attachments = copy.globals[body.function].attachments;
                self.module.bodies.push(body);
            }
        }
        Some(())
    }
}

#[test]
fn threads_read_and_write_what_one_does() {
    use crate::formats::{bitcode, text};
    let (arena, listing) = (crate::arena::Arena::default(), crate::synth::Shape::Functions.text(4000));
    let encoded = |mut module, parallel| {
        let mut bytes = Vec::new();
        bitcode::write(&mut module, parallel, &mut bytes).unwrap();
        bytes
    };
    let bytes = arena.copy(&encoded(text::read(listing.as_bytes(), &arena).unwrap(), false));
    assert!(bytes.len() > 3 * MIN_SHARE_BYTES);
    let [by_one, by_several] =
        [false, true].map(|parallel| encoded(super::read_with(bytes, &arena, parallel).unwrap(), parallel));
    assert!(by_one == by_several);
}
