//! Which row fills a slot.
//!
//! Most results are used once and soon, so a row is named by its rank among the rows of its class that nothing has used
//! yet. Code that was written for vectors repeats itself for each component, so a row can also be named as the target
//! of a recent slot, or as the row after that. Indices here count tokens from the start of the file.

use super::search::nth_back;
use crate::pack::catalog::Slot;
use crate::pack::coding::statistics::NO_CONTEXT;
use crate::pack::coding::{Family, Question};
use crate::pack::template::Token;

/// In the state of a token: a slot has pointed to it.
const USED: u8 = 0x40;
/// How many tokens back a recent slot may lie.
const RECENT_TOKENS: usize = 64;

/// A way to name a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    /// In a copy: the row at the distance that the source has.
    SameDistance,
    /// In a copy from the same file: the source's own target.
    SameTarget,
    /// In a copy: the source's target, moved as far as that of the last such slot was.
    SameShift,
    /// The row this many tokens back.
    Distance(u32),
    /// The row of the slot's class that has this many unused ones after it, and is unused itself.
    Unused(u32),
    /// The same among used rows.
    Used(u32),
    /// The target of the slot of this class that has this many such slots after it.
    Recent(u32),
    /// The next row of the class after that target.
    AfterRecent(u32),
}

impl Pick {
    /// How many ranks of each kind have symbols of their own. Higher ones take a second question.
    pub const NEAR: u32 = 8;

    /// The pick that `symbol` stands for. `far` asks the second question, given which of three it is.
    #[inline]
    pub fn of_symbol(symbol: u32, far: impl FnOnce(u32) -> u32) -> Self {
        let rank = symbol % Self::NEAR;
        match symbol {
            0 => Self::SameDistance,
            1 => Self::SameTarget,
            2 => Self::SameShift,
            3 => Self::Distance(far(0)),
            4 => Self::Unused(Self::NEAR + far(1)),
            5..8 => Self::Used(Self::NEAR + far(2)),
            8..16 => Self::Unused(rank),
            16..24 => Self::Used(rank),
            24..32 => Self::Recent(rank),
            _ => Self::AfterRecent(rank),
        }
    }

    /// The inverse of [`Self::of_symbol`]: the symbol, and any second question with its answer.
    #[cfg(feature = "batch")]
    pub fn symbol(self) -> (u32, Option<(u32, u32)>) {
        match self {
            Self::SameDistance => (0, None),
            Self::SameTarget => (1, None),
            Self::SameShift => (2, None),
            Self::Distance(distance) => (3, Some((0, distance))),
            Self::Unused(rank @ Self::NEAR..) => (4, Some((1, rank - Self::NEAR))),
            Self::Used(rank @ Self::NEAR..) => (5, Some((2, rank - Self::NEAR))),
            Self::Unused(rank) => (8 + rank, None),
            Self::Used(rank) => (16 + rank, None),
            Self::Recent(rank) => (24 + rank, None),
            Self::AfterRecent(rank) => (32 + rank, None),
        }
    }
}

/// A slot that is being copied, and points before the copied run.
#[derive(Clone, Copy)]
pub struct Copied {
    pub token: Token,
    /// The position of its target in the source.
    pub target: usize,
}

#[derive(Default)]
pub struct Slots {
    /// For each token of the file: its head, and [`USED`].
    states: Vec<u8>,
    /// For each position, the sum of `epoch` and the index that it was last copied to. What is lower than `epoch` is
    /// left from earlier files, which saves clearing it.
    renamings: Vec<u32>,
    epoch: u32,
    /// The position at which the file starts.
    start: usize,
    /// For [`Pick::SameShift`]: an index, less a position.
    shift: usize,
    /// The symbol of the last pick in this copy, as far as contexts tell them apart.
    last_pick: u32,
}

impl Slots {
    /// Begins a file at the position `start`.
    pub fn begin(&mut self, start: usize) {
        self.epoch += self.states.len() as u32 + 1;
        if self.epoch >= 1 << 31 {
            self.renamings.clear();
            self.epoch = 1;
        }
        self.states.clear();
        (self.start, self.shift) = (start, 0);
    }

    /// Takes note of the heads of the file's next tokens.
    #[inline]
    pub fn extend(&mut self, tokens: &[Token]) {
        self.states.extend(tokens.iter().map(|token| token.head()));
    }

    /// The same for a copy from `position`.
    #[inline]
    pub fn begin_copy(&mut self, position: usize, tokens: &[Token]) {
        self.extend(tokens);
        self.renamings.resize(self.renamings.len().max(position + tokens.len()), 0);
        self.last_pick = 0;
    }

    /// Takes note of the token at `index`, whose head is known. If it is a slot, its target is now used.
    #[inline(always)]
    pub fn mark(&mut self, index: usize, token: Token) {
        mark(&mut self.states, index, token);
    }

    /// Renames the slots of a copy, which is the end of `file` from `first` on and comes from `position`. It starts at
    /// `index`, and stops at a slot that has no renaming or finds `hits` at zero. Gives that slot's index.
    #[inline]
    pub fn follow(
        &mut self,
        file: &mut [Token],
        first: usize,
        position: usize,
        index: usize,
        hits: &mut usize,
    ) -> Option<usize> {
        let (states, renamings, epoch) = (self.states.as_mut_slice(), self.renamings.as_slice(), self.epoch);
        for (index, token) in (index..).zip(&mut file[index..]) {
            if token.reach() > index - first {
                let renamed = renamings[position + index - first - token.distance()].checked_sub(epoch);
                let Some((renamed, left)) = renamed.zip(hits.checked_sub(1)) else { return Some(index) };
                (*token, *hits) = (Token::slot(token.class(), index - renamed as usize), left);
            }
            mark(states, index, *token);
        }
        None
    }

    /// Renames `count` tokens from `position` on to those from `index` on.
    #[inline]
    pub fn rename(&mut self, position: usize, index: usize, count: usize) {
        let first = self.epoch + index as u32;
        self.renamings[position..][..count].iter_mut().zip(first..).for_each(|(renaming, new)| *renaming = new);
    }

    /// Takes note that the slot `copied` turned out to point to `target`, as the pick with `symbol` said.
    #[inline]
    pub fn correct(&mut self, copied: Copied, symbol: u32, target: usize) {
        self.renamings[copied.target] = self.epoch + target as u32;
        (self.shift, self.last_pick) = (target.wrapping_sub(copied.target), 1 + symbol.min(3));
    }

    /// The index that `position` has been renamed to.
    #[inline]
    pub fn renamed(&self, position: usize) -> Option<usize> {
        Some(self.renamings.get(position)?.checked_sub(self.epoch)? as usize)
    }

    pub fn question(slot: Slot) -> Question {
        Question { family: Family::Slot, contexts: [slot.contexts[0], slot.contexts[1], slot.class.into()] }
    }

    #[inline]
    pub fn copied_question(&self, copied: Copied) -> Question {
        let (is_renamed, is_own) = (self.renamed(copied.target).is_some(), copied.target >= self.start);
        let nearness = u32::from(copied.token.distance() < 16) + u32::from(copied.token.distance() < 128);
        let state = ((u32::from(is_renamed) * 2 + u32::from(is_own)) * 5 + self.last_pick) * 3 + nearness;
        Question {
            family: Family::CopiedSlot,
            contexts: [u32::from(copied.token.class()) * 60 + state, NO_CONTEXT, state],
        }
    }

    /// Asks how many copied slots follow their renaming before one does not. The answer is one more, or zero for all.
    pub fn hits_question(last_answer: u32) -> Question {
        Question { family: Family::Hits, contexts: [NO_CONTEXT, NO_CONTEXT, last_answer.min(4)] }
    }

    /// The second question of a pick.
    pub fn far_question(which: u32, class: u8) -> Question {
        Question { family: Family::Rank, contexts: [NO_CONTEXT, NO_CONTEXT, u32::from(class) * 3 + which] }
    }

    /// The row that `pick` names for a slot of `class` that follows `file`.
    #[inline]
    pub fn target(&self, file: &[Token], class: u8, copied: Option<Copied>, pick: Pick) -> Option<usize> {
        let (head, states) = (Token::row_head(class), &self.states[..file.len()]);
        let target = match pick {
            Pick::SameDistance => file.len().checked_sub(copied?.token.distance()),
            Pick::SameTarget => copied?.target.checked_sub(self.start),
            Pick::SameShift => Some(copied?.target.wrapping_add(self.shift)),
            Pick::Distance(distance) => file.len().checked_sub(distance as usize),
            Pick::Unused(rank) => nth_back(states, head, rank as usize),
            Pick::Used(rank) => nth_back(states, head | USED, rank as usize),
            Pick::Recent(rank) => Self::recent(file, class).nth(rank as usize),
            Pick::AfterRecent(rank) => Self::next_of_class(file, Self::recent(file, class).nth(rank as usize)?, class),
        };
        target.filter(|&target| target < file.len())
    }

    /// The targets of the latest slots of `class`, from the last back.
    pub fn recent(file: &[Token], class: u8) -> impl Iterator<Item = usize> {
        let latest = file.iter().enumerate().rev().take(RECENT_TOKENS);
        latest.filter(move |(_, token)| token.head() == class).map(|(index, token)| index - token.distance())
    }

    /// The first row of `class` soon after `index`.
    pub fn next_of_class(file: &[Token], index: usize, class: u8) -> Option<usize> {
        let mut later = file[index + 1..].iter().take(RECENT_TOKENS);
        later.position(|token| token.head() == Token::row_head(class)).map(|past| index + 1 + past)
    }

    /// The pick that names `target` for the slot at `index` by its rank, or by its distance if it is out of reach.
    #[cfg(feature = "batch")]
    pub fn ranked(&self, index: usize, target: usize) -> Pick {
        let (state, distance) = (self.states[target], index - target);
        let rank = || super::count(&self.states[target + 1..index], state) as u32;
        match state & USED {
            _ if distance > super::REACH => Pick::Distance(distance as u32),
            0 => Pick::Unused(rank()),
            _ => Pick::Used(rank()),
        }
    }
}

/// A row's own state is stored again, which is quicker than telling it from a slot.
#[inline(always)]
fn mark(states: &mut [u8], index: usize, token: Token) {
    states[index - token.reach()] = Token::row_head(token.class()) | if token.is_row() { 0 } else { USED };
}
