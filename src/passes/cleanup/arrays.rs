//! Indexable registers: internal arrays that only one thread sees.

use super::shared::{access_memory, subroutines};
use crate::arena::List;
use crate::dxil::{Description, Resources};
use crate::error::{Error, Result};
use crate::ir::{
    Allocation, Block, Body, DxOp, Editor, Flags, Global, GlobalId, GlobalKind, Module, Node, Op, Row, Table, Type,
    TypeId, Value,
};
use crate::passes::integers::{has_vendor_extension, is_unsafe_as_float, must_keep_integers};

/// Makes `minPrecXRegLoad` and `minPrecXRegStore` plain accesses of element `4 * index + component`.
pub fn lower_min_precision(module: &mut Module<'_>) -> Result<bool> {
    let mut has_changed = false;
    for body in &mut module.bodies {
        let mut body = body.edit();
        for call in body.arena.collect(body.calls_of(&[DxOp::MIN_PREC_X_REG_LOAD, DxOp::MIN_PREC_X_REG_STORE])) {
            let ([base, index, component], stored) = (body.first_operands(call), body.operands(call).get(3).copied());
            let ty = body.ty(stored.unwrap_or(call));
            let (Some(component), Some(TypeId::F32), TypeId::F16 | TypeId::I16) =
                (body.bits(component), module.types.pointee(body.ty(base)), ty)
            else {
                return Err(Error::unsupported("an indexable register with a variable component or an unusual type"));
            };
            let (pointer, mut builder) = (body.ty(base), body.before(call));
            let row = builder.binary_constant(Op::Mul, index, 4);
            let element = builder.binary_constant(Op::Add, row, component);
            let address = builder.inst(Row::new(Op::Gep, pointer).with(TypeId::F32), &[base, element]);
            // The validator allows no view of the element as 16 bits, so the value goes in the low half of its bits.
            if let Some(stored) = stored {
                let narrow = builder.cast(Op::Bitcast, stored, TypeId::I16);
                let wide = builder.cast(Op::ZExt, narrow, TypeId::I32);
                access_memory(&mut body, call, address, TypeId::F32, Some(wide));
            } else {
                let wide = builder.load(TypeId::I32, address);
                let narrow = builder.cast(Op::Trunc, wide, TypeId::I16);
                body.rewrite(call, Row::new(Op::Bitcast, ty), &[narrow]);
                access_memory(&mut body, wide, address, TypeId::F32, None);
            }
        }
        has_changed |= body.finish();
    }
    Ok(has_changed)
}

/// Whether `global` is a register, indexable or shared, that starts out undefined. One with an initializer stays as it
/// is.
fn is_register(module: &Module<'_>, global: &Global<'_>) -> bool {
    let GlobalKind::Variable { initializer: Some(initializer), is_constant: false, .. } = global.kind else {
        return false;
    };
    global.linkage.is_local()
        && module.types.space(global.pointer) == Some(0)
        && match module.types[global.ty] {
            Type::Array { element, .. } => element,
            _ => global.ty,
        }
        .bitcast_type()
        .is_some()
        && module.constants.is_undefined(initializer)
}

/// The indexable registers that only code refers to, and not in an aggregate.
fn candidates<'a>(module: &Module<'a>) -> Option<Table<'a, GlobalId, bool>> {
    let globals = module.globals.items();
    globals.iter().find(|global| is_register(module, global))?;
    let mut found: Table<'a, GlobalId, bool> =
        module.arena.collect(globals.iter().map(|it| is_register(module, it))).into();
    let constants = &module.constants;
    let in_metadata = module.metadata.nodes.items().iter().filter_map(|node| match *node {
        Node::Constant(constant) => Some(constant),
        _ => None,
    });
    let in_constants = constants.ids().flat_map(|constant| constants.operands(constant)).copied();
    let named = in_metadata.chain(in_constants).chain(globals.iter().filter_map(Global::initializer));
    named.filter_map(|constant| constants.as_global(constant)).for_each(|global| found[global] = false);
    let holds_address = |body: &Body<'_>| {
        let mut members = body.rows_of(Op::Aggregate).flat_map(|aggregate| body.operands(aggregate));
        members.any(|&member| !body.operands(member).is_empty() || body.op(member) == Op::Global)
    };
    (!module.bodies.iter().any(holds_address)).then_some(found)
}

/// The globals that instructions use, each with its row.
fn used_globals<'a>(body: &Body<'a>) -> List<'a, (Value, GlobalId)> {
    body.arena.collect(body.used_constants().filter_map(|row| Some((row, body.as_global(row)?))))
}

/// Makes a stack slot of each register that only one entry function uses.
pub fn localize(module: &mut Module<'_>) -> bool {
    let Some(mut is_local) = candidates(module) else { return false };
    let (called, description) = (subroutines(module), Description::of(module));
    let mut is_entry = Table::filled(module.arena, description.is_none(), module.globals.len());
    for entry in description.iter().flat_map(|description| description.entries) {
        [entry.function].into_iter().chain(entry.patch_function).for_each(|function| is_entry[function] = true);
    }
    let mut is_used = Table::filled(module.arena, false, module.globals.len());
    for body in &module.bodies {
        let runs_once = is_entry[body.function] && !called.contains(body.function);
        for constant in body.used_constants() {
            if let Some(global) = body.as_global(constant) {
                is_local[global] &= !std::mem::replace(&mut is_used[global], true) && runs_once;
            } else if !is_legal_as_instruction(module, body, constant) {
                return false;
            }
        }
    }
    let mut has_changed = false;
    for body in &mut module.bodies {
        let first = body.insts(Block::ENTRY)[0];
        let mut moved = used_globals(body);
        moved.retain(|&(_, global)| is_local[global]);
        let mut body = body.edit();
        for &(row, id) in &moved {
            let (global, one) = (&mut module.globals[id], body.int32(1));
            let allocation = Allocation { ty: global.ty, align: global.align };
            let slot = body.insert_before(first, Row::new(Op::Alloca, global.pointer).with(allocation), &[one]);
            body.replace(row, slot);
            global.kind = GlobalKind::Removed;
        }
        if !moved.is_empty() {
            expand_constants(&mut body, first);
            has_changed |= body.finish();
        }
    }
    has_changed
}

/// The validator lets pass in a constant expression what it refuses in an instruction. This says whether `constant`,
/// if it takes the address of what may be a register, is one of the forms that it accepts in both.
fn is_legal_as_instruction(module: &Module<'_>, body: &Body<'_>, constant: Value) -> bool {
    let (types, operands) = (&module.types, body.operands(constant));
    let is_plain_index = |&index: &Value| body.op(index) == Op::Scalar && body.ty(index) == TypeId::I32;
    let pointee = |value| types.pointee(body.ty(value));
    match body.op(constant) {
        _ if operands.iter().all(|&operand| types.space(body.ty(operand)) != Some(0)) => true,
        Op::Gep => operands[1..].iter().all(is_plain_index),
        Op::Bitcast => {
            [operands[0], constant].into_iter().all(|it| matches!(pointee(it), Some(TypeId::I32 | TypeId::F32)))
        }
        _ => false,
    }
}

/// Turns the constant expressions that have come to use an instruction into instructions before `first`.
fn expand_constants(body: &mut Editor<'_, '_>, first: Value) {
    // A constant's row comes after those of its operands.
    for constant in body.ids() {
        if body.is_constant(constant) && body.op(constant).is_expression() {
            body.resolve_operands(constant);
            if body.operands(constant).iter().any(|&operand| !body.is_constant(operand)) {
                let row = Row { flags: body.flags(constant) - Flags::CONSTANT, ..body.row(constant) };
                let operands = body.arena.copy(body.operands(constant));
                let inst = body.insert_before(first, row, operands);
                body.replace(constant, inst);
            }
        }
    }
}

/// Gives each indexable register that stays a global the element type that its loads and stores want most.
pub fn retype_shared(module: &mut Module<'_>) -> bool {
    let Some(mut can_change) = candidates(module) else { return false };
    // For each register, how many more casts it causes than it saves.
    let mut losses = Table::filled(module.arena, 0i64, module.globals.len());
    let has_extension = has_vendor_extension(&Resources::of(module));
    for body in &module.bodies {
        let keeps_integers = must_keep_integers(module, has_extension, body.function);
        // A load that is used as both types needs a cast either way.
        let (mut is_cast, mut is_used_as_is) = (body.side_table(false), body.side_table(false));
        for user in body.all_insts() {
            let marks = if body.op(user) == Op::Bitcast { &mut is_cast } else { &mut is_used_as_is };
            body.operands(user).iter().for_each(|&operand| marks[operand] = true);
        }
        for user in body.all_insts().chain(body.used_constants()) {
            for (index, &operand) in body.operands(user).iter().enumerate() {
                let Some((global, is_element)) = register_behind(body, operand) else { continue };
                let is_integer = module.types.member(module.globals[global].ty, 0).is_some_and(|it| !it.is_float());
                match (body.op(user), index, is_element) {
                    _ if keeps_integers && is_integer => can_change[global] = false,
                    (Op::Store, 0, true) if is_unsafe_as_float(body, body.operand(user, 1)) => {
                        can_change[global] = false
                    }
                    (Op::Gep, 0, false) if body.operands(user).len() == 3 => {}
                    (Op::Load, 0, true) => losses[global] += i64::from(is_cast[user]) - i64::from(is_used_as_is[user]),
                    (Op::Store, 0, true) => losses[global] += loss_of_storing(body, body.operand(user, 1)),
                    _ => can_change[global] = false,
                }
            }
        }
    }
    let mut replacements = Table::filled(module.arena, GlobalId::NONE, module.globals.len());
    for id in replacements.ids().filter(|&id| can_change[id] && losses[id] > 0) {
        replacements[id] = add_retyped(module, id).unwrap_or(GlobalId::NONE);
    }
    let has_changed = replacements.items().iter().any(|new| new.some().is_some());
    if has_changed {
        module.with_bodies(|module, bodies| bodies.iter_mut().for_each(|body| retype(module, body, &replacements)));
    }
    has_changed
}

/// The global that `pointer` is, or points to an element of.
fn register_behind(body: &Body<'_>, pointer: Value) -> Option<(GlobalId, bool)> {
    let is_element = body.op(pointer) == Op::Gep;
    Some((body.as_global(if is_element { body.operand(pointer, 0) } else { pointer })?, is_element))
}

fn loss_of_storing(body: &Body<'_>, value: Value) -> i64 {
    let is_cast = body.op(value) == Op::Bitcast;
    match if is_cast { body.operand(value, 0) } else { value } {
        source if body.is_constant(source) || body.op(source) == Op::Bitcast => 0,
        _ if is_cast => 1,
        _ => -1,
    }
}

/// Adds a global like the array `old`, of the other type of element, and removes `old`.
fn add_retyped(module: &mut Module<'_>, old: GlobalId) -> Option<GlobalId> {
    let Global { name, align, ty, .. } = module.globals[old];
    let Type::Array { element, len } = module.types[ty] else { return None };
    let array = module.types.intern(Type::Array { element: element.bitcast_type()?, len });
    let initializer = module.constants.undef(array);
    let new = module.add_variable(name, 0, initializer);
    (module.globals[new].align, module.globals[old].kind) = (align, GlobalKind::Removed);
    Some(new)
}

/// Makes `body` access the replacement of each global that has one.
fn retype<'a>(module: &mut Module<'a>, body: &mut Body<'a>, replacements: &Table<'_, GlobalId, GlobalId>) {
    let replacement_behind = |body: &Body<'_>, pointer| {
        let (old, _) = register_behind(body, pointer).filter(|&(_, is_element)| is_element)?;
        replacements.get(old)?.some().map(|new| (new, module.globals[new]))
    };
    let accesses = body.all_insts().filter(|&inst| matches!(body.op(inst), Op::Load | Op::Store));
    let accesses =
        body.arena.collect(accesses.filter_map(|it| Some((it, replacement_behind(body, body.operand(it, 0))?.1))));
    let rows = body.all_insts().chain(body.used_constants());
    let geps = body.arena.collect(rows.filter_map(|row| Some((row, replacement_behind(body, row)?))));
    let element_of = |module: &Module<'_>, global: Global<'_>| module.types.member(global.ty, 0).unwrap_or(global.ty);
    let mut body = body.edit();
    for (gep, (new, global)) in geps {
        let pointer = module.pointer_type(element_of(module, global), 0);
        let (row, [_, zero, index]) = (Row { ty: pointer, ..body.row(gep) }.with(global.ty), body.first_operands(gep));
        let operands = [body.global(new, global.pointer), zero, index];
        if body.is_constant(gep) {
            let constant = body.constant(row, &operands);
            body.replace(gep, constant);
        } else {
            body.rewrite(gep, row, &operands);
        }
    }
    for (access, global) in accesses {
        let (address, stored) = (body.operand(access, 0), body.operands(access).get(1).copied());
        access_memory(&mut body, access, address, element_of(module, global), stored);
    }
}
