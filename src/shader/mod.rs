//! The entry point for one shader: bytes and options in, bytes and statistics out.

mod clock;
mod convert;
mod failure;
mod format;
mod input;
mod inspect;
mod optimizer;
mod options;
mod outcome;
mod repack;
mod rewrite;
mod signing;
mod slot;
mod upkeep;
mod verify;

pub use format::{Format, MAX_SHADER_BYTES, may_be_shader};
pub use inspect::{Info, Part};
pub use optimizer::Optimizer;
pub use options::{Emit, Options, Passes, Strip};
pub use outcome::{Counts, Hashes, Optimized, Outcome, Statistics, Step, Timing, Verdict};

pub use crate::dxil::Stage;
pub use crate::formats::container::{Digest, Signature};
pub use crate::passes::Pass;
