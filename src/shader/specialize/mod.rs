//! Permutations of a shader whose options are fields of constant buffers, or an engine's placeholders.
//!
//! `prepare` does once what all permutations share, and finds the shader's `interface`. `names` and `numbers` turn what
//! a user sets into bits. `make` puts those into the code, by `placeholders`, `bake` and `tables`, and runs the passes.

mod bake;
mod interface;
mod make;
mod names;
mod numbers;
mod placeholders;
mod prepare;
mod tables;

use std::collections::BTreeMap;
use std::fmt::Display;

pub use interface::Field;

use self::interface::Interface;
use self::names::{Names, Values};
use super::plan::Plan;
use super::{Counts, Options, Pass, Signature};
use crate::Result;

/// A shader that is ready for permutations. [`Optimizer::prepare`](super::Optimizer::prepare) makes it, and any number
/// of threads may share it.
///
/// ```
/// use shaderkiln::{Optimizer, Options};
///
/// let mut optimizer = Optimizer::new();
/// let shader = optimizer.prepare(&std::fs::read("corpora/uber/fog.dxil")?, &Options::default())?;
/// let mut permutation = shader.permutation();
/// permutation.set("Steps", 4)?.set("Options.Tint", "1, 0.5, 0.25")?;
/// let baked = optimizer.specialize(&permutation)?;
/// assert!(baked.bytes.starts_with(b"DXBC"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct OpenShader {
    /// The file as it came, what its digest said, and the size of its code.
    source: Box<[u8]>,
    signature: Option<Signature>,
    counts: Counts,
    had_debug_info: bool,
    /// The file that each permutation starts from.
    prepared: Box<[u8]>,
    interface: Interface,
    names: Names,
    /// The options for writing a permutation. They never ask to verify, since that would leave the buffers open.
    options: Options,
    verifies: bool,
    plan: Plan,
    passes: Vec<Pass>,
}

impl OpenShader {
    /// What can be set: the fields of each buffer in order, and then the placeholders.
    pub fn fields(&self) -> Vec<Field> {
        self.interface.fields()
    }

    /// A permutation in which nothing is set yet.
    pub fn permutation(&self) -> Permutation<'_> {
        Permutation { shader: self, values: Values::default() }
    }
}

/// An open shader with values for some of its fields, for [`Optimizer::specialize`](super::Optimizer::specialize).
#[derive(Clone)]
pub struct Permutation<'s> {
    shader: &'s OpenShader,
    values: Values,
}

impl Permutation<'_> {
    /// Sets a field or a placeholder, by its name and value on the command line: `lights[2].kind` and `3`, or `Tint`
    /// and `1,0.5,0.25`. A later value replaces an earlier one. An error names the nearest choices, and after it part
    /// of a list may have been set.
    pub fn set(&mut self, name: &str, value: impl Display) -> Result<&mut Self> {
        let OpenShader { names, interface, .. } = self.shader;
        names.set(interface, name.trim(), &value.to_string(), &mut self.values)?;
        Ok(self)
    }
}

/// What an engine must know of a permutation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "batch", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Specialized {
    /// Each buffer in which something was set, by its name.
    pub buffers: BTreeMap<String, BufferUse>,
    /// Whether the input had debug info or named a PDB. Neither describes the new code, so both are gone.
    pub dropped_debug_info: bool,
}

/// What a permutation still reads from a buffer. Its binding stays in any case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "batch", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum BufferUse {
    /// Nothing.
    Unread,
    /// What was left open, or whatever a variable index leads to.
    Read,
    /// That, and such an index is meant for values that were set but could not be baked.
    ReadForSetValues,
}
