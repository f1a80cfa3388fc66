//! The passes that users can name.

use std::fmt;
use std::str::FromStr;

use super::simplify_pointer_bitcast::Options as PointerOptions;
use crate::error::{Error, Result};

/// The option of `correlated-propagation` that assumes nothing of thread and lane ids. The default pipeline has it, so
/// that its output equals its input for any ids that an outside checker may feed both.
const ANY_IDS: &str = "any-ids";

/// A pass, with its options. Parse one from its name, such as `"dce"` or `"dxil-loop-deletion<NoSink=1>"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pass(pub(super) Kind);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    DxilCleanup,
    Mem2Reg,
    Sroa,
    InstCombine,
    Cse,
    Dce,
    SimplifyCfg,
    CorrelatedPropagation { bounds_ids: bool },
    LoopDeletion,
    DxilLoopDeletion,
    SimplifyPointerBitcast(PointerOptions),
    EmitIntrinsics,
}

impl Pass {
    pub(crate) const DXIL_CLEANUP: Self = Self(Kind::DxilCleanup);

    /// Every pass, with its default options.
    pub const ALL: &[Self] = &[
        Self(Kind::DxilCleanup),
        Self(Kind::Mem2Reg),
        Self(Kind::Sroa),
        Self(Kind::InstCombine),
        Self(Kind::Cse),
        Self(Kind::Dce),
        Self(Kind::SimplifyCfg),
        Self(Kind::CorrelatedPropagation { bounds_ids: true }),
        Self(Kind::LoopDeletion),
        Self(Kind::DxilLoopDeletion),
        Self(Kind::SimplifyPointerBitcast(PointerOptions::NONE)),
        Self(Kind::EmitIntrinsics),
    ];

    /// The passes of the default pipeline, which repeats each while another gives it work.
    pub const DEFAULT: &[Self] = &[
        Self(Kind::DxilCleanup),
        Self(Kind::Sroa),
        Self(Kind::InstCombine),
        Self(Kind::Cse),
        Self(Kind::Dce),
        Self(Kind::SimplifyCfg),
        Self(Kind::CorrelatedPropagation { bounds_ids: false }),
        Self(Kind::LoopDeletion),
    ];

    fn words(self) -> (&'static str, &'static str) {
        match self.0 {
            Kind::DxilCleanup => {
                ("dxil-cleanup", "turns registers into SSA values, typed so that the fewest casts are left")
            }
            Kind::Mem2Reg => ("mem2reg", "turns stack slots that are only loaded and stored into SSA values"),
            Kind::Sroa => ("sroa", "does that for arrays and structs with constant indices too"),
            Kind::InstCombine => ("instcombine", "folds constants and applies exact algebraic rules"),
            Kind::Cse => ("cse", "reuses equal results, handles and loads of unchanged memory"),
            Kind::Dce => ("dce", "deletes instructions whose results are never needed"),
            Kind::SimplifyCfg => ("simplifycfg", "folds branches, merges blocks and turns tiny ifs into selects"),
            Kind::CorrelatedPropagation { .. } => {
                ("correlated-propagation", "uses what branches and value ranges say of values")
            }
            Kind::LoopDeletion => ("loop-deletion", "deletes loops that have no effect and must end"),
            Kind::DxilLoopDeletion => ("dxil-loop-deletion", "repeats loop-deletion, with clean-up between"),
            Kind::SimplifyPointerBitcast(_) => {
                ("simplify-pointer-bitcast", "removes pointer type mismatches and address chains, for SPIR-V")
            }
            Kind::EmitIntrinsics => {
                ("spirv-emit-intrinsics", "states types, constants and names for LLVM 22's SPIR-V back end")
            }
        }
    }

    /// The name that `--passes` takes.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// What it does, in one line.
    pub fn summary(self) -> &'static str {
        self.words().1
    }

    fn with_options(self, options: &str) -> Result<Self> {
        match (self.0, options) {
            // Nothing here sinks instructions, so there is nothing for this to turn off.
            (_, "") | (Kind::DxilLoopDeletion, "NoSink=0" | "NoSink=1") => Ok(self),
            (Kind::CorrelatedPropagation { .. }, ANY_IDS) => {
                Ok(Self(Kind::CorrelatedPropagation { bounds_ids: false }))
            }
            (Kind::SimplifyPointerBitcast(_), _) => {
                Ok(Self(Kind::SimplifyPointerBitcast(options.parse().map_err(Error::refused)?)))
            }
            _ => Err(Error::refused(format!("{} has no option {options:?}", self.name()))),
        }
    }
}

impl FromStr for Pass {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, options) = text.strip_suffix('>').and_then(|rest| rest.split_once('<')).unwrap_or((text, ""));
        let pass = Self::ALL.iter().find(|pass| pass.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|pass| pass.name()).collect();
            Error::refused(format!("no pass is named {name:?}; the passes are {}", names.join(", ")))
        })?;
        pass.with_options(options)
    }
}

impl fmt::Display for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Kind::SimplifyPointerBitcast(options) if options != PointerOptions::NONE => {
                write!(f, "{}<{options}>", self.name())
            }
            Kind::CorrelatedPropagation { bounds_ids: false } => write!(f, "{}<{ANY_IDS}>", self.name()),
            _ => f.write_str(self.name()),
        }
    }
}
