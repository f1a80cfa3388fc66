//! The IR verifier. Passes assume all of this, and must leave it true:
//!
//! - A body has a block, and nothing jumps to its entry.
//! - A block is phis, then other instructions, then exactly one terminator. No instruction stands twice.
//! - A phi has one edge for each edge into its block, and edges from one block bring one value.
//! - An operand is an argument, a constant, or an instruction in a block; in reachable code it dominates its use.
//! - Operands and results have the types that their instruction asks for.
//! - Nothing live names a removed global.

mod typing;

use std::hint::select_unpredictable;

use rayon::prelude::*;

use super::{Cfg, Dominators};
use crate::arena::List;
use crate::error::{Error, Result};
use crate::ir::{Block, Body, GlobalKind, Module, Op, Table, TypeId, Value, Values};

/// The control flow of a function that has passed, for checks that build on the verifier's.
#[allow(missing_docs, reason = "two analyses")]
pub struct Verified<'a> {
    pub cfg: Cfg<'a>,
    pub dominators: Dominators<'a>,
}

/// Checks every function and constant of `module`. The error, of kind `Damaged`, names the function, the
/// instruction and the rule.
pub fn verify(module: &Module<'_>) -> Result<()> {
    verify_with(module, false).map(drop)
}

/// [`verify`], which gives what it has found of each body. With `parallel`, the functions of a large module are shared
/// out among threads.
pub fn verify_with<'a>(module: &Module<'a>, parallel: bool) -> Result<List<'a, Verified<'a>>> {
    let constants = &module.constants;
    check_constants(module, constants, constants.constants().iter().copied())
        .map_err(|(culprit, rule)| Error::damaged(format!("a constant {}: {rule}", constants.op(culprit).name())))?;
    for global in module.globals.items() {
        if global.is_variable() && !typing::can_be_stored(&module.types, global.ty) {
            return Err(Error::damaged(format!("@{} has a type that no value can have", global.name.escape_ascii())));
        }
        if global.initializer().is_some_and(|initializer| constants.ty(initializer) != global.ty) {
            return Err(Error::damaged(format!("@{} has an initializer of another type", global.name.escape_ascii())));
        }
    }
    let mut verified = module.arena.list_for(module.bodies.len());
    let add = |result: Result<_>| result.map(|body| verified.push(body));
    if parallel && module.is_worth_threads() {
        // The first fault is the one to name, whichever thread finds one first.
        let results: Vec<_> = module.bodies.par_iter().map(|body| verify_body(module, body)).collect();
        results.into_iter().try_for_each(add)?;
    } else {
        module.bodies.iter().map(|body| verify_body(module, body)).try_for_each(add)?;
    }
    Ok(verified)
}

/// Checks one function.
pub fn verify_body<'a>(module: &Module<'_>, body: &Body<'a>) -> Result<Verified<'a>> {
    check(module, body).map_err(|(culprit, rule)| {
        let function = module.globals[body.function].name.escape_ascii();
        let place = match body.all_insts().position(|inst| inst == culprit) {
            Some(position) => format!(", instruction {position} ({})", body.op(culprit).name()),
            None => String::new(),
        };
        Error::damaged(format!("in @{function}{place}: {rule}"))
    })
}

/// The position, among all instructions of `body`, of the one that [`verify_body`] blames.
pub fn faulty_instruction(module: &Module<'_>, body: &Body<'_>) -> Option<usize> {
    let (culprit, _) = check(module, body).err()?;
    body.all_insts().position(|inst| inst == culprit)
}

/// What breaks a rule, and the rule.
type Checked<T = ()> = std::result::Result<T, (Value, &'static str)>;

#[inline]
fn require(holds: bool, culprit: Value, rule: &'static str) -> Checked {
    if holds { Ok(()) } else { Err((culprit, rule)) }
}

fn check<'a>(module: &Module<'_>, body: &Body<'a>) -> Checked<Verified<'a>> {
    require(body.block_count() > 0, Value::NONE, "a function has no block")?;
    let mut is_placed = body.side_table(false);
    body.blocks().try_for_each(|block| check_shape(body, block, &mut is_placed))?;

    let cfg = Cfg::of(body);
    require(cfg.predecessors(Block::ENTRY).is_empty(), Value::NONE, "a block jumps to the entry")?;
    let dominators = Dominators::of(body, &cfg);
    let (scopes, starts) = scopes(body, &dominators);
    let mut edges = body.arena.list();
    for block in body.blocks() {
        let start = starts[block];
        for (offset, &inst) in body.insts(block).iter().enumerate() {
            let is_in_scope = |operand: Value, position: u32| {
                let (first, len) = scopes[operand];
                position.wrapping_sub(first) < len
            };
            // One look at each operand does for both its scope and its type, unless something is unusual.
            let type_in_scope = |operand| {
                select_unpredictable(is_in_scope(operand, start + offset as u32), body.ty(operand), TypeId::NONE)
            };
            if typing::is_common_and_fits(module, body, inst, type_in_scope) {
                continue;
            }
            let check_use = |operand: Value, user_block: Block, offset: usize| match is_in_scope(
                operand,
                starts[user_block].wrapping_add(offset as u32),
            ) {
                true => Ok(()),
                false if is_placed[operand] => {
                    require(!cfg.is_reachable(user_block), inst, "an operand does not dominate its use")
                }
                false => check_unplaced(module, body, operand).map_err(|rule| (inst, rule)),
            };
            if body.op(inst) == Op::Phi {
                require(body.targets(inst).len() == body.operands(inst).len(), inst, "a phi lacks a block or a value")?;
                edges.clear();
                edges.extend(body.incoming(inst));
                edges.sort_unstable();
                let sources = edges.iter().map(|(from, _)| from);
                require(sources.eq(cfg.predecessors(block)), inst, "a phi's edges are not its block's")?;
                let is_consistent = edges.windows(2).all(|pair| pair[0].0 != pair[1].0 || pair[0].1 == pair[1].1);
                require(is_consistent, inst, "a phi has two values for one block")?;
                edges.iter().try_for_each(|&(from, input)| check_use(input, from, body.insts(from).len() - 1))?;
            } else if !body.operands(inst).iter().all(|&operand| is_in_scope(operand, start + offset as u32)) {
                body.operands(inst).iter().try_for_each(|&operand| check_use(operand, block, offset))?;
            }
            typing::check_instruction(module, body, inst).map_err(|rule| (inst, rule))?;
        }
    }
    // One that has lost its users may have lost its sense too, but finding those takes a scan.
    check_constants(module, body, body.constants().iter().copied())
        .or_else(|_| check_constants(module, body, body.used_constants()))?;
    Ok(Verified { cfg, dominators })
}

/// Instructions see only their own operands, and a constant may be used by another.
fn check_constants(module: &Module<'_>, values: &Values<'_>, constants: impl Iterator<Item = Value>) -> Checked {
    let needs_check = |op: Op| op != Op::Scalar && !op.is_gone();
    let mut constants = constants.filter(|&constant| needs_check(values.op(constant)));
    constants.try_for_each(|it| typing::check_expression(module, values, it).map_err(|rule| (it, rule)))
}

/// Numbers the reachable instructions along the dominator tree, so that those which may use a value are one run.
/// Gives the start and length of each value's run, which is empty unless that is sure, and each block's first number.
fn scopes<'a>(body: &Body<'a>, dominators: &Dominators<'a>) -> (Table<'a, Value, (u32, u32)>, Table<'a, Block, u32>) {
    let (mut scopes, mut starts, mut ends) = (body.side_table((0, 0)), body.block_table(0), body.block_table(0));
    let mut next = 0;
    for &block in dominators.preorder() {
        starts[block] = next;
        next += body.insts(block).len() as u32;
        ends[block] = next;
    }
    for &block in dominators.preorder().iter().rev() {
        let end = ends[block];
        dominators.parent(block).into_iter().for_each(|parent| ends[parent] = end.max(ends[parent]));
        (starts[block] + 1..).zip(body.insts(block)).for_each(|(first, &inst)| scopes[inst] = (first, end - first));
    }
    let plain =
        body.constants().iter().copied().filter(|&constant| matches!(body.op(constant), Op::Scalar | Op::Undef));
    plain.chain(body.arguments()).for_each(|value| scopes[value] = (0, u32::MAX));
    (scopes, starts)
}

fn check_shape(body: &Body<'_>, block: Block, is_placed: &mut Table<'_, Value, bool>) -> Checked {
    let (insts, phi_count) = (body.insts(block), body.phis(block).len());
    require(!insts.is_empty(), Value::NONE, "a block is empty")?;
    for (position, &inst) in insts.iter().enumerate() {
        let op = body.op(inst);
        require(body.is_instruction(inst), inst, "a block holds what is no instruction")?;
        require(!std::mem::replace(&mut is_placed[inst], true), inst, "an instruction stands twice")?;
        require((op != Op::Phi) | (position < phi_count), inst, "a phi follows another instruction")?;
        require(op.is_terminator() == (position + 1 == insts.len()), inst, "a block must end at its only terminator")?;
    }
    let is_inside = body.successors(block).iter().all(|target| (target.0 as usize) < body.block_count());
    require(is_inside, body.terminator(block), "a jump leads out of the function")
}

#[inline]
fn check_unplaced(module: &Module<'_>, body: &Body<'_>, operand: Value) -> typing::Checked {
    match body.op(operand) {
        Op::MetadataValue | Op::MetadataList => Ok(()),
        _ if !body.is_constant(operand) => Err("an operand stands in no block"),
        _ => match body.as_global(operand).map(|global| &module.globals[global]) {
            Some(global) if global.kind == GlobalKind::Removed => Err("an operand is a removed global"),
            Some(global) if global.pointer != body.ty(operand) => Err("a global's address has another type"),
            _ => typing::check_expression(module, body, operand),
        },
    }
}
