//! LLVM bitcode: what the records of a bitstream mean, in DXIL's LLVM 3.7 and in LLVM 15 to 22.

pub(crate) mod codes;
mod read;
mod write;

pub use read::{read, read_with};
pub use write::write;

/// The first bytes of all bitcode.
pub const MAGIC: [u8; 4] = *b"BC\xc0\xde";
/// The first bytes of the wrapper that some producers put around it.
pub const WRAPPER_MAGIC: [u8; 4] = *b"\xde\xc0\x17\x0b";

/// The modern versions of LLVM that are read and written.
const VERSIONS: std::ops::RangeInclusive<u8> = 15..=22;

/// The major version in a producer such as `LLVM18.1.8`.
fn producer_version(producer: &[u8]) -> Option<u8> {
    let major = producer.strip_prefix(b"LLVM")?.split(|byte| !byte.is_ascii_digit()).next()?;
    std::str::from_utf8(major).ok()?.parse().ok()
}
