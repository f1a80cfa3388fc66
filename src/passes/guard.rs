//! Keeps valid DXIL valid when a value turns out to be a constant.
//!
//! The validator refuses some constants where it accepts any variable: a zero divisor, or an index past the end,
//! even in code that never runs. Passes fold freely, and a last step puts such a constant behind a *guard*: an
//! instruction that gives it unchanged.

use super::function::{Context, Function};
use crate::arena::List;
use crate::ir::{Block, Body, Op, Row, TypeId, Value};

/// The operation and second operand of a guard. Adding negative zero changes no float, and brings in no other type.
fn guard_form(ty: TypeId) -> Option<(Op, u64)> {
    ty.scalar().map(|scalar| if ty.is_float() { (Op::FAdd, scalar.sign_bit()) } else { (Op::Or, 0) })
}

/// The instructions whose constants the validator looks at.
fn inspected<'a>(body: &Body<'a>, is_wanted: impl Fn(Value) -> bool) -> List<'a, Value> {
    let mut found = body.arena.list();
    for op in [Op::UDiv, Op::SDiv, Op::Gep, Op::Dx] {
        found.extend(body.rows_of(op).filter(|&row| !body.is_constant(row) && is_wanted(row)));
    }
    found
}

pub fn hide_refused_constants(function: &mut Function<'_, '_>) {
    let (context, body) = (function.context, &mut function.body.edit());
    // Microsoft's converter leaves the triple out, and the validator refuses such a shader in any case.
    if !context.platform.is_validated || (context.description.is_some() && context.module.triple.is_empty()) {
        return;
    }
    let mut guards = body.arena.map();
    for inst in inspected(body, |inst| context.limits.refused(body, inst).is_some()) {
        while let Some((index, _)) = context.limits.refused(body, inst) {
            let constant = body.operand(inst, index);
            let ty = body.ty(constant);
            let Some((op, neutral)) = guard_form(ty).filter(|_| body.op(constant) == Op::Scalar) else { break };
            let (neutral, first) = (body.scalar(ty, neutral), body.insts(Block::ENTRY)[0]);
            let guard = guards
                .entry(constant)
                .or_insert_with(|| body.insert_before(first, Row::new(op, ty), &[constant, neutral]));
            body.operands_mut(inst)[index] = *guard;
        }
    }
}

/// Undoes [`hide_refused_constants`], and says whether there was a guard.
pub fn reveal_constants(function: &mut Function<'_, '_>) -> bool {
    let mut body = function.body.edit();
    let mut guards = needed_guards(function.context, &mut body);
    guards.dedup();
    for guard in guards {
        let constant = body.operand(guard, 0);
        body.replace(guard, constant);
    }
    body.finish()
}

/// Whether `value` looks like a guard.
#[inline]
pub fn is_guard(body: &Body<'_>, value: Value) -> bool {
    matches!(*body.operands(value), [constant, neutral] if body.op(constant) == Op::Scalar
        && body.bits(neutral).map(|bits| (body.op(value), bits)) == guard_form(body.ty(value)))
}

/// The guards that an earlier run has left and that are still needed, in rising order. Folding them is no progress.
pub fn needed_guards<'a>(context: &Context<'_, '_>, body: &mut Body<'a>) -> List<'a, Value> {
    let mut needed = body.arena.list();
    for inst in inspected(body, |inst| body.operands(inst).iter().any(|&operand| is_guard(body, operand))) {
        for index in 0..body.operands(inst).len() {
            let guard = body.operand(inst, index);
            if is_guard(body, guard) {
                body.operands_mut(inst)[index] = body.operand(guard, 0);
                needed.extend(context.limits.refused(body, inst).filter(|&(at, _)| at == index).map(|_| guard));
                body.operands_mut(inst)[index] = guard;
            }
        }
    }
    needed.sort_unstable();
    needed
}

#[cfg(test)]
mod tests {
    use crate::arena::Arena;
    use crate::formats::text;
    use crate::ir::Op;
    use crate::passes::{Settings, run};

    #[test]
    fn only_the_refused_operand_keeps_a_guard() {
        let source = b"define i32 @f() {\n %five = or i32 5, 0\n %x = udiv i32 %five, 0\n ret i32 %x\n}";
        let arena = Arena::default();
        let mut module = text::read(source, &arena).unwrap();
        run(&mut module, None, Settings::default()).unwrap();
        let body = &module.bodies[0];
        let operands = body.first_operands(body.rows_of(Op::UDiv).next().unwrap());
        assert_eq!(operands.map(|operand| body.bits(operand)), [Some(5), None]);
    }
}
