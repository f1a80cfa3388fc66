//! What counts as a shader's failure, and how a panic becomes one.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::arena::{Exhausted, MAX_BYTES};
use crate::{Error, Place, Result};

/// The error for a container whose digest matches nothing.
pub(super) fn wrong_digest() -> Error {
    Error::damaged("the digest does not match the contents").at(Place::Byte(4))
}

/// The error for a fault in what was made of a sound input.
pub(super) fn wrong_output(fault: &Error) -> Error {
    Error::internal(format!("the output is wrong: {fault}"))
}

pub(super) fn out_of_memory() -> Error {
    let limit = MAX_BYTES >> 20;
    Error::damaged(format!("the shader needs more memory than there is, or than the limit of {limit} MiB"))
}

/// Runs `work`, which leaves nothing behind that is used after a panic.
pub(super) fn catch<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        if panic.is::<Exhausted>() {
            return Err(out_of_memory());
        }
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::internal(format!("shaderkiln panicked: {}", message.unwrap_or("no message"))))
    })
}
