//! The digest in a container's header. "Signing" uses no key: the digest is MD5 with another ending.

use std::fmt;

use super::md5::Message;

/// Where the digest lies in the header. It covers all that follows it.
pub(super) const DIGEST: std::ops::Range<usize> = 4..20;

/// Sixteen bytes of hash. Displays as 32 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest(pub [u8; 16]);

impl Digest {
    /// What this stands for, if it is a marker and no hash.
    pub(crate) fn marker(self) -> Option<Signature> {
        match self.0[0] {
            fill if self.0 != [fill; 16] => None,
            0 => Some(Signature::Unsigned),
            1 | 2 => Some(Signature::Bypass),
            _ => None,
        }
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

/// What a container's digest says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Signature {
    /// It matches the contents.
    Signed,
    /// It is zero.
    Unsigned,
    /// It is a marker that asks the runtime not to check.
    Bypass,
    /// It matches nothing.
    Wrong,
}

impl Signature {
    /// A lower-case word.
    pub fn name(self) -> &'static str {
        ["signed", "unsigned", "bypass", "wrong"][self as usize]
    }
}

/// The two endings that Microsoft's tools know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    /// What compilers and the validator write.
    Retail,
    /// The other one.
    Debug,
}

impl Variant {
    /// The message whose hash is the digest of `container`, which has at least a header.
    pub fn message(self, container: &[u8], key: usize) -> Message<'_> {
        let covered = &container[DIGEST.end..];
        let length = covered.len() as u32;
        let (opening, closing) = match self {
            Self::Retail => (length << 3, length << 1 | 1),
            Self::Debug => (length << 4 | 0xf, length << 2 | 0x1000_0000),
        };
        Message::padded(covered, key, |rest, ending| {
            // The two words frame the last block, and push aside the bytes that share it.
            let last = ending.len() - 64;
            let rest_at = if last == 0 { 4 } else { 0 };
            ending[rest_at..][..rest.len()].copy_from_slice(rest);
            ending[rest_at + rest.len()] = 0x80;
            ending[last..][..4].copy_from_slice(&opening.to_le_bytes());
            ending[last + 60..].copy_from_slice(&closing.to_le_bytes());
        })
    }

    /// The digest of one container.
    pub fn digest(self, container: &[u8]) -> Digest {
        Digest(self.message(container, 0).finish())
    }
}

/// Writes `digest` into the header of `container`.
pub fn set_digest(container: &mut [u8], digest: Digest) {
    container[DIGEST].copy_from_slice(&digest.0);
}
