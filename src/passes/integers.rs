//! When an integer must not become a float, though the bits would be the same.
//!
//! Hardware may flush a denormal, or quieten a NaN, that passes through a float register, and small or negative
//! integers are just such floats. And drivers find their vendor's extensions by matching patterns of integers.

use crate::analysis::has_plain_floats;
use crate::dxil::{Resource, ResourceClass, Resources};
use crate::ir::{Body, GlobalId, Module, Value};
use crate::semantics;

/// The size of an element of NVAPI's marker UAV, and those of Intel's.
const NVAPI_STRIDE: u32 = 256;
const INTEL_STRIDES: [u32; 2] = [860, 864];
/// The register space of the marker UAV of AMD's AGS.
const AGS_SPACE: u32 = 0x7fff_0ade;

/// Whether the shader calls a vendor's extension: it passes operands to a UAV that the driver takes for a marker. The
/// accesses of that UAV, and of others around them, stand for other operations, wave operations among them.
pub fn has_vendor_extension(resources: &Resources<'_>) -> bool {
    let is_marker = |uav: &Resource| match uav.stride {
        Some(NVAPI_STRIDE) if uav.has_counter => true,
        Some(stride) if INTEL_STRIDES.contains(&stride) => true,
        _ => uav.space == AGS_SPACE,
    };
    resources.of_class(ResourceClass::Uav).iter().any(is_marker)
}

/// Whether no integer of `function` may be held as a float.
pub fn must_keep_integers(module: &Module<'_>, has_vendor_extension: bool, function: GlobalId) -> bool {
    has_vendor_extension || !has_plain_floats(module, function)
}

/// Whether `value` is an integer constant whose bits are a denormal or a NaN.
#[inline]
pub fn is_unsafe_as_float(body: &Body<'_>, value: Value) -> bool {
    let ty = body.ty(value);
    body.bits(value).is_some_and(|bits| {
        !ty.is_float()
            && ty.bitcast_type().and_then(|float| float.scalar()).is_some_and(|it| !semantics::is_portable(it, bits))
    })
}
