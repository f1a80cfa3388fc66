//! SSA construction: turns variables into values. Registers and stack slots both come here.
//!
//! A variable is written by stores and read by loads. Each load is replaced by the value that was stored last, and
//! where two paths that stored different values meet, a phi picks between them:
//!
//! ```text
//! entry:  store r0, %a                 entry:
//!         br %c, then, join                    br %c, then, join
//! then:   store r0, %b          =>     then:
//!         br join                              br join
//! join:   %x = load r0                 join:   %x = phi [%a, entry], [%b, then]
//! ```
//!
//! This is the algorithm of Cytron and others, in three parts:
//!
//! 1. **Placing** ([`super::placement`]). A variable may need a phi wherever a block that stores it stops dominating:
//!    on the iterated dominance frontier of its stores. Those phis are made without inputs.
//! 2. **Renaming.** One walk of the dominator tree keeps the current value of each variable, and undoes a block's
//!    stores when it leaves the block's subtree. A load gets the current value. Each change is also logged with the
//!    walk's position.
//! 3. **Filling in.** Only the phis that a load depends on get inputs, by a binary search of that log. Most placed phis
//!    are never needed, and N of them at a join of N edges would cost N squared.
//!
//! Registers have no type, so a variable may be stored as a float and loaded as an integer, or the reverse. That
//! becomes a bitcast here, and `retype` then removes as many as it can.

use super::function::{Context, Function};
use super::integers::is_unsafe_as_float;
use super::placement::{Variable, place_phis};
use crate::analysis::{Cfg, Dominators};
use crate::arena::List;
use crate::ir::{Block, Body, Editor, Groups, Op, Row, Table, TypeId, Value};

/// Replaces the loads and removes the stores that `variable_of` gives a variable. A store has no result, and what it
/// stores is its second operand. Phis get the types in `types`.
pub fn promote<'a>(
    function: &mut Function<'_, 'a>,
    mut types: Table<'a, Variable, TypeId>,
    variable_of: &Table<'a, Value, Variable>,
) {
    let (cfg, dominators) = (function.cfg(), function.dominators());
    if function.must_keep_integers() {
        prefer_integers(function.body, &mut types, variable_of);
    }
    let (context, mut body) = (function.context, function.body.edit());
    let (arena, first_phi) = (body.arena, body.count() as u32);
    let placed = place_phis(&body, cfg, dominators, types.len(), variable_of);
    let mut has_phis = Table::filled(arena, false, types.len());
    for &(_, variable) in &placed {
        body.add(Row::new(Op::Phi, types[variable]), &[]);
        has_phis[variable] = true;
    }
    let phis = Groups::new(arena, body.block_count(), (first_phi..).zip(&placed).map(|(id, it)| (it.0, Value(id))));
    let mut renamer = Renamer {
        current: Table::filled(arena, (Value::NONE, Block::NONE), types.len()),
        undo: arena.list(),
        log: arena.list(),
        needed: arena.list(),
        placed: &placed,
        first_phi,
        has_phis,
        body,
        context,
    };

    let mut marks = arena.list();
    for (position, &block) in (0..).zip(dominators.preorder()) {
        if let Some(&mark) = marks.get(dominators.depth(block) as usize) {
            renamer.log_since(mark, position, |undone, _| undone);
            renamer.undo_to(mark);
            marks.truncate(dominators.depth(block) as usize);
        }
        let mark = renamer.undo.len();
        marks.push(mark);
        phis[block].iter().for_each(|&phi| renamer.set(placed[(phi.0 - first_phi) as usize].1, phi, block));
        renamer.rename(block, variable_of);
        renamer.log_since(mark, position, |_, current| current);
    }
    for block in renamer.body.blocks().filter(|&block| !cfg.is_reachable(block)) {
        renamer.undo_to(0);
        renamer.rename(block, variable_of);
    }
    renamer.fill_needed_phis(cfg, dominators, &phis);
}

/// Makes an integer of each variable that is ever accessed as one.
fn prefer_integers(body: &Body<'_>, types: &mut Table<'_, Variable, TypeId>, variable_of: &Table<'_, Value, Variable>) {
    for (inst, &variable) in variable_of.iter().filter(|(_, variable)| variable.some().is_some()) {
        let ty = body.ty(if body.ty(inst) == TypeId::VOID { body.operand(inst, 1) } else { inst });
        if !ty.is_float() {
            types[variable] = ty;
        }
    }
}

struct Renamer<'r, 'a> {
    body: Editor<'r, 'a>,
    context: &'r Context<'r, 'a>,
    /// What each variable holds, in the type that it was stored as, and the block that stored it; `NONE` if none did.
    current: Table<'a, Variable, (Value, Block)>,
    undo: List<'a, (Variable, (Value, Block))>,
    /// What each variable that has phis holds at the end of the block at this position of the walk, and from then on.
    log: List<'a, (Variable, (u32, Value))>,
    has_phis: Table<'a, Variable, bool>,
    /// The block and the variable of each new phi. Their rows are side by side.
    placed: &'r [(Block, Variable)],
    first_phi: u32,
    /// The new phis that something uses.
    needed: List<'a, Value>,
}

impl Renamer<'_, '_> {
    #[inline]
    fn set(&mut self, variable: Variable, value: Value, block: Block) {
        let old = std::mem::replace(&mut self.current[variable], (value, block));
        if old.1 != block {
            self.undo.push((variable, old));
        }
    }

    fn undo_to(&mut self, mark: usize) {
        self.undo.drain(mark..).rev().for_each(|(variable, old)| self.current[variable] = old);
    }

    /// Logs each variable that has been set since `mark`, with what `pick` takes of its old and its current value.
    fn log_since(&mut self, mark: usize, position: u32, pick: impl Fn(Value, Value) -> Value) {
        for &(variable, old) in self.undo[mark..].iter().rev().filter(|it| self.has_phis[it.0]) {
            self.log.push((variable, (position, pick(old.0, self.current[variable].0))));
        }
    }

    /// The position of `value` in `placed`, if it is a new phi.
    #[inline]
    fn phi_number(&self, value: Value) -> Option<usize> {
        Some(value.0.wrapping_sub(self.first_phi) as usize).filter(|&number| number < self.placed.len())
    }

    fn rename(&mut self, block: Block, variable_of: &Table<'_, Value, Variable>) {
        for index in 0..self.body.insts(block).len() {
            let inst = self.body.insts(block)[index];
            let Some(variable) = variable_of[inst].some() else { continue };
            let (ty, body) = (self.body.ty(inst), &mut self.body);
            if ty == TypeId::VOID {
                let stored = body.operand(inst, 1);
                let stored = body.resolve(stored);
                let stored = if body.is_undefined(stored) { Value::NONE } else { stored };
                body.remove(inst);
                self.set(variable, stored, block);
                continue;
            }
            let Some(held) = self.current[variable].0.some() else {
                let undef = body.undef(ty);
                let undefined = self.context.usable(body, undef);
                body.replace(inst, undefined);
                continue;
            };
            match without_cast(body, held, ty) {
                Some(same) => body.replace(inst, same),
                None => body.rewrite(inst, Row::new(Op::Bitcast, ty), &[held]),
            }
            if self.phi_number(held).is_some() {
                self.needed.push(held);
            }
        }
    }

    /// Gives the phis that a load depends on their inputs and their places, and drops the others.
    fn fill_needed_phis(mut self, cfg: &Cfg<'_>, dominators: &Dominators<'_>, phis: &Groups<'_, Block, Value>) {
        let arena = self.body.arena;
        let log = Groups::new(arena, self.current.len(), self.log.iter().copied());
        let held_after = |variable, block| {
            let count = log[variable].partition_point(|entry| entry.0 <= dominators.position(block));
            log[variable][..count].last().filter(|_| cfg.is_reachable(block)).and_then(|entry| entry.1.some())
        };
        let (mut is_needed, mut inputs) = (arena.filled(false, self.placed.len()), arena.list());
        while let Some(phi) = self.needed.pop() {
            let Some(number) = self.phi_number(phi).filter(|&number| !is_needed[number]) else { continue };
            is_needed[number] = true;
            let ((block, variable), body) = (self.placed[number], &mut self.body);
            let ty = body.ty(phi);
            inputs.clear();
            for same_source in cfg.predecessors(block).chunk_by(Block::eq) {
                let held = held_after(variable, same_source[0]).unwrap_or_else(|| body.undef(ty));
                let input = without_cast(body, held, ty).unwrap_or_else(|| {
                    let end = body.terminator(same_source[0]);
                    body.before(end).cast(Op::Bitcast, held, ty)
                });
                inputs.extend(same_source.iter().map(|_| input));
                self.needed.push(held);
            }
            body.set_edges(phi, &inputs, cfg.predecessors(block));
        }
        let is_needed = |phi: &Value| is_needed[(phi.0 - self.first_phi) as usize];
        for block in self.body.blocks().filter(|&block| !phis[block].is_empty()) {
            phis[block].iter().filter(|phi| !is_needed(phi)).for_each(|&phi| self.body.remove(phi));
            self.body.prepend(block, phis[block].iter().copied().filter(is_needed));
        }
    }
}

/// `value` as `ty`, which is its own type or that type's counterpart, if that takes no new instruction.
#[inline]
pub fn without_cast(body: &mut Body<'_>, value: Value, ty: TypeId) -> Option<Value> {
    match body.op(value) {
        _ if body.ty(value) == ty => Some(value),
        Op::Scalar | Op::Undef | Op::Poison if !is_unsafe_as_float(body, value) => {
            let row = Row { ty, ..body.row(value) };
            Some(body.constant(row, &[]))
        }
        _ => None,
    }
}
