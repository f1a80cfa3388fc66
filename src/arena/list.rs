//! A growable list in an arena.

use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut};

use super::Arena;

type Items<'a, T> = allocator_api2::vec::Vec<T, &'a Arena>;

/// A `Vec` in an [`Arena`]. The one that it derefs to puts all of its growing code at every call, and copies slices an
/// item at a time, so the methods that hot loops use are written here.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct List<'a, T>(Items<'a, T>);

impl<'a, T> List<'a, T> {
    #[inline]
    pub(super) fn new(arena: &'a Arena) -> Self {
        Self(Items::new_in(arena))
    }

    #[inline(never)]
    pub(super) fn with_capacity(arena: &'a Arena, capacity: usize) -> Self {
        Self(Items::with_capacity_in(capacity, arena))
    }

    /// Makes room for `more` items.
    #[inline]
    pub fn reserve(&mut self, more: usize) {
        if self.0.capacity() - self.0.len() < more {
            self.grow(more);
        }
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, more: usize) {
        self.0.reserve(more.max(8));
    }

    /// Adds an item at the end.
    #[inline(always)]
    pub fn push(&mut self, item: T) {
        // Handing the item to a cold function would keep it in memory, and stall the copy from there.
        let len = self.0.len();
        if len == self.0.capacity() {
            self.grow(1);
        }
        // SAFETY: there is room for one more, which is written before it is counted.
        unsafe {
            self.0.as_mut_ptr().add(len).write(item);
            self.0.set_len(len + 1);
        }
    }

    /// Adds copies of `items` at the end.
    #[inline]
    pub fn extend_from_slice(&mut self, items: &[T])
    where
        T: Copy,
    {
        self.reserve(items.len());
        self.0.spare_capacity_mut()[..items.len()].write_copy_of_slice(items);
        // SAFETY: that many items past the end have just been written.
        unsafe { self.0.set_len(self.0.len() + items.len()) };
    }

    /// Adds what `item_of` makes of each of `sources` at the end.
    #[inline(always)]
    pub fn extend_mapped<S>(&mut self, sources: &[S], mut item_of: impl FnMut(&S) -> T) {
        self.reserve(sources.len());
        let len = self.0.len() + sources.len();
        for (slot, source) in self.0.spare_capacity_mut()[..sources.len()].iter_mut().zip(sources) {
            slot.write(item_of(source));
        }
        // SAFETY: there was room for an item for each source, and all have just been written.
        unsafe { self.0.set_len(len) };
    }

    /// Keeps the items that `keep` accepts. A branch on each would be mispredicted, so all are copied and only those
    /// counted.
    #[inline(always)]
    pub fn retain_unpredictable(&mut self, keep: impl Fn(T) -> bool)
    where
        T: Copy,
    {
        let (items, mut kept) = (&mut self.0[..], 0);
        for index in 0..items.len() {
            let item = items[index];
            items[kept] = item;
            kept += usize::from(keep(item));
        }
        self.0.truncate(kept);
    }

    /// Cuts the list to `len` items, or fills it up with `item`.
    #[inline(never)]
    pub fn resize(&mut self, len: usize, item: T)
    where
        T: Copy,
    {
        let more = len.saturating_sub(self.0.len());
        self.0.reserve(more);
        self.0.spare_capacity_mut()[..more].fill(MaybeUninit::new(item));
        // SAFETY: the items past the old end have just been written, and none needs dropping.
        unsafe { self.0.set_len(len) };
    }

    /// The items, for as long as the arena lasts.
    pub fn leak(self) -> &'a mut [T] {
        self.0.leak()
    }
}

impl<T> Extend<T> for List<'_, T> {
    #[inline]
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        let items = items.into_iter();
        self.reserve(items.size_hint().0);
        items.for_each(|item| self.push(item));
    }
}

impl<'i, T: Copy + 'i> Extend<&'i T> for List<'_, T> {
    #[inline]
    fn extend<I: IntoIterator<Item = &'i T>>(&mut self, items: I) {
        self.extend(items.into_iter().copied());
    }
}

impl<'a, T> Deref for List<'a, T> {
    type Target = Items<'a, T>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> DerefMut for List<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<'a, T> IntoIterator for List<'a, T> {
    type Item = T;
    type IntoIter = <Items<'a, T> as IntoIterator>::IntoIter;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'l, T> IntoIterator for &'l List<'_, T> {
    type Item = &'l T;
    type IntoIter = std::slice::Iter<'l, T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'l, T> IntoIterator for &'l mut List<'_, T> {
    type Item = &'l mut T;
    type IntoIter = std::slice::IterMut<'l, T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}
