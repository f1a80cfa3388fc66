//! `dxil-cleanup`: turns the untyped registers of converted DXBC into SSA values.
//!
//! [`prepare`] does what needs the whole module, and [`promote_registers`] the rest, for each function. The casts
//! that this leaves are the work of `simplify` and `retype`.

mod arrays;
mod shared;

use super::function::Function;
use super::ssa::{self, Variable};
use crate::arena::Map;
use crate::error::{Error, Result};
use crate::ir::{Body, DxOp, Module, Op, Table, TypeId, Value};

/// A register: its number, and its width, since the 16-bit and 32-bit halves of a number are apart.
type Register = (u64, u32);

/// The register that `inst` loads or stores, and the type that it uses.
#[inline]
fn register_of(body: &Body<'_>, inst: Value) -> Option<(Register, TypeId)> {
    let ty = match body.detail(inst).dx().op {
        DxOp::TEMP_REG_LOAD => body.ty(inst),
        DxOp::TEMP_REG_STORE => body.ty(body.operand(inst, 1)),
        _ => return None,
    };
    Some(((body.bits(body.operand(inst, 0))?, ty.scalar()?.bits()), ty))
}

/// Lowers indexable registers, and makes globals of the registers that subroutines share.
pub fn prepare(module: &mut Module<'_>) -> Result<bool> {
    let (mut has_registers, mut has_indexable) = (false, false);
    for body in &module.bodies {
        for call in body.rows_of(Op::Dx).filter(|&call| body.detail(call).dx().op <= DxOp::MIN_PREC_X_REG_STORE) {
            match body.detail(call).dx().op {
                DxOp::MIN_PREC_X_REG_LOAD | DxOp::MIN_PREC_X_REG_STORE => has_indexable = true,
                _ if register_of(body, call).is_some() => has_registers = true,
                _ => return Err(Error::unsupported("a register whose number is not a constant")),
            }
        }
    }
    if has_indexable {
        arrays::lower_min_precision(module)?;
    }
    let has_shared = has_registers && module.bodies.len() > 1 && shared::move_to_globals(module);
    Ok(arrays::localize(module) | arrays::retype_shared(module) | has_shared | has_indexable)
}

/// Turns the registers that are left, all private to one call of `function`, into SSA values.
pub fn promote_registers(function: &mut Function<'_, '_>) -> bool {
    let body = &*function.body;
    let mut accesses = body.rows_of(Op::Dx).filter_map(|call| Some((call, register_of(body, call)?))).peekable();
    if accesses.peek().is_none() {
        return false;
    }
    let (mut types, mut variable_of) = (Table::new(body.arena), body.side_table(Variable::NONE));
    // Nearly every register is 32 bits wide. Its number is an interned constant, whose row can index a table.
    let (mut usual, mut others): (_, Map<'_, _, _>) = (body.side_table(Variable::NONE), body.arena.map());
    for (call, (register, ty)) in accesses {
        let known = match register.1 {
            32 => &mut usual[body.operand(call, 0)],
            _ => others.entry(register).or_insert(Variable::NONE),
        };
        if *known == Variable::NONE {
            *known = types.push(ty);
        }
        variable_of[call] = *known;
    }
    ssa::promote(function, &types, &variable_of);
    function.body.commit()
}
