//! Which pointers cannot be null. A pointer's range says no more than that.

use crate::analysis::{Range, Target, is_plain_access};
use crate::ir::{AttributeKind, Body, Flags, Linkage, Op, Scalar, Value};

const NON_NULL: AttributeKind = AttributeKind(39);
const NULL_POINTER_IS_VALID: AttributeKind = AttributeKind(67);

/// How many casts and address computations are looked through.
const MAX_STEPS: usize = 8;

fn not_null() -> Range {
    Range::between(Scalar::Int(64), 1, u64::MAX)
}

/// Whether no object lies at the null of `pointer`'s type. In other address spaces one may: groupshared memory starts
/// there.
fn null_is_invalid(target: &Target<'_, '_>, body: &Body<'_>, pointer: Value) -> bool {
    let module = target.module;
    module.types.space(body.ty(pointer)) == Some(0)
        && !module.attributes.has(module.globals[body.function].attributes(), NULL_POINTER_IS_VALID)
}

/// A pointer that is null exactly if `pointer` is.
fn base(body: &Body<'_>, pointer: Value) -> Value {
    let step = |&it: &Value| {
        let keeps_null =
            body.op(it) == Op::Bitcast || body.op(it) == Op::Gep && body.flags(it).contains(Flags::IN_BOUNDS);
        keeps_null.then(|| body.operand(it, 0))
    };
    std::iter::successors(Some(pointer), step).take(MAX_STEPS).last().unwrap_or(pointer)
}

/// The range of `pointer`, if its definition rules out null.
pub fn by_definition(target: &Target<'_, '_>, body: &Body<'_>, pointer: Value) -> Option<Range> {
    let (module, object) = (target.module, null_is_invalid(target, body, pointer).then(|| base(body, pointer))?);
    let is_object = match body.op(object) {
        Op::Alloca => true,
        Op::Global => module.globals[body.as_global(object)?].linkage != Linkage::EXTERN_WEAK,
        Op::Argument => {
            let (list, slot) = (module.globals[body.function].attributes(), body.detail(object).0 as u32 + 1);
            module.attributes.find(list, slot, NON_NULL).is_some()
        }
        _ => false,
    };
    is_object.then(not_null)
}

/// The pointers that cannot have been null, once `inst` has run.
pub fn accessed_by(target: &Target<'_, '_>, body: &Body<'_>, inst: Value) -> impl Iterator<Item = (Value, Range)> {
    let is_access = matches!(body.op(inst), Op::Load | Op::Store) && is_plain_access(body, inst);
    let pointer = is_access.then(|| body.operand(inst, 0)).filter(|&it| null_is_invalid(target, body, it));
    let pointers = pointer.map(|pointer| [pointer, base(body, pointer)]);
    pointers.into_iter().flatten().map(|pointer| (pointer, not_null()))
}
