//! The specialization constants of Godot and O3DE, which those engines patch into finished DXIL.
//!
//! Constant N is the `i32` literal `0x45678900 | N`. Before O3DE's own tool has run, it is a stack slot with a volatile
//! store of N, and each volatile load of that slot stands for its value.

use crate::analysis::Uses;
use crate::arena::{List, Map};
use crate::ir::{Body, Flags, GlobalKind, Module, Op, TypeId, Value, Values};

const LITERAL: u64 = 0x4567_8900;

/// A stack slot that stands for a constant.
struct Slot<'a> {
    id: u32,
    /// Its volatile loads and stores.
    accesses: List<'a, Value>,
}

fn literal_id(values: &Values<'_>, value: Value) -> Option<u32> {
    let id = values.bits(value)? ^ LITERAL;
    (id <= 0xff && values.ty(value) == TypeId::I32).then_some(id as u32)
}

fn slots<'a>(body: &Body<'a>) -> List<'a, Slot<'a>> {
    let is_volatile = |inst| body.flags(inst).contains(Flags::VOLATILE);
    if !body.rows_of(Op::Store).any(is_volatile) {
        return body.arena.list();
    }
    let uses = Uses::of_some(body, |value| body.op(value) == Op::Alloca);
    let slot = |slot: Value| {
        // Besides, DXC marks where the slot's life starts and ends, by a cast or by plain stores.
        let accesses = body.arena.collect(uses[slot].iter().map(|it| it.user).filter(|&user| is_volatile(user)));
        let mut ids = accesses.iter().filter_map(|&access| body.operands(access).get(1)).map(|&id| body.bits(id));
        let id = ids.next()??;
        let is_read = accesses.iter().any(|&access| body.op(access) == Op::Load);
        (is_read && ids.all(|other| other == Some(id))).then_some(Slot { id: id as u32, accesses })
    };
    let words = body.rows_of(Op::Alloca).filter(|&slot| body.row(slot).allocation().ty == TypeId::I32);
    body.arena.collect(words.filter_map(slot))
}

/// The ids of the module's placeholders, sorted.
pub(super) fn find(module: &Module<'_>) -> Vec<u32> {
    let mut ids = Vec::new();
    for body in &module.bodies {
        ids.extend(body.used_constants().filter_map(|constant| literal_id(body, constant)));
        ids.extend(slots(body).iter().map(|slot| slot.id));
    }
    let (constants, mut is_used) = (&module.constants, module.constants.side_table(false));
    module.globals.items().iter().filter_map(|global| global.initializer()).for_each(|it| is_used[it] = true);
    for &constant in constants.constants().iter().rev() {
        if is_used[constant] {
            constants.operands(constant).iter().for_each(|&part| is_used[part] = true);
            ids.extend(literal_id(constants, constant));
        }
    }
    ids.sort_unstable();
    ids.dedup();
    ids
}

/// Puts its value in the place of each placeholder in `given`, as the engine would.
pub(super) fn replace(module: &mut Module<'_>, given: &[(u32, u32)]) {
    if given.is_empty() {
        return;
    }
    let mut by_id = module.arena.map();
    by_id.extend(given.iter().copied());
    for body in &mut module.bodies {
        let (slots, new) = (slots(body), rebuild_constants(body, &by_id));
        for (user, index) in body.arena.collect(body.uses_where(|operand| new.contains_key(&operand))) {
            let operand = &mut body.operands_mut(user)[index];
            *operand = new[&*operand];
        }
        let mut body = body.edit();
        for Slot { id, accesses } in slots {
            let Some(&bits) = by_id.get(&id) else { continue };
            let value = body.int32(bits);
            for access in accesses {
                if body.op(access) == Op::Load { body.replace(access, value) } else { body.remove(access) }
            }
        }
    }
    let new = rebuild_constants(&mut module.constants, &by_id);
    for global in module.globals.items_mut() {
        if let GlobalKind::Variable { initializer: Some(initializer), .. } = &mut global.kind {
            *initializer = new.get(initializer).copied().unwrap_or(*initializer);
        }
    }
}

/// For each constant that is or holds a literal, the one with its value instead.
fn rebuild_constants<'a>(values: &mut Values<'a>, by_id: &Map<'_, u32, u32>) -> Map<'a, Value, Value> {
    let (arena, mut new) = (values.arena, values.arena.map());
    for &constant in arena.copy(values.constants()) {
        if let Some(&bits) = literal_id(values, constant).and_then(|id| by_id.get(&id)) {
            new.insert(constant, values.int32(bits));
        } else if values.operands(constant).iter().any(|part| new.contains_key(part)) {
            let parts = arena.collect(values.operands(constant).iter().map(|part| *new.get(part).unwrap_or(part)));
            new.insert(constant, values.constant(values.row(constant), &parts));
        }
    }
    new
}
