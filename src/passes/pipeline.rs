//! Runs passes on a module: their steps as the schedule hands them out, and then legalization.

use std::time::{Duration, Instant};

use super::bitcast_types::BitcastTypes;
use super::changes::Changes;
use super::function::{Context, Function};
use super::legalize::Legalizer;
use super::list::Pass;
use super::steps::{OnFunction, Schedule, Scope, Step};
use crate::analysis::{verify, verify_body};
use crate::dxil::Description;
use crate::error::{Error, Result};
use crate::ir::{AttributeKind, Body, Module, map_bodies};

/// No real shader needs nearly this many rounds. The bound keeps the time linear on those that would.
const MAX_ROUNDS: usize = 24;
const MAX_MODULE_ROUNDS: usize = 4;

/// How to run passes. Neither changes the result.
#[derive(Default)]
pub struct Settings<'t> {
    /// Whether the functions of a large module may be shared out among threads.
    pub parallel: bool,
    /// Told of each run of a step. With it, all runs on one thread.
    pub timer: Timer<'t>,
}

/// One run of one step, over one function or over the module.
pub struct StepTime {
    /// The pass that it worked for. This is never a group.
    pub pass: Pass,
    /// The step's name.
    #[cfg_attr(not(feature = "internals"), expect(dead_code, reason = "the benchmarks time single steps"))]
    pub step: &'static str,
    /// How long it took.
    pub time: Duration,
    /// The instructions that it removed, less those that it added.
    pub removed: i64,
}

type Timer<'t> = Option<&'t mut dyn FnMut(StepTime)>;

/// Is shown a pass, the name of one of its steps, and the legalized module as that step has left it. An error ends
/// the run.
pub type Watcher<'w, 'a> = &'w mut dyn FnMut(Pass, &'static str, &Module<'a>) -> Result<()>;

/// Runs `passes` in order, or else the default pipeline. Says whether anything changed. After an error, `module` is of
/// no use.
pub fn run(module: &mut Module<'_>, passes: Option<&[Pass]>, settings: Settings<'_>) -> Result<bool> {
    run_all(module, passes, settings, None, false)
}

/// [`run`], for code that has been edited since it was last legal. Every function is legalized, changed or not.
pub fn run_edited(module: &mut Module<'_>, passes: &[Pass], settings: Settings<'_>) -> Result<bool> {
    run_all(module, Some(passes), settings, None, true)
}

/// [`run`], which shows `watcher` the module after each step that changes it.
pub fn run_watched<'a>(module: &mut Module<'a>, passes: Option<&[Pass]>, watcher: Watcher<'_, 'a>) -> Result<bool> {
    run_all(module, passes, Settings::default(), Some(watcher), false)
}

fn run_all<'a>(
    module: &mut Module<'a>,
    passes: Option<&[Pass]>,
    Settings { parallel, mut timer }: Settings<'_>,
    watcher: Option<Watcher<'_, 'a>>,
    is_edited: bool,
) -> Result<bool> {
    let passes = passes.unwrap_or(Pass::DEFAULT);
    if passes.is_empty() && !is_edited {
        return Ok(false);
    }
    // Legalization belongs to no pass, and its time goes to the first.
    let first = passes.first().and_then(|pass| pass.members().next()).unwrap_or(Pass::DXIL_CLEANUP);
    let (description, parallel) = (Description::of(module), parallel && timer.is_none() && module.is_worth_threads());
    let legalizer = timed(&mut timer, (first, "legalize"), module, module_size, |it| Legalizer::start(it, description));
    let mut runner = Runner { description, legalizer, parallel, timer, watcher, has_changed: false };
    if is_edited {
        runner.note_change(0..module.bodies.len());
    }
    passes.iter().try_for_each(|&pass| runner.run_pass(module, pass))?;
    let Runner { legalizer, mut timer, has_changed, .. } = runner;
    timed(&mut timer, (first, "legalize"), module, module_size, |it| legalizer.finish(it, parallel));
    Ok(has_changed)
}

struct Runner<'t, 'w, 'a> {
    description: Option<Description<'a>>,
    legalizer: Legalizer<'a>,
    parallel: bool,
    timer: Timer<'t>,
    watcher: Option<Watcher<'w, 'a>>,
    has_changed: bool,
}

impl<'a> Runner<'_, '_, 'a> {
    fn run_pass(&mut self, module: &mut Module<'a>, pass: Pass) -> Result<()> {
        let mut schedule = Schedule::of(pass);
        for _ in 0..MAX_MODULE_ROUNDS {
            while let Some(step @ &Step { scope: Scope::Module(run), .. }) = schedule.next_on_module() {
                let credited = step.credited(pass);
                if timed(&mut self.timer, (credited, step.name), module, module_size, |it| run(it, pass))? {
                    schedule.wake_after(step, Changes::CODE);
                    if cfg!(debug_assertions) {
                        verify(module).map_err(broken_by(credited))?;
                    }
                    self.note_change(0..module.bodies.len());
                    self.show(credited, step, || module.clone())?;
                }
            }
            if !schedule.has_function_steps() {
                break;
            }
            self.run_on_functions(module, pass, &mut schedule)?;
        }
        Ok(())
    }

    fn run_on_functions(&mut self, module: &mut Module<'a>, pass: Pass, schedule: &mut Schedule) -> Result<()> {
        let needs_types = schedule.steps().any(|step| step.needs_bitcast_types);
        let types = if needs_types { BitcastTypes::add_to(module) } else { BitcastTypes::none(module) };
        let mut watched = self.watcher.is_some().then(|| module.clone());
        let outcomes = module.with_bodies(|module, bodies| {
            let context = Context::new(module, self.description, pass, types);
            if self.parallel {
                let run = |(): &mut (), body: &mut _| run_steps(&context, body, *schedule, &mut None, |_, _| Ok(()));
                return map_bodies(module.arena, bodies, true, || (), run);
            }
            let mut timer = self.timer.take();
            let outcomes = module.arena.collect(bodies.iter_mut().enumerate().map(|(index, body)| {
                run_steps(&context, body, *schedule, &mut timer, |step, body| {
                    let Some(watched) = &mut watched else { return Ok(()) };
                    watched.bodies[index] = body.clone();
                    self.note_change(index..index + 1);
                    self.show(step.credited(pass), step, || watched.clone())
                })
            }));
            self.timer = timer;
            outcomes
        });
        let mut copies = module.arena.list_for(outcomes.len());
        for (index, outcome) in outcomes.into_iter().enumerate() {
            let (has_changed, copy) = outcome?;
            if has_changed {
                self.note_change(index..index + 1);
            }
            copies.push(copy);
        }
        schedule.end_round(copies.into_iter());
        Ok(())
    }

    fn note_change(&mut self, bodies: std::ops::Range<usize>) {
        self.has_changed = true;
        self.legalizer.note_change(bodies);
    }

    fn show(&mut self, pass: Pass, step: &Step, copy: impl FnOnce() -> Module<'a>) -> Result<()> {
        let Some(watcher) = &mut self.watcher else { return Ok(()) };
        let mut snapshot = copy();
        self.legalizer.clone().finish(&mut snapshot, false);
        watcher(pass, step.name, &snapshot)
    }
}

/// Runs the function steps of `schedule` until none has work. Says whether any changed `body`, and what is left to do.
fn run_steps<'a>(
    context: &Context<'_, 'a>,
    body: &mut Body<'a>,
    mut schedule: Schedule,
    timer: &mut Timer<'_>,
    mut after_change: impl FnMut(&Step, &Body<'a>) -> Result<()>,
) -> Result<(bool, Schedule)> {
    let (module, mut has_changed) = (context.module, false);
    let attributes = module.globals[body.function].attributes();
    if context.platform.honours_optnone && module.attributes.has(attributes, AttributeKind::OPTIMIZE_NONE) {
        return Ok((false, schedule));
    }
    let mut function = Function::new(context, body);
    for _ in 0..MAX_ROUNDS * schedule.steps().count() {
        let Some(step @ &Step { scope: Scope::Function(run), .. }) = schedule.next_on_function() else { break };
        function.is_dead_code_gone = schedule.is_dead_code_gone();
        let changes = match timer {
            Some(timer) => run_timed(*timer, step, run, &mut function),
            None => run(&mut function),
        };
        if !changes.is_empty() {
            has_changed = true;
            schedule.wake_after(step, changes);
            if cfg!(debug_assertions) {
                verify_body(module, function.body).map_err(broken_by(step.credited(context.pass)))?;
            }
            after_change(step, function.body)?;
        }
    }
    Ok((has_changed, schedule))
}

fn broken_by(pass: Pass) -> impl Fn(Error) -> Error {
    move |error| Error::internal(format!("{pass} broke the IR {error}"))
}

/// Runs a function step, and tells the timer. The share of a pass that is fused into it is found by running that pass
/// alone, on a copy.
fn run_timed(
    timer: &mut dyn FnMut(StepTime),
    step: &Step,
    run: OnFunction,
    function: &mut Function<'_, '_>,
) -> Changes {
    let (group, size) = (function.context.pass, |function: &Function<'_, '_>| function.body.inst_count());
    let (pass, mut share) = (step.credited(group), (Duration::ZERO, 0));
    if let Some((id, run_alone)) = step.fused.filter(|&(id, _)| group.has(id) && !pass.has(id)) {
        let mut copy = function.body.clone();
        let mut alone = Function::new(function.context, &mut copy);
        alone.dominators();
        let mut tell = |it: StepTime| {
            share = (it.time, it.removed);
            timer(it);
        };
        timed(&mut Some(&mut tell), (group.only(id), step.name), &mut alone, size, run_alone);
    }
    let mut tell =
        |it: StepTime| timer(StepTime { time: it.time.saturating_sub(share.0), removed: it.removed - share.1, ..it });
    timed(&mut Some(&mut tell), (pass, step.name), function, size, run)
}

/// Does `work` on `code`, whose instructions `size` counts, and tells the timer.
fn timed<C, T>(
    timer: &mut Timer<'_>,
    (pass, step): (Pass, &'static str),
    code: &mut C,
    size: impl Fn(&C) -> usize,
    work: impl FnOnce(&mut C) -> T,
) -> T {
    let Some(timer) = timer else { return work(code) };
    let (before, start, outcome) = (size(code), Instant::now(), work(code));
    timer(StepTime { pass, step, time: start.elapsed(), removed: before as i64 - size(code) as i64 });
    outcome
}

fn module_size(module: &Module<'_>) -> usize {
    module.bodies.iter().map(Body::inst_count).sum()
}
