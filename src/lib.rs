//! A batch optimizer for game shader caches.

#[doc(hidden)]
pub mod analysis;
#[doc(hidden)]
pub mod arena;
#[cfg(feature = "batch")]
pub mod batch;
pub mod capi;
mod cpu;
#[doc(hidden)]
pub mod dxil;
mod error;
#[doc(hidden)]
pub mod eval;
#[doc(hidden)]
pub mod formats;
#[doc(hidden)]
pub mod ir;
#[doc(hidden)]
pub mod passes;
#[doc(hidden)]
pub mod semantics;
mod shader;
#[doc(hidden)]
pub mod synth;

pub use error::{Error, ErrorKind, Place, Result};
pub use shader::{
    Counts, Digest, Emit, Format, Hashes, Info, MAX_SHADER_BYTES, Optimized, Optimizer, Options, Outcome, Part, Pass,
    Passes, Signature, Stage, Statistics, Step, Strip, Timing, Verdict, may_be_shader,
};
