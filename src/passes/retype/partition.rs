//! Choices of type, and union-find over them.

use crate::arena::Arena;
use crate::ir::{Table, define_id};

define_id! {
    /// Instructions that take one type together.
    pub Choice
}

/// Choices in sets, each led by its first.
pub struct Partition<'a>(Table<'a, Choice, Choice>);

impl<'a> Partition<'a> {
    /// Each of `count` choices alone.
    pub fn new(arena: &'a Arena, count: usize) -> Self {
        Self(arena.collect((0..count as u32).map(Choice)).into())
    }

    fn find(&mut self, mut choice: Choice) -> Choice {
        while self.0[choice] != choice {
            self.0[choice] = self.0[self.0[choice]];
            choice = self.0[choice];
        }
        choice
    }

    pub fn join(&mut self, one: Choice, another: Choice) {
        let (one, another) = (self.find(one), self.find(another));
        self.0[one.max(another)] = one.min(another);
    }

    /// For each choice, the first of its set.
    pub fn leaders(self) -> Table<'a, Choice, Choice> {
        let Self(mut leaders) = self;
        for choice in leaders.ids() {
            leaders[choice] = leaders[leaders[choice]];
        }
        leaders
    }
}
