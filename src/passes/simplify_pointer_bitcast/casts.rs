//! The steps that need no pointee: constant expressions become instructions, and needless bitcasts go.

use super::order::definitions_first;
use crate::analysis::Cfg;
use crate::arena::{List, Map};
use crate::ir::{Block, Body, Editor, Flags, Op, Row, Value};

/// Turns each operand that is a constant expression into instructions: before its user or, for a phi, at the end of
/// the block that it comes from. Says whether there was any.
pub fn expand_constant_expressions(body: &mut Body<'_>) -> bool {
    if !body.ids().any(|value| is_constant_expression(body, value)) {
        return false;
    }
    let (mut copies, mut body) = (body.arena.map(), body.edit());
    // Phis come last, so that a copy that is found again always stands before its new user.
    for are_phis in [false, true] {
        for block in body.blocks() {
            let phi_count = body.phis(block).len();
            for position in if are_phis { 0..phi_count } else { phi_count..body.insts(block).len() } {
                let user = body.insts(block)[position];
                for index in 0..body.operands(user).len() {
                    let home = if are_phis { body.targets(user)[index] } else { block };
                    let anchor = if are_phis { body.terminator(home) } else { user };
                    let operand = body.operand(user, index);
                    body.operands_mut(user)[index] = expand(&mut body, operand, home, anchor, &mut copies);
                }
            }
        }
    }
    body.finish()
}

fn is_constant_expression(body: &Body<'_>, value: Value) -> bool {
    body.op(value).is_expression() && body.is_constant(value)
}

fn expand(
    body: &mut Editor<'_, '_>,
    value: Value,
    block: Block,
    anchor: Value,
    copies: &mut Map<'_, (Block, Value), Value>,
) -> Value {
    if !is_constant_expression(body, value) {
        return value;
    }
    if let Some(&copy) = copies.get(&(block, value)) {
        return copy;
    }
    let mut operands = body.arena.collect(body.operands(value).iter().copied());
    operands.iter_mut().for_each(|operand| *operand = expand(body, *operand, block, anchor, copies));
    let row = Row { flags: body.flags(value) - Flags::CONSTANT, ..body.row(value) };
    let copy = body.insert_before(anchor, row, &operands);
    copies.insert((block, value), copy);
    copy
}

/// Makes one bitcast of two in a row, and none of one to the same type. Says whether anything changed.
pub fn fold_bitcasts(body: &mut Body<'_>, cfg: &Cfg<'_>, abandoned: &mut List<'_, Value>) -> bool {
    let mut casts = definitions_first(body, cfg);
    casts.retain(|&inst| body.op(inst) == Op::Bitcast);
    let (mut body, mut changed) = (body.edit(), false);
    for cast in casts {
        body.resolve_operands(cast);
        let mut source = body.operand(cast, 0);
        if body.op(source) == Op::Bitcast {
            abandoned.push(source);
            source = body.operand(source, 0);
            body.operands_mut(cast)[0] = source;
            changed = true;
        }
        if body.ty(source) == body.ty(cast) {
            body.replace(cast, source);
        }
    }
    body.finish() || changed
}
