//! `dxil-cleanup`: turns the untyped registers of converted DXBC into SSA values.
//!
//! DXBC keeps its values in registers that have no type. A straight conversion to DXIL, which is called *register form*
//! here, reads and writes them through `tempRegLoad` and `tempRegStore`, in whichever type each instruction wants.
//!
//! [`lower_registers`] and [`settle_globals`] do what needs the whole module, and [`promote_registers`] the rest, for
//! each function. The casts that this leaves are the work of `simplify` and `retype`.

mod arrays;
mod shared;

use std::hint::select_unpredictable;

use super::function::Function;
use super::placement::Variable;
use super::ssa;
use crate::analysis::Platform;
use crate::error::{Error, Result};
use crate::ir::{Body, DxOp, Module, Table, TypeId, Value};

/// A register: its number, and its width, since the 16-bit and 32-bit halves of a number are apart.
type Register = (u64, u32);

/// The register that a `tempRegLoad` or `tempRegStore` names, and the type that it uses.
#[inline]
fn register_of(body: &Body<'_>, call: Value) -> Option<(Register, TypeId)> {
    let operands = body.operands(call);
    let ty = body.ty(select_unpredictable(operands.len() == 2, operands[operands.len() - 1], call));
    Some(((body.bits(operands[0])?, ty.bitcast_width()?), ty))
}

const ACCESSES: &[DxOp] = &[DxOp::TEMP_REG_LOAD, DxOp::TEMP_REG_STORE];

/// Lowers minimum-precision indexable registers, and makes globals of the registers that subroutines share.
pub fn lower_registers(module: &mut Module<'_>) -> Result<bool> {
    if !Platform::of(module).has_private_globals {
        return Ok(false);
    }
    let is_regular = |body: &Body<'_>| body.calls_of(ACCESSES).all(|call| register_of(body, call).is_some());
    let has_shared = module.bodies.len() > 1
        && match module.bodies.iter().all(is_regular) {
            true => shared::move_to_globals(module),
            false => return Err(Error::unsupported("a register whose number is not a constant")),
        };
    Ok(arrays::lower_min_precision(module)? || has_shared)
}

/// Makes stack slots of the internal variables that can be, and gives the other arrays their best type.
pub fn settle_globals(module: &mut Module<'_>) -> bool {
    Platform::of(module).has_private_globals && arrays::localize(module) | arrays::retype_shared(module)
}

/// Turns the registers that are left, all private to one call of `function`, into SSA values.
pub fn promote_registers(function: &mut Function<'_, '_>) -> bool {
    let body = &*function.body;
    let mut accesses = body.calls_of(ACCESSES).peekable();
    if accesses.peek().is_none() {
        return false;
    }
    let (mut types, mut variable_of) = (Table::new(body.arena), body.side_table(Variable::NONE));
    // A register's number is an interned constant, so its row can index a table; each width has an entry.
    let mut variables = body.side_table([Variable::NONE; 3]);
    for call in accesses {
        // A register whose number varies could be any of them.
        let Some(((_, width), ty)) = register_of(body, call) else { return false };
        let known = &mut variables[body.operand(call, 0)][width as usize / 32];
        if *known == Variable::NONE {
            *known = types.push(ty);
        }
        variable_of[call] = *known;
    }
    ssa::promote(function, types, &variable_of);
    true
}
