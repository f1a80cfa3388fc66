//! The local arrays that only one loop indexes by a variable.
//!
//! Once that loop is unrolled and each index is a constant, `sroa` turns such an array into values, and its loads and
//! stores cost nothing. So a loop that copies or fills a small array shrinks by being unrolled.

use crate::analysis::{Effects, LoopId, Loops, is_plain_access};
use crate::arena::Map;
use crate::ir::{Block, Body, Op, Table, Value};

/// For each stack slot with a variable index, the loop that holds all of those; `NONE` if no loop does, or if the slot
/// must stay in memory anyway.
pub fn indexing_loops<'a>(
    effects: &Effects<'_, '_>,
    body: &Body<'a>,
    loops: &Loops<'_>,
    parents: &Table<'_, Value, Block>,
) -> Map<'a, Value, LoopId> {
    let slot_of = |pointer| match body.op(pointer) {
        Op::Alloca => Some(pointer),
        Op::Gep | Op::Bitcast => Some(body.operand(pointer, 0)).filter(|&base| body.op(base) == Op::Alloca),
        _ => None,
    };
    let mut found = body.arena.map();
    for (user, index) in body.uses_where(|operand| slot_of(operand).is_some()) {
        let pointer = body.operand(user, index);
        let id = match body.op(user) {
            Op::Load | Op::Store if index == 0 && body.op(pointer) != Op::Bitcast && is_plain_access(body, user) => {
                continue;
            }
            Op::Call if effects.is_lifetime_marker(body, user) => continue,
            _ if body.op(pointer) != Op::Alloca => None,
            Op::Bitcast | Op::Gep if body.operands(user)[1..].iter().all(|&it| body.is_constant(it)) => continue,
            Op::Gep => parents[user].some().and_then(|block| loops.innermost(block)),
            _ => None,
        };
        let id = id.unwrap_or(LoopId::NONE);
        let entry = found.entry(slot_of(pointer).unwrap_or(pointer)).or_insert(id);
        if *entry != id {
            *entry = LoopId::NONE;
        }
    }
    found
}
