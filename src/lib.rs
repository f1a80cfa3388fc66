//! A batch optimizer for game shader caches.

mod error;

pub use error::{Error, ErrorKind, Place, Result};
