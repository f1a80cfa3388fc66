//! Facts about the IR, computed on demand. None of them changes it.

mod cfg;
mod dominators;
mod uses;
mod verify;

pub use cfg::Cfg;
pub use dominators::{Dominators, immediate_dominators};
pub use uses::{Use, Uses};
pub use verify::{verify, verify_body};
