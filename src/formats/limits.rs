//! How much a module may hold. A few bits of a file can stand for a whole row of a table, so the size of the file is
//! no bound on memory.

use crate::error::{Error, Result};

/// The most of something that one module may hold.
#[derive(Clone, Copy)]
pub struct Limit {
    what: &'static str,
    pub most: usize,
}

pub const TYPES: Limit = Limit { what: "types", most: 1 << 20 };
pub const GLOBALS: Limit = Limit { what: "functions and variables", most: 1 << 17 };
pub const NODES: Limit = Limit { what: "metadata nodes", most: 1 << 21 };
/// Over all functions.
pub const BLOCKS: Limit = Limit { what: "blocks", most: 1 << 20 };
/// The instructions, arguments and constants of all functions; and, apart from those, the module's constants.
pub const VALUES: Limit = Limit { what: "values", most: 1 << 22 };
/// Over all lists.
pub const ATTRIBUTES: Limit = Limit { what: "attributes", most: 1 << 20 };
pub const SCOPES: Limit = Limit { what: "synchronization scopes", most: 256 };

impl Limit {
    #[inline(always)]
    pub fn check(self, count: usize) -> Result<()> {
        if count <= self.most { Ok(()) } else { Err(self.passed()) }
    }

    #[cold]
    fn passed(self) -> Error {
        Error::damaged(format!("more {} than the limit of {}", self.what, self.most))
    }
}
