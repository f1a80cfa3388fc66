//! One thread's share of an arena: a bump allocator that hands freed blocks out again.
//!
//! Passes make and drop the same side tables over and over. Reusing their blocks keeps them in the processor's cache,
//! and spares the page faults of fresh memory.

use std::alloc::Layout;
use std::cell::Cell;
use std::ptr::NonNull;

use super::MAX_BYTES;
use super::poison::{self, RED_ZONE, allow_only};

/// Every block has this alignment, and room for a link.
const ALIGN: usize = 16;

/// Pages that are not reached cost nothing, and a second chunk would be all fresh pages.
pub const FIRST_CHUNK_BYTES: usize = 12 << 20;

/// A heap that has grown past this is freed rather than reused, so one huge shader does not pin its memory.
const RETAINED_BYTES: usize = 24 << 20;

/// Larger blocks are not rounded up, and are reused only if they were the last to be handed out.
const MAX_POOLED_BYTES: usize = 4 << 20;
const CLASSES: usize = class_of(MAX_POOLED_BYTES + RED_ZONE).0 + 1;

/// A free block starts with the next one of its class.
type Link = Option<NonNull<u8>>;

pub(super) struct Heap {
    pub bump: bumpalo::Bump<ALIGN>,
    free: [Cell<Link>; CLASSES],
}

// SAFETY: the links lead into chunks of the arena that owns this heap, which move and are reset together with it.
unsafe impl Send for Heap {}

/// The class of a block, and the size of all blocks in it. There are two classes for each power of two.
#[inline(always)]
const fn class_of(size: usize) -> (usize, usize) {
    let last = if size < 2 * ALIGN { 2 * ALIGN } else { size } - 1;
    let shift = last.ilog2() - 1;
    (2 * shift as usize + (last >> shift & 1), ((last >> shift) + 1) << shift)
}

impl Heap {
    pub fn new(first_chunk_bytes: usize) -> Self {
        let bump = bumpalo::Bump::try_with_min_align_and_capacity(first_chunk_bytes).unwrap_or_default();
        bump.set_allocation_limit(cfg!(panic = "unwind").then_some(MAX_BYTES));
        Self { bump, free: [const { Cell::new(None) }; CLASSES] }
    }

    /// Forgets all blocks. Every other heap of the arena must be reset too, since it may hold some of them.
    pub fn reset(&mut self) {
        if self.bump.allocated_bytes() > RETAINED_BYTES || poison::IS_ON {
            *self = Self::new(FIRST_CHUNK_BYTES);
        }
        self.bump.reset();
        self.free.fill(Cell::new(None));
    }

    #[inline(always)]
    pub fn allocate(&self, layout: Layout) -> Option<NonNull<u8>> {
        if !is_pooled(layout) {
            return self.bump.try_alloc_layout(layout).ok();
        }
        let (class, size) = class_of(layout.size() + RED_ZONE);
        let block = match self.free[class].get() {
            Some(block) => {
                // SAFETY: `free` wrote a link at the start of the block, and nothing has used it since.
                self.free[class].set(unsafe { block.cast::<Link>().read() });
                block
            }
            None => self.bump.try_alloc_layout(Layout::from_size_align(size, ALIGN).ok()?).ok()?,
        };
        allow_only(block, size, layout.size());
        Some(block)
    }

    /// # Safety
    /// A heap of the same arena gave `block` for `layout`, and it is no longer used.
    #[inline(always)]
    pub unsafe fn free(&self, block: NonNull<u8>, layout: Layout) {
        if is_pooled(layout) {
            let (class, size) = class_of(layout.size() + RED_ZONE);
            let next = self.free[class].replace(Some(block));
            allow_only(block, size, size_of::<Link>());
            // SAFETY: the block is ours again, and is large and aligned enough for a link.
            unsafe { block.cast::<Link>().write(next) };
        } else {
            // SAFETY: a bump takes back only the last block that it gave out, so another heap's block is left alone.
            unsafe { allocator_api2::alloc::Allocator::deallocate(&&self.bump, block, layout) };
        }
    }
}

#[inline(always)]
fn is_pooled(layout: Layout) -> bool {
    layout.size() <= MAX_POOLED_BYTES && layout.align() <= ALIGN
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::{Arena, List};

    #[test]
    fn a_class_has_one_size_that_holds_its_blocks_with_little_to_spare() {
        for size in (0..5000).chain([MAX_POOLED_BYTES - 1, MAX_POOLED_BYTES]) {
            let (class, room) = class_of(size);
            assert!(class < CLASSES && room.is_multiple_of(ALIGN) && (size..=32.max(size * 3 / 2)).contains(&room));
            assert!(class_of(room) == (class, room) && class_of(room + 1).0 == class + 1);
        }
    }

    #[test]
    fn live_lists_never_share_memory_and_dropped_ones_are_reused() {
        let (arena, mut random) = (Arena::default(), fastrand::Rng::with_seed(1));
        let mut live: Vec<(u32, List<'_, u32>)> = Vec::new();
        for mark in 0..20_000 {
            live.push((mark, arena.filled(mark, random.usize(..900))));
            let (mark, list) = &mut live[0];
            list.push(*mark);
            if live.len() > 20 {
                let (mark, list) = live.swap_remove(random.usize(..live.len()));
                assert!(list.iter().all(|&item| item == mark));
            }
        }
        assert!(arena.heap().bump.allocated_bytes() < 2 * FIRST_CHUNK_BYTES);
    }
}
