//! Constant folding: only where every GPU gives the same bits.

use super::Target;
use crate::ir::{Op, Predicate, Row, Scalar, TypeId};
use crate::semantics;

/// The cast that undoes `op`.
fn inverse(op: Op) -> Option<Op> {
    Some(match op {
        Op::Trunc => Op::ZExt,
        Op::ZExt | Op::SExt => Op::Trunc,
        Op::FpTrunc => Op::FpExt,
        Op::FpExt => Op::FpTrunc,
        Op::UiToFp => Op::FpToUi,
        Op::SiToFp => Op::FpToSi,
        Op::FpToUi => Op::UiToFp,
        Op::FpToSi => Op::SiToFp,
        _ => return None,
    })
}

/// Whether a float is a power of two, of either sign, whose reciprocal is exact and far from denormal.
pub fn is_power_of_two(ty: Scalar, bits: u64) -> bool {
    let magnitude = semantics::to_f64(ty, bits).abs();
    magnitude.to_bits() << 12 == 0 && (1.0 / 8192.0..=8192.0).contains(&magnitude)
}

impl Target<'_, '_> {
    /// The result of a cast, comparison or binary operation on constants of type `from`, if it is the same everywhere.
    pub fn fold(&self, row: Row, from: TypeId, [a, b]: [u64; 2]) -> Option<u64> {
        let types = &self.module.types;
        let (source, result) = (types.scalar(from)?, types.scalar(row.ty)?);
        if row.op == Op::Bitcast {
            // An integer must not become a float constant that a driver may flush or quieten.
            return (self.platform.has_exact_floats || semantics::is_portable(result, a)).then_some(a);
        }
        let is_exact = self.exact_type(from).and(self.exact_type(row.ty)).is_some();
        let bits = match row.op {
            op if op.is_cast() => {
                let bits = semantics::cast(op, source, result, a)?;
                // GPUs round conversions in several ways, and minimum precision may not convert at all.
                let is_lossless =
                    || inverse(op).and_then(|back| semantics::cast(back, result, source, bits)) == Some(a);
                let is_small = |ty: Scalar, bits| ty.bits() != 16 || bits < ty.sign_bit() || ty == Scalar::Half;
                let may_round = matches!(op, Op::FpTrunc | Op::UiToFp | Op::SiToFp) && !self.platform.has_exact_floats;
                let is_sure = if is_exact {
                    !may_round || is_lossless()
                } else {
                    is_lossless() && is_small(source, a) && is_small(result, bits)
                };
                is_sure.then_some(bits)?
            }
            // Whether a value is zero does not depend on its width, nor does the order of small numbers.
            Op::ICmp if is_exact || b == 0 && row.predicate() <= Predicate::NE || (a | b) < source.sign_bit() => {
                semantics::compare(row.predicate(), source, a, b).into()
            }
            Op::FCmp => semantics::compare(row.predicate(), source, a, b).into(),
            // A result that needs no rounding is the same at any width.
            op @ (Op::FAdd | Op::FSub | Op::FMul) if !is_exact => {
                let wide = |bits| semantics::to_f64(source, bits).to_bits();
                semantics::binary(op, source, a, b)
                    .filter(|&it| semantics::binary(op, Scalar::Double, wide(a), wide(b)) == Some(wide(it)))?
            }
            _ if !is_exact => return None,
            // A GPU's division is a product with an approximate reciprocal.
            Op::FDiv if !self.platform.has_exact_floats && !is_power_of_two(source, b) => return None,
            Op::FRem => return None,
            op => semantics::binary(op, source, a, b)?,
        };
        let is_portable =
            [(source, a), (source, b), (result, bits)].into_iter().all(|(ty, bits)| semantics::is_portable(ty, bits));
        is_portable.then_some(bits)
    }
}
