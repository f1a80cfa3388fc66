//! What became of a shader.

use std::borrow::Cow;
use std::time::Duration;

use super::{Digest, Pass, Reason, Signature, Specialized};

/// A shader after [`Optimizer::optimize`](crate::Optimizer::optimize).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Optimized<'a> {
    /// The output. If the outcome is [`Outcome::LeftOut`] it is empty, and otherwise, unless [`Outcome::Changed`], it
    /// is the input itself.
    pub bytes: &'a [u8],
    /// What was done.
    pub outcome: Outcome,
    /// What it gained.
    pub statistics: Statistics,
    /// The time of each step that ran, if [`Optimizer::set_timed`](crate::Optimizer::set_timed) asked for it.
    pub timings: &'a [Timing],
}

/// What was done to an input. None of these is a failure.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The output differs from the input.
    Changed,
    /// There was nothing to gain.
    Unchanged,
    /// The shader cannot be rewritten safely, for this reason.
    PassedThrough(Reason),
    /// The input is no shader.
    NotAShader,
    /// The input is a PDB, and debug info is to be stripped. There is no output.
    LeftOut,
}

/// A shader's figures, before and after.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// The input's size.
    pub before: Counts,
    /// The output's size.
    pub after: Counts,
    /// The input's hashes.
    pub old_hashes: Hashes,
    /// The output's hashes.
    pub new_hashes: Hashes,
    /// What verification found, if it was asked for and the code was read.
    pub verdict: Option<Verdict>,
    /// Why no pass ran on a shader that was stripped, signed or written in another form.
    pub code_kept: Option<Reason>,
    /// What the input's digest said, if it is a container.
    pub old_signature: Option<Signature>,
    /// What a permutation still reads, and what it has lost.
    pub specialized: Option<Specialized>,
}

/// The size of a shader. Code that was not read counts as no instructions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Instructions, terminators included.
    pub instructions: u64,
    /// Casts that keep every bit: `bitcast` and `dx.op.bitcast*`.
    pub casts: u64,
    /// Bytes of the whole file.
    pub bytes: u64,
}

/// The hashes by which tools know a container.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hashes {
    /// The digest in the header, which the runtime checks.
    pub container: Option<Digest>,
    /// The digest in the `HASH` part, by which debuggers find symbols.
    pub shader: Option<Digest>,
}

/// What verification found. A difference is an [`Error`](crate::Error) instead.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The shader behaved the same on every input tried, or its code is the same.
    Verified,
    /// The shader could not be judged, for this reason.
    NotJudged(Cow<'static, str>),
}

/// The cost and the gain of one step on one shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// The step.
    pub step: Step,
    /// Its wall time. Shaders that were signed together share that time by their size.
    pub time: Duration,
    /// The instructions that it removed, less those that it added.
    pub removed: i64,
}

/// A step on a shader's way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Step {
    /// From bytes to the IR, conversion from DXBC included.
    Read,
    /// Removing debug info or reflection from within the module.
    Strip,
    /// Putting a permutation's values into the code.
    Specialize,
    /// A pass, over all of its runs.
    Pass(Pass),
    /// Bringing declarations, flags and parts up to date.
    Upkeep,
    /// Checking the IR and the rules of what is to be written.
    Check,
    /// Running the shader before and after.
    Verify,
    /// From the IR to bytes.
    Write,
    /// Checking the old digest and making the new ones.
    Sign,
}

impl Step {
    /// A name for tables: the pass's own, or a lower-case word.
    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Strip => "strip",
            Self::Specialize => "specialize",
            Self::Pass(pass) => pass.name(),
            Self::Upkeep => "upkeep",
            Self::Check => "check",
            Self::Verify => "verify",
            Self::Write => "write",
            Self::Sign => "sign",
        }
    }
}
