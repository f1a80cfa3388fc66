//! A batch optimizer for game shader caches.

mod error;
mod shader;

pub use error::{Error, ErrorKind, Place, Result};
pub use shader::{
    Counts, Digest, Emit, Format, Hashes, Info, Optimized, Optimizer, Options, Outcome, Part, Pass, Passes, Signature,
    Stage, Statistics, Step, Strip, Timing, Verdict,
};
