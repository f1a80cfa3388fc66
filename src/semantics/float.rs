//! Floats of the three widths, computed in `f64`. That has bits enough for a sum, product, quotient or root of
//! narrower floats to come out as if it had been rounded once.

use half::f16;

use crate::ir::Scalar;

/// The number that the bits of a float stand for.
#[inline(always)]
pub fn to_f64(ty: Scalar, bits: u64) -> f64 {
    match ty.bits() {
        16 => half_to_f64(bits as u16),
        32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// The bits of the float that is closest to `number`. Every NaN becomes the same one, on every host.
#[inline(always)]
pub fn from_f64(ty: Scalar, number: f64) -> u64 {
    match ty.bits() {
        _ if number.is_nan() => infinity(ty) | infinity(ty) >> 1,
        16 => half_from_f64(number).into(),
        32 => (number as f32).to_bits().into(),
        _ => number.to_bits(),
    }
}

fn half_to_f64(bits: u16) -> f64 {
    f16::from_bits(bits).to_f64()
}

fn half_from_f64(number: f64) -> u16 {
    f16::from_f32(round_to_odd(number)).to_bits()
}

/// Narrows so that a second rounding gives what a single one would have.
fn round_to_odd(number: f64) -> f32 {
    let nearest = number as f32;
    if f64::from(nearest) == number {
        return nearest;
    }
    f32::from_bits((nearest.to_bits() - u32::from(f64::from(nearest).abs() > number.abs())) | 1)
}

#[inline]
pub(super) fn infinity(ty: Scalar) -> u64 {
    match ty.bits() {
        16 => 0x7c00,
        32 => 0x7f80_0000,
        _ => 0x7ff << 52,
    }
}

#[inline]
pub(super) fn magnitude(ty: Scalar, bits: u64) -> u64 {
    bits & !ty.sign_bit()
}

/// Whether `ty` is a float type, and `bits` a NaN of it.
#[inline]
pub fn is_nan(ty: Scalar, bits: u64) -> bool {
    !matches!(ty, Scalar::Int(_)) && magnitude(ty, bits) > infinity(ty)
}

/// A NaN at another width, with its sign and the top of its payload, so that widening and narrowing gives it back.
pub(super) fn resize_nan(from: Scalar, to: Scalar, nan: u64) -> u64 {
    let spare = |ty| 64 - infinity(ty).trailing_zeros();
    let (payload, sign) = (nan << spare(from) >> spare(to), nan >> (from.bits() - 1) << (to.bits() - 1));
    sign | if payload == 0 { from_f64(to, f64::NAN) } else { infinity(to) | payload }
}

/// Whether arithmetic on every GPU takes and gives this value as it is: any integer, and any float that is neither a
/// denormal nor a NaN.
#[inline]
pub fn is_portable(ty: Scalar, bits: u64) -> bool {
    let is_denormal = bits & infinity(ty) == 0 && magnitude(ty, bits) != 0;
    matches!(ty, Scalar::Int(_)) || !is_denormal && !is_nan(ty, bits)
}

/// Computes `function` of `operands`. A NaN among them is handed on unchanged; of several, whichever has the
/// greater bits, so that the order of operands does not show.
#[inline(always)]
pub(super) fn apply<const N: usize>(ty: Scalar, operands: [u64; N], function: impl Fn([f64; N]) -> f64) -> u64 {
    let mut numbers = [0.0; N];
    for index in 0..N {
        numbers[index] = to_f64(ty, operands[index]);
    }
    let number = function(numbers);
    if !number.is_nan() {
        return from_f64(ty, number);
    }
    let mut nan = 0;
    for bits in operands {
        nan = nan.max(if is_nan(ty, bits) { bits } else { 0 });
    }
    if nan == 0 { from_f64(ty, number) } else { nan }
}

/// The greater or lesser of two floats, with -0 below +0. A NaN loses.
#[inline(always)]
pub(super) fn extreme(ty: Scalar, is_max: bool, a: u64, b: u64) -> u64 {
    match (is_nan(ty, a), is_nan(ty, b)) {
        (true, true) => a.max(b),
        (true, false) => b,
        (false, false) if to_f64(ty, a).total_cmp(&to_f64(ty, b)).is_lt() == is_max => b,
        _ => a,
    }
}

/// `a * b + c`, rounded once.
pub(super) fn fused_multiply_add(ty: Scalar, operands: [u64; 3]) -> u64 {
    match ty {
        Scalar::Float => apply(ty, operands, |[a, b, c]| (a as f32).mul_add(b as f32, c as f32).into()),
        _ => apply(ty, operands, |[a, b, c]| a.mul_add(b, c)),
    }
}
