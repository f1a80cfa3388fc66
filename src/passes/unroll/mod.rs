//! `loop-unroll`: replaces a loop whose trip count is known by a copy of its body for each iteration.
//!
//! Inner loops go first. The loop around one that has been unrolled waits for the next round, when the copies have been
//! simplified and its size is known. `safety` says which loops may be unrolled, `size` what that would cost, and `copy`
//! does it. Folding the copies is left to the other steps.

mod arrays;
mod copy;
mod safety;
mod size;

use std::cell::LazyCell;

use super::function::Function;
use super::list::PassId;
use super::simplifycfg::{self, Pinned, Verdict};
use crate::analysis::{Induction, LoopId, Range, TripCount};
use crate::arena::List;
use crate::ir::{Block, Op, Table, Value};

/// A function may grow by this many budgets in all.
const BUDGETS_PER_FUNCTION: usize = 4;

/// The most iterations with no budget. Each instruction of the budget allows one more.
const FREE_TRIPS: usize = 32;

/// A loop with more levels of loops inside it stays, so that a deep nest is not scanned once for each level.
const MAX_HEIGHT: u32 = 6;

/// How one loop is unrolled.
struct Plan<'a> {
    id: LoopId,
    /// The block of the exit test that bounds the loop.
    test: Block,
    /// For each iteration, where that test leads, if that is known. The last leads out of the loop.
    decisions: List<'a, Option<Block>>,
    /// The values of the loop that are used after it, each with a user, sorted.
    escapes: List<'a, (Value, Value)>,
    /// How many instructions it is expected to add.
    growth: usize,
}

pub fn run(function: &mut Function<'_, '_>) -> bool {
    let body = &*function.body;
    if body.block_count() == 1 || body.rows_of(Op::BlockAddress).next().is_some() || function.loops().ids().len() == 0 {
        return false;
    }
    let (once, mut plans) = choose(function);
    // A loop that runs once needs no copy: its test only ever leads out.
    if simplifycfg::prune_edges(function, &once) {
        return true;
    }
    if !plans.is_empty() {
        // A structurizer may fail on these shapes if they change at all.
        let (loops, pinned) = (function.loops(), Pinned::of(function));
        plans.retain(|plan| !loops.members(plan.id).iter().any(|&block| pinned.contains(block)));
    }
    // Unreachable blocks may name the loop's blocks and values, so they must be free to go.
    if plans.is_empty() || !function.cfg().is_all_reachable() && !super::legalize::allows_flow(function) {
        return false;
    }
    function.unrolled += plans.iter().map(|plan| plan.growth).sum::<usize>();
    copy::unroll(function, &plans);
    true
}

/// The exit tests of the loops that run once, and the plans for others. None of these loops holds another.
fn choose<'a>(function: &mut Function<'_, 'a>) -> (List<'a, Verdict<'a>>, List<'a, Plan<'a>>) {
    let (cfg, dominators, loops) = (function.cfg(), function.dominators(), function.loops());
    let (context, target, body) = (function.context, &function.target, &*function.body);
    let budget = usize::from(context.pass.options.unroll_budget);
    let parents = LazyCell::new(|| body.parent_blocks());
    let escapes = LazyCell::new(|| loops.escapes(body, cfg, &parents, |_| true));
    let indexing_loops = LazyCell::new(|| arrays::indexing_loops(target.effects, body, loops, &parents));
    let is_skipped = LazyCell::new(|| simplifycfg::skipped_blocks(body, cfg, loops));
    let (mut once, mut plans, mut growth) = (body.arena.list(), body.arena.list(), 0);
    let mut heights = Table::filled(body.arena, 0, loops.ids().len());
    for id in loops.ids() {
        let induction = Induction { target, body, cfg, dominators, loops, id };
        let budget = budget.min((BUDGETS_PER_FUNCTION * budget).saturating_sub(function.unrolled + growth));
        let mut try_to_unroll = || {
            (!safety::is_forbidden(induction)).then_some(())?;
            let trips @ TripCount { count, test, exit: (tested, _) } = induction.trip_count(FREE_TRIPS + budget)?;
            safety::keeps_structure(context, induction, trips).then_some(())?;
            (!target.platform.needs_structured_flow || !is_skipped[induction.header()]).then_some(())?;
            if count == 1 {
                let ty = target.module.types.scalar(body.ty(body.operand(body.terminator(test), 0)))?;
                once.push(Verdict::within(test, Range::exactly(ty, tested)));
                return Some(());
            }
            let is_promotable = |slot| context.pass.has(PassId::Sroa) && indexing_loops.get(&slot) == Some(&id);
            let estimate = size::estimate(induction, trips, budget, &is_promotable)?;
            safety::can_be_copied(induction).then_some(())?;
            let own = loops.members(id).iter().flat_map(|&block| &escapes[block]).copied();
            let mut escapes = body.arena.collect(own.filter(|&(_, user)| !induction.contains(parents[user])));
            escapes.sort_unstable();
            escapes.dedup();
            let mut plan = Plan { id, test, decisions: estimate.decisions, escapes, growth: 0 };
            plan.growth = (estimate.size + safety::new_phis(induction, &plan)?).saturating_sub(estimate.size_before);
            (plan.growth <= budget).then_some(())?;
            growth += plan.growth;
            plans.push(plan);
            Some(())
        };
        if heights[id] <= MAX_HEIGHT && loops[id].is_reducible && try_to_unroll().is_some() {
            // This makes the loops around it wait.
            heights[id] = MAX_HEIGHT;
        }
        if let Some(parent) = loops[id].parent.some() {
            heights[parent] = heights[parent].max(heights[id] + 1);
        }
    }
    (once, plans)
}
