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

// Some code serves only `batch` or the packer.
#![cfg_attr(not(feature = "batch"), allow(dead_code, unused_imports))]

// These modules are no part of the interface.
#[cfg(all(optimizer, not(feature = "internals")))]
mod analysis;
#[cfg(all(optimizer, not(feature = "internals")))]
mod arena;
#[cfg(all(optimizer, not(feature = "internals")))]
mod dxil;
#[cfg(all(optimizer, not(feature = "internals")))]
mod eval;
#[cfg(all(optimizer, not(feature = "internals")))]
mod formats;
#[cfg(all(optimizer, not(feature = "internals")))]
mod ir;
#[cfg(all(optimizer, not(feature = "internals")))]
mod passes;
#[cfg(all(optimizer, not(feature = "internals")))]
mod semantics;

/// The feature `internals` opens them to this repository's tests, benchmarks and fuzzers. Only this half is a macro,
/// since rustfmt does not look for modules in one.
macro_rules! open_modules {
    ($($name:ident),*) => {$(
        #[cfg(all(optimizer, feature = "internals"))]
        #[doc(hidden)]
        pub mod $name;
    )*};
}

open_modules!(analysis, arena, dxil, eval, formats, ir, passes, semantics);

#[cfg(feature = "batch")]
pub mod batch;
#[cfg(optimizer)]
pub mod capi;
mod cpu;
#[cfg(optimizer)]
mod error;
#[cfg(feature = "reader")]
pub mod pack;
#[cfg(optimizer)]
mod shader;
#[cfg(all(optimizer, feature = "internals"))]
#[doc(hidden)]
pub mod synth;

#[cfg(optimizer)]
pub use error::{Error, ErrorKind, Place, Result};
#[cfg(optimizer)]
pub use shader::*;
