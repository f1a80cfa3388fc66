//! Entropy coding. One range coder serves two kinds of model.
//!
//! What is read once, when a volume is loaded, uses the adaptive [`Mixer`], which is slow and strong. Each file uses
//! the static [`Statistics`], which are fast and leave nothing behind, so files can be read in any order.

mod mixer;
pub mod range;
pub mod statistics;

pub use mixer::{Contexts, Mixer, Topic};
pub use range::{BitCoder, RangeDecoder};
pub use statistics::{Family, Question, Statistics};

/// Folds `value` into `hash`. Contexts are made with this, so it is part of the format.
#[inline]
pub fn mix(hash: u32, value: u32) -> u32 {
    (hash.rotate_left(15) ^ value).wrapping_add(1).wrapping_mul(0x9e37_79b1)
}
