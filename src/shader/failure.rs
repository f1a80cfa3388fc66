//! What counts as a shader's failure, and how a panic becomes one.

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Outcome;
use crate::arena::{Exhausted, MAX_BYTES};
use crate::{Error, ErrorKind, Place, Result};

/// What is not supported is no failure.
pub(super) fn passed_through(error: Error) -> Result<Outcome> {
    match error.kind() {
        ErrorKind::Unsupported => Ok(Outcome::PassedThrough(Cow::Owned(error.cause().into()))),
        _ => Err(error),
    }
}

/// The error for a container whose digest matches nothing.
pub(super) fn wrong_digest() -> Error {
    Error::damaged("the digest does not match the contents").at(Place::Byte(4))
}

/// Runs `work`, which leaves nothing behind that is used after a panic.
pub(super) fn catch<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        if panic.is::<Exhausted>() {
            let limit = MAX_BYTES >> 20;
            return Err(Error::damaged(format!(
                "the shader needs more memory than there is, or than the limit of {limit} MiB"
            )));
        }
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::internal(format!("shaderkiln panicked: {}", message.unwrap_or("no message"))))
    })
}
