//! `spirv-emit-intrinsics`: keeps in `llvm.spv.*` calls what instruction selection would lose, so that LLVM 22's
//! SPIR-V back end can go on from here (`llc -start-after=emit-intrinsics`).
//!
//! LLVM's own pass also leaves tables in memory for the back end. This one states everything in the IR: each value has
//! its type, each pointer has one pointee, and a cast stands wherever a user wants another.

mod constants;
mod emit;
mod expansions;
mod helpers;
mod intrinsics;
mod memory;
mod pointers;
mod prepare;
mod refusals;
mod replacements;
mod signatures;
#[cfg(test)]
mod tests;

use self::emit::Emitter;
use self::intrinsics::{Declarations, Intrinsic};
use super::simplify_pointer_bitcast::make_pointers_opaque;
use crate::analysis::pointee::{Pointees, callees_first};
use crate::arena::List;
use crate::error::Result;
use crate::ir::{Body, Dialect, GlobalId, Module, Table};

/// Runs the pass, and says whether it changed anything. After an error, `module` is of no use.
pub fn run(module: &mut Module<'_>) -> Result<bool> {
    make_pointers_opaque(module, "spirv-emit-intrinsics")?;
    refusals::check_target(module)?;
    if module.globals.items().iter().any(|global| Intrinsic::is_name_of_any(global.name)) {
        return Err(refusals::refuse("a module that it has been run on"));
    }
    module.dialect = Dialect::Llvm(22);
    module.with_bodies(emit_all).map(|()| true)
}

fn emit_all<'a>(module: &mut Module<'a>, bodies: &mut List<'a, Body<'a>>) -> Result<()> {
    let arena = module.arena;
    prepare::run(module, bodies)?;

    let mut pointees = Pointees::of(module);
    let mut tables = arena.list_for(bodies.len());
    for position in callees_first(module, bodies) {
        tables.push((position, pointers::assign(module, &mut pointees, &bodies[position])));
    }
    tables.sort_unstable_by_key(|&(position, _)| position);

    let mut declarations = Declarations::new(module);
    let mut named_by = Table::filled(arena, GlobalId::NONE, module.globals.len());
    let last = bodies.len().saturating_sub(1);
    for (body, (position, table)) in bodies.iter_mut().zip(tables) {
        let mut emitter = Emitter::new(module, body, &pointees, table, &mut declarations);
        emitter.emit_blocks()?;
        emitter.emit_globals(&mut named_by, position == last)?;
        emitter.finish();
    }
    signatures::use_handles(module);
    Ok(())
}
