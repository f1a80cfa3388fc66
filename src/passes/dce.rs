//! `dce`: deletes the instructions that no effect depends on, cycles of phis included.

use super::function::Function;
use crate::analysis::is_plain_access;
use crate::dxil::ShaderFlags;
use crate::ir::{Effect, Op};

pub fn run(function: &mut Function<'_, '_>) -> bool {
    let (module, effects, body) = (function.context.module, function.target.effects, &mut *function.body);
    // Helper lanes live up to the last derivative, and with this attribute wave operations can count them.
    let attributes = module.globals[body.function].attributes();
    let counts_helpers = module.attributes.text(attributes, "waveops-include-helper-lanes").is_some();
    let last_removable = if counts_helpers { Effect::Reads } else { Effect::Gradient };

    // Going backwards meets nearly every use before its value. A work list catches the uses by phis afterwards.
    let mut is_live = body.side_table(false);
    let mut unseen = body.arena.list();
    for block in body.blocks().rev() {
        for &inst in body.insts(block).iter().rev() {
            if is_live[inst] || effects.of_inst(body, inst) > last_removable {
                is_live[inst] = true;
                body.touch_operands(inst, |operand| is_live[operand] = true);
            } else {
                unseen.push(inst);
            }
        }
    }
    let mut waiting = body.arena.collect(unseen.iter().copied().filter(|&inst| is_live[inst]));
    while let Some(inst) = waiting.pop() {
        for &operand in body.operands(inst) {
            if !std::mem::replace(&mut is_live[operand], true) && body.is_instruction(operand) {
                waiting.push(operand);
            }
        }
    }
    let mut editor = body.edit();
    unseen.iter().filter(|&&inst| !is_live[inst]).for_each(|&inst| editor.remove(inst));
    let has_changed = editor.finish();
    is_live.grow(body.count(), false);
    body.note_used_rows(is_live);
    has_changed
}

/// A fifth of what `-Od` gives is unused loads, which keep blocks from being empty so that a debugger can stop there.
/// Dropping them first is cheap, and lets the other steps do their work in one round.
pub fn remove_unused_loads(function: &mut Function<'_, '_>) -> bool {
    let (description, body) = (function.context.description, &mut *function.body);
    if !description.is_some_and(|description| description.flags.contains(ShaderFlags::DISABLE_OPTIMIZATIONS)) {
        return false;
    }
    let mut is_used = body.side_table(false);
    for (user, index) in body.uses_where(|operand| body.op(operand) == Op::Load) {
        is_used[body.operand(user, index)] = true;
    }
    let unused = body.rows_of(Op::Load).filter(|&load| !is_used[load] && is_plain_access(body, load));
    let (unused, mut editor) = (body.arena.collect(unused), body.edit());
    unused.iter().for_each(|&load| editor.remove(load));
    editor.finish()
}
