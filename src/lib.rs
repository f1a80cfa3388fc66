//! A batch optimizer for game shader caches.
//!
//! An [`Optimizer`] takes the bytes of a shader and [`Options`], and gives bytes and [`Statistics`]. With the default
//! options, its output can stand in for its input.
//!
//! ```
//! use shaderkiln::{Optimizer, Options, Outcome};
//!
//! // A compiled container, bitcode or text: inputs are known by their content.
//! let shader = b"define i32 @f(i32 %a) {\n  %b = add i32 %a, 0\n  ret i32 %b\n}";
//! let mut optimizer = Optimizer::new();
//! let result = optimizer.optimize(shader, &Options::default())?;
//! assert_eq!(result.outcome, Outcome::Changed);
//! assert_eq!((result.statistics.before.instructions, result.statistics.after.instructions), (2, 1));
//! # Ok::<(), shaderkiln::Error>(())
//! ```
//!
//! The module `batch`, behind the feature of that name, takes whole folders. [`capi`] is the C interface.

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
