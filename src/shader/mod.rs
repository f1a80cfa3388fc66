//! The entry point for one shader: bytes and options in, bytes and statistics out.
//!
//! `facts` says what a shader holds, `plan` decides from that and the options what to do, and `job` does it.
//! `encode` is the one way from a module to checked bytes, and `signing` makes the digests of a whole group at once.

mod check;
mod clock;
mod convert;
mod encode;
mod facts;
mod failure;
mod format;
mod input;
mod inspect;
mod job;
mod optimizer;
mod options;
mod outcome;
mod plan;
mod reason;
mod repack;
mod signing;
mod slot;
mod specialize;
mod strip;
mod trace;
mod upkeep;
mod verify;
mod wrapped;

pub use format::{Format, MAX_SHADER_BYTES, is_pdb, may_be_shader};
pub use inspect::{Info, Part};
pub use optimizer::Optimizer;
#[cfg(feature = "batch")]
pub(crate) use options::NonExhaustive;
pub(crate) use options::parse_switch;
pub use options::{Emit, Options, Passes, Strip};
pub use outcome::{Counts, Hashes, Optimized, Outcome, Statistics, Step, Timing, Verdict};
pub use reason::Reason;
pub use specialize::{BufferUse, Field, OpenShader, Permutation, Specialized};
pub use trace::Snapshot;
#[cfg(feature = "batch")]
pub(crate) use wrapped::Found;

pub use crate::dxil::Stage;
pub use crate::formats::container::{Digest, Signature};
pub use crate::passes::Pass;
