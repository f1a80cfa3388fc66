//! LLVM bitcode: what the records of a bitstream mean.

mod codes;
mod read;
mod write;

pub use read::read;
pub use write::write;

/// The first bytes of all bitcode.
pub const MAGIC: [u8; 4] = *b"BC\xc0\xde";
