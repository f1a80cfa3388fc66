//! Runs passes on a module. Every function pass is a set of steps that are repeated until none finds work.

use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::bitcast_types::BitcastTypes;
use super::function::{Context, Function};
use super::list::{Kind, Pass};
use super::simplify::Rules;
use super::{
    cleanup, correlated, dce, emit_intrinsics, guard, loop_deletion, retype, simplify, simplify_pointer_bitcast,
    simplifycfg, sroa, tables,
};
use crate::analysis::{Platform, verify, verify_body};
use crate::error::{Error, Result};
use crate::ir::{AttributeKind, Body, Module};

/// No real shader needs nearly this many rounds. The bound keeps the time linear on those that would.
const MAX_ROUNDS: usize = 24;
const MAX_MODULE_ROUNDS: usize = 4;

/// How to run passes. Neither changes the result.
#[derive(Default)]
pub struct Settings<'t> {
    /// Whether the functions of a large module may be shared out among threads.
    pub parallel: bool,
    /// Told of each sweep. With it, all runs on one thread.
    pub timer: Timer<'t>,
}

/// One sweep over a function.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Placeholders,
    Registers,
    Promote { splits: bool },
    Phis,
    Simplify { rules: Rules, merges: bool },
    Dce,
    Cfg,
    Correlated { bounds_ids: bool },
    DeleteLoops { follows_dce: bool },
    Retype,
}

const CLEANUP: &[Step] =
    &[Step::Registers, Step::Phis, Step::Simplify { rules: Rules::Casts, merges: false }, Step::Dce, Step::Retype];
const TIDY_PHIS: Step = Step::Simplify { rules: Rules::Phis, merges: false };
const COMBINE: Step = Step::Simplify { rules: Rules::All, merges: false };

/// Simplifying is the dearest step, so what can give it work comes before it. Most shaders then need it once.
const DEFAULT: &[Step] = &[
    Step::Placeholders,
    Step::Retype,
    Step::Registers,
    Step::Promote { splits: true },
    Step::Cfg,
    Step::Phis,
    Step::Simplify { rules: Rules::All, merges: true },
    Step::Dce,
    Step::Cfg,
    Step::Retype,
    Step::Correlated { bounds_ids: false },
    Step::DeleteLoops { follows_dce: true },
];

impl Step {
    fn run(self, function: &mut Function<'_, '_>) -> bool {
        match self {
            Self::Placeholders => dce::remove_placeholders(function),
            Self::Registers => cleanup::promote_registers(function),
            Self::Promote { splits } => sroa::run(function, splits),
            Self::Phis => simplify::remove_redundant_phis(function),
            Self::Simplify { rules, merges } => simplify::run(function, rules, merges),
            Self::Dce => dce::run(function),
            Self::Cfg => simplifycfg::run(function),
            Self::Correlated { bounds_ids } => correlated::run(function, bounds_ids),
            Self::DeleteLoops { follows_dce } => loop_deletion::run(function, follows_dce),
            Self::Retype => retype::run(function),
        }
    }

    /// Whether a change by this step can give `other` something to do.
    fn feeds(self, other: Self) -> bool {
        match (self, other) {
            (_, Self::Registers | Self::Placeholders)
            | (Self::Dce, Self::Phis | Self::Simplify { .. } | Self::Correlated { .. }) => false,
            (Self::Retype, Self::DeleteLoops { .. } | Self::Promote { .. }) => false,
            (Self::DeleteLoops { .. } | Self::Correlated { .. } | Self::Phis | Self::Promote { .. }, _) => true,
            _ => self != other,
        }
    }

    /// The pass that the step counts for in the default pipeline, and its name.
    fn identity(self) -> (Kind, &'static str) {
        match self {
            Self::Registers => (Kind::DxilCleanup, "registers"),
            Self::Promote { .. } => (Kind::Sroa, "promote"),
            Self::Phis => (Kind::InstCombine, "phis"),
            Self::Simplify { .. } => (Kind::InstCombine, "simplify"),
            Self::Dce | Self::Placeholders => (Kind::Dce, "dce"),
            Self::Cfg => (Kind::SimplifyCfg, "cfg"),
            Self::Correlated { bounds_ids } => (Kind::CorrelatedPropagation { bounds_ids }, "correlated"),
            Self::DeleteLoops { .. } => (Kind::LoopDeletion, "loops"),
            Self::Retype => (Kind::DxilCleanup, "retype"),
        }
    }
}

/// Steps, and how many of them run at first. The rest run only if those change something.
#[derive(Clone, Copy)]
struct Plan {
    steps: &'static [Step],
    eager: usize,
    /// `None` for the default pipeline.
    pass: Option<Pass>,
    /// Whether a step on the whole module has just changed it.
    follows_edit: bool,
}

impl Plan {
    fn new(steps: &'static [Step], eager: usize, pass: Option<Pass>) -> Self {
        Self { steps, eager, pass, follows_edit: false }
    }

    /// The first of the `pending` steps from `position` on, going round. The default pipeline holds back those that
    /// seldom find anything until the others are done.
    fn next_step(&self, pending: u32, position: usize) -> Option<usize> {
        let is_late = |step| self.pass.is_none() && matches!(step, Step::Correlated { .. } | Step::DeleteLoops { .. });
        let early = pending & !self.steps_where(is_late);
        let due = if early == 0 { pending } else { early };
        (position..self.steps.len()).chain(0..position).find(|index| due >> index & 1 != 0)
    }

    /// A bit for each step that `is_wanted` accepts.
    fn steps_where(&self, is_wanted: impl Fn(Step) -> bool) -> u32 {
        (0..).zip(self.steps).map(|(index, &step)| u32::from(is_wanted(step)) << index).sum()
    }
}

/// Runs `passes` in order, or else the default pipeline. Says whether anything changed.
pub fn run(module: &mut Module<'_>, passes: Option<&[Pass]>, mut settings: Settings<'_>) -> Result<bool> {
    let Some(passes) = passes else {
        return run_plan(module, Plan::new(DEFAULT, DEFAULT.len(), None), &mut settings);
    };
    passes.iter().try_fold(false, |changed, &pass| Ok(run_pass(module, pass, &mut settings)? | changed))
}

fn run_pass(module: &mut Module<'_>, pass: Pass, settings: &mut Settings<'_>) -> Result<bool> {
    let steps: &[Step] = match pass.0 {
        Kind::DxilCleanup => CLEANUP,
        Kind::Mem2Reg => &[Step::Promote { splits: false }, Step::Phis, TIDY_PHIS],
        Kind::Sroa => &[Step::Promote { splits: true }, Step::Phis, TIDY_PHIS],
        Kind::InstCombine => &[Step::Phis, COMBINE, Step::Dce, Step::Retype],
        Kind::Cse => &[Step::Simplify { rules: Rules::None, merges: true }],
        Kind::Dce => &[Step::Dce],
        Kind::SimplifyCfg => &[Step::Cfg],
        Kind::CorrelatedPropagation { bounds_ids: true } => &[Step::Correlated { bounds_ids: true }],
        Kind::CorrelatedPropagation { bounds_ids: false } => &[Step::Correlated { bounds_ids: false }],
        Kind::LoopDeletion => &[Step::DeleteLoops { follows_dce: false }],
        Kind::DxilLoopDeletion => {
            &[Step::DeleteLoops { follows_dce: false }, Step::Cfg, Step::Phis, COMBINE, Step::Dce]
        }
        Kind::SimplifyPointerBitcast(options) => {
            return run_on_module(module, pass, settings, |module| simplify_pointer_bitcast::run(module, options));
        }
        Kind::EmitIntrinsics => return run_on_module(module, pass, settings, emit_intrinsics::run),
    };
    let eager = if matches!(pass.0, Kind::DxilCleanup | Kind::InstCombine) { steps.len() } else { 1 };
    run_plan(module, Plan::new(steps, eager, Some(pass)), settings)
}

fn run_on_module(
    module: &mut Module<'_>,
    pass: Pass,
    settings: &mut Settings<'_>,
    run: impl FnOnce(&mut Module<'_>) -> Result<bool>,
) -> Result<bool> {
    let changed = timed(&mut settings.timer, (pass, "module"), module, module_size, run)?;
    if cfg!(debug_assertions) && changed {
        verify(module).map_err(|error| Error::internal(format!("{pass} broke the IR {error}")))?;
    }
    Ok(changed)
}

/// Runs the steps on each function, and around them what needs the whole module.
fn run_plan(module: &mut Module<'_>, plan: Plan, settings: &mut Settings<'_>) -> Result<bool> {
    let cleans_up = plan.steps.contains(&Step::Registers) && Platform::of(module).has_private_globals;
    let makes_tables = plan.steps.contains(&Step::Promote { splits: true });
    let mut changed = cleans_up && run_on_module(module, Pass::DXIL_CLEANUP, settings, cleanup::lower_registers)?;
    for round in 0..MAX_MODULE_ROUNDS {
        let has_moved =
            cleans_up && run_on_module(module, Pass::DXIL_CLEANUP, settings, |it| Ok(cleanup::settle_globals(it)))?;
        // Only after a round are the elements of a table sure to be constants.
        let has_tables =
            round > 0 && makes_tables && run_on_module(module, Pass(Kind::Sroa), settings, |it| Ok(tables::run(it)))?;
        if round > 0 && !has_moved && !has_tables {
            break;
        }
        changed |= has_moved | has_tables;
        changed |= run_on_functions(module, Plan { follows_edit: changed, ..plan }, settings)?;
    }
    Ok(changed)
}

fn run_on_functions(module: &mut Module<'_>, plan: Plan, settings: &mut Settings<'_>) -> Result<bool> {
    let bitcast_types =
        if plan.steps.contains(&Step::Retype) { BitcastTypes::add_to(module) } else { BitcastTypes::none(module) };

    let parallel = settings.parallel && settings.timer.is_none() && module.is_worth_threads();
    module.with_bodies(|module, bodies| {
        let context = Context::new(module, bitcast_types);
        if parallel {
            let outcomes = bodies.par_iter_mut().map(|body| run_steps(&context, body, plan, &mut None));
            outcomes.try_reduce(|| false, |one, another| Ok(one | another))
        } else {
            let mut outcomes = bodies.iter_mut().map(|body| run_steps(&context, body, plan, &mut settings.timer));
            outcomes.try_fold(false, |changed, outcome| Ok(outcome? | changed))
        }
    })
}

/// One run of one step, over one function or over the module.
pub struct Sweep {
    /// The pass that it belongs to.
    pub pass: Pass,
    /// The step's name.
    pub step: &'static str,
    /// How long it took.
    pub time: Duration,
    /// The instructions that it removed, less those that it added.
    pub removed: i64,
}

type Timer<'t> = Option<&'t mut dyn FnMut(Sweep)>;

/// Does `work` on `code`, whose instructions `size` counts, and tells the timer.
fn timed<C, T>(
    timer: &mut Timer<'_>,
    (pass, step): (Pass, &'static str),
    code: &mut C,
    size: fn(&C) -> usize,
    work: impl FnOnce(&mut C) -> T,
) -> T {
    let Some(timer) = timer else { return work(code) };
    let (before, start, outcome) = (size(code), Instant::now(), work(code));
    timer(Sweep { pass, step, time: start.elapsed(), removed: before as i64 - size(code) as i64 });
    outcome
}

fn module_size(module: &Module<'_>) -> usize {
    module.bodies.iter().map(Body::inst_count).sum()
}

fn run_steps<'a>(context: &Context<'_, 'a>, body: &mut Body<'a>, plan: Plan, timer: &mut Timer<'_>) -> Result<bool> {
    let module = context.module;
    if context.platform.honours_optnone
        && module.attributes.has(module.globals[body.function].attributes(), AttributeKind::OPTIMIZE_NONE)
    {
        return Ok(false);
    }
    let mut function = Function::new(context, body);
    let mut pending = (1u32 << plan.eager) - 1;
    // The last round's guards would hide constants from this one.
    let mut changed = plan.follows_edit && guard::reveal_constants(&mut function);
    let mut position = 0;
    for _ in 0..MAX_ROUNDS * plan.steps.len() {
        let Some(index) = plan.next_step(pending, position) else { break };
        let step = plan.steps[index];
        position = index + 1;
        pending &= !plan.steps_where(|other| other == step);
        let (own_pass, name) = step.identity();
        let pass = plan.pass.unwrap_or(Pass(own_pass));
        if timed(timer, (pass, name), &mut function, |it| it.body.inst_count(), |it| step.run(it)) {
            changed = true;
            pending |= plan.steps_where(|other| step.feeds(other));
            if cfg!(debug_assertions) {
                verify_body(module, function.body)
                    .map_err(|error| Error::internal(format!("{pass} broke the IR {error}")))?;
            }
        }
    }
    if changed || plan.follows_edit {
        guard::hide_refused_constants(&mut function);
    }
    Ok(changed)
}
