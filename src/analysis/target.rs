//! What the place where a function runs guarantees, and what it does not.

use super::{Effects, Platform};
use crate::ir::{AttributeKind, Body, DxOp, GlobalId, Module, Operand, Predicate, Scalar, TypeId, Value};
use crate::semantics;

/// The most threads that a group may have, and the most lanes of a wave.
const MAX_GROUP_SIZE: u32 = 1024;
const MAX_WAVE_SIZE: u64 = 128;

/// The rules of arithmetic for one function.
#[derive(Clone, Copy)]
pub struct Target<'m, 'a> {
    /// The function's module.
    pub module: &'m Module<'a>,
    /// The effects of its instructions.
    pub effects: &'m Effects<'m, 'a>,
    /// What its module's target allows and requires.
    pub platform: Platform,
    /// The size of its thread group, if that is known.
    pub threads: Option<[u32; 3]>,
}

impl Target<'_, '_> {
    /// The scalar that `ty` is, if its arithmetic gives the same bits everywhere.
    #[inline]
    pub fn exact_type(&self, ty: TypeId) -> Option<Scalar> {
        match ty {
            TypeId::I16 | TypeId::F16 if self.platform.has_min_precision => None,
            _ => self.module.types.scalar(ty),
        }
    }

    /// The integer type in which the range of a value of `ty` is kept.
    #[inline]
    pub fn range_type(&self, ty: TypeId) -> Option<Scalar> {
        match self.exact_type(ty) {
            Some(int @ Scalar::Int(_)) => Some(int),
            _ => self.module.types.space(ty).map(|_| Scalar::Int(64)),
        }
    }

    /// The answer of a comparison of two constants, if it is the same everywhere.
    pub fn compare_constants(&self, body: &Body<'_>, predicate: Predicate, left: Value, right: Value) -> Option<bool> {
        let (ty, left, right) = (self.exact_type(body.ty(left))?, body.bits(left)?, body.bits(right)?);
        let is_portable = semantics::is_portable(ty, left) && semantics::is_portable(ty, right);
        is_portable.then(|| semantics::compare(predicate, ty, left, right))
    }

    /// The greatest integer that the DXIL operation `call` can give, if it has a bound.
    pub fn greatest_result(&self, body: &Body<'_>, call: Value) -> Option<u64> {
        let threads = self.threads.filter(|threads| !threads.contains(&0));
        let count = match body.dx_op(call)? {
            DxOp::COUNTBITS => return Some(64),
            DxOp::LEGACY_F32_TO_F16 => return Some(0xffff),
            DxOp::THREAD_ID_IN_GROUP => *threads
                .unwrap_or([MAX_GROUP_SIZE; 3])
                .get(body.bits(body.dx_operand(call, Operand::Column)?)? as usize)?,
            DxOp::FLATTENED_THREAD_ID_IN_GROUP => {
                threads.map_or(MAX_GROUP_SIZE, |it| it.into_iter().fold(1, u32::saturating_mul))
            }
            DxOp::WAVE_GET_LANE_INDEX => return Some(MAX_WAVE_SIZE - 1),
            DxOp::WAVE_GET_LANE_COUNT => return Some(MAX_WAVE_SIZE),
            _ => return None,
        };
        Some(u64::from(count) - 1)
    }
}

/// Whether float arithmetic in `function` may be taken to leave denormals alone and to round to nearest.
pub fn has_plain_floats(module: &Module<'_>, function: GlobalId) -> bool {
    let (attributes, list) = (&module.attributes, module.globals[function].attributes());
    let is_ieee = |key| matches!(attributes.text(list, key), None | Some(b"ieee" | b"ieee,ieee"));
    attributes.text(list, "fp32-denorm-mode") != Some(b"ftz")
        && is_ieee("denormal-fp-math")
        && is_ieee("denormal-fp-math-f32")
        && !attributes.has(list, AttributeKind::STRICT_FP)
}
