//! The passes that users can name, and their options.

use std::fmt;
use std::str::FromStr;

use super::simplify_pointer_bitcast::Options as PointerOptions;
use crate::error::{Error, Result};

macro_rules! passes {
    ($($id:ident $name:literal $summary:literal,)*) => {
        /// One named pass. The table of steps says what it runs.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum PassId {
            $($id,)*
        }

        /// Each pass with its name and its summary.
        const TABLE: &[(PassId, &str, &str)] = &[$((PassId::$id, $name, $summary),)*];

        impl Pass {
            /// Every pass alone, with its default options.
            pub const ALL: &[Self] = &[$(Self::of(&[PassId::$id]),)*];
        }
    };
}

passes! {
    DxilCleanup "dxil-cleanup" "turns registers into SSA values, typed so that the fewest casts are left",
    Mem2Reg "mem2reg" "turns stack slots that are only loaded and stored into SSA values",
    Sroa "sroa" "does that for arrays and structs with constant indices too",
    InstCombine "instcombine" "folds constants and applies exact algebraic rules",
    Cse "cse" "reuses equal results, handles and loads of unchanged memory",
    Dce "dce" "deletes instructions whose results are never needed",
    SimplifyCfg "simplifycfg" "folds branches, merges blocks and turns tiny ifs into selects",
    CorrelatedPropagation "correlated-propagation" "uses what branches and value ranges say of values",
    LoopDeletion "loop-deletion" "deletes loops that have no effect and must end",
    DxilLoopDeletion "dxil-loop-deletion" "repeats loop-deletion, with clean-up between",
    LoopUnroll "loop-unroll" "unrolls loops whose trip count is known, within a budget",
    SimplifyPointerBitcast "simplify-pointer-bitcast" "removes pointer type mismatches and address chains, for SPIR-V",
    EmitIntrinsics "spirv-emit-intrinsics" "states types, constants and names for LLVM 22's SPIR-V back end",
}

const DEFAULT: Pass = {
    use PassId::*;
    Pass::of(&[DxilCleanup, Sroa, InstCombine, Cse, Dce, SimplifyCfg, CorrelatedPropagation, LoopDeletion, LoopUnroll])
        .with_unroll_budget(0)
};

/// The budget of `loop-unroll` where it is named without one.
const UNROLL_BUDGET: u16 = 1000;

/// A pass with its options, or a group of passes that run together until none finds more work.
///
/// Parse one from a name, such as `"dce"` or `"dxil-loop-deletion<NoSink=1>"`; from names with `+` between, whose order
/// does not matter; or from `"default"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pass {
    /// A bit for each [`PassId`].
    members: u32,
    pub(super) options: Options,
}

/// The values that passes carry. A step finds them in its context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Options {
    pub pointers: PointerOptions,
    /// How many instructions unrolling one loop may add.
    pub unroll_budget: u16,
}

impl Options {
    const DEFAULT: Self = Self { pointers: PointerOptions::NONE, unroll_budget: UNROLL_BUDGET };

    /// Takes what stands in angle brackets after the name of `id`.
    fn parse(&mut self, id: PassId, text: &str) -> Result<()> {
        match (id, text) {
            (PassId::LoopUnroll, "") => self.unroll_budget = UNROLL_BUDGET,
            (PassId::LoopUnroll, _) => {
                let refusal = || Error::refused(format!("loop-unroll takes budget=N, from 0 to 65535, not {text:?}"));
                self.unroll_budget = text.strip_prefix("budget=").and_then(|it| it.parse().ok()).ok_or_else(refusal)?;
            }
            // Nothing here sinks instructions, so there is nothing for this to turn off.
            (_, "") | (PassId::DxilLoopDeletion, "NoSink=0" | "NoSink=1") => {}
            (PassId::SimplifyPointerBitcast, _) => self.pointers = text.parse().map_err(Error::refused)?,
            _ => return Err(Error::refused(format!("{} has no option {text:?}", TABLE[id as usize].1))),
        }
        Ok(())
    }

    /// The text that [`Self::parse`] turns into the options of `id`.
    fn text(self, id: PassId) -> String {
        match id {
            PassId::SimplifyPointerBitcast => self.pointers.to_string(),
            PassId::LoopUnroll if self.unroll_budget != UNROLL_BUDGET => format!("budget={}", self.unroll_budget),
            _ => String::new(),
        }
    }
}

impl Pass {
    pub(crate) const DXIL_CLEANUP: Self = Self::of(&[PassId::DxilCleanup]);

    /// The default pipeline, which is one group.
    pub const DEFAULT: &[Self] = &[DEFAULT];

    /// The default group, which here also unrolls loops that grow by it: `default+loop-unroll`.
    pub const DEFAULT_WITH_UNROLLING: Self = DEFAULT.with_unroll_budget(UNROLL_BUDGET);

    const fn with_unroll_budget(mut self, budget: u16) -> Self {
        self.options.unroll_budget = budget;
        self
    }

    const fn of(mut ids: &[PassId]) -> Self {
        let mut members = 0;
        while let [id, rest @ ..] = ids {
            (members, ids) = (members | 1 << *id as u32, rest);
        }
        Self { members, options: Options::DEFAULT }
    }

    pub(super) fn has(self, id: PassId) -> bool {
        self.members >> id as u32 & 1 != 0
    }

    /// The member `id` by itself.
    pub(super) fn only(self, id: PassId) -> Self {
        Self { members: 1 << id as u32, ..self }
    }

    /// The passes of a group, each by itself; or else this pass.
    pub fn members(self) -> impl Iterator<Item = Self> {
        TABLE.iter().filter(move |row| self.has(row.0)).map(move |row| self.only(row.0))
    }

    /// Whether this prepares modern LLVM IR for SPIR-V, and so refuses DXIL.
    pub fn is_for_spirv(self) -> bool {
        self.has(PassId::SimplifyPointerBitcast) || self.has(PassId::EmitIntrinsics)
    }

    fn words(self) -> (&'static str, &'static str) {
        const TOGETHER: &str = "runs its passes together until none finds more work";
        match TABLE[self.members.trailing_zeros() as usize] {
            (_, name, summary) if self.members.is_power_of_two() => (name, summary),
            _ if self == DEFAULT => ("default", TOGETHER),
            _ => ("group", TOGETHER),
        }
    }

    /// The name that `--passes` takes. A group other than the default is called `group`: display it for its members.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// What it does, in one line.
    pub fn summary(self) -> &'static str {
        self.words().1
    }
}

impl FromStr for Pass {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut pass = Self::of(&[]);
        for member in text.split('+').map(str::trim) {
            if member == DEFAULT.name() {
                if !pass.has(PassId::LoopUnroll) {
                    pass.options.unroll_budget = DEFAULT.options.unroll_budget;
                }
                pass.members |= DEFAULT.members;
                continue;
            }
            let (name, options) =
                member.strip_suffix('>').and_then(|rest| rest.split_once('<')).unwrap_or((member, ""));
            let &(id, ..) = TABLE.iter().find(|row| row.1 == name).ok_or_else(|| {
                let names: Vec<_> = TABLE.iter().map(|row| row.1).collect();
                Error::refused(format!("no pass is named {name:?}; the passes are {}", names.join(", ")))
            })?;
            pass.members |= pass.only(id).members;
            pass.options.parse(id, options)?;
        }
        if pass.is_for_spirv() && !pass.members.is_power_of_two() {
            return Err(Error::refused("a pass for SPIR-V runs once and by itself: put a comma beside it, not a +"));
        }
        Ok(pass)
    }
}

impl fmt::Display for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spelled = |&(id, name, _): &(PassId, &str, &str)| match self.options.text(id) {
            options if options.is_empty() => name.to_owned(),
            options => format!("{name}<{options}>"),
        };
        f.write_str(&TABLE.iter().filter(|row| self.has(row.0)).map(spelled).collect::<Vec<_>>().join("+"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_displayed_parses_to_the_same() {
        let others = ["dce+cse", "loop-unroll<budget=7>", "simplify-pointer-bitcast<long-vector>"]
            .map(|text| text.parse().unwrap());
        for pass in [Pass::ALL, Pass::DEFAULT, &others].concat() {
            assert_eq!(pass.to_string().parse::<Pass>().unwrap(), pass);
        }
        assert_eq!(["default".parse::<Pass>().unwrap()], Pass::DEFAULT);
    }

    #[test]
    fn naming_the_unroller_beside_the_default_gives_it_a_budget() {
        for text in ["default+loop-unroll", "loop-unroll+default"] {
            assert_eq!(text.parse::<Pass>().unwrap(), Pass::DEFAULT_WITH_UNROLLING);
        }
    }

    #[test]
    fn unknown_names_options_and_groups_are_refused() {
        for text in [
            "",
            "dce+",
            "gvn",
            "loop-unroll<budget=-1>",
            "correlated-propagation<any-ids>",
            "dce+spirv-emit-intrinsics",
        ] {
            assert!(text.parse::<Pass>().is_err(), "{text}");
        }
    }
}
