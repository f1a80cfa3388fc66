//! What a run says of its permutations: which buffers they still read, and which of them are the same.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::{Record, fingerprint, path_text};
use crate::{BufferUse, Optimized, Specialized};

/// What is known of one permutation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Baked {
    /// A hash of the output, in hexadecimal. It is equal for equal bytes.
    pub contents: String,
    /// What it reads, and what it has lost.
    #[serde(flatten)]
    pub specialized: Specialized,
}

impl Baked {
    pub(super) fn of(optimized: &Optimized<'_>) -> Option<Box<Self>> {
        let specialized = optimized.statistics.specialized.clone()?;
        Some(Box::new(Self { contents: format!("{:032x}", fingerprint(optimized.bytes)), specialized }))
    }
}

/// The totals of a run that specializes.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Permutations {
    /// For each buffer in which something was set, how many permutations make each use of it.
    pub buffers: BTreeMap<String, BTreeMap<BufferUse, u64>>,
    /// How many permutations have lost the debug info of their input.
    pub dropped_debug_info: u64,
    /// The sets that give the same bytes, in the order of their inputs' names and then of the sets.
    pub same: Vec<Same>,
}

/// Two or more sets that give the same bytes for one shader, and so can share a pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Same {
    /// The shader.
    pub input: String,
    /// The sets, in the order of their file.
    pub sets: Vec<String>,
}

/// [`Permutations`] in the making.
#[derive(Default)]
pub(super) struct Tally {
    totals: Permutations,
    /// For each input, a hash of each output with the number of its set.
    outputs: HashMap<PathBuf, Vec<([u8; 16], usize)>>,
}

impl Tally {
    pub fn add(&mut self, record: &Record) {
        let Some(baked) = &record.facts.baked else { return };
        for (name, &usage) in &baked.specialized.buffers {
            *self.totals.buffers.entry(name.clone()).or_default().entry(usage).or_default() += 1;
        }
        self.totals.dropped_debug_info += u64::from(baked.specialized.dropped_debug_info);
        let contents = fingerprint(baked.contents.as_bytes()).to_le_bytes();
        self.outputs.entry(record.input.clone()).or_default().push((contents, record.variant));
    }

    /// `names` are those of the sets.
    pub fn finish(mut self, names: &[String]) -> Permutations {
        let mut inputs = Vec::from_iter(self.outputs.into_iter().filter(|_| names.len() > 1));
        inputs.sort_unstable();
        for (input, mut outputs) in inputs {
            outputs.sort_unstable();
            let mut groups = Vec::from_iter(outputs.chunk_by(|one, next| one.0 == next.0).filter(|it| it.len() > 1));
            groups.sort_unstable_by_key(|group| group[0].1);
            self.totals.same.extend(groups.into_iter().map(|group| Same {
                input: path_text(&input),
                sets: group.iter().map(|&(_, set)| names[set].clone()).collect(),
            }));
        }
        self.totals
    }
}
