//! What is kept of one shader while the rest of its group is worked on.

use std::ops::Range;

use super::clock::Clock;
use super::input::container_in;
use super::{Hashes, Optimized, Outcome, Signature, Statistics};
use crate::Result;

#[derive(Default)]
pub(super) struct Slot {
    /// What the input's digest says, if it is a container.
    pub signature: Option<Signature>,
    /// Where its output lies among those of the group.
    pub output: Range<usize>,
    pub pending: Pending,
    pub statistics: Statistics,
    pub clock: Clock,
    pub outcome: Option<Result<Outcome>>,
}

/// Which hashes of a new container are still to be made.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pending {
    /// The one in the `HASH` part.
    pub shader_hash: bool,
    /// The one in the header.
    pub digest: bool,
}

impl Slot {
    pub fn reset(&mut self, is_timed: bool, output_start: usize) {
        self.output = output_start..output_start;
        self.pending = Pending::default();
        self.statistics = Statistics::default();
        self.clock.reset(is_timed);
    }

    pub fn result<'a>(&'a mut self, input: &'a [u8], outputs: &'a [u8]) -> Result<Optimized<'a>> {
        let outcome = self.outcome.take().expect("every slot of a group is filled")?;
        let mut statistics = std::mem::take(&mut self.statistics);
        statistics.before.bytes = input.len() as u64;
        (statistics.old_hashes, statistics.old_signature) = (Hashes::of(input), self.signature);
        let bytes = if outcome == Outcome::Changed {
            let output = &outputs[self.output.clone()];
            (statistics.after.bytes, statistics.new_hashes) = (output.len() as u64, Hashes::of(output));
            output
        } else if outcome == Outcome::LeftOut {
            &[]
        } else {
            (statistics.after, statistics.new_hashes) = (statistics.before, statistics.old_hashes);
            input
        };
        Ok(Optimized { bytes, outcome, statistics, timings: &self.clock.timings })
    }
}

impl Hashes {
    /// The hashes that `file` holds.
    fn of(file: &[u8]) -> Self {
        container_in(file).map_or_else(Self::default, |container| Self {
            container: Some(container.digest()),
            shader: container.shader_hash().map(|hash| hash.digest),
        })
    }
}
