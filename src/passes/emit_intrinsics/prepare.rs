//! The work of the stages of `llc` that come before its own intrinsic emission, and are skipped with it.

use super::expansions::Expansion;
use super::helpers::Helpers;
use super::memory::Memory;
use super::refusals::{check_instruction, refuse};
use crate::analysis::Cfg;
use crate::analysis::pointee::{Builtin, is_aggregate};
use crate::arena::List;
use crate::error::Result;
use crate::ir::{Body, Editor, GlobalKind, IdSet, Module, Op, TypeId, Value};
use crate::passes::simplify_pointer_bitcast::{expand_constant_expressions, fold_bitcasts};

/// Prepares each of `bodies`, and appends the helper functions that they now call.
pub fn run<'a>(module: &mut Module<'a>, bodies: &mut List<'a, Body<'a>>) -> Result<()> {
    let mut helpers = Helpers::new(module.arena);
    let mut memory = Memory::of(module);
    for body in bodies.iter_mut() {
        expand_constant_expressions(body);
        let cfg = Cfg::of(body);
        fold_bitcasts(body, &cfg, &mut module.arena.list());
        order_blocks(body, &cfg);
        let body = &mut body.edit();
        for inst in module.arena.collect(body.all_insts()) {
            check_instruction(module, body, inst)?;
            match body.op(inst) {
                Op::Call => lower_call(module, body, inst, &mut helpers)?,
                Op::Alloca => memory.lower_slot(module, body, inst)?,
                Op::Gep => memory.lower_gep(module, body, inst)?,
                Op::ICmp => Expansion::at(module, body, inst).order_of_booleans(),
                _ => {}
            }
        }
    }
    bodies.extend(helpers.bodies);
    remove_unused_intrinsics(module, bodies);
    Ok(())
}

/// SPIR-V wants each block after its dominators. Those that never run go.
fn order_blocks(body: &mut Body<'_>, cfg: &Cfg<'_>) {
    if body.blocks().eq(cfg.order().iter().copied()) {
        return;
    }
    for phi in body.arena.collect(body.rows_of(Op::Phi).filter(|_| !cfg.is_all_reachable())) {
        body.retain_incoming(phi, |from| cfg.is_reachable(from));
    }
    body.reorder_blocks(cfg.order());
}

fn lower_call<'a>(
    module: &mut Module<'a>,
    body: &mut Editor<'_, 'a>,
    call: Value,
    helpers: &mut Helpers<'a>,
) -> Result<()> {
    let Some(callee) = body.callee(call).map(|callee| module.globals[callee]) else { return Ok(()) };
    let Some(name) = callee.name.strip_prefix(b"llvm.") else {
        if callee.is_declared_function() && needs_wrapper(Builtin::named(callee.name)) {
            helpers.wrap(module, body, call);
        }
        return Ok(());
    };
    let mut words = name.split(|&byte| byte == b'.');
    let is_constant = |argument| body.bits(argument).is_some();
    match (words.next().unwrap_or(name), body.call_arguments(call)) {
        (b"lifetime" | b"assume" | b"donothing" | b"sideeffect", _) if body.ty(call) == TypeId::VOID => {
            body.remove(call)
        }
        (b"experimental", _) if name == b"experimental.noalias.scope.decl" => body.remove(call),
        (b"expect", &[value, ..]) if body.ty(value) == body.ty(call) => body.replace(call, value),
        (b"memset", &[_, byte, len, _]) if !is_constant(byte) || !is_constant(len) => helpers.fill(module, body, call),
        (family, _) => {
            let is_expanded = Expansion::at(module, body, call).intrinsic(name).is_some();
            let is_lost =
                matches!(family, b"bswap" | b"fshl" | b"fshr" | b"vector" | b"masked" | b"is" | b"objectsize");
            if !is_expanded
                && (is_lost && !name.starts_with(b"is.fpclass") || is_aggregate(&module.types, body.ty(call)))
            {
                return Err(refuse(format_args!("a call of {}", callee.name.escape_ascii())));
            }
        }
    }
    Ok(())
}

/// Whether the back end looks at the pointee as it expands `builtin`. For OpenCL 1's simple atomics, it does not.
fn needs_wrapper(builtin: Builtin<'_>) -> bool {
    const SIMPLE: [&[u8]; 9] = [b"add", b"sub", b"inc", b"dec", b"min", b"max", b"and", b"or", b"xor"];
    let operation = builtin.name.splitn(2, |&byte| byte == b'_').last().unwrap_or_default();
    builtin.is_atomic() && !SIMPLE.contains(&operation)
}

/// Their declarations may have a form that LLVM 22 no longer knows.
fn remove_unused_intrinsics(module: &mut Module<'_>, bodies: &[Body<'_>]) {
    let mut used = IdSet::new(module.arena, module.globals.len());
    let calls = bodies.iter().flat_map(|body| body.rows_of(Op::Call).filter_map(|call| body.callee(call)));
    let constants = module.constants.rows_of(Op::Global).filter_map(|row| module.constants.as_global(row));
    for global in calls.chain(constants) {
        used.insert(global);
    }
    for id in module.globals.ids().filter(|&id| !used.contains(id)) {
        let global = &mut module.globals[id];
        if global.is_declared_function() && global.name.starts_with(b"llvm.") {
            global.kind = GlobalKind::Removed;
        }
    }
}
