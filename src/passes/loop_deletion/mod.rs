//! `loop-deletion`: a loop goes if it has no effect, must end, leaves to one place, and hands out nothing that
//! depends on it.

mod termination;

use super::function::Function;
use super::simplifycfg::{drop_stale_inputs, keep_blocks};
use crate::analysis::{LoopId, Loops, Target};
use crate::arena::List;
use crate::ir::{Block, Body, Editor, Effect, Groups, Table, Value};

/// How many times over the loops of a function may be searched in all. Only a deep nest needs more.
const SEARCHES: usize = 8;

/// The most instructions that are moved out of a loop so that it can go.
const MAX_HOISTED: usize = 32;

/// A loop that can go.
struct DeadLoop<'a> {
    id: LoopId,
    exit: Block,
    /// What is used after the loop and does not depend on it, operands first.
    hoisted: List<'a, Value>,
}

pub fn run(function: &mut Function<'_, '_>) -> bool {
    if function.body.block_count() == 1 {
        return false;
    }
    let (cfg, dominators, loops, target) = (function.cfg(), function.dominators(), function.loops(), function.target);
    let body = &*function.body;
    if loops.ids().len() == 0 || !loops.is_reducible() || !cfg.is_all_reachable() {
        return false;
    }
    // Inner loops come first, and spoil those around them.
    let mut is_idle = Table::filled(body.arena, true, loops.ids().len());
    let mut parents = None;
    for id in loops.ids() {
        let own = loops.members(id).iter().take_while(|&&block| loops.innermost(block) == Some(id));
        is_idle[id] = is_idle[id]
            && own.clone().all(|&block| has_no_effect(&target, body, block))
            && termination::must_end(
                &target,
                body,
                (cfg, dominators, loops),
                parents.get_or_insert_with(|| body.parent_blocks()),
                id,
            );
        if let Some(parent) = loops[id].parent.some() {
            is_idle[parent] &= is_idle[id];
        }
    }
    let Some(parents) = parents else { return false };
    if function.is_dead_code_gone && is_idle.items().contains(&true) {
        // With no dead code, a phi that no branch in such a loop depends on must be needed after it. This cheap test
        // rules out most loops.
        let steers = steering_values(body, loops, &parents);
        loops.ids().for_each(|id| is_idle[id] &= body.phis(loops[id].header).iter().all(|&phi| steers[phi]));
    }
    if !is_idle.items().contains(&true) {
        return false;
    }

    let is_covered = Table::filled(body.arena, false, loops.ids().len());
    let (escapes, is_hoisted) = (escapes(body, loops, &parents), body.side_table(false));
    let mut search = Search { target: &target, body, loops, escapes, parents, is_covered, is_hoisted };
    let (mut dead, mut budget) = (body.arena.list(), SEARCHES * body.block_count());
    // A loop that only a later dead one needs goes in the same sweep.
    for id in loops.last_to_first() {
        search.is_covered[id] = loops[id].parent.some().is_some_and(|parent| search.is_covered[parent]);
        if is_idle[id]
            && !search.is_covered[id]
            && let Some(left) = budget.checked_sub(loops.members(id).len())
        {
            budget = left;
            if let Some(found) = search.examine(id) {
                search.is_covered[id] = true;
                found.hoisted.iter().for_each(|&value| search.is_hoisted[value] = true);
                dead.push(found);
            }
        }
    }
    drop(search);
    if dead.is_empty() {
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

fn has_no_effect(target: &Target<'_, '_>, body: &Body<'_>, block: Block) -> bool {
    let (_, work) = body.insts(block).split_last().unwrap_or((&Value::NONE, &[]));
    work.iter()
        .all(|&inst| target.effects.of_inst(body, inst) <= Effect::Gradient || target.module.is_debug_inst(body, inst))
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

/// For each block in a loop, its values that are used outside its innermost loop, each with a user.
fn escapes<'a>(
    body: &Body<'a>,
    loops: &Loops<'a>,
    parents: &Table<'a, Value, Block>,
) -> Groups<'a, Block, (Value, Value)> {
    let mut is_in_loop = body.side_table(false);
    for block in body.blocks().filter(|&block| loops.depth(block) > 0) {
        body.insts(block).iter().for_each(|&inst| is_in_loop[inst] = true);
    }
    let mut found = body.arena.list();
    for block in body.blocks() {
        for &inst in body.insts(block) {
            for &operand in body.operands(inst).iter().filter(|&&operand| is_in_loop[operand]) {
                if loops.innermost(parents[operand]).is_some_and(|id| !loops.contains(id, block)) {
                    found.push((parents[operand], (operand, inst)));
                }
            }
        }
    }
    Groups::new(body.arena, body.block_count(), found.iter().copied())
}

struct Search<'r, 'a> {
    target: &'r Target<'r, 'a>,
    body: &'r Body<'a>,
    loops: &'r Loops<'a>,
    parents: Table<'a, Value, Block>,
    escapes: Groups<'a, Block, (Value, Value)>,
    /// The loops that go, and those inside them; and what is saved from them.
    is_covered: Table<'a, LoopId, bool>,
    is_hoisted: Table<'a, Value, bool>,
}

impl<'a> Search<'_, 'a> {
    fn examine(&self, id: LoopId) -> Option<DeadLoop<'a>> {
        let (body, loops, members) = (self.body, self.loops, self.loops.members(id));
        let mut hoisted = body.arena.list();
        let is_needed_by = |user: Value| {
            let goes =
                loops.innermost(self.parents[user]).is_some_and(|its| self.is_covered[its]) && !self.is_hoisted[user];
            !goes && !loops.contains(id, self.parents[user])
        };
        for &(value, _) in members.iter().flat_map(|&block| &self.escapes[block]).filter(|it| is_needed_by(it.1)) {
            self.hoist(id, value, &mut hoisted, &mut { MAX_HOISTED })?;
        }
        let mut exits = members.iter().flat_map(|&block| body.successors(block)).filter(|&&to| !loops.contains(id, to));
        let &exit = exits.next()?;
        let is_same_on_all_exits = |&phi: &Value| {
            let mut inputs = body.incoming(phi).filter(|&(from, _)| loops.contains(id, from)).map(|(_, input)| input);
            inputs.next().is_none_or(|first| inputs.all(|input| input == first))
        };
        (exits.all(|&to| to == exit) && body.phis(exit).iter().all(is_same_on_all_exits)).then_some(DeadLoop {
            id,
            exit,
            hoisted,
        })
    }

    /// Lists `value`, after its operands, if it can be computed before the loop.
    fn hoist(&self, id: LoopId, value: Value, hoisted: &mut List<'a, Value>, budget: &mut usize) -> Option<()> {
        let is_inside = self.parents[value].some().is_some_and(|home| self.loops.contains(id, home));
        if is_inside && !hoisted.contains(&value) {
            *budget = budget.checked_sub(1)?;
            (hoisted.len() < MAX_HOISTED && self.target.effects.is_speculatable(self.body, value)).then_some(())?;
            self.body.operands(value).iter().try_for_each(|&operand| self.hoist(id, operand, hoisted, budget))?;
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
