//! Turns variables into SSA values. Registers and stack slots both come here.
//!
//! Phis go on the iterated dominance frontier of a variable's stores, and one walk of the dominator tree connects
//! loads to stores. A variable may be stored as a float and loaded as an integer, or the reverse.

use super::function::{Context, Function};
use crate::analysis::{Cfg, Dominators};
use crate::arena::List;
use crate::ir::{Block, Body, Editor, Groups, Op, Row, Table, TypeId, Value, define_id};

define_id! {
    /// A register, or a part of a stack slot.
    pub Variable
}

/// Replaces the loads and removes the stores that `variable_of` gives a variable. A store has no result, and what it
/// stores is its second operand. Phis get the types in `types`.
pub fn promote<'a>(
    function: &mut Function<'_, 'a>,
    types: &Table<'a, Variable, TypeId>,
    variable_of: &Table<'a, Value, Variable>,
) {
    let (cfg, dominators) = (function.cfg(), function.dominators());
    let (context, mut body) = (function.context, function.body.edit());
    let (arena, first_phi) = (body.arena, body.count());
    let placed = place_phis(&mut body, cfg, dominators, types, variable_of);
    let phis = Groups::new(arena, body.block_count(), placed.iter().copied());
    let mut renamer = Renamer {
        current: Table::filled(arena, Value::NONE, types.len()),
        undo: arena.list(),
        needed: arena.list(),
        new_phis: first_phi as u32..body.count() as u32,
        body,
        context,
    };

    let mut marks = arena.list();
    let mut last_source = renamer.body.block_table(Block::NONE);
    for &block in dominators.preorder() {
        if let Some(&mark) = marks.get(dominators.depth(block) as usize) {
            renamer.undo.drain(mark..).rev().for_each(|(variable, value)| renamer.current[variable] = value);
            marks.truncate(dominators.depth(block) as usize);
        }
        marks.push(renamer.undo.len());
        phis[block].iter().for_each(|&(variable, phi)| renamer.set(variable, phi));
        renamer.rename(block, variable_of);
        for index in 0..renamer.body.successors(block).len() {
            let next = renamer.body.successors(block)[index];
            if !phis[next].is_empty() && std::mem::replace(&mut last_source[next], block) != block {
                renamer.connect(block, cfg.predecessors(next), &phis[next]);
            }
        }
    }
    for block in renamer.body.blocks().filter(|&block| !cfg.is_reachable(block)) {
        renamer.undo.drain(..).rev().for_each(|(variable, value)| renamer.current[variable] = value);
        renamer.rename(block, variable_of);
    }
    renamer.keep_needed_phis(&phis);
}

/// Makes the rows of the phis that variables may need, with `undef` on every edge.
fn place_phis<'a>(
    body: &mut Body<'a>,
    cfg: &Cfg<'a>,
    dominators: &Dominators<'a>,
    types: &Table<'a, Variable, TypeId>,
    variable_of: &Table<'a, Value, Variable>,
) -> List<'a, (Block, (Variable, Value))> {
    let arena = body.arena;
    let mut placed = arena.list();
    if body.block_count() == 1 {
        return placed;
    }
    let mut last_stored_in = Table::filled(arena, Block::NONE, types.len());
    let mut crosses_blocks = Table::filled(arena, false, types.len());
    let mut stores = arena.list();
    for &block in cfg.order() {
        for &inst in body.insts(block) {
            let Some(variable) = variable_of[inst].some().filter(|&it| last_stored_in[it] != block) else { continue };
            if body.ty(inst) == TypeId::VOID {
                last_stored_in[variable] = block;
                stores.push((variable, block));
            } else {
                crosses_blocks[variable] = true;
            }
        }
    }
    let stores = Groups::new(arena, types.len(), stores.iter().copied());
    let frontiers = frontiers(body, cfg, dominators);

    let (mut has_phi_for, mut waiting, mut inputs) = (body.block_table(Variable::NONE), arena.list(), arena.list());
    for variable in types.ids().filter(|&variable| crosses_blocks[variable]) {
        waiting.extend_from_slice(&stores[variable]);
        while let Some(block) = waiting.pop() {
            for &join in &frontiers[block] {
                if std::mem::replace(&mut has_phi_for[join], variable) != variable {
                    inputs.clear();
                    inputs.resize(cfg.predecessors(join).len(), body.undef(types[variable]));
                    let row = Row::new(Op::Phi, types[variable]).with(body.add_targets(cfg.predecessors(join)));
                    placed.push((join, (variable, body.add(row, &inputs))));
                    waiting.push(join);
                }
            }
        }
    }
    placed
}

/// For each block, enough of its dominance frontier to reach all of the iterated one. A block in a loop has the
/// loop's header in its frontier, so what lies beyond the loop is listed for the header alone. That keeps the size
/// linear in deep nests.
fn frontiers<'a>(body: &Body<'a>, cfg: &Cfg<'a>, dominators: &Dominators<'a>) -> Groups<'a, Block, Block> {
    let mut pairs = body.arena.list();
    let (mut last_join, mut header_of) = (body.block_table(Block::NONE), body.block_table(Block::NONE));
    for &join in cfg.order().iter().rev().filter(|&&join| cfg.predecessors(join).len() > 1) {
        let top = dominators.depth(join);
        for &from in cfg.predecessors(join).iter().filter(|&&from| cfg.is_reachable(from)) {
            let is_back_edge = dominators.dominates(join, from);
            let mut block = from;
            while dominators.depth(block) >= top && std::mem::replace(&mut last_join[block], join) != join {
                if let Some(header) = header_of[block].some().filter(|&header| dominators.depth(header) >= top) {
                    block = header;
                    continue;
                }
                pairs.push((block, join));
                if is_back_edge && block != join {
                    header_of[block] = join;
                }
                block = dominators.parent(block).unwrap_or(Block::ENTRY);
            }
        }
    }
    Groups::new(body.arena, body.block_count(), pairs.iter().copied())
}

struct Renamer<'r, 'a> {
    body: Editor<'r, 'a>,
    context: &'r Context<'r, 'a>,
    /// What each variable holds, in the type that it was stored as; `NONE` if nothing was.
    current: Table<'a, Variable, Value>,
    undo: List<'a, (Variable, Value)>,
    /// The new phis that loads were given.
    needed: List<'a, Value>,
    /// The rows of the new phis, and of the `undef`s that were made for them.
    new_phis: std::ops::Range<u32>,
}

impl Renamer<'_, '_> {
    #[inline]
    fn set(&mut self, variable: Variable, value: Value) {
        self.undo.push((variable, std::mem::replace(&mut self.current[variable], value)));
    }

    fn rename(&mut self, block: Block, variable_of: &Table<'_, Value, Variable>) {
        for index in 0..self.body.insts(block).len() {
            let inst = self.body.insts(block)[index];
            let Some(variable) = variable_of[inst].some() else { continue };
            let body = &mut self.body;
            let ty = body.ty(inst);
            if ty == TypeId::VOID {
                let stored = body.operand(inst, 1);
                let stored = body.resolve(stored);
                let stored = if body.is_undefined(stored) { Value::NONE } else { stored };
                body.remove(inst);
                self.set(variable, stored);
                continue;
            }
            let Some(held) = self.current[variable].some() else {
                let undef = body.undef(ty);
                let undefined = self.context.usable(body, undef);
                body.replace(inst, undefined);
                continue;
            };
            if self.new_phis.contains(&held.0) {
                self.needed.push(held);
            }
            match without_cast(body, held, ty) {
                Some(same) => body.replace(inst, same),
                None => body.rewrite(inst, Row::new(Op::Bitcast, ty), &[held]),
            }
        }
    }

    /// Fills in the edges from `block`, one of `sources`, to `phis`. The types may not match yet.
    fn connect(&mut self, block: Block, sources: &[Block], phis: &[(Variable, Value)]) {
        let edges = sources.partition_point(|&from| from < block)..sources.partition_point(|&from| from <= block);
        for &(variable, phi) in phis {
            if let Some(held) = self.current[variable].some() {
                self.body.operands_mut(phi)[edges.clone()].fill(held);
            }
        }
    }

    /// Puts the phis that a load depends on in their blocks, with casts for their inputs, and drops the others.
    fn keep_needed_phis(mut self, phis: &Groups<'_, Block, (Variable, Value)>) {
        let body = &mut self.body;
        let mut is_needed = body.arena.filled(false, self.new_phis.len());
        let position = |phi: Value| (phi.0 - self.new_phis.start) as usize;
        while let Some(phi) = self.needed.pop() {
            if std::mem::replace(&mut is_needed[position(phi)], true) {
                continue;
            }
            self.needed.extend(body.operands(phi).iter().filter(|input| self.new_phis.contains(&input.0)));
            let ty = body.ty(phi);
            for index in 0..body.operands(phi).len() {
                let (from, input) = (body.targets(phi)[index], body.operand(phi, index));
                body.operands_mut(phi)[index] = match without_cast(body, input, ty) {
                    Some(same) => same,
                    None if index > 0 && body.targets(phi)[index - 1] == from => body.operand(phi, index - 1),
                    None => {
                        let end = body.terminator(from);
                        body.before(end).cast(Op::Bitcast, input, ty)
                    }
                };
            }
        }
        for block in body.blocks().filter(|&block| !phis[block].is_empty()) {
            let all = phis[block].iter().map(|&(_, phi)| phi);
            all.clone().filter(|&phi| !is_needed[position(phi)]).for_each(|phi| body.remove(phi));
            body.prepend(block, all);
        }
    }
}

/// `value` as `ty`, which is its own type or that type's twin, if that takes no new instruction.
#[inline]
pub fn without_cast(body: &mut Body<'_>, value: Value, ty: TypeId) -> Option<Value> {
    match body.op(value) {
        _ if body.ty(value) == ty => Some(value),
        Op::Scalar | Op::Undef | Op::Poison => {
            let row = Row { ty, ..body.row(value) };
            Some(body.constant(row, &[]))
        }
        _ => None,
    }
}
