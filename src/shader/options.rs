//! What to do to a shader.

use std::fmt;
use std::str::FromStr;

use super::Pass;
use crate::{Error, Result};

/// What to do to a shader. The default is safe: its output can stand in for its input in a shipping game.
///
/// Equal options give equal output, so their hash can be part of a cache key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// The passes to run.
    pub passes: Passes,
    /// The form of the output.
    pub emit: Emit,
    /// Runs the shader before and after on seeded inputs. A difference is an error.
    pub verify: bool,
    /// The parts to drop from a container.
    pub strip: Strip,
    /// Signs every container, not only those that came in correctly signed.
    pub sign: bool,
    /// Converts DXBC (shader model 5 and before) to DXIL, which Direct3D 11 cannot load.
    pub convert_dxbc: bool,
}

/// The passes to run. Parses from `default`, `none` or names with commas between.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Passes {
    /// The default pipeline for the input's kind. A shader that it does not improve stays as it is, byte for byte.
    #[default]
    Default,
    /// These, in this order. An empty list still decodes and encodes, unless parts are stripped or signed.
    List(Vec<Pass>),
}

impl FromStr for Passes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "default" => Ok(Self::Default),
            "none" => Ok(Self::List(Vec::new())),
            _ => text.split(',').map(|name| name.trim().parse()).collect::<Result<_>>().map(Self::List),
        }
    }
}

impl fmt::Display for Passes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Default => f.write_str("default"),
            Self::List(passes) if passes.is_empty() => f.write_str("none"),
            Self::List(passes) => f.write_str(&passes.iter().map(Pass::to_string).collect::<Vec<_>>().join(",")),
        }
    }
}

/// The form of the output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Emit {
    /// The form of the input.
    #[default]
    Same,
    /// Bare LLVM bitcode.
    Bitcode,
    /// LLVM's text form.
    Text,
}

bitflags::bitflags! {
    /// The parts to drop from a container. Parses from the names in [`Strip::NAMED`], with commas between.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Strip: u32 {
        /// The embedded module with debug info, and the sources. The name of the PDB stays.
        const DEBUG = 1;
        /// What reflection reads. The runtime does not.
        const REFLECTION = 2;
        /// The engine's own bytes.
        const PRIVATE = 4;
        /// The embedded root signature.
        const ROOT_SIGNATURE = 8;
    }
}

impl Strip {
    /// Each kind of part, with its name.
    pub const NAMED: [(&str, Self); 4] = [
        ("debug", Self::DEBUG),
        ("reflection", Self::REFLECTION),
        ("private", Self::PRIVATE),
        ("root-signature", Self::ROOT_SIGNATURE),
    ];
}

impl FromStr for Strip {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let named = |name: &str| {
            Self::NAMED.iter().find(|named| named.0 == name.trim()).map(|named| named.1).ok_or_else(|| {
                let names = Self::NAMED.map(|named| named.0).join(", ");
                Error::refused(format!("no part is named {name:?}; the parts are {names}"))
            })
        };
        text.split(',').map(named).collect()
    }
}

impl fmt::Display for Strip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = Self::NAMED.iter().filter(|named| self.contains(named.1)).map(|named| named.0).collect();
        f.write_str(&names.join(","))
    }
}
