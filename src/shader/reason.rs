//! Why a shader's code is left as it is.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

/// Why a shader's code is left as it is. It displays as a phrase that is the same for all shaders alike, and derefs to
/// that phrase.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// It is DXBC, and conversion was not asked for.
    Dxbc,
    /// It holds debug info, which describes this code. [`Strip::DEBUG`](super::Strip::DEBUG) lifts that.
    DebugInfo,
    /// It names a PDB, which describes this code. [`Strip::DEBUG`](super::Strip::DEBUG) lifts that.
    NamesPdb,
    /// It has constants that an engine overwrites at stored bit offsets.
    Placeholders,
    /// It is a `lib_6_x` library, which is input for the linker and follows no validator's rules.
    OfflineLibrary,
    /// Its shader model or validator is newer than those whose rules are known.
    NewerVersion(&'static str),
    /// Its container has gaps, a repeated part or bytes after its end.
    IrregularContainer(&'static str),
    /// It is a kind of file that is only read, such as SPIR-V, or one that holds shaders in an unknown layout.
    NotRewritten(&'static str),
    /// The IR cannot hold its module.
    Unreadable(Cow<'static, str>),
    /// New code was tried, and would not have been right.
    Unsupported(Cow<'static, str>),
}

impl Deref for Reason {
    type Target = str;

    fn deref(&self) -> &str {
        match self {
            Self::Dxbc => "DXBC, which is converted only with --convert-dxbc",
            Self::DebugInfo => "embedded debug info",
            Self::NamesPdb => "the name of a PDB",
            Self::Placeholders => "placeholders that an engine patches by bit offset",
            Self::OfflineLibrary => "a lib_6_x library, which is only for the linker",
            Self::NewerVersion(text) | Self::IrregularContainer(text) | Self::NotRewritten(text) => text,
            Self::Unreadable(text) | Self::Unsupported(text) => text,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}

impl From<&'static str> for Reason {
    fn from(feature: &'static str) -> Self {
        Self::Unsupported(feature.into())
    }
}
