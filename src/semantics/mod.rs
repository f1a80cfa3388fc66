//! What each scalar operation computes. Constant folding and the interpreter share these definitions.
//!
//! Values are bits, zero-extended to 64. Floats follow IEEE 754, round to nearest even, and keep denormals.

mod dx;
mod float;
mod math;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;

pub use dx::{dx, dx_fold, dx_scalar_inline};
pub use float::{from_f64, is_nan, is_portable, to_f64};

use crate::ir::{Flags, Math, Op, Predicate, RmwOp, Scalar};

/// The result of `add` to `frem`. `None` if it has none: division by zero or with overflow, or an oversized shift.
#[inline(always)]
pub fn binary(op: Op, ty: Scalar, a: u64, b: u64) -> Option<u64> {
    let shift = || (b < u64::from(ty.bits())).then_some(b);
    let signed_divisor = || (b != 0 && (a, b) != (ty.sign_bit(), ty.mask())).then(|| ty.signed(b));
    let bits = match op {
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::UDiv => a.checked_div(b)?,
        Op::URem => a.checked_rem(b)?,
        Op::SDiv => (ty.signed(a) / signed_divisor()?) as u64,
        Op::SRem => (ty.signed(a) % signed_divisor()?) as u64,
        Op::Shl => a << shift()?,
        Op::LShr => a >> shift()?,
        Op::AShr => (ty.signed(a) >> shift()?) as u64,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::FAdd => float::apply(ty, [a, b], |[a, b]| a + b),
        Op::FSub => float::apply(ty, [a, b], |[a, b]| a - b),
        Op::FMul => float::apply(ty, [a, b], |[a, b]| a * b),
        Op::FDiv => float::apply(ty, [a, b], |[a, b]| a / b),
        Op::FRem => float::apply(ty, [a, b], |[a, b]| a % b),
        _ => return None,
    };
    Some(bits & ty.mask())
}

/// The result of `fneg`.
#[inline]
pub fn negate(ty: Scalar, a: u64) -> u64 {
    a ^ ty.sign_bit()
}

/// The result of `icmp` or `fcmp`.
#[inline(always)]
pub fn compare(predicate: Predicate, ty: Scalar, a: u64, b: u64) -> bool {
    if predicate.is_float() {
        let outcome = match to_f64(ty, a).partial_cmp(&to_f64(ty, b)) {
            Some(Ordering::Equal) => 1,
            Some(Ordering::Greater) => 2,
            Some(Ordering::Less) => 4,
            None => 8,
        };
        return predicate.code() & outcome != 0;
    }
    let order = if predicate.is_signed() { ty.signed(a).cmp(&ty.signed(b)) } else { a.cmp(&b) };
    match predicate {
        Predicate::EQ => order.is_eq(),
        Predicate::NE => order.is_ne(),
        Predicate::UGT | Predicate::SGT => order.is_gt(),
        Predicate::UGE | Predicate::SGE => order.is_ge(),
        Predicate::ULT | Predicate::SLT => order.is_lt(),
        _ => order.is_le(),
    }
}

/// The result of a cast between scalars. `None` for a float that the integer cannot hold, and for pointer casts.
#[inline(always)]
pub fn cast(op: Op, from: Scalar, to: Scalar, a: u64) -> Option<u64> {
    let bits = match op {
        Op::Trunc | Op::ZExt | Op::Bitcast => a,
        Op::SExt => from.signed(a) as u64,
        Op::FpToUi | Op::FpToSi => {
            let (number, (least, most)) = (to_f64(from, a), bounds(to, op == Op::FpToSi));
            (!number.is_nan() && (least..=most).contains(&(number as i128))).then_some(number as i128 as u64)?
        }
        // Going through `f64` would round a long integer twice.
        Op::UiToFp if to == Scalar::Float => (a as f32).to_bits().into(),
        Op::SiToFp if to == Scalar::Float => (from.signed(a) as f32).to_bits().into(),
        Op::UiToFp => from_f64(to, a as f64),
        Op::SiToFp => from_f64(to, from.signed(a) as f64),
        Op::FpTrunc | Op::FpExt if is_nan(from, a) => float::resize_nan(from, to, a),
        Op::FpTrunc | Op::FpExt => from_f64(to, to_f64(from, a)),
        _ => return None,
    };
    Some(bits & to.mask())
}

/// A float as an integer, the way Direct3D converts it: cut toward zero, clamped to the type, and 0 for a NaN.
#[inline]
pub fn saturating_cast(from: Scalar, to: Scalar, is_signed: bool, a: u64) -> u64 {
    saturate(to, is_signed, to_f64(from, a) as i128)
}

/// The integer of type `ty` that is closest to `number`.
#[inline]
pub fn saturate(ty: Scalar, is_signed: bool, number: i128) -> u64 {
    let (least, most) = bounds(ty, is_signed);
    number.clamp(least, most) as u64 & ty.mask()
}

/// The number that the bits of an integer stand for.
#[inline]
pub fn widen(ty: Scalar, is_signed: bool, a: u64) -> i128 {
    if is_signed { ty.signed(a).into() } else { a.into() }
}

#[inline]
fn bounds(ty: Scalar, is_signed: bool) -> (i128, i128) {
    let half = i128::from(ty.sign_bit());
    if is_signed { (-half, half - 1) } else { (0, 2 * half - 1) }
}

/// Whether the true result of `add`, `sub`, `mul` or `shl` does not fit `ty`.
fn overflows(op: Op, ty: Scalar, is_signed: bool, a: u64, b: u64) -> bool {
    let (left, right, (least, most)) = (widen(ty, is_signed, a), widen(ty, is_signed, b), bounds(ty, is_signed));
    let exact = match op {
        Op::Add => left + right,
        Op::Sub => left - right,
        Op::Mul => left.saturating_mul(right),
        _ => left.saturating_mul(1 << b.min(64)),
    };
    !(least..=most).contains(&exact)
}

/// Whether a binary operation or comparison of `a` and `b`, both of type `ty`, does what its `flags` rule out.
/// Its result is then poison.
#[inline]
pub fn breaks_promise(op: Op, flags: Flags, ty: Scalar, a: u64, b: u64) -> bool {
    let leaves_rest = |remainder| binary(remainder, ty, a, b) != Some(0);
    match op {
        _ if !flags.intersects(Flags::PROMISES) => false,
        Op::Add | Op::Sub | Op::Mul | Op::Shl => {
            flags.contains(Flags::NUW) && overflows(op, ty, false, a, b)
                || flags.contains(Flags::NSW) && overflows(op, ty, true, a, b)
        }
        Op::UDiv => flags.contains(Flags::EXACT) && leaves_rest(Op::URem),
        Op::SDiv => flags.contains(Flags::EXACT) && leaves_rest(Op::SRem),
        Op::LShr | Op::AShr => flags.contains(Flags::EXACT) && u64::from(a.trailing_zeros()) < b,
        Op::Or => flags.contains(Flags::DISJOINT) && a & b != 0,
        Op::ICmp => flags.contains(Flags::SAME_SIGN) && (a ^ b) & ty.sign_bit() != 0,
        Op::FCmp | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem => {
            [a, b].into_iter().chain(binary(op, ty, a, b)).map(|bits| to_f64(ty, bits)).any(|number| {
                flags.contains(Flags::NO_NANS) && number.is_nan()
                    || flags.contains(Flags::NO_INFS) && number.is_infinite()
            })
        }
        _ => false,
    }
}

/// Whether a cast of `a` does what its `flags` rule out. Its result is then poison.
#[inline]
pub fn cast_breaks_promise(op: Op, flags: Flags, from: Scalar, to: Scalar, a: u64) -> bool {
    match op {
        Op::Trunc => {
            flags.contains(Flags::NUW) && a > to.mask() || flags.contains(Flags::NSW) && to.signed(a) != from.signed(a)
        }
        Op::ZExt | Op::UiToFp => flags.contains(Flags::NON_NEGATIVE) && from.signed(a) < 0,
        _ => false,
    }
}

/// What an `atomicrmw` leaves in memory that held `old`.
pub fn read_modify_write(operation: RmwOp, ty: Scalar, old: u64, operand: u64) -> Option<u64> {
    let plain = |op| binary(op, ty, old, operand);
    let call = |math: Math| Some(math.apply(ty, &[old, operand])?[0]);
    match operation {
        RmwOp::XCHG => Some(operand),
        RmwOp::ADD => plain(Op::Add),
        RmwOp::SUB => plain(Op::Sub),
        RmwOp::AND => plain(Op::And),
        RmwOp::NAND => Some(!(old & operand) & ty.mask()),
        RmwOp::OR => plain(Op::Or),
        RmwOp::XOR => plain(Op::Xor),
        RmwOp::MAX => call(Math::SMax),
        RmwOp::MIN => call(Math::SMin),
        RmwOp::UMAX => call(Math::UMax),
        RmwOp::UMIN => call(Math::UMin),
        RmwOp::FADD => plain(Op::FAdd),
        RmwOp::FSUB => plain(Op::FSub),
        RmwOp::FMAX => call(Math::MaxNum),
        RmwOp::FMIN => call(Math::MinNum),
        RmwOp::FMAXIMUM => call(Math::Maximum),
        RmwOp::FMINIMUM => call(Math::Minimum),
        RmwOp::UINC_WRAP => Some(if old >= operand { 0 } else { old + 1 }),
        RmwOp::UDEC_WRAP => Some(if old == 0 || old > operand { operand } else { old - 1 }),
        RmwOp::USUB_COND => Some(old.checked_sub(operand).unwrap_or(old)),
        RmwOp::USUB_SAT => call(Math::USubSat),
        _ => None,
    }
}
