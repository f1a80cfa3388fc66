//! The work on one shader: finds its facts, and carries out the plan that follows from them.

use super::facts::Facts;
use super::failure::catch;
use super::input::Input;
use super::plan::{Action, Plan, Signing, plan};
use super::repack::Repack;
use super::slot::Slot;
use super::{Counts, Format, Options, Outcome, Pass, Passes, Reason, Signature, Step, Timing, Verdict, strip, upkeep};
use crate::arena::Arena;
use crate::dxil::{self, Description, ShaderFlags, Summary, Survey};
use crate::formats::dxbc;
use crate::ir::Module;
use crate::{Error, ErrorKind, Result, analysis, passes};

/// The work on one output.
pub(super) struct Job<'j, 'a> {
    pub arena: &'a Arena,
    pub input: Input<'a>,
    pub options: &'j Options,
    pub parallel: bool,
    /// A buffer for the new module.
    pub scratch: &'j mut Vec<u8>,
    /// The outputs of the group so far, to which this one is appended.
    pub outputs: &'j mut Vec<u8>,
    pub slot: &'j mut Slot,
}

/// What upkeep has found for a DXIL module.
pub(super) struct Upkept<'a> {
    /// What the container must say of the code now.
    pub summary: Summary<'a>,
    pub survey: Survey<'a>,
}

impl<'a> Job<'_, 'a> {
    /// Optimizes the input. What it has appended to the outputs counts only if the outcome is [`Outcome::Changed`].
    ///
    /// Some facts show only when a plan is tried: that the passes gain nothing, or that the result cannot be made
    /// right. Each such fact rules that plan out, so the next one does less.
    pub fn run(&mut self) -> Result<Outcome> {
        let (mut facts, mut module) = self.read()?;
        loop {
            let plan = plan(&facts, self.options)?;
            match self.carry_out(&plan, &facts, &mut module) {
                Ok(Some(outcome)) => return Ok(outcome),
                Ok(None) => facts.gains_nothing = true,
                Err(error) if error.kind() != ErrorKind::Unsupported => return Err(error),
                Err(error) => match plan.action {
                    Action::Convert | Action::Optimize => facts.obstacle = Some(Reason::unsupported(&error)),
                    _ if facts.is_readable() => facts.obstacle = Some(Reason::unreadable(&error)),
                    _ => return Err(Error::refused(error.cause())),
                },
            }
            self.start_over();
        }
    }

    /// The facts of the input, and its module if there is one.
    pub fn read(&mut self) -> Result<(Facts, Option<Module<'a>>)> {
        let (facts, module) =
            Facts::read(&self.input, self.slot.signature, self.options.strip, self.arena, self.parallel)?;
        if let Some(module) = &module {
            if facts.obstacle.is_none() && self.must_verify_input() {
                analysis::verify_with(module, self.parallel)?;
            }
            self.slot.statistics.before = Counts::of(module);
            self.slot.statistics.after = self.slot.statistics.before;
            self.slot.clock.lap(Step::Read);
        }
        Ok((facts, module))
    }

    /// The parser of text verifies what it reads. The IR of a signed container is verified only on its way out, where
    /// there is less of it; if it was broken, that check or a caught panic says so.
    fn must_verify_input(&self) -> bool {
        let can_wait = self.slot.signature == Some(Signature::Signed) && !self.options.verify && cfg!(panic = "unwind");
        !can_wait && self.input.format != Format::Text
    }

    /// Forgets what a plan that was given up has written and gained.
    fn start_over(&mut self) {
        self.outputs.truncate(self.slot.output.start);
        self.slot.clock.forget_gains();
        let statistics = &mut self.slot.statistics;
        if self.input.format == Format::Dxbc {
            statistics.before = Counts::default();
        }
        (statistics.after, statistics.verdict) = (statistics.before, None);
    }

    /// Gives no outcome if the passes gained nothing. `unedited` is the input's module, until something edits it.
    fn carry_out(&mut self, plan: &Plan, facts: &Facts, unedited: &mut Option<Module<'a>>) -> Result<Option<Outcome>> {
        let outcome = match plan.action {
            Action::Convert => self.convert(plan)?,
            Action::Optimize => {
                let mut module = self.take_module(unedited)?;
                return self.optimize(plan, &mut module);
            }
            Action::Reencode => {
                let mut module = self.take_module(unedited)?;
                self.reencode(plan, &mut module)?
            }
            Action::Repack { is_pinned } => {
                if plan.signing != Signing::None && facts.uncheckable().is_none() {
                    self.check_kept_code(plan, unedited)?;
                }
                let container = self.input.container.expect("only a container is repacked");
                Repack { strip: self.options.strip, module: None, is_pinned }.write(&container, self.outputs)?;
                self.slot.clock.lap(Step::Write);
                self.settle(plan)
            }
            Action::Copy => Outcome::Unchanged,
        };
        if self.options.verify && plan.code_kept.is_none() {
            // Code that is the same behaves the same.
            self.slot.statistics.verdict.get_or_insert(Verdict::Verified);
        }
        Ok(Some(match (outcome, plan.code_kept.clone()) {
            (Outcome::Unchanged, Some(reason)) => Outcome::PassedThrough(reason),
            (outcome, reason) => {
                self.slot.statistics.code_kept = reason;
                outcome
            }
        }))
    }

    fn take_module(&mut self, unedited: &mut Option<Module<'a>>) -> Result<Module<'a>> {
        let module = unedited.take().map_or_else(|| self.input.read_with(self.arena, self.parallel), Ok);
        self.slot.clock.lap(Step::Read);
        module
    }

    fn check_kept_code(&mut self, plan: &Plan, unedited: &mut Option<Module<'a>>) -> Result<()> {
        if let Some(container) = self.input.tokens() {
            // The digest of DXBC is a checksum that no validator stands behind.
            return if plan.signing == Signing::First { dxbc::facts(&container).map(drop) } else { Ok(()) };
        }
        let mut module = self.take_module(unedited)?;
        self.check_same_code(plan, &mut module)
    }

    fn reencode(&mut self, plan: &Plan, module: &mut Module<'a>) -> Result<Outcome> {
        self.strip(plan, module);
        if module.is_dxil() && !plan.strip_module.is_empty() {
            // Debug info may have been all that used a variable.
            dxil::remove_unused(module, self.parallel)?;
        } else {
            dxil::drop_unused_cast_declarations(module)?;
        }
        self.write_same_code(plan, module)
    }

    fn optimize(&mut self, plan: &Plan, module: &mut Module<'a>) -> Result<Option<Outcome>> {
        self.strip(plan, module);
        let before = if plan.strip_module.is_empty() { self.slot.statistics.before } else { Counts::of(module) };
        let is_default = self.options.passes == Passes::Default;
        // Drivers need not know register calls, so losing them is a gain even if loads and stores take their place.
        let must_shrink = is_default && plan.format == self.input.format && !has_register_calls(module);
        let cleared = self.flags_to_clear(module);

        let changed = self.run_passes(plan, module)?;
        let is_gain = |after: Counts| {
            let has_shrunk = (after.instructions, after.casts) < (before.instructions, before.casts);
            !cleared.is_empty() || changed && (has_shrunk || !must_shrink)
        };
        let mut after = Counts::of(module);
        if !is_gain(after) {
            return Ok(None);
        }
        let upkept = self.keep_up(module, cleared)?;
        // Upkeep may put an instruction back.
        after.instructions = instruction_count(module);
        if !is_gain(after) {
            return Ok(None);
        }
        self.slot.statistics.after = after;
        self.write_new_code(plan, module, upkept).map(Some)
    }

    /// The default pipeline clears the flag by which `-Od` tells the driver not to optimize.
    pub fn flags_to_clear(&self, module: &Module<'a>) -> ShaderFlags {
        let applies = module.is_dxil() && self.options.passes.has_default();
        let declared = applies.then(|| Description::of(module)).flatten().map(|description| description.flags);
        declared.unwrap_or_default() & ShaderFlags::DISABLE_OPTIMIZATIONS
    }

    /// Strips from within the module what the plan says.
    pub fn strip(&mut self, plan: &Plan, module: &mut Module<'a>) {
        if !plan.strip_module.is_empty() {
            strip::remove(module, plan.strip_module);
            let statistics = &mut self.slot.statistics;
            statistics.after = Counts::of(module);
            self.slot.clock.lap_removing(Step::Strip, statistics.before.instructions, statistics.after.instructions);
        }
    }

    /// Brings declarations and flags up to date after the passes, if the module is DXIL.
    pub fn keep_up(&mut self, module: &mut Module<'a>, cleared: ShaderFlags) -> Result<Option<Upkept<'a>>> {
        if !module.is_dxil() {
            return Ok(None);
        }
        let before = instruction_count(module);
        let (summary, survey) = upkeep::update(&self.input, module, cleared, self.parallel)?;
        self.slot.clock.lap_removing(Step::Upkeep, before, instruction_count(module));
        Ok(Some(Upkept { summary, survey }))
    }

    /// The passes to run; `None` for the default pipeline. Converted DXBC is no DXIL until it is cleaned up.
    pub fn pass_list(&self) -> Option<&'a [Pass]> {
        let Passes::List(list) = &self.options.passes else { return None };
        let cleans_up = list.iter().flat_map(|pass| pass.members()).any(|pass| pass == Pass::DXIL_CLEANUP);
        let missing = [Pass::DXIL_CLEANUP].iter().filter(|_| self.input.format == Format::Dxbc && !cleans_up);
        Some(self.arena.collect(missing.chain(list).copied()).leak())
    }

    /// Says whether the passes changed anything.
    pub fn run_passes(&mut self, plan: &Plan, module: &mut Module<'a>) -> Result<bool> {
        let list = self.pass_list();
        let changed = self.time_passes(|settings| passes::run(module, list, settings));
        if plan.format == Format::Dxil && !module.is_dxil() {
            // A module with nothing of DXIL's in it gets past the SPIR-V passes' own refusal.
            return Err(Error::refused("the passes for SPIR-V cannot take a DXIL container"));
        }
        changed.map_err(|error| self.blame(error))
    }

    /// Calls `run` with the settings by which its passes are timed. A panic becomes an error.
    pub fn time_passes(&mut self, run: impl FnOnce(passes::Settings<'_>) -> Result<bool>) -> Result<bool> {
        let (is_timed, clock) = (self.slot.clock.is_running(), &mut self.slot.clock);
        let mut timer =
            |passes::StepTime { pass, time, removed, .. }| clock.add(Timing { step: Step::Pass(pass), time, removed });
        let settings = passes::Settings { parallel: self.parallel, timer: is_timed.then_some(&mut timer) };
        let changed = catch(|| run(settings));
        self.slot.clock.split();
        changed
    }
}

pub(super) fn instruction_count(module: &Module<'_>) -> u64 {
    module.bodies.iter().map(|body| body.inst_count() as u64).sum()
}

fn has_register_calls(module: &Module<'_>) -> bool {
    let is_register_call = |name: &[u8]| name.starts_with(b"dx.op.tempReg") || name.starts_with(b"dx.op.minPrecXReg");
    module.globals.items().iter().any(|global| is_register_call(global.name))
}
