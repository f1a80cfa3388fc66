//! Why a shader could not be taken.

use std::fmt;

/// A result whose error is [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Why a shader could not be taken. Boxed, so that a result of a small value stays in registers.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{}", .0.place, .0.cause)]
pub struct Error(Box<Report>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Report {
    kind: ErrorKind,
    place: Place,
    cause: String,
}

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input breaks its format, or passes a stated limit.
    Damaged,
    /// The input is sound, but holds something that cannot be rewritten safely.
    Unsupported,
    /// What was asked for cannot be done to this input.
    Refused,
    /// A fault of shaderkiln: a pass panicked, broke the IR or changed behaviour.
    Internal,
}

/// Where in its file an [`Error`] lies.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// No single place.
    Unknown,
    /// An offset into a binary file.
    Byte(usize),
    /// A place in a text file.
    Text {
        /// The line, from 1.
        line: usize,
        /// The column, from 1.
        column: usize,
        /// The line itself.
        source: String,
    },
}

impl Error {
    #[cold]
    fn new(kind: ErrorKind, cause: String) -> Self {
        Self(Box::new(Report { kind, place: Place::Unknown, cause }))
    }

    #[cold]
    pub(crate) fn damaged(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Damaged, cause.into())
    }

    /// `feature` names what is not supported. Summaries group by it, so it holds nothing that varies by file.
    #[cold]
    pub(crate) fn unsupported(feature: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, feature.into())
    }

    #[cold]
    pub(crate) fn refused(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Refused, cause.into())
    }

    #[cold]
    pub(crate) fn internal(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Internal, cause.into())
    }

    /// Sets the place, unless a more exact one is known already.
    #[cold]
    pub(crate) fn at(mut self, place: Place) -> Self {
        if self.0.place == Place::Unknown {
            self.0.place = place;
        }
        self
    }

    /// Puts `prefix` before the cause.
    #[cfg(feature = "batch")]
    pub(crate) fn prefixed(mut self, prefix: &str) -> Self {
        self.0.cause.insert_str(0, prefix);
        self
    }

    /// Turns an offset within a part that starts at `start` into an offset within the whole file.
    #[cold]
    pub(crate) fn within(mut self, start: usize) -> Self {
        if let Place::Byte(offset) = &mut self.0.place {
            *offset += start;
        }
        self
    }

    /// Whose fault this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Where the fault lies.
    pub fn place(&self) -> &Place {
        &self.0.place
    }

    /// What is wrong, without the place.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown => Ok(()),
            Self::Byte(offset) => write!(f, "byte {offset}: "),
            Self::Text { line, column, .. } => write!(f, "line {line}, column {column}: "),
        }
    }
}
