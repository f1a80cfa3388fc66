//! How much a module may hold. A few bits of a file can stand for a whole row of a table, so the size of the file is
//! no bound on memory.

use crate::error::{Error, Result};

/// The most of something that one module may hold.
#[derive(Clone, Copy)]
pub struct Limit {
    what: &'static str,
    /// The largest count that is taken.
    pub most: usize,
}

/// Named or not.
pub const TYPES: Limit = Limit { what: "types", most: 1 << 20 };
/// Declared or defined.
pub const GLOBALS: Limit = Limit { what: "functions and variables", most: 1 << 17 };
/// With strings and constants.
pub const NODES: Limit = Limit { what: "metadata nodes", most: 1 << 21 };
/// Over all functions.
pub const BLOCKS: Limit = Limit { what: "blocks", most: 1 << 20 };
/// The instructions, arguments and constants of all functions; and, apart from those, the module's constants.
pub const VALUES: Limit = Limit { what: "values", most: 1 << 22 };
/// Over all lists.
pub const ATTRIBUTES: Limit = Limit { what: "attributes", most: 1 << 20 };
/// An instruction names its scope in one byte.
pub const SCOPES: Limit = Limit { what: "synchronization scopes", most: 256 };

/// The longest text that is written. Binary forms share what text spells out each time, so a small file can stand for
/// any amount of it.
pub(super) const TEXT_BYTES: usize = 256 << 20;

/// Fails if `len` bytes of text are too many.
#[inline]
pub(super) fn check_text(len: usize) -> Result<()> {
    if len <= TEXT_BYTES {
        return Ok(());
    }
    Err(Error::refused(format!("the text would pass the limit of {} MiB", TEXT_BYTES >> 20)))
}

impl Limit {
    #[inline(always)]
    pub(super) fn check(self, count: usize) -> Result<()> {
        if count <= self.most { Ok(()) } else { Err(self.passed()) }
    }

    #[cold]
    fn passed(self) -> Error {
        Error::damaged(format!("more {} than the limit of {}", self.what, self.most))
    }
}
