//! How the rows of a file are stored: as single rows, and as copies of runs of earlier rows.
//!
//! A copy comes from the file itself, from its ancestors, or from the *resident* files, which a volume keeps decoded.
//! These lie end to end, residents first, and a *position* counts tokens from their start.
//!
//! A slot that points inside the copied run keeps its distance. One that points before it is most likely to mean
//! whichever row was last copied from its target, so copies *rename* rows, and a file that differs from its source by
//! a few rows needs only those. [`Slots`] keeps the renaming, and [`Progress`] all else that contexts are made of.
//! The reader in `read.rs` and the writer share both.

mod progress;
mod read;
mod search;
mod slots;

pub use progress::{Progress, Source, Step};
pub use read::{Start, Window};
#[cfg(feature = "batch")]
pub use search::{REACH, count, nth};
pub use slots::Slots;
#[cfg(feature = "batch")]
pub use slots::{Copied, Pick};

use super::template::Token;

/// The most tokens that a file may have, and that the resident files may have together.
pub const MAX_TOKENS: usize = 1 << 21;
/// The most ancestors that are not resident that a file may have.
pub const MAX_DEPTH: usize = 6;

/// The files of a volume that stay decoded.
#[derive(Default)]
pub struct Residents {
    pub tokens: Vec<Token>,
    /// For each template, the positions of its rows.
    occurrences: Vec<Vec<u32>>,
}

impl Residents {
    /// Appends a file.
    pub fn push(&mut self, tokens: &[Token]) {
        for (position, token) in (self.tokens.len() as u32..).zip(tokens).filter(|(_, token)| token.is_row()) {
            let template = token.template() as usize;
            if self.occurrences.len() <= template {
                self.occurrences.resize(template + 1, Vec::new());
            }
            self.occurrences[template].push(position);
        }
        self.tokens.extend_from_slice(tokens);
    }

    pub fn occurrences(&self, row: Token) -> &[u32] {
        self.occurrences.get(row.template() as usize).map_or(&[], Vec::as_slice)
    }
}

/// All that can be copied from.
#[derive(Clone, Copy)]
pub struct History<'a> {
    pub resident: &'a [Token],
    /// The ancestors, oldest first, and then the file so far.
    pub local: &'a [Token],
}

impl<'a> History<'a> {
    /// The position of the next token.
    pub fn len(self) -> usize {
        self.resident.len() + self.local.len()
    }

    /// The tokens from `position` to the end of the resident or the local ones.
    #[inline]
    pub fn from(self, position: usize) -> &'a [Token] {
        match position.checked_sub(self.resident.len()) {
            Some(local) => self.local.get(local..).unwrap_or_default(),
            None => &self.resident[position..],
        }
    }
}
