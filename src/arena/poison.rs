//! Tells AddressSanitizer which bytes of an arena are in use. To it, a whole chunk is one allocation.
//!
//! This does nothing unless the crate is built with `--cfg address_sanitizer`.
#![allow(unexpected_cfgs, unused_variables)]

use std::ptr::NonNull;

pub const IS_ON: bool = cfg!(address_sanitizer);

/// The bytes after each block that nothing may touch.
pub const RED_ZONE: usize = if IS_ON { 16 } else { 0 };

#[cfg(address_sanitizer)]
unsafe extern "C" {
    safe fn __asan_poison_memory_region(start: NonNull<u8>, size: usize);
    safe fn __asan_unpoison_memory_region(start: NonNull<u8>, size: usize);
}

/// Allows the first `usable` of the `size` bytes at `block` to be touched, and no others.
#[inline(always)]
pub fn allow_only(block: NonNull<u8>, size: usize, usable: usize) {
    #[cfg(address_sanitizer)]
    {
        __asan_poison_memory_region(block, size);
        __asan_unpoison_memory_region(block, usable);
    }
}

/// An allocator that the sanitizer does not know, such as the command's, hands a freed chunk out again as it is.
#[cfg(address_sanitizer)]
impl Drop for super::heap::Heap {
    fn drop(&mut self) {
        for chunk in self.bump.iter_allocated_chunks() {
            allow_only(NonNull::from(chunk).cast(), chunk.len(), chunk.len());
        }
    }
}

#[cfg(address_sanitizer)]
#[test]
fn a_blocks_end_and_a_freed_block_are_poisoned() {
    unsafe extern "C" {
        safe fn __asan_address_is_poisoned(address: *const u8) -> i32;
    }
    let arena = super::Arena::default();
    let list = arena.list_for::<u8>(64);
    let start = list.as_ptr();
    let poisoned = || [63, 64].map(|offset| __asan_address_is_poisoned(start.wrapping_add(offset)));
    assert_eq!(poisoned(), [0, 1]);
    drop(list);
    assert_eq!(poisoned(), [1, 1]);
}
