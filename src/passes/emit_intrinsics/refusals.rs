//! What cannot be said to the back end.

use crate::analysis::pointee::is_aggregate;
use crate::error::{Error, Result};
use crate::ir::{Body, Module, Op, Ordering, Type, TypeId, Types, Value};

pub fn refuse(what: impl std::fmt::Display) -> Error {
    Error::refused(format!("spirv-emit-intrinsics cannot take {what}"))
}

pub fn check_target(module: &Module<'_>) -> Result<()> {
    let mut triple = module.triple.split(|&byte| byte == b'-');
    let is_logical = |arch: &[u8]| arch == b"spirv" || arch.starts_with(b"spirv1.");
    if triple.next().is_some_and(is_logical) || triple.any(|part| part.starts_with(b"vulkan")) {
        return Err(refuse("a Vulkan module, which needs structured control flow"));
    }
    Ok(())
}

pub fn check_instruction(module: &Module<'_>, body: &Body<'_>, inst: Value) -> Result<()> {
    let (types, ty) = (&module.types, body.ty(inst));
    let has_bit_lanes = |ty| ty != TypeId::I1 && types.lane(ty) == TypeId::I1;
    let is_atomic = || body.row(inst).access().ordering != Ordering::NOT_ATOMIC;
    let what = match (body.op(inst), body.callee(inst)) {
        // These become intrinsics, which have no ordering.
        (Op::Load, _) if is_atomic() && is_aggregate(types, ty) => "an atomic load of a struct or array",
        (Op::Store, _) if is_atomic() && types.member_count(body.ty(body.operand(inst, 1))).is_some() => {
            "an atomic store of a vector, struct or array"
        }
        (Op::IndirectBr, _) => "indirectbr",
        (Op::Bitcast, _) if has_bit_lanes(ty) || has_bit_lanes(body.ty(body.operand(inst, 0))) => {
            "a bitcast between a vector of i1 and another type"
        }
        (Op::Call, None) => "an indirect call",
        (Op::Call, Some(callee)) if module.globals[callee].ty != body.row(inst).call().signature => {
            "a call whose type is not its callee's"
        }
        _ => return Ok(()),
    };
    Err(refuse(what))
}

/// Refuses a type that SPIR-V for OpenCL lacks, but not one that only holds such a type.
pub fn check_type(types: &Types<'_>, ty: TypeId) -> Result<()> {
    match types[ty] {
        Type::Vector { element, .. } if types.space(element).is_some() => Err(refuse("a vector of pointers")),
        Type::Int(65..) => Err(refuse("an integer of more than 64 bits")),
        Type::WideFloat(..) => Err(refuse("a float of more than 64 bits")),
        Type::Array { len: 0, .. } => Err(refuse("a value or variable that holds an array of no elements")),
        Type::Token => Err(refuse("a token")),
        _ => Ok(()),
    }
}
