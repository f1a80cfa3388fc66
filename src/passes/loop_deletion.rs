//! `loop-deletion`: a loop goes if it has no effect, must end, leaves to one place, and hands out nothing that
//! depends on it.
//!
//! Nearly every loop is alive, so the cheapest tests come first, and those that scan the whole function last.

use std::cell::LazyCell;

use super::function::{Context, Function};
use super::legalize::allows_flow;
use super::simplifycfg::{drop_stale_inputs, keep_blocks};
use crate::analysis::{Escapes, Induction, LoopId, Loops, Memory, Place, Ranges, Survey};
use crate::arena::List;
use crate::dxil::ResourceClass;
use crate::ir::{Block, Body, Editor, Effect, Op, Table, Value};

/// How many times over the loops of a function may be searched in all. Only a deep nest needs more.
const SEARCHES: usize = 8;

/// The most instructions that are moved out of a loop so that it can go.
const MAX_HOISTED: usize = 64;

/// A loop that can go.
struct DeadLoop<'a> {
    id: LoopId,
    exit: Block,
    /// What is used after the loop and does not depend on it, operands first.
    hoisted: List<'a, Value>,
}

pub fn run(function: &mut Function<'_, '_>) -> bool {
    let body = &*function.body;
    if body.block_count() == 1 || body.rows_of(Op::BlockAddress).next().is_some() || function.loops().ids().len() == 0 {
        return false;
    }
    let (loops, dead) = (function.loops(), find_dead_loops(function));
    // Unreachable blocks may name the loop's blocks and values, so they must be free to go with it.
    if dead.is_empty() || !function.cfg().is_all_reachable() && !allows_flow(function) {
        return false;
    }
    let mut editor = function.body.edit();
    dead.iter().for_each(|dead| delete(&mut editor, loops, dead));
    editor.finish();
    let cfg = function.cfg();
    drop_stale_inputs(function.body, cfg);
    keep_blocks(function.body, |block| cfg.is_reachable(block));
    true
}

fn find_dead_loops<'a>(function: &mut Function<'_, 'a>) -> List<'a, DeadLoop<'a>> {
    let (cfg, dominators, loops) = (function.cfg(), function.dominators(), function.loops());
    let (context, target, body) = (function.context, &function.target, &*function.body);
    let induction = |id| Induction { target, body, cfg, dominators, loops, id };
    let mut dead = body.arena.list();

    let mut is_idle = Table::filled(body.arena, true, loops.ids().len());
    if !retain(loops, &mut is_idle, |id| {
        loops[id].is_reducible && loops.own_blocks(id).all(|block| has_no_effect(context, body, block))
    }) {
        return dead;
    }
    let parents = body.parent_blocks();
    let steers = steering_values(body, loops, &parents);
    if function.is_dead_code_gone {
        // With no dead code, a phi that no branch in such a loop depends on must be needed after it.
        let is_only_steered = |id| body.phis(loops[id].header).iter().all(|&phi| steers[phi]);
        loops.ids().for_each(|id| is_idle[id] &= is_only_steered(id));
    }
    if !retain(loops, &mut is_idle, |id| {
        let mut insts = loops.own_blocks(id).flat_map(|block| body.insts(block));
        !insts.any(|&inst| steers[inst] && reads_shared_memory(context, body, inst))
    }) {
        return dead;
    }

    let survey = LazyCell::new(|| Survey::of(target, body, cfg));
    let mut ranges = LazyCell::new(|| Ranges::of(target, body, cfg, dominators, &survey));
    let mut proofs = Table::filled(body.arena, None, loops.ids().len());
    // A proof may have to run thousands of iterations, so it is the last thing asked.
    let mut must_end = |id: LoopId| {
        let mut range_at = |value, block| ranges.at(value, Place::In(block));
        *proofs[id].get_or_insert_with(|| induction(id).must_end(&parents, &mut range_at))
    };

    let is_covered = Table::filled(body.arena, false, loops.ids().len());
    let (escapes, is_hoisted) = (loops.escapes(body, cfg, &parents, |id| is_idle[id]), body.side_table(false));
    let mut search = Search { context, body, loops, escapes, parents: &parents, is_covered, is_hoisted };
    let mut budget = SEARCHES * body.block_count();
    // A loop that only a later dead one needs goes in the same run.
    for id in loops.last_to_first() {
        search.is_covered[id] = loops[id].parent.some().is_some_and(|parent| search.is_covered[parent]);
        if is_idle[id]
            && !search.is_covered[id]
            && let Some(left) = budget.checked_sub(loops.members(id).len())
        {
            budget = left;
            if let Some(exit) = only_exit(induction(id))
                && let Some(hoisted) = search.hoist_escapes(id)
                && loops.members(id).iter().filter_map(|&block| loops.innermost(block)).all(&mut must_end)
            {
                search.is_covered[id] = true;
                hoisted.iter().for_each(|&value| search.is_hoisted[value] = true);
                dead.push(DeadLoop { id, exit, hoisted });
            }
        }
    }
    dead
}

/// Keeps in `is_idle` the loops that `keeps` accepts, if their inner loops are kept too. Says whether any is left.
fn retain(loops: &Loops<'_>, is_idle: &mut Table<'_, LoopId, bool>, mut keeps: impl FnMut(LoopId) -> bool) -> bool {
    for id in loops.ids() {
        is_idle[id] = is_idle[id] && keeps(id);
        if let Some(parent) = loops[id].parent.some() {
            is_idle[parent] &= is_idle[id];
        }
    }
    is_idle.items().contains(&true)
}

fn has_no_effect(context: &Context<'_, '_>, body: &Body<'_>, block: Block) -> bool {
    let (_, work) = body.insts(block).split_last().unwrap_or((&Value::NONE, &[]));
    work.iter()
        .all(|&inst| context.effects.of_inst(body, inst).is_removable() || context.module.is_debug_inst(body, inst))
}

/// Whether `inst` reads what another thread may write. A loop whose branches depend on that may be waiting for it.
fn reads_shared_memory(context: &Context<'_, '_>, body: &Body<'_>, inst: Value) -> bool {
    match context.effects.of_inst(body, inst) {
        Effect::Resource => context.resource(body, inst).is_none_or(|it| it.class == ResourceClass::Uav),
        Effect::Reads => {
            body.op(inst) != Op::Load || context.effects.memory(body, body.operand(inst, 0)) == Memory::Shared
        }
        _ => false,
    }
}

/// The values in loops that a branch in a loop depends on.
fn steering_values<'a>(
    body: &Body<'a>,
    loops: &Loops<'a>,
    parents: &Table<'a, Value, Block>,
) -> Table<'a, Value, bool> {
    let mut steers = body.side_table(false);
    let mut waiting =
        body.arena.collect(body.blocks().filter(|&block| loops.depth(block) > 0).map(|block| body.terminator(block)));
    while let Some(inst) = waiting.pop() {
        let is_in_loop = |&&operand: &&Value| parents[operand].some().is_some_and(|home| loops.depth(home) > 0);
        let operands = body.operands(inst).iter().filter(is_in_loop);
        waiting.extend(operands.filter(|&&operand| !std::mem::replace(&mut steers[operand], true)));
    }
    steers
}

/// One of the loop's exits, if they all lead to the same block and bring its phis the same values. An exit may pass
/// through an empty block of its own, as structured control flow has them.
fn only_exit(induction: Induction<'_, '_>) -> Option<Block> {
    let Induction { body, cfg, loops, id, .. } = induction;
    let (_, first) = loops.exits(body, id).next()?;
    let is_one_block = loops.exits(body, id).all(|(_, to)| to == first);
    let is_passage = |block| {
        !is_one_block
            && matches!((body.insts(block), body.successors(block)), ([_], [_]))
            && matches!(*cfg.predecessors(block), [from] if induction.contains(from))
    };
    let end_of = |to| if is_passage(to) { body.successors(to)[0] } else { to };
    let is_same_on_all_exits = |&phi: &Value| {
        let mut inputs = body.incoming(phi).filter(|it| induction.contains(it.0) || is_passage(it.0)).map(|it| it.1);
        inputs.next().is_none_or(|first| inputs.all(|input| input == first))
    };
    let end = end_of(first);
    (loops.exits(body, id).all(|(_, to)| end_of(to) == end) && body.phis(end).iter().all(is_same_on_all_exits))
        .then_some(first)
}

struct Search<'r, 'a> {
    context: &'r Context<'r, 'a>,
    body: &'r Body<'a>,
    loops: &'r Loops<'a>,
    parents: &'r Table<'a, Value, Block>,
    escapes: Escapes<'a>,
    /// The loops that go, and those inside them; and what is saved from them.
    is_covered: Table<'a, LoopId, bool>,
    is_hoisted: Table<'a, Value, bool>,
}

impl<'a> Search<'_, 'a> {
    /// What must be computed in place of the loop, if all that it hands out can be.
    fn hoist_escapes(&self, id: LoopId) -> Option<List<'a, Value>> {
        let (loops, mut hoisted) = (self.loops, self.body.arena.list());
        let is_needed_by = |user: Value| {
            let goes =
                loops.innermost(self.parents[user]).is_some_and(|its| self.is_covered[its]) && !self.is_hoisted[user];
            !goes && !loops.contains(id, self.parents[user])
        };
        let escapes = loops.members(id).iter().flat_map(|&block| &self.escapes[block]);
        for &(value, _) in escapes.filter(|it| is_needed_by(it.1)) {
            self.hoist(id, value, &mut hoisted, &mut { MAX_HOISTED })?;
        }
        Some(hoisted)
    }

    /// Lists `value`, after its operands, if it is the same in every iteration.
    ///
    /// A value that is used after the loop was computed on every way out. So this speculates nothing, and a division
    /// or a load may move too.
    fn hoist(&self, id: LoopId, value: Value, hoisted: &mut List<'a, Value>, budget: &mut usize) -> Option<()> {
        let (context, body) = (self.context, self.body);
        let is_inside = self.parents[value].some().is_some_and(|home| self.loops.contains(id, home));
        if is_inside && !hoisted.contains(&value) {
            *budget = budget.checked_sub(1)?;
            let can_move = !matches!(body.op(value), Op::Phi | Op::Alloca)
                && !context.is_convergent(body, value)
                && !reads_shared_memory(context, body, value);
            (hoisted.len() < MAX_HOISTED && can_move).then_some(())?;
            body.operands(value).iter().try_for_each(|&operand| self.hoist(id, operand, hoisted, budget))?;
            hoisted.push(value);
        }
        Some(())
    }
}

/// Leaves the header as a block that computes what was hoisted and jumps to the exit.
fn delete(body: &mut Editor<'_, '_>, loops: &Loops<'_>, dead: &DeadLoop<'_>) {
    let header = loops[dead.id].header;
    for &block in loops.members(dead.id) {
        for inst in body.take_insts(block).into_iter().filter(|inst| !dead.hoisted.contains(inst)) {
            body.remove(inst);
        }
        body.append_jump(block, if block == header { dead.exit } else { block });
    }
    body.prepend(header, dead.hoisted.iter().copied());
    for index in 0..body.phis(dead.exit).len() {
        let phi = body.insts(dead.exit)[index];
        body.targets_mut(phi).iter_mut().filter(|from| loops.contains(dead.id, **from)).for_each(|from| *from = header);
    }
}
