//! Keeps valid DXIL valid when a value turns out to be a constant.
//!
//! The validator refuses some constants where it accepts any variable: a zero divisor, or an index past the end,
//! even in code that never runs. Passes fold freely, and this last step puts such a constant behind an instruction.

use super::function::Function;
use crate::ir::{Op, Row};

pub fn hide_refused_constants(function: &mut Function<'_, '_>) {
    let (context, body) = (function.context, &mut *function.body);
    if !context.module.is_dxil() {
        return;
    }
    let rows = [Op::UDiv, Op::SDiv, Op::Gep, Op::Dx].into_iter().flat_map(|op| body.rows_of(op));
    let (limits, rows) = (&context.limits, rows.filter(|&row| !body.is_constant(row)));
    for inst in body.arena.collect(rows.filter(|&inst| limits.refused(body, inst).is_some())) {
        while let Some((index, _)) = limits.refused(body, inst) {
            let constant = body.operand(inst, index);
            let ty = body.ty(constant);
            // Adding negative zero changes no float, and brings in no other type.
            let (op, neutral) = match ty.scalar() {
                Some(float) if ty.is_float() => (Op::FAdd, float.sign_bit()),
                Some(_) if body.op(constant) == Op::Scalar => (Op::Or, 0),
                _ => break,
            };
            let neutral = body.scalar(ty, neutral);
            body.operands_mut(inst)[index] = body.insert_before(inst, Row::new(op, ty), &[constant, neutral]);
        }
    }
    body.commit();
}
