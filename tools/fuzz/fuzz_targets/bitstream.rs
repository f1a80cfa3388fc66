//! The bitstream alone: every block and record is read, whatever it means.
#![no_main]

use shaderkiln::Result;
use shaderkiln::arena::Arena;
use shaderkiln::formats::bitstream::{BLOCK_INFO, BlockInfo, Entry, top_level_blocks};

fn read_everything(input: &[u8]) -> Result<()> {
    let arena = Arena::default();
    let mut info = BlockInfo::new(&arena);
    let mut blocks = top_level_blocks(input).collect::<Result<std::collections::VecDeque<_>>>()?;
    while let Some(block) = blocks.pop_front() {
        if block.id == BLOCK_INFO {
            info.read(&block)?;
            continue;
        }
        block.read(&info, &mut |entry| {
            match entry {
                Entry::Block(inner) => blocks.push_back(inner),
                Entry::Record(record) => assert!(record.blob.len() <= block.size()),
            }
            Ok(())
        })?;
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| drop(read_everything(input)));
