//! What to do to a shader.

use std::fmt;
use std::str::FromStr;

use super::Pass;
use crate::{Error, Result};

/// What to do to a shader. The default is safe: its output can stand in for its input in a shipping game.
///
/// Equal options give equal output, so their hash can be part of a cache key. Options may be added, so end a literal
/// with `..Options::default()`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// The passes to run.
    pub passes: Passes,
    /// The form of the output.
    pub emit: Emit,
    /// Runs the shader before and after on seeded inputs. A difference is an error.
    pub verify: bool,
    /// What to remove. A shader from which it cannot be removed fails.
    pub strip: Strip,
    /// Signs every container, not only those that came in correctly signed. One that breaks a rule fails.
    pub sign: bool,
    /// Converts DXBC (shader model 5 and before) to DXIL, which Direct3D 11 cannot load.
    pub convert_dxbc: bool,
    #[doc(hidden)]
    pub non_exhaustive: NonExhaustive,
}

/// The type of a field that callers cannot name, so that their literals end in `..` and survive a new field. Unlike
/// `#[non_exhaustive]`, this allows such literals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct NonExhaustive(());

impl Options {
    /// Sets an option by its name and value on the command line, such as `strip` and `debug,reflection`. A switch takes
    /// `true` or `false`.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        match name {
            "passes" => self.passes = value.parse()?,
            "emit" => self.emit = value.parse()?,
            "strip" if value.is_empty() => self.strip = Strip::empty(),
            "strip" => self.strip = value.parse()?,
            "verify" => self.verify = parse_switch(name, value)?,
            "sign" => self.sign = parse_switch(name, value)?,
            "convert-dxbc" => self.convert_dxbc = parse_switch(name, value)?,
            _ => return Err(Error::refused(format!("no option is named {name:?}"))),
        }
        Ok(())
    }

    /// Whether the input of a shader that failed may stand in for its output. It may not if it was to be stripped or
    /// to change its form.
    pub fn may_ship_input(&self) -> bool {
        self.strip.is_empty() && self.emit == Emit::Same
    }
}

pub(crate) fn parse_switch(name: &str, value: &str) -> Result<bool> {
    value.parse().map_err(|_| Error::refused(format!("{name} is true or false, not {value:?}")))
}

/// The passes to run. Parses from `none`, or from what [`Pass`] parses from, with commas between.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Passes {
    /// The default pipeline for the input's kind. A shader that it does not improve stays as it is, byte for byte.
    #[default]
    Default,
    /// These, in this order. An empty list still decodes and encodes, unless parts are stripped or signed.
    List(Vec<Pass>),
}

impl Passes {
    /// Whether the default pipeline is among them. It keeps away from debug info, and clears the flag of `-Od`.
    pub(super) fn has_default(&self) -> bool {
        match self {
            Self::Default => true,
            Self::List(list) => list.iter().any(|pass| Pass::DEFAULT.contains(pass)),
        }
    }
}

impl FromStr for Passes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text == "none" {
            return Ok(Self::List(Vec::new()));
        }
        let list: Vec<Pass> = text.split(',').map(str::parse).collect::<Result<_>>()?;
        Ok(if list == Pass::DEFAULT { Self::Default } else { Self::List(list) })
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

/// The form of the output. Parses from `same`, `bc` or `ll`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Emit {
    /// The form of the input.
    #[default]
    Same,
    /// Bare LLVM bitcode.
    Bitcode,
    /// LLVM's text form.
    Text,
}

impl Emit {
    /// Its name on the command line, which for a bare module is also its extension.
    pub fn name(self) -> &'static str {
        ["same", "bc", "ll"][self as usize]
    }
}

impl FromStr for Emit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let found = [Self::Same, Self::Bitcode, Self::Text].into_iter().find(|emit| emit.name() == text);
        found.ok_or_else(|| Error::refused(format!("no form is named {text:?}; the forms are same, bc and ll")))
    }
}

bitflags::bitflags! {
    /// What to remove from a shader. Parses from the names in [`Strip::NAMED`], with commas between.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Strip: u32 {
        /// Debug info and sources, wherever they are. The name of the PDB stays only if the code does.
        const DEBUG = 1;
        /// What reflection reads, in its own part or in the module. The runtime does not read it.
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
