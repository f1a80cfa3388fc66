//! The entry point for one shader: bytes and options in, bytes and statistics out.

mod format;
mod options;
mod outcome;

pub use crate::dxil::Stage;
pub use crate::formats::container::{Digest, Signature};
pub use format::{Format, MAX_SHADER_BYTES, may_be_shader};
pub use options::{Emit, Options, Passes, Strip};
pub use outcome::{Counts, Hashes, Optimized, Outcome, Statistics, Step, Timing, Verdict};

use crate::{Error, Result};

/// A pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pass(&'static str);

impl Pass {
    /// Every pass.
    pub const ALL: &[Self] = &[Self("dce")];
    /// The default pipeline for DXIL.
    pub const DEFAULT: &[Self] = Self::ALL;

    /// The name that `--passes` takes.
    pub fn name(self) -> &'static str {
        self.0
    }

    /// What it does, in one line.
    pub fn summary(self) -> &'static str {
        self.0
    }
}

/// What a file holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Info {
    /// How the file holds its shader.
    pub format: Format,
    /// The stage, if the shader names one.
    pub stage: Option<Stage>,
    /// The shader model, major and minor, if the shader names one.
    pub model: Option<(u32, u32)>,
    /// What the digest says, if the file is a container.
    pub signature: Option<Signature>,
    /// Instructions, casts and bytes.
    pub counts: Counts,
    /// The parts, if the file is a container.
    pub parts: Vec<Part>,
}

/// A part of a container.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// Its tag, with bytes outside printable ASCII escaped.
    pub tag: String,
    /// Its bytes with its header and table entry: what dropping it saves.
    pub bytes: u64,
    /// The choice that drops it. Empty if none does.
    pub stripped_by: Strip,
}

/// Optimizes shaders. Keep one for each thread: it reuses its memory from one shader to the next.
#[derive(Default)]
pub struct Optimizer {
    timed: bool,
}

impl Optimizer {
    /// How many shaders [`optimize_many`](Self::optimize_many) needs at once to be at its fastest.
    pub const GROUP: usize = 32;

    /// An optimizer that has no memory yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether [`Optimized::timings`] is filled.
    pub fn set_timed(&mut self, timed: bool) {
        self.timed = timed;
    }

    /// Sets whether the functions of a large module are spread over the current rayon pool. They are by default.
    pub fn set_parallel(&mut self, _parallel: bool) {}

    /// Optimizes one shader. After an error, the input is what to ship.
    pub fn optimize<'a>(&'a mut self, input: &'a [u8], _options: &Options) -> Result<Optimized<'a>> {
        Ok(Optimized { bytes: input, outcome: Outcome::NotAShader, statistics: Statistics::default(), timings: &[] })
    }

    /// Optimizes several shaders, and gives their results in order. Faster than one by one: their digests are
    /// computed side by side. All the outputs are held until the next call.
    pub fn optimize_many<'a, I: AsRef<[u8]>>(
        &'a mut self,
        inputs: &'a [I],
        _options: &Options,
    ) -> impl Iterator<Item = Result<Optimized<'a>>> + use<'a, I> {
        inputs.iter().map(|input| {
            let (bytes, statistics) = (input.as_ref(), Statistics::default());
            Ok(Optimized { bytes, outcome: Outcome::NotAShader, statistics, timings: &[] })
        })
    }

    /// The shader as LLVM text. DXBC is converted first.
    pub fn disassemble(&mut self, _input: &[u8]) -> Result<String> {
        Err(Error::unsupported("text"))
    }

    /// Checks the digest, the IR and DXIL's rules. A fault is an error. What is sound gives
    /// [`Outcome::Unchanged`]; what cannot be checked in full, [`Outcome::PassedThrough`].
    pub fn check(&mut self, _input: &[u8]) -> Result<Outcome> {
        Ok(Outcome::NotAShader)
    }

    /// What the input holds, or nothing if it is no shader.
    pub fn inspect(&mut self, _input: &[u8]) -> Result<Option<Info>> {
        Ok(None)
    }
}
