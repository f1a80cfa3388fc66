//! What became of one file.

use std::borrow::Cow;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::input::{Input, View};
use super::walk::Entry;
use super::{Baked, CHANGED_WHILE_READ};
use crate::{Counts, ErrorKind, Hashes, Info, MAX_SHADER_BYTES, Optimized, Outcome, Place, Signature, Timing, Verdict};

const LEFT_OUT: &str = "a PDB, which --strip debug leaves out";

/// What became of one file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Record {
    /// The input.
    pub input: PathBuf,
    /// The file that holds the output, if one does.
    pub output: Option<PathBuf>,
    /// Whether the output was written. One that was there already is left alone.
    pub written: bool,
    /// The outcome and the figures.
    pub facts: Facts,
    /// Where they came from.
    pub origin: Origin,
    /// What went wrong, if the status is [`Status::Failed`].
    pub failure: Option<Box<Failure>>,
    /// The time and the gain of each step, if that was asked for. A duplicate has only the gains, and a result from
    /// the cache has neither.
    pub timings: Vec<Timing>,
    /// What the input holds, if that was asked for and it is a shader.
    pub info: Option<Box<Info>>,
    /// Which of its input's outputs this is.
    pub(super) variant: usize,
    /// Equal for inputs with the same contents, in a run that is timed.
    pub(super) key: Option<u128>,
    /// A hash of the output, in a run that prunes.
    pub(super) output_fingerprint: Option<u128>,
}

/// The outcome and the figures of a file. They follow from its contents and the options alone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Facts {
    /// The outcome.
    pub status: Status,
    /// Why the file was passed through or skipped, or why only its container changed.
    pub reason: Option<Cow<'static, str>>,
    /// The input.
    pub before: Side,
    /// The output.
    pub after: Side,
    /// Whether the shader was run before and after, and behaved the same.
    pub verified: bool,
    /// Why verification could not judge it.
    pub not_judged: Option<Cow<'static, str>>,
    /// Whether the input's digest matched nothing, and was replaced.
    pub wrong_digest: bool,
    /// What is known of it as a permutation, if it is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baked: Option<Box<Baked>>,
}

/// The outcome of a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// The output differs from the input.
    Changed,
    /// There was nothing to gain; or, in a check, nothing is wrong.
    Unchanged,
    /// The shader cannot be rewritten safely, or checked in full.
    PassedThrough,
    /// The file is no shader.
    #[default]
    NotAShader,
    /// It has no output: it holds no data, as a pipe does not, or is a PDB that is left out.
    Skipped,
    /// See the record's failure.
    Failed,
}

/// A file, before or after.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Side {
    /// Its size.
    pub bytes: u64,
    /// Its instructions. Code that was not read has none.
    pub instructions: u64,
    /// Its casts that keep every bit.
    pub casts: u64,
    /// The digest in the container's header.
    #[serde(with = "hex")]
    pub digest: Option<[u8; 16]>,
    /// The digest in the container's `HASH` part.
    #[serde(with = "hex")]
    pub shader_hash: Option<[u8; 16]>,
}

/// Where a result came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Origin {
    /// It was worked out for this file.
    Computed,
    /// From a file of this run with the same contents.
    Duplicate,
    /// From the cache.
    Cache,
}

/// What went wrong with one file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// The cause, without the place.
    pub cause: String,
    /// Where in the file.
    pub place: Place,
    /// Whether the fault is shaderkiln's own.
    pub internal: bool,
}

impl From<String> for Failure {
    fn from(cause: String) -> Self {
        Self { cause, place: Place::Unknown, internal: false }
    }
}

impl From<crate::Error> for Failure {
    fn from(error: crate::Error) -> Self {
        let internal = error.kind() == ErrorKind::Internal;
        Self { cause: error.cause().to_owned(), place: error.place().clone(), internal }
    }
}

impl Record {
    /// The record of an input that nothing was done to yet.
    pub(super) fn new(input: &Input) -> Self {
        let side = Side { bytes: input.len(), ..Side::default() };
        Self {
            input: input.found.path.clone(),
            output: None,
            written: false,
            facts: Facts { before: side, after: side, ..Facts::default() },
            origin: Origin::Computed,
            failure: None,
            timings: Vec::new(),
            info: None,
            variant: input.found.variant,
            key: None,
            output_fingerprint: None,
        }
    }

    /// Whether the file is a PDB that has no output because debug info is stripped.
    pub fn is_left_out(&self) -> bool {
        self.facts.reason.as_deref() == Some(LEFT_OUT) && self.output.is_none()
    }

    /// What the user must hear of a file that did not fail.
    pub fn warning(&self) -> Option<&'static str> {
        if self.facts.wrong_digest {
            Some("the digest was wrong, and has been replaced")
        } else if self.facts.reason.as_deref() == Some(LEFT_OUT) && self.output.is_some() {
            Some("a PDB, which stays: a run in place deletes no file")
        } else {
            None
        }
    }

    /// Whether the file is a shader, or failed and may be one.
    pub(super) fn is_of_a_shader(&self) -> bool {
        !matches!(self.facts.status, Status::NotAShader | Status::Skipped)
    }

    /// The record of an input whose bytes are not at hand. A folder has none.
    pub(super) fn of_unread(input: &Input, view: &View) -> Option<Self> {
        let mut record = Self::new(input);
        match (&input.found.entry, view) {
            (Entry::Folder | Entry::Leftover, _) => return None,
            (Entry::Failed(cause), _) => record.fail(cause.clone()),
            (&Entry::Skipped(reason), _) => {
                (record.facts.status, record.facts.reason) = (Status::Skipped, Some(reason.into()));
            }
            (_, View::TooLarge) => {
                let limit = MAX_SHADER_BYTES >> 20;
                record.fail(format!("the file has {} bytes, past the size limit of {limit} MiB", input.len()));
            }
            (_, View::NoMemory) => record.fail("reading the file needs more memory than there is".to_owned()),
            _ => {}
        }
        Some(record)
    }

    /// Marks it as failed, with no gain. A second cause is added to the first.
    pub(super) fn fail(&mut self, failure: impl Into<Failure>) {
        self.facts =
            Facts { status: Status::Failed, before: self.facts.before, after: self.facts.before, ..Facts::default() };
        self.timings.iter_mut().for_each(|timing| timing.removed = 0);
        match (&mut self.failure, failure.into()) {
            (Some(first), second) => first.cause = format!("{}; {}", first.cause, second.cause),
            (none, failure) => *none = Some(Box::new(failure)),
        }
    }

    /// Marks it as failed if the input changed while it was in use, whatever was made of it. Says whether it did.
    pub(super) fn fail_if_changed(&mut self, input: &Input) -> bool {
        let has_changed = input.has_changed();
        if has_changed {
            self.failure = None;
            self.fail(CHANGED_WHILE_READ.to_owned());
        }
        has_changed
    }
}

impl Facts {
    pub(super) fn set_outcome(&mut self, outcome: &Outcome) {
        (self.status, self.reason) = match outcome {
            Outcome::Changed => (Status::Changed, None),
            Outcome::Unchanged => (Status::Unchanged, None),
            Outcome::PassedThrough(reason) => (Status::PassedThrough, Some(reason.to_string().into())),
            Outcome::NotAShader => (Status::NotAShader, None),
            Outcome::LeftOut => return self.leave_out(),
        };
    }

    pub(super) fn leave_out(&mut self) {
        (self.status, self.reason, self.after) = (Status::Skipped, Some(LEFT_OUT.into()), Side::default());
    }

    pub(super) fn set_optimized(&mut self, optimized: &Optimized) {
        let statistics = &optimized.statistics;
        let side = |counts: Counts, hashes: Hashes, bytes| Side {
            bytes,
            instructions: counts.instructions,
            casts: counts.casts,
            digest: hashes.container.map(|digest| digest.0),
            shader_hash: hashes.shader.map(|digest| digest.0),
        };
        self.set_outcome(&optimized.outcome);
        self.reason =
            self.reason.take().or_else(|| statistics.code_kept.as_ref().map(|reason| reason.to_string().into()));
        self.wrong_digest = optimized.outcome == Outcome::Changed && statistics.old_signature == Some(Signature::Wrong);
        self.before = side(statistics.before, statistics.old_hashes, self.before.bytes);
        self.after = side(statistics.after, statistics.new_hashes, optimized.bytes.len() as u64);
        self.baked = Baked::of(optimized);
        self.verified = statistics.verdict == Some(Verdict::Verified);
        if let Some(Verdict::NotJudged(reason)) = &statistics.verdict {
            self.not_judged = Some(reason.clone());
        }
    }
}

/// A digest as 32 hex digits.
mod hex {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::Digest;

    pub fn serialize<S: Serializer>(digest: &Option<[u8; 16]>, serializer: S) -> Result<S::Ok, S::Error> {
        digest.map(|digest| Digest(digest).to_string()).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<[u8; 16]>, D::Error> {
        let parse = |text| u128::from_str_radix(text, 16).map(u128::to_be_bytes).map_err(D::Error::custom);
        Option::<&str>::deserialize(deserializer)?.map(parse).transpose()
    }
}
