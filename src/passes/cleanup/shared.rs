//! Registers whose values pass between functions, or between two calls of one, become internal globals.

use super::{ACCESSES, Register, register_of};
use crate::analysis::Cfg;
use crate::arena::Map;
use crate::dxil::Resources;
use crate::ir::{Access, Align, Body, Editor, GlobalId, IdSet, Module, Op, Operand, Row, TypeId, Value};
use crate::passes::integers::{has_vendor_extension, is_unsafe_as_float, must_keep_integers};

/// What is known of one register.
#[derive(Clone, Copy)]
struct Usage {
    register: Register,
    ty: TypeId,
    is_written_by_subroutine: bool,
    is_shared: bool,
    /// How many more casts `ty` saves than its counterpart would.
    votes: i64,
    /// Whether it holds an integer that a float must not carry.
    must_be_integer: bool,
    global: GlobalId,
}

/// The functions that some function calls.
pub(super) fn subroutines<'a>(module: &Module<'a>) -> IdSet<'a, GlobalId> {
    let mut called = IdSet::new(module.arena, module.globals.len());
    for body in &module.bodies {
        body.rows_of(Op::Call).filter_map(|call| body.callee(call)).for_each(|callee| _ = called.insert(callee));
    }
    called
}

pub fn move_to_globals(module: &mut Module<'_>) -> bool {
    let (arena, called) = (module.arena, subroutines(module));
    if !module.bodies.iter().any(|body| called.contains(body.function)) {
        return false;
    }
    let (mut usages, mut positions) = (arena.list::<Usage>(), arena.map());
    let has_extension = has_vendor_extension(&Resources::of(module));
    for body in &module.bodies {
        let keeps_integers = must_keep_integers(module, has_extension, body.function);
        for (call, (register, ty)) in accesses(body) {
            let position = *positions.entry(register).or_insert(usages.len());
            if position == usages.len() {
                usages.push(Usage {
                    register,
                    ty,
                    is_written_by_subroutine: false,
                    is_shared: false,
                    votes: 0,
                    must_be_integer: false,
                    global: GlobalId::NONE,
                });
            }
            let (usage, is_store) = (&mut usages[position], body.ty(call) == TypeId::VOID);
            usage.is_written_by_subroutine |= is_store && called.contains(body.function);
            let stored = body.dx_operand(call, Operand::Value);
            usage.must_be_integer |=
                keeps_integers && !ty.is_float() || stored.is_some_and(|it| is_unsafe_as_float(body, it));
            if !stored.is_some_and(|stored| body.is_constant(stored)) {
                usage.votes += if ty == usage.ty { 1 } else { -1 };
            }
        }
    }
    for body in &module.bodies {
        find_shared(body, called.contains(body.function), &positions, &mut usages);
    }

    let mut names = arena.collect(module.globals.items().iter().map(|global| global.name));
    names.sort_unstable();
    for usage in usages.iter_mut().filter(|usage| usage.is_shared) {
        let flips = if usage.must_be_integer { usage.ty.is_float() } else { usage.votes < 0 };
        usage.ty = usage.ty.bitcast_type().filter(|_| flips).unwrap_or(usage.ty);
        let name = format!("dx.v{}.r{}", usage.register.1, usage.register.0);
        let initializer = module.constants.undef(usage.ty);
        let is_taken = names.binary_search(&name.as_bytes()).is_ok();
        usage.global = module.add_variable(if is_taken { b"" } else { arena.copy(name.as_bytes()) }, 0, initializer);
    }
    for body in &mut module.bodies {
        let body = &mut body.edit();
        for (call, (register, _)) in arena.collect(accesses(body)) {
            let usage = usages[positions[&register]];
            if usage.is_shared {
                let address = body.global(usage.global, module.globals[usage.global].pointer);
                let stored = body.dx_operand(call, Operand::Value);
                access_memory(body, call, address, usage.ty, stored);
            }
        }
    }
    usages.iter().any(|usage| usage.is_shared)
}

fn accesses(body: &Body<'_>) -> impl Iterator<Item = (Value, (Register, TypeId))> {
    body.calls_of(ACCESSES).filter_map(|call| Some((call, register_of(body, call)?)))
}

/// Makes `inst` a store of `stored`, or else a load, at `address`, where a `held` is: the same type or its counterpart.
pub(super) fn access_memory(
    body: &mut Editor<'_, '_>,
    inst: Value,
    address: Value,
    held: TypeId,
    stored: Option<Value>,
) {
    let row = |op, ty| Row::new(op, ty).with(Access::plain(Align(0)));
    match stored {
        Some(mut value) => {
            if body.ty(value) != held {
                value = body.before(inst).cast(Op::Bitcast, value, held);
            }
            body.rewrite(inst, row(Op::Store, TypeId::VOID), &[address, value]);
        }
        None if body.ty(inst) == held => body.rewrite(inst, row(Op::Load, held), &[address]),
        None => {
            let (loaded, ty) = (body.before(inst).load(held, address), body.ty(inst));
            body.rewrite(inst, Row::new(Op::Bitcast, ty), &[loaded]);
        }
    }
}

/// Marks the registers that `body` may read before it writes them, if it is a subroutine; and those that it may
/// read after a call that may write them. This is liveness, for 64 registers at a time.
fn find_shared(body: &Body<'_>, is_subroutine: bool, positions: &Map<'_, Register, usize>, usages: &mut [Usage]) {
    let cfg = Cfg::of(body);
    let mut position_of = body.side_table(usize::MAX);
    accesses(body).for_each(|(call, (register, _))| position_of[call] = positions[&register]);
    for (group, usages) in usages.chunks_mut(64).enumerate() {
        let (mut live_in, mut after_calls, mut is_settled) = (body.block_table(0u64), 0, false);
        while !std::mem::replace(&mut is_settled, true) {
            for &block in cfg.order().iter().rev() {
                let mut live = body.successors(block).iter().fold(0, |live, &next| live | live_in[next]);
                for &inst in body.insts(block).iter().rev() {
                    let bit = u64::from(position_of[inst] / 64 == group) << (position_of[inst] % 64);
                    live = if body.ty(inst) == TypeId::VOID { live & !bit } else { live | bit };
                    after_calls |= if body.op(inst) == Op::Call { live } else { 0 };
                }
                is_settled &= std::mem::replace(&mut live_in[block], live) == live;
            }
        }
        let on_entry = if is_subroutine { live_in.items()[0] } else { 0 };
        for (bit, usage) in usages.iter_mut().enumerate() {
            usage.is_shared |=
                on_entry >> bit & 1 != 0 || after_calls >> bit & 1 != 0 && usage.is_written_by_subroutine;
        }
    }
}
