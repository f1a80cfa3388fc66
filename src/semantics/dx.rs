//! DXIL's arithmetic operations, as the DXIL specification defines them.

use super::float::{self, apply};
use super::{binary, cast, from_f64, is_nan, is_portable, saturating_cast, to_f64};
use crate::ir::Scalar::{Double, Float, Half};
use crate::ir::{DxOp, Op, Scalar};

const I8: Scalar = Scalar::Int(8);
const I32: Scalar = Scalar::Int(32);
/// What a search for a bit, and a division by zero, give when there is no answer.
const ALL_ONES: u64 = u32::MAX as u64;

/// The result of an arithmetic operation: one value, or the members of a struct. `None` for any other operation.
/// `args` follow the opcode, and `overload` is the type in the declaration's name, if there is one.
pub fn dx(op: DxOp, overload: Scalar, args: &[u64]) -> Option<[u64; 4]> {
    let pair = |first: u64, second: u64| Some([first & ALL_ONES, second & ALL_ONES, 0, 0]);
    let halves = |product: u64| pair(product >> 32, product);
    match (op, args) {
        (DxOp::IMUL, &[a, b]) => halves((I32.signed(a) * I32.signed(b)) as u64),
        (DxOp::UMUL, &[a, b]) => halves(a.wrapping_mul(b)),
        (DxOp::UDIV, &[a, b]) => pair(a.checked_div(b).unwrap_or(ALL_ONES), a.checked_rem(b).unwrap_or(ALL_ONES)),
        (DxOp::UADDC, &[a, b]) => pair(a.wrapping_add(b), a.wrapping_add(b) >> 32),
        (DxOp::USUBB, &[a, b]) => pair(a.wrapping_sub(b), (a < b).into()),
        (DxOp::SPLIT_DOUBLE, &[a]) => pair(a, a >> 32),
        (DxOp::UNPACK_4X8, &[mode, packed]) => {
            Some(bytes(packed).map(|byte| if mode == 0 { byte } else { I8.signed(byte) as u64 & overload.mask() }))
        }
        _ => Some([single(op, overload, args)?, 0, 0, 0]),
    }
}

fn bytes(packed: u64) -> [u64; 4] {
    (packed as u32).to_le_bytes().map(u64::from)
}

fn single(op: DxOp, ty: Scalar, args: &[u64]) -> Option<u64> {
    dx_scalar_inline(op, ty, args)
}

/// [`dx`], for an operation that gives one value. Where `op` and `ty` are constants, only their arithmetic is left.
#[inline(always)]
pub fn dx_scalar_inline(op: DxOp, ty: Scalar, args: &[u64]) -> Option<u64> {
    if let Some(math) = op.math() {
        return Some(math.apply_inline(ty, args)?[0]);
    }
    let from_top = |bits: u64| if bits == 0 { ALL_ONES } else { (bits.leading_zeros() - (64 - ty.bits())).into() };
    let byte_pairs = |a, b| bytes(a).into_iter().zip(bytes(b));
    Some(match (op, args) {
        (DxOp::IS_NAN, &[a]) => is_nan(ty, a).into(),
        (DxOp::IS_INF, &[a]) => to_f64(ty, a).is_infinite().into(),
        (DxOp::IS_FINITE, &[a]) => to_f64(ty, a).is_finite().into(),
        (DxOp::IS_NORMAL, &[a]) => (![0, float::infinity(ty)].contains(&(a & float::infinity(ty)))).into(),
        (DxOp::FRC, &[a]) => {
            // The fraction of a tiny negative number would round up to 1.
            let fraction = apply(ty, [a], |[a]| a - a.floor());
            fraction - u64::from(fraction == from_f64(ty, 1.0))
        }
        (DxOp::RSQRT, &[a]) => apply(ty, [a], |[a]| a.sqrt().recip()),
        (DxOp::FIRSTBIT_LO, &[0]) => ALL_ONES,
        (DxOp::FIRSTBIT_LO, &[a]) => a.trailing_zeros().into(),
        (DxOp::FIRSTBIT_HI, &[a]) => from_top(a),
        (DxOp::FIRSTBIT_SIGNED_HI, &[a]) => from_top(if ty.signed(a) < 0 { a ^ ty.mask() } else { a }),
        (DxOp::MSAD, &[reference, source, sum]) => {
            let differences = byte_pairs(reference, source).filter(|&(a, _)| a != 0).map(|(a, b)| a.abs_diff(b));
            differences.fold(sum, u64::saturating_add).min(ALL_ONES)
        }
        (DxOp::IBFE | DxOp::UBFE, &[width, offset, source]) => match (width & 31).min(32 - (offset & 31)) {
            0 => 0,
            width if op == DxOp::IBFE => Scalar::Int(width as u8).signed(source >> (offset & 31)) as u64 & ALL_ONES,
            width => source >> (offset & 31) & Scalar::Int(width as u8).mask(),
        },
        (DxOp::BFI, &[width, offset, field, base]) => {
            let mask = ((1 << (width & 31)) - 1) << (offset & 31) & ALL_ONES;
            field << (offset & 31) & mask | base & !mask
        }
        (DxOp::DOT2 | DxOp::DOT3 | DxOp::DOT4 | DxOp::FDOT, _) => {
            let (left, right) = args.split_at(args.len() / 2);
            let mut sum = binary(Op::FMul, ty, *left.first()?, right[0])?;
            for index in 1..left.len() {
                sum = binary(Op::FAdd, ty, sum, binary(Op::FMul, ty, left[index], right[index])?)?;
            }
            sum
        }
        (DxOp::DOT2_ADD_HALF, &[sum, ax, ay, bx, by]) => {
            let widened = [ax, ay, bx, by].map(|half| from_f64(Float, to_f64(Half, half)));
            binary(Op::FAdd, Float, sum, single(DxOp::DOT2, Float, &widened)?)?
        }
        (DxOp::DOT4_ADD_I8_PACKED, &[sum, a, b]) => {
            byte_pairs(a, b).map(|(a, b)| (I8.signed(a) * I8.signed(b)) as u64).fold(sum, u64::wrapping_add) & ALL_ONES
        }
        (DxOp::DOT4_ADD_U8_PACKED, &[sum, a, b]) => {
            byte_pairs(a, b).map(|(a, b)| a * b).fold(sum, u64::wrapping_add) & ALL_ONES
        }
        (DxOp::PACK_4X8, &[mode, x, y, z, w]) => u32::from_le_bytes([x, y, z, w].map(|part| match mode {
            0 => part as u8,
            1 => ty.signed(part).clamp(0, 255) as u8,
            _ => ty.signed(part).clamp(-128, 127) as u8,
        }))
        .into(),
        (DxOp::MAKE_DOUBLE, &[low, high]) => high << 32 | low,
        (DxOp::LEGACY_F32_TO_F16, &[a]) => {
            // Direct3D narrows toward zero.
            let nearest = from_f64(Half, to_f64(Float, a));
            nearest - u64::from(to_f64(Half, nearest).abs() > to_f64(Float, a).abs())
        }
        (DxOp::LEGACY_F16_TO_F32, &[a]) => cast(Op::FpExt, Half, Float, a & Half.mask())?,
        (DxOp::LEGACY_DOUBLE_TO_FLOAT, &[a]) => cast(Op::FpTrunc, Double, Float, a)?,
        (DxOp::LEGACY_DOUBLE_TO_SINT32, &[a]) => saturating_cast(Double, I32, true, a),
        (DxOp::LEGACY_DOUBLE_TO_UINT32, &[a]) => saturating_cast(Double, I32, false, a),
        _ => return None,
    })
}

/// The result of [`dx`], if every GPU gives these bits for these arguments. Minimum precision is the caller's concern.
pub fn dx_fold(op: DxOp, overload: Scalar, args: &[u64]) -> Option<[u64; 4]> {
    if let Some(math) = op.math() {
        return Some([math.fold(overload, args)?[0], 0, 0, 0]);
    }
    let result = dx(op, overload, args).filter(|_| op.is_exact())?;
    let is_certain = match (op, args) {
        (DxOp::MAKE_DOUBLE, _) => is_portable(Double, result[0]),
        (DxOp::SPLIT_DOUBLE | DxOp::IS_NAN | DxOp::IS_INF | DxOp::IS_FINITE, _) => true,
        // GPUs differ in how they round this.
        (DxOp::LEGACY_F32_TO_F16, &[a]) => is_portable(Half, result[0]) && to_f64(Half, result[0]) == to_f64(Float, a),
        (DxOp::LEGACY_F16_TO_F32, &[a]) => is_portable(Half, a & Half.mask()),
        // A sum that overflows may wrap or saturate.
        (DxOp::MSAD, _) => result[0] != ALL_ONES,
        _ => args.iter().all(|&bits| is_portable(overload, bits)),
    };
    is_certain.then_some(result)
}
