//! Makes the copies, and chains them.
//!
//! The loop itself stays as the first iteration. Each copy's back edges go to the next copy's header, whose phis take
//! their inputs from there. A value that is used after the loop now has a definition in each copy. It is passed through
//! a stack slot while the copies are made, and SSA construction then finds the phis that it needs.

use super::Plan;
use crate::analysis::Loops;
use crate::arena::List;
use crate::ir::{Block, Body, CloneMap, Module, Op, Row, Table, TypeId, Value};
use crate::passes::function::Function;
use crate::passes::placement::Variable;
use crate::passes::simplifycfg::drop_stale_inputs;
use crate::passes::ssa;

pub fn unroll<'a>(function: &mut Function<'_, 'a>, plans: &[Plan<'a>]) {
    let (loops, module) = (function.loops(), function.context.module);
    let slots = demote_escapes(function.body, loops, plans);
    plans.iter().for_each(|plan| chain_copies(module, function.body, loops, plan));
    let cfg = function.cfg();
    drop_stale_inputs(function.body, cfg);
    // Some readers want each value defined before it is used.
    function.body.reorder_blocks(cfg.order());
    if !slots.is_empty() {
        promote(function, &slots);
    }
}

/// Gives each escaping value a slot, which is stored where the value is defined and loaded where it is used. The slots
/// stand in no block, and are sorted.
fn demote_escapes<'a>(body: &mut Body<'a>, loops: &Loops<'_>, plans: &[Plan<'_>]) -> List<'a, Value> {
    let (mut slots, mut body) = (body.arena.list(), body.edit());
    for plan in plans {
        for uses in plan.escapes.chunk_by(|one, next| one.0 == next.0) {
            let (value, mut slot) = (uses[0].0, None);
            let ty = body.ty(value);
            for &(_, user) in uses {
                for index in 0..body.operands(user).len() {
                    // A phi uses its input at the end of the block that it comes from.
                    let from = (body.op(user) == Op::Phi).then(|| body.targets(user)[index]);
                    if body.operand(user, index) == value && !from.is_some_and(|from| loops.contains(plan.id, from)) {
                        let slot = *slot.get_or_insert_with(|| body.add(Row::new(Op::Alloca, ty), &[]));
                        let anchor = from.map_or(user, |from| body.terminator(from));
                        body.operands_mut(user)[index] = body.before(anchor).load(ty, slot);
                    }
                }
            }
            if let Some(slot) = slot {
                body.insert_after(value, Row::new(Op::Store, TypeId::VOID), &[slot, value]);
                slots.push(slot);
            }
        }
    }
    slots
}

/// Undoes [`demote_escapes`].
fn promote(function: &mut Function<'_, '_>, slots: &[Value]) {
    let body = &mut *function.body;
    let mut variable_of = body.side_table(Variable::NONE);
    for access in body.rows_of(Op::Load).chain(body.rows_of(Op::Store)) {
        if let Ok(position) = slots.binary_search(&body.operand(access, 0)) {
            variable_of[access] = Variable(position as u32);
        }
    }
    let types: Table<'_, Variable, TypeId> = body.arena.collect(slots.iter().map(|&slot| body.ty(slot))).into();
    ssa::promote(function, types, &variable_of);
    let mut editor = function.body.edit();
    slots.iter().for_each(|&slot| editor.remove(slot));
}

fn chain_copies<'a>(module: &Module<'_>, body: &mut Body<'a>, loops: &Loops<'_>, plan: &Plan<'_>) {
    let (arena, members, header) = (body.arena, loops.members(plan.id), loops[plan.id].header);
    let is_member = |block| loops.contains(plan.id, block);
    let latches = arena.collect(members.iter().copied().filter(|&block| body.successors(block).contains(&header)));
    for block in loops.own_blocks(plan.id).chain(latches.iter().copied()) {
        let branch = body.terminator(block);
        let kept = body.attachments(branch).iter().copied().filter(|it| module.metadata.kinds[it.kind] != b"llvm.loop");
        if !body.attachments(branch).is_empty() {
            body.notes_mut(branch).attachments = arena.collect(kept).leak();
        }
    }
    let mut exits = arena.collect(members.iter().flat_map(|&block| body.successors(block)).copied());
    exits.retain(|&to| !is_member(to));
    exits.sort_unstable();
    exits.dedup();

    let mut copies = arena.collect(plan.decisions.iter().map(|_| CloneMap::new(arena)));
    copies[1..].iter_mut().for_each(|copy| body.clone_blocks(members, copy));

    let mut edges = Edges { sources: arena.list(), inputs: arena.list() };
    for phi in arena.collect(exits.iter().flat_map(|&exit| body.phis(exit)).copied()) {
        edges.add(body, phi, &copies[0], |_| true);
        copies[1..].iter().for_each(|copy| edges.add(body, phi, copy, is_member));
        edges.give_to(body, phi);
    }
    for phi in arena.collect(body.phis(header).iter().copied()) {
        for pair in copies.windows(2) {
            edges.add(body, phi, &pair[0], is_member);
            edges.give_to(body, pair[1].value(phi));
        }
        body.retain_incoming(phi, |from| !is_member(from));
    }
    for (index, (copy, decision)) in copies.iter().zip(&plan.decisions).enumerate() {
        if let Some(to) = *decision {
            let test = body.terminator(copy.block(plan.test));
            body.make_jump(test, copy.block(to));
            if !body.attachments(test).is_empty() {
                body.notes_mut(test).attachments = &[];
            }
        }
        // The last copy's latches can no longer be reached, or no longer lead back.
        let Some(next) = copies.get(index + 1) else { break };
        for &latch in &latches {
            let (branch, back) = (body.terminator(copy.block(latch)), copy.block(header));
            body.targets_mut(branch).iter_mut().filter(|to| **to == back).for_each(|to| *to = next.block(header));
        }
    }
}

/// The incoming edges of a phi, while they are gathered.
struct Edges<'a> {
    sources: List<'a, Block>,
    inputs: List<'a, Value>,
}

impl Edges<'_> {
    /// Adds the edges of `phi` that come from a block that `is_wanted` accepts, as they are in `copy`.
    fn add(&mut self, body: &Body<'_>, phi: Value, copy: &CloneMap<'_>, is_wanted: impl Fn(Block) -> bool) {
        for (from, input) in body.incoming(phi).filter(|&(from, _)| is_wanted(from)) {
            self.sources.push(copy.block(from));
            self.inputs.push(copy.value(input));
        }
    }

    fn give_to(&mut self, body: &mut Body<'_>, phi: Value) {
        body.set_edges(phi, &self.inputs, &self.sources);
        self.sources.clear();
        self.inputs.clear();
    }
}
