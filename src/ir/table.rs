//! Dense tables and sets, indexed by 32-bit ids.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use crate::arena::{Arena, List};

/// A position in a [`Table`].
pub trait Id: Copy + Eq {
    /// The id at `index`.
    fn new(index: usize) -> Self;
    /// The position that this id stands for.
    fn index(self) -> usize;
}

/// Defines an [`Id`] type with a `NONE` value, which is cheaper than `Option` in large tables.
macro_rules! define_id {
    ($(#[$doc:meta])* $visibility:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(pub u32);

        #[allow(dead_code, reason = "not every kind of id has empty entries")]
        impl $name {
            /// No id: what an empty table entry holds.
            pub const NONE: Self = Self(u32::MAX);

            /// This id, unless it is [`Self::NONE`].
            #[inline]
            pub fn some(self) -> Option<Self> {
                (self != Self::NONE).then_some(self)
            }
        }

        impl $crate::ir::Id for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use define_id;

/// One `V` for each id.
#[derive(Clone)]
pub struct Table<'a, K, V> {
    items: List<'a, V>,
    key: PhantomData<K>,
}

impl<'a, K: Id, V> Table<'a, K, V> {
    /// An empty table.
    pub fn new(arena: &'a Arena) -> Self {
        arena.list().into()
    }

    /// A table with `item` for each of the first `len` ids.
    #[inline]
    pub fn filled(arena: &'a Arena, item: V, len: usize) -> Self
    where
        V: Copy,
    {
        arena.filled(item, len).into()
    }

    /// Extends the table with `item` until it covers `len` ids.
    #[inline]
    pub fn grow(&mut self, len: usize, item: V)
    where
        V: Copy,
    {
        if self.items.len() < len {
            self.items.resize(len, item);
        }
    }

    /// Makes room for `more` entries.
    pub fn reserve(&mut self, more: usize) {
        self.items.reserve(more);
    }

    /// Adds an entry, and returns its id.
    #[inline(always)]
    pub fn push(&mut self, item: V) -> K {
        self.items.push(item);
        K::new(self.items.len() - 1)
    }

    /// The number of entries.
    #[inline]
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether there is no entry.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// The entry of `id`, if the table reaches that far.
    #[inline]
    pub fn get(&self, id: K) -> Option<&V> {
        self.items.get(id.index())
    }

    /// All ids, in order. The iterator does not borrow the table.
    #[inline]
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = K> + ExactSizeIterator + Clone + use<K, V> {
        (0..self.items.len()).map(K::new)
    }

    /// All ids with their entries.
    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (K, &V)> + ExactSizeIterator + Clone {
        self.items.iter().enumerate().map(|(index, item)| (K::new(index), item))
    }

    /// All entries.
    #[inline]
    pub fn items(&self) -> &[V] {
        &self.items
    }

    /// All entries, for as long as the arena lasts.
    pub fn leak(self) -> &'a [V] {
        self.items.leak()
    }

    /// All entries, to change.
    #[inline]
    pub fn items_mut(&mut self) -> &mut [V] {
        &mut self.items
    }
}

impl<'a, K, V> From<List<'a, V>> for Table<'a, K, V> {
    #[inline]
    fn from(items: List<'a, V>) -> Self {
        Self { items, key: PhantomData }
    }
}

impl<K: Id, V> Index<K> for Table<'_, K, V> {
    type Output = V;

    #[inline]
    fn index(&self, id: K) -> &V {
        &self.items[id.index()]
    }
}

impl<K: Id, V> IndexMut<K> for Table<'_, K, V> {
    #[inline]
    fn index_mut(&mut self, id: K) -> &mut V {
        &mut self.items[id.index()]
    }
}

/// A set of ids below a bound.
#[derive(Clone)]
pub struct IdSet<'a, K> {
    words: List<'a, u64>,
    key: PhantomData<K>,
}

impl<'a, K: Id> IdSet<'a, K> {
    /// An empty set that can hold the first `len` ids.
    #[inline]
    pub fn new(arena: &'a Arena, len: usize) -> Self {
        Self { words: arena.filled(0, len.div_ceil(64)), key: PhantomData }
    }

    /// Adds `id`, and says whether it was new.
    #[inline]
    pub fn insert(&mut self, id: K) -> bool {
        let (word, bit) = (&mut self.words[id.index() / 64], 1 << (id.index() % 64));
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    }

    /// Takes `id` out.
    #[inline]
    pub fn remove(&mut self, id: K) {
        self.words[id.index() / 64] &= !(1 << (id.index() % 64));
    }

    /// Whether `id` is in the set. Ids past the bound are not.
    #[inline]
    pub fn contains(&self, id: K) -> bool {
        self.words.get(id.index() / 64).is_some_and(|word| word >> (id.index() % 64) & 1 != 0)
    }

    /// The ids in the set, in rising order.
    pub fn iter(&self) -> impl Iterator<Item = K> {
        self.words.iter().enumerate().flat_map(|(index, &word)| {
            let nonzero = |bits: u64| (bits != 0).then_some(bits);
            std::iter::successors(nonzero(word), move |bits| nonzero(bits & (bits - 1)))
                .map(move |bits| K::new(index * 64 + bits.trailing_zeros() as usize))
        })
    }
}

/// A fixed list of `V` for each id, all in one array.
pub struct Groups<'a, K, V> {
    starts: List<'a, u32>,
    items: List<'a, V>,
    key: PhantomData<K>,
}

impl<'a, K: Id, V: Copy> Groups<'a, K, V> {
    /// Groups `pairs` by their id, which is below `len`. Each group keeps the order of `pairs`.
    pub fn new(arena: &'a Arena, len: usize, pairs: impl Iterator<Item = (K, V)> + Clone) -> Self {
        let mut starts = arena.filled(0u32, len + 2);
        pairs.clone().for_each(|(id, _)| starts[id.index() + 2] += 1);
        for index in 2..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut items = match pairs.clone().next() {
            Some((_, filler)) => arena.filled(filler, starts[len + 1] as usize),
            None => arena.list(),
        };
        pairs.for_each(|(id, item)| {
            let next = &mut starts[id.index() + 1];
            items[*next as usize] = item;
            *next += 1;
        });
        Self { starts, items, key: PhantomData }
    }
}

impl<K: Id, V> Index<K> for Groups<'_, K, V> {
    type Output = [V];

    #[inline]
    fn index(&self, id: K) -> &[V] {
        &self.items[self.starts[id.index()] as usize..self.starts[id.index() + 1] as usize]
    }
}
