//! What the names and numbers of one scope stand for.

use super::cursor::Symbol;
use crate::arena::{Arena, List, Map};

/// One `T` for each symbol that has been met.
pub struct Symbols<'a, T> {
    /// The entries of numbers below `dense_limit`.
    dense: List<'a, Option<T>>,
    dense_limit: usize,
    others: Map<'a, Symbol<'a>, Option<T>>,
}

impl<'a, T: Copy> Symbols<'a, T> {
    /// A scope that takes `bytes` of text. A number too large for that text to count up to sizes no table.
    pub fn new(arena: &'a Arena, bytes: usize) -> Self {
        Self { dense: arena.list(), dense_limit: bytes / 8, others: arena.map() }
    }

    /// Makes room for `count` names.
    pub fn reserve_names(&mut self, count: usize) {
        self.others.reserve(count);
    }

    #[inline]
    pub fn entry(&mut self, symbol: Symbol<'a>) -> &mut Option<T> {
        match symbol {
            Symbol::Number(number) if (number as usize) < self.dense_limit => {
                if self.dense.len() <= number as usize {
                    self.dense.resize((number as usize * 2).max(64), None);
                }
                &mut self.dense[number as usize]
            }
            _ => self.others.entry(symbol).or_default(),
        }
    }
}
