//! A warm optimizer works within memory that it already has.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use super::*;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every request goes to the system's allocator as it is. Counting allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_warm_shader_costs_no_heap_allocation() {
    let pixel =
        include_str!("../../corpora/rules/pixel.ll").replacen("\n  %third", "\n%dead = add i32 %n, 1\n%third", 1);
    let inputs = [container(&wasteful(), &[]), container(&pixel, &[(tag::FEATURES, &0x100u64.to_le_bytes())])];
    for options in [Options::default(), with_passes("dxil-cleanup,dce")] {
        let mut optimizer = Optimizer::new();
        let mut allocations = || {
            let before = ALLOCATIONS.get();
            assert!(
                optimizer.optimize_many(&inputs, &options).all(|result| result.unwrap().outcome == Outcome::Changed)
            );
            ALLOCATIONS.get() - before
        };
        let [cold, .., warm] = [(); 5].map(|()| allocations());
        assert!(cold > 0);
        assert_eq!(warm, 0);
    }
}
