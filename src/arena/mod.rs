//! The memory that one shader lives in, and the collections that draw on it.

mod heap;
mod list;
mod poison;

pub use list::List;

use std::alloc::Layout;
use std::cell::Cell;
use std::ptr::NonNull;

use allocator_api2::alloc::{AllocError, Allocator};
use thread_local::ThreadLocal;

use self::heap::{FIRST_CHUNK_BYTES, Heap};

/// The most that an arena hands to one thread. A file can say much in few bits, so its size alone bounds nothing.
pub const MAX_BYTES: usize = 768 << 20;

/// What an allocation unwinds with if it would pass [`MAX_BYTES`], or the system refuses it. The usual abort would
/// end a whole run for one shader.
///
/// In a program that is built with `panic = "abort"`, unwinding would be that abort. There an allocation past the limit
/// succeeds, and [`Arena::is_over_limit`] fails the shader afterwards.
pub struct Exhausted;

#[cold]
fn exhausted() -> ! {
    std::panic::resume_unwind(Box::new(Exhausted))
}

/// Makes room in a buffer on the heap whose size follows a shader's. Unwinds with [`Exhausted`] if there is none.
#[inline]
pub fn make_room(buffer: &mut Vec<u8>, more: usize) {
    buffer.try_reserve(more).unwrap_or_else(|_| exhausted());
}

/// Appends `bytes`, after [`make_room`].
#[inline]
pub fn append(buffer: &mut Vec<u8>, bytes: &[u8]) {
    make_room(buffer, bytes.len());
    buffer.extend_from_slice(bytes);
}

/// A hash map in an [`Arena`]. Its order is arbitrary: never let it reach the output.
pub type Map<'a, K, V> = hashbrown::HashMap<K, V, foldhash::fast::FixedState, &'a Arena>;

/// Bump memory for one shader at a time.
///
/// Each thread that allocates gets a bump of its own, so the functions of one module can be worked on in parallel
/// without a lock.
pub struct Arena {
    /// The thread that made the arena or last reset it. It finds its heap without a search.
    owner: usize,
    own_heap: Heap,
    other_heaps: ThreadLocal<Heap>,
}

// SAFETY: only the owner reaches `own_heap` through a shared reference, and each other thread has a heap to itself.
unsafe impl Sync for Arena {}

impl Default for Arena {
    fn default() -> Self {
        Self { owner: this_thread(), own_heap: Heap::new(FIRST_CHUNK_BYTES), other_heaps: ThreadLocal::new() }
    }
}

/// A number that no other running thread has.
#[inline(always)]
fn this_thread() -> usize {
    std::thread_local!(static MARK: Cell<u8> = const { Cell::new(0) });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}

impl Arena {
    #[inline(always)]
    fn heap(&self) -> &Heap {
        if self.owner == this_thread() { &self.own_heap } else { self.other_heap() }
    }

    #[inline(never)]
    fn other_heap(&self) -> &Heap {
        self.other_heaps.get_or(|| Heap::new(0))
    }

    /// Forgets everything that was allocated, and keeps the memory for the next shader.
    pub fn reset(&mut self) {
        self.owner = this_thread();
        self.other_heaps.iter_mut().chain([&mut self.own_heap]).for_each(Heap::reset);
    }

    /// Whether some thread has taken more than [`MAX_BYTES`] since the last reset.
    pub fn is_over_limit(&mut self) -> bool {
        let mut heaps = self.other_heaps.iter_mut().chain([&mut self.own_heap]);
        cfg!(panic = "abort") && heaps.any(|heap| heap.bump.allocated_bytes() > MAX_BYTES)
    }

    /// An empty list.
    #[inline]
    pub fn list<T>(&self) -> List<'_, T> {
        List::new(self)
    }

    /// An empty list with room for `capacity` items.
    #[inline]
    pub fn list_for<T>(&self, capacity: usize) -> List<'_, T> {
        List::with_capacity(self, capacity)
    }

    /// A list of `len` copies of `item`.
    #[inline]
    pub fn filled<T: Copy>(&self, item: T, len: usize) -> List<'_, T> {
        let mut list = self.list_for(len);
        list.resize(len, item);
        list
    }

    /// A list of what `items` yields.
    #[inline]
    pub fn collect<T>(&self, items: impl IntoIterator<Item = T>) -> List<'_, T> {
        let mut list = self.list();
        list.extend(items);
        list
    }

    /// An empty map.
    pub fn map<K, V>(&self) -> Map<'_, K, V> {
        Map::with_hasher_in(Default::default(), self)
    }

    /// Moves `item` into the arena for good. It is never dropped.
    #[inline]
    pub fn keep<T>(&self, item: T) -> &T {
        self.heap().bump.try_alloc(item).unwrap_or_else(|_| exhausted())
    }

    /// A copy of `items` that lives as long as the arena.
    #[inline]
    pub fn copy<T: Copy>(&self, items: &[T]) -> &[T] {
        self.heap().bump.try_alloc_slice_copy(items).unwrap_or_else(|_| exhausted())
    }

    /// A slice of what `items` yields, which lives as long as the arena.
    #[inline]
    pub fn slice<T>(&self, items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> &[T] {
        self.heap().bump.try_alloc_slice_fill_iter(items).unwrap_or_else(|_| exhausted())
    }
}

// SAFETY: memory comes from a heap that the arena owns, and lasts until `reset`, which needs exclusive access.
unsafe impl Allocator for Arena {
    #[inline(never)]
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        let block = self.heap().allocate(layout).unwrap_or_else(|| exhausted());
        Ok(NonNull::slice_from_raw_parts(block, layout.size()))
    }

    #[inline(never)]
    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller got the block from this arena, and no longer uses it.
        unsafe { self.heap().free(block, layout) }
    }
}
