//! A depth-first walk that does not recurse.

use super::{Id, IdSet};
use crate::arena::{Arena, List};

/// Lists the nodes of a graph so that each comes after all that it refers to, cycles aside.
pub struct PostOrder<'a, K> {
    /// The nodes reached so far, in post-order.
    pub order: List<'a, K>,
    seen: IdSet<'a, K>,
    path: List<'a, (K, u32)>,
}

impl<'a, K: Id> PostOrder<'a, K> {
    /// A walk over a graph of `len` nodes that has reached none yet.
    pub fn new(arena: &'a Arena, len: usize) -> Self {
        Self { order: arena.list_for(len), seen: IdSet::new(arena, len), path: arena.list() }
    }

    /// Whether the walk has reached `node`.
    #[cfg(feature = "internals")]
    pub fn has_reached(&self, node: K) -> bool {
        self.seen.contains(node)
    }

    /// Walks from `root`. `child(node, n)` is the `n`th node that `node` refers to, or `None` past the last.
    /// A child may be `node` itself, which is a way to skip a position.
    #[inline]
    pub fn visit(&mut self, root: K, mut child: impl FnMut(K, usize) -> Option<K>) {
        if !self.seen.insert(root) {
            return;
        }
        let (mut node, mut next) = (root, 0);
        loop {
            if let Some(found) = child(node, next as usize) {
                next += 1;
                if self.seen.insert(found) {
                    self.path.push((node, next));
                    (node, next) = (found, 0);
                }
            } else {
                self.order.push(node);
                let Some(parent) = self.path.pop() else { return };
                (node, next) = parent;
            }
        }
    }
}
