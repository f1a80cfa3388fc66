//! The reader's fast path for common records gives what its general path does.

use shaderkiln::arena::Arena;
use shaderkiln::formats::bitstream::{self, BLOCK_INFO, BlockInfo, Entry, SubBlock, top_level_blocks};
use shaderkiln::formats::{bitcode, text};
use shaderkiln::synth::Recipe;

/// The same records, unabbreviated in blocks too wide for the fast path.
fn spelled_out(bytes: &[u8], arena: &Arena) -> Vec<u8> {
    fn copy<'a>(block: &SubBlock<'a>, info: &BlockInfo<'a>, arena: &'a Arena, out: &mut bitstream::Writer<'_>) {
        let open = out.begin_block(block.id, 6);
        let mut found = None;
        let copied = block.read(info, &mut |entry| {
            match entry {
                Entry::Record(record) => out.record(record.code, record.fields),
                Entry::Block(inner) if inner.id == BLOCK_INFO => found.insert(BlockInfo::new(arena)).read(&inner)?,
                Entry::Block(inner) => copy(&inner, found.as_ref().unwrap_or(info), arena, out),
            }
            Ok(())
        });
        copied.unwrap();
        out.end_block(open);
    }
    let mut out = bitstream::Writer::new(arena, bytes.len());
    out.aligned_bytes(&bytes[..4]);
    top_level_blocks(bytes).for_each(|block| copy(&block.unwrap(), &BlockInfo::new(arena), arena, &mut out));
    out.bytes().to_vec()
}

#[test]
fn a_module_is_the_same_by_the_fast_path_and_without() {
    let recipes = (0..60).map(Recipe::random).chain([Recipe::engine(1, 3000)]);
    for recipe in recipes {
        let (arena, mut bytes) = (Arena::default(), Vec::new());
        let mut module = recipe.module(&arena);
        if module.is_dxil() {
            bitcode::write(&mut module, false, &mut bytes).unwrap();
            let [short, long] = [&bytes, &spelled_out(&bytes, &arena)].map(|bytes| {
                let mut listing = Vec::new();
                text::write(&mut bitcode::read(bytes, &arena).unwrap(), &mut listing).unwrap();
                listing
            });
            assert!(short == long && short.len() > 100);
        }
    }
}
