//! Results of this run, by the contents of their input, so that identical shaders are optimized once.
//!
//! Only the path of an output is kept, not its bytes. To keep memory flat there are two generations: when the
//! young one is full, the old one is forgotten. An entry that is used moves back to the young one.

use std::mem;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hashbrown::HashMap;

use super::Facts;
use crate::Timing;

const GENERATION: usize = 14_000;

/// What an earlier input with the same contents gave.
pub(super) struct Earlier {
    pub facts: Facts,
    /// What each step removed, if the steps were timed.
    pub gains: Vec<Timing>,
    /// The output and its fingerprint, unless that is the input itself.
    pub output: Option<(PathBuf, u128)>,
}

#[derive(Default)]
pub(super) struct Duplicates(Mutex<Generations>);

#[derive(Default)]
struct Generations {
    young: HashMap<u128, Arc<Earlier>>,
    old: HashMap<u128, Arc<Earlier>>,
}

impl Duplicates {
    pub fn get(&self, contents: u128) -> Option<Arc<Earlier>> {
        let mut generations = self.lock();
        if let Some(earlier) = generations.old.remove(&contents) {
            generations.insert(contents, earlier);
        }
        generations.young.get(&contents).cloned()
    }

    pub fn insert(&self, contents: u128, earlier: Earlier) {
        let earlier = Arc::new(earlier);
        self.lock().insert(contents, earlier);
    }

    fn lock(&self) -> MutexGuard<'_, Generations> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Generations {
    fn insert(&mut self, contents: u128, earlier: Arc<Earlier>) {
        if self.young.len() == GENERATION {
            mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
        }
        self.young.insert(contents, earlier);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_in_use_stays_and_the_rest_is_forgotten() {
        let duplicates = Duplicates::default();
        for contents in 0..3 * GENERATION as u128 {
            duplicates.insert(contents, Earlier { facts: Facts::default(), gains: Vec::new(), output: None });
            assert!(duplicates.get(0).is_some());
        }
        assert!(duplicates.get(1).is_none());
    }
}
