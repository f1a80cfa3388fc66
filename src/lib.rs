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

#[cfg(optimizer)]
#[doc(hidden)]
pub mod analysis;
#[cfg(optimizer)]
#[doc(hidden)]
pub mod arena;
#[cfg(feature = "batch")]
pub mod batch;
#[cfg(optimizer)]
pub mod capi;
#[cfg_attr(not(optimizer), allow(dead_code))]
mod cpu;
#[cfg(optimizer)]
#[doc(hidden)]
pub mod dxil;
#[cfg(optimizer)]
mod error;
#[cfg(optimizer)]
#[doc(hidden)]
pub mod eval;
#[cfg(optimizer)]
#[doc(hidden)]
pub mod formats;
#[cfg(optimizer)]
#[doc(hidden)]
pub mod ir;
#[cfg(feature = "reader")]
pub mod pack;
#[cfg(optimizer)]
#[doc(hidden)]
pub mod passes;
#[cfg(optimizer)]
#[doc(hidden)]
pub mod semantics;
#[cfg(optimizer)]
mod shader;
#[cfg(optimizer)]
#[doc(hidden)]
pub mod synth;

#[cfg(optimizer)]
pub use error::{Error, ErrorKind, Place, Result};
#[cfg(optimizer)]
pub use shader::*;
