//! What each [`Math`] operation computes.

use super::float::{self, apply};
use super::{binary, from_f64, is_nan, is_portable, overflows, saturate, widen};
use crate::ir::{Math, Op, Scalar};

impl Math {
    /// The result of [`Self::apply`], if every target gives these bits. Minimum precision is the caller's concern.
    pub fn fold(self, ty: Scalar, args: &[u64]) -> Option<[u64; 2]> {
        let result = self.apply(ty, args).filter(|_| self.is_exact())?;
        let is_certain = match (self, args) {
            // Targets differ in which of two zeros they pick.
            (Self::MaxNum | Self::MinNum, &[a, b]) if a != b && float::magnitude(ty, a | b) == 0 => false,
            (Self::Saturate, &[a]) if a == ty.sign_bit() => false,
            _ => args.iter().chain(&result[..1]).all(|&bits| is_portable(ty, bits)),
        };
        is_certain.then_some(result)
    }

    /// The result for `args`, of which the first has the type `ty`; and for `*.with.overflow`, the flag. `None` if the
    /// result is poison, or an argument is missing.
    pub fn apply(self, ty: Scalar, args: &[u64]) -> Option<[u64; 2]> {
        self.apply_inline(ty, args)
    }

    #[inline(always)]
    pub(super) fn apply_inline(self, ty: Scalar, args: &[u64]) -> Option<[u64; 2]> {
        let (a, b, c) = (*args.first()?, args.get(1).copied(), args.get(2).copied());
        let (width, spare) = (u64::from(ty.bits()), 64 - ty.bits());
        let unary = |function: fn(f64) -> f64| apply(ty, [a], |[a]| function(a));
        let checked = |op, is_signed| Some([binary(op, ty, a, b?)?, overflows(op, ty, is_signed, a, b?).into()]);
        let clamped = |sign: i128, is_signed| {
            Some(saturate(ty, is_signed, widen(ty, is_signed, a) + sign * widen(ty, is_signed, b?)))
        };
        let joined = || Some(u128::from(a) << width | u128::from(b?));
        let bits = match self {
            Self::Abs if a == ty.sign_bit() && b? != 0 => return None,
            Self::LeadingZeros | Self::TrailingZeros if a == 0 && b? != 0 => return None,
            Self::Abs => ty.signed(a).unsigned_abs(),
            Self::SMax => ty.signed(a).max(ty.signed(b?)) as u64,
            Self::SMin => ty.signed(a).min(ty.signed(b?)) as u64,
            Self::UMax => a.max(b?),
            Self::UMin => a.min(b?),
            Self::MulAdd => a.wrapping_mul(b?).wrapping_add(c?),
            Self::BitReverse => a.reverse_bits() >> spare,
            Self::ByteSwap => a.swap_bytes() >> spare,
            Self::CountOnes => a.count_ones().into(),
            Self::LeadingZeros => (a.leading_zeros() - spare).into(),
            Self::TrailingZeros => width.min(a.trailing_zeros().into()),
            Self::FunnelLeft => (joined()? << (c? % width) >> width) as u64,
            Self::FunnelRight => (joined()? >> (c? % width)) as u64,
            Self::SAddSat => clamped(1, true)?,
            Self::UAddSat => clamped(1, false)?,
            Self::SSubSat => clamped(-1, true)?,
            Self::USubSat => clamped(-1, false)?,
            Self::SAddOverflow => return checked(Op::Add, true),
            Self::UAddOverflow => return checked(Op::Add, false),
            Self::SSubOverflow => return checked(Op::Sub, true),
            Self::USubOverflow => return checked(Op::Sub, false),
            Self::SMulOverflow => return checked(Op::Mul, true),
            Self::UMulOverflow => return checked(Op::Mul, false),
            Self::Expect => a,
            Self::FAbs => float::magnitude(ty, a),
            Self::Saturate => float::extreme(ty, false, float::extreme(ty, true, a, 0), from_f64(ty, 1.0)),
            Self::CopySign => float::magnitude(ty, a) | b? & ty.sign_bit(),
            Self::Maximum | Self::Minimum if is_nan(ty, a) || is_nan(ty, b?) => binary(Op::FAdd, ty, a, b?)?,
            Self::Maximum | Self::MaxNum | Self::MaximumNum => float::extreme(ty, true, a, b?),
            Self::Minimum | Self::MinNum | Self::MinimumNum => float::extreme(ty, false, a, b?),
            Self::Floor => unary(f64::floor),
            Self::Ceil => unary(f64::ceil),
            Self::Trunc => unary(f64::trunc),
            Self::Round => unary(f64::round),
            Self::RoundEven | Self::Rint | Self::NearbyInt => unary(f64::round_ties_even),
            Self::Fma => float::fused_multiply_add(ty, [a, b?, c?]),
            Self::FMulAdd => binary(Op::FAdd, ty, binary(Op::FMul, ty, a, b?)?, c?)?,
            Self::Sqrt => unary(f64::sqrt),
            Self::Sin => unary(f64::sin),
            Self::Cos => unary(f64::cos),
            Self::Tan => unary(f64::tan),
            Self::Asin => unary(f64::asin),
            Self::Acos => unary(f64::acos),
            Self::Atan => unary(f64::atan),
            Self::Sinh => unary(f64::sinh),
            Self::Cosh => unary(f64::cosh),
            Self::Tanh => unary(f64::tanh),
            Self::Exp => unary(f64::exp),
            Self::Exp2 => unary(f64::exp2),
            Self::Log => unary(f64::ln),
            Self::Log2 => unary(f64::log2),
            Self::Log10 => unary(f64::log10),
            Self::Pow => apply(ty, [a, b?], |[a, b]| a.powf(b)),
        };
        Some([bits & ty.mask(), 0])
    }
}
