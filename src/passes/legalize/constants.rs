//! Keeps valid DXIL valid when a value turns out to be a constant.
//!
//! The validator refuses some constants where it accepts any variable: a zero divisor, or an index past the end, even
//! in code that never runs. Such a constant goes behind a *guard*: an instruction that gives it unchanged.

use crate::arena::List;
use crate::dxil::rules::Limits;
use crate::ir::{Block, Body, Op, TypeId, Value};

/// The operation and second operand of a guard. Adding negative zero changes no float, and brings in no other type.
fn guard_form(ty: TypeId) -> Option<(Op, u64)> {
    ty.scalar().map(|scalar| if ty.is_float() { (Op::FAdd, scalar.sign_bit()) } else { (Op::Or, 0) })
}

/// The instructions whose constants the validator looks at, and that `is_wanted` accepts.
fn inspected<'a>(body: &Body<'a>, is_wanted: impl Fn(Value) -> bool) -> List<'a, Value> {
    let mut found = body.arena.list();
    for op in [Op::UDiv, Op::SDiv, Op::Gep, Op::Dx] {
        found.extend(body.rows_of(op).filter(|&row| !body.is_constant(row) && is_wanted(row)));
    }
    found
}

/// The instructions that have a constant which the validator refuses.
pub fn refused<'a>(limits: &Limits<'_, '_>, body: &Body<'a>) -> List<'a, Value> {
    inspected(body, |inst| limits.refused(body, inst).is_some())
}

pub fn add_guards(limits: &Limits<'_, '_>, body: &mut Body<'_>) {
    let (refused, first) = (refused(limits, body), body.insts(Block::ENTRY)[0]);
    let (mut guards, mut body) = (body.arena.map(), body.edit());
    for inst in refused {
        while let Some((index, _)) = limits.refused(&body, inst) {
            let constant = body.operand(inst, index);
            let Some((op, neutral)) = guard_form(body.ty(constant)).filter(|_| body.op(constant) == Op::Scalar) else {
                break;
            };
            let guard =
                guards.entry(constant).or_insert_with(|| body.before(first).binary_constant(op, constant, neutral));
            body.operands_mut(inst)[index] = *guard;
        }
    }
}

/// Whether `value` has the form of a guard.
#[inline]
fn is_guard(body: &Body<'_>, value: Value) -> bool {
    matches!(*body.operands(value), [constant, neutral] if body.op(constant) == Op::Scalar
        && body.bits(neutral).map(|bits| (body.op(value), bits)) == guard_form(body.ty(value)))
}

/// Whether anything has the form of a guard. They stand at the start of the function.
pub fn has_guard(body: &Body<'_>) -> bool {
    is_guard(body, body.insts(Block::ENTRY)[0])
}

/// Undoes [`add_guards`], and says whether there was a guard. One that hides nothing is left for the passes to fold.
pub fn remove_guards(limits: &Limits<'_, '_>, body: &mut Body<'_>) -> bool {
    let mut needed = body.arena.list();
    for inst in inspected(body, |inst| body.operands(inst).iter().any(|&operand| is_guard(body, operand))) {
        for index in 0..body.operands(inst).len() {
            let guard = body.operand(inst, index);
            if is_guard(body, guard) {
                let constant = body.operand(guard, 0);
                body.operands_mut(inst)[index] = constant;
                needed.extend(limits.refused(body, inst).filter(|&(at, _)| at == index).map(|_| (guard, constant)));
                body.operands_mut(inst)[index] = guard;
            }
        }
    }
    let mut editor = body.edit();
    needed.into_iter().for_each(|(guard, constant)| editor.replace(guard, constant));
    editor.finish()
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
