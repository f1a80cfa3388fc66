//! The table of steps, and the schedule that follows from it.
//!
//! A *step* is one scan of a function or of the module. A pass is a set of steps, and so is a group of passes. They run
//! in the order of the table, round and round. A step is skipped unless it has not run yet, or another has since made a
//! kind of change that it needs. So the schedule is a work list with one bit for each step.

use super::changes::Changes;
use super::function::Function;
use super::list::{Pass, PassId};
use super::{
    cleanup, correlated, dce, emit_intrinsics, loop_deletion, retype, simplify, simplify_pointer_bitcast, simplifycfg,
    sroa, tables, unroll,
};
use crate::error::Result;
use crate::ir::Module;

const CODE: Changes = Changes::CODE;
const USES: Changes = Changes::USES;
const TYPES: Changes = Changes::TYPES;
const PHIS: Changes = Changes::PHIS;

/// The code of a function step. It says what it has changed.
pub type OnFunction = fn(&mut Function<'_, '_>) -> Changes;

/// What a step works on. Only a module step can add globals or types; function steps can run in parallel.
#[derive(Clone, Copy)]
pub enum Scope {
    Function(OnFunction),
    Module(fn(&mut Module<'_>, Pass) -> Result<bool>),
}

/// One row of the table.
pub struct Step {
    pub name: &'static str,
    pub scope: Scope,
    /// The passes that it is a part of. In a group, the first of them gets the credit.
    passes: &'static [PassId],
    /// The passes that run it only to tidy up after a change of their own.
    tidies: &'static [PassId],
    needs: &'static [Changes],
    /// The changes of its own that can give it more work.
    repeats: Changes,
    /// Whether it waits until the other steps are done, because it seldom finds anything or needs their results.
    is_late: bool,
    /// The changes after which a late step runs in its turn all the same. If it has any, so does its first run.
    hurried_by: Changes,
    /// Whether it needs the module to have the int and float counterparts of its types.
    pub needs_bitcast_types: bool,
    /// A pass that it does the work of on the side, and the code that does that work alone.
    pub fused: Option<(PassId, OnFunction)>,
}

const fn step(name: &'static str, scope: Scope, passes: &'static [PassId]) -> Step {
    let (tidies, needs, repeats, fused) = (&[], &[], Changes::empty(), None);
    Step {
        name,
        scope,
        passes,
        tidies,
        needs,
        repeats,
        is_late: false,
        hurried_by: Changes::empty(),
        needs_bitcast_types: false,
        fused,
    }
}

/// Simplifying is the dearest step, so what can give it work comes before it. Most shaders then need it once.
pub static STEPS: &[Step] = {
    use PassId::*;
    use Scope::{Function, Module};
    &[
        step("lower registers", Module(|module, _| cleanup::lower_registers(module)), &[DxilCleanup]),
        Step {
            needs: &[CODE, USES, TYPES, PHIS],
            ..step("globals", Module(|module, _| Ok(cleanup::settle_globals(module))), &[DxilCleanup])
        },
        Step {
            needs: &[CODE, USES, TYPES, PHIS],
            is_late: true,
            ..step("tables", Module(|module, _| Ok(tables::run(module))), &[Sroa])
        },
        step(
            "pointers",
            Module(|module, pass| simplify_pointer_bitcast::run(module, pass.options.pointers)),
            &[SimplifyPointerBitcast],
        ),
        step("intrinsics", Module(|module, _| emit_intrinsics::run(module)), &[EmitIntrinsics]),
        step("unused loads", Function(|it| USES.when(dce::remove_unused_loads(it))), &[Dce]),
        Step {
            needs: &[CODE, USES, PHIS],
            is_late: true,
            hurried_by: TYPES,
            needs_bitcast_types: true,
            ..step("retype", Function(|it| TYPES.when(retype::run(it))), &[DxilCleanup, InstCombine])
        },
        step("registers", Function(|it| (CODE | TYPES).when(cleanup::promote_registers(it))), &[DxilCleanup]),
        Step {
            needs: &[CODE, USES],
            repeats: CODE,
            ..step("promote", Function(|it| (CODE | TYPES).when(sroa::run(it))), &[Sroa, Mem2Reg])
        },
        Step {
            tidies: &[DxilLoopDeletion, LoopUnroll],
            needs: &[CODE, USES, TYPES, PHIS],
            ..step("cfg", Function(simplifycfg::run), &[SimplifyCfg])
        },
        Step {
            tidies: &[Sroa, Mem2Reg, DxilLoopDeletion, LoopUnroll],
            needs: &[CODE, TYPES, PHIS],
            repeats: CODE,
            ..step("phis", Function(|it| CODE.when(simplify::remove_redundant_phis(it))), &[InstCombine, DxilCleanup])
        },
        Step {
            tidies: &[Sroa, Mem2Reg, DxilLoopDeletion, LoopUnroll],
            needs: &[CODE, TYPES],
            fused: Some((Cse, |it| CODE.when(simplify::merge_only(it)))),
            ..step("simplify", Function(|it| CODE.when(simplify::run(it))), &[InstCombine, DxilCleanup, Cse])
        },
        Step {
            tidies: &[DxilLoopDeletion, LoopUnroll],
            needs: &[CODE, USES, TYPES],
            ..step(DCE, Function(|it| USES.when(dce::run(it))), &[Dce, InstCombine, DxilCleanup])
        },
        Step {
            needs: &[CODE, TYPES, PHIS],
            repeats: CODE,
            is_late: true,
            ..step("correlated", Function(correlated::run), &[CorrelatedPropagation])
        },
        Step {
            needs: &[CODE, USES, PHIS],
            repeats: CODE,
            is_late: true,
            ..step("dead loops", Function(|it| CODE.when(loop_deletion::run(it))), &[LoopDeletion, DxilLoopDeletion])
        },
        Step {
            needs: &[CODE, USES, TYPES, PHIS],
            repeats: CODE,
            is_late: true,
            ..step("unroll", Function(|it| CODE.when(unroll::run(it))), &[LoopUnroll])
        },
    ]
};

const DCE: &str = "dce";

impl Step {
    /// The member of `pass` that this step works for.
    pub fn credited(&self, pass: Pass) -> Pass {
        self.passes.iter().chain(self.tidies).find(|&&id| pass.has(id)).map_or(pass, |&id| pass.only(id))
    }
}

/// A bit for each step that `is_wanted` accepts.
fn steps_where(is_wanted: impl Fn(&Step) -> bool) -> u32 {
    (0..).zip(STEPS).map(|(index, step)| u32::from(is_wanted(step)) << index).sum()
}

/// Which steps are still to run. Each set has a bit for each row of the table.
#[derive(Clone, Copy)]
pub struct Schedule {
    enabled: u32,
    pending: u32,
    on_functions: u32,
    late: u32,
    /// The late steps that are not to wait this time.
    hurried: u32,
    dce: u32,
    /// The row after the one that ran last.
    position: u32,
}

impl Schedule {
    pub fn of(pass: Pass) -> Self {
        let has_any = |ids: &[PassId]| ids.iter().any(|&id| pass.has(id));
        let pending = steps_where(|step| has_any(step.passes));
        Self {
            enabled: pending | steps_where(|step| has_any(step.tidies)),
            pending,
            on_functions: steps_where(|step| matches!(step.scope, Scope::Function(_))),
            late: steps_where(|step| step.is_late),
            hurried: steps_where(|step| !step.hurried_by.is_empty()),
            dce: steps_where(|step| step.name == DCE),
            position: 0,
        }
    }

    /// The steps that may run.
    pub fn steps(self) -> impl Iterator<Item = &'static Step> {
        (0..).zip(STEPS).filter(move |(index, _)| self.enabled >> index & 1 != 0).map(|(_, step)| step)
    }

    /// Takes the next module step off the list. The late ones wait for the function steps.
    pub fn next_on_module(&mut self) -> Option<&'static Step> {
        let waiting = if self.has_function_steps() { self.late } else { 0 };
        self.position = 0;
        self.take(self.pending & !self.on_functions & !waiting)
    }

    /// Takes the next function step off the list.
    pub fn next_on_function(&mut self) -> Option<&'static Step> {
        let due = self.pending & self.on_functions;
        let urgent = due & (!self.late | self.hurried);
        self.take(if urgent == 0 { due } else { urgent })
    }

    fn take(&mut self, due: u32) -> Option<&'static Step> {
        let ahead = due & u32::MAX << self.position;
        let index = std::num::NonZero::new(if ahead == 0 { due } else { ahead })?.trailing_zeros();
        (self.pending, self.position) = (self.pending & !(1 << index), index + 1);
        self.hurried &= self.pending;
        Some(&STEPS[index as usize])
    }

    /// Puts the steps back on the list that can have work now that `step` has made these `changes`.
    pub fn wake_after(&mut self, step: &Step, changes: Changes) {
        let is_fed = |other: &Step| match std::ptr::eq(step, other) {
            true => changes.intersects(step.repeats),
            false => other.needs.iter().any(|&kind| changes.contains(kind)),
        };
        self.pending |= self.enabled & steps_where(is_fed);
        self.hurried |= self.pending & steps_where(|other| changes.intersects(other.hurried_by));
    }

    pub fn has_function_steps(self) -> bool {
        self.pending & self.on_functions != 0
    }

    /// Whether `dce` has run, and nothing that could leave dead code has happened since.
    pub fn is_dead_code_gone(self) -> bool {
        self.enabled & !self.pending & self.dce != 0
    }

    /// Ends a round on the functions, each of which had a copy of this schedule and left it as one of `copies`.
    pub fn end_round(&mut self, copies: impl Iterator<Item = Self>) {
        self.pending = copies.fold(self.pending, |pending, copy| pending | copy.pending) & !self.on_functions;
    }
}
