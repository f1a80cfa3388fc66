use super::*;
use crate::ir::DxOp;
use crate::ir::Scalar::{Double, Float, Half};

const I8: Scalar = Scalar::Int(8);
const I32: Scalar = Scalar::Int(32);

fn float(number: f32) -> u64 {
    number.to_bits().into()
}

#[test]
fn byte_arithmetic_matches_the_host() {
    for (a, b) in (0..=255u8).flat_map(|a| (0..=255u8).map(move |b| (a, b))) {
        let ours = |op| binary(op, I8, a.into(), b.into()).map(|bits| bits as u8);
        let breaks = |op, flags| breaks_promise(op, flags, I8, a.into(), b.into());
        let (x, y) = (a as i8, b as i8);
        assert_eq!(ours(Op::UDiv), a.checked_div(b));
        assert_eq!(ours(Op::SDiv), x.checked_div(y).map(i8::cast_unsigned));
        assert_eq!(ours(Op::SRem), x.checked_rem(y).map(i8::cast_unsigned));
        assert_eq!(ours(Op::Shl), a.checked_shl(b.into()));
        assert_eq!(ours(Op::AShr), x.checked_shr(b.into()).map(i8::cast_unsigned));
        assert_eq!(breaks(Op::Add, Flags::NSW), x.checked_add(y).is_none());
        assert_eq!(breaks(Op::Sub, Flags::NUW), a < b);
        assert_eq!(breaks(Op::Mul, Flags::NSW), x.checked_mul(y).is_none());
        if b < 8 {
            assert_eq!(breaks(Op::Shl, Flags::NSW), x << b >> b != x);
            assert_eq!(breaks(Op::LShr, Flags::EXACT), a >> b << b != a);
        }
        assert_eq!(compare(Predicate::SLE, I8, a.into(), b.into()), x <= y);
        assert_eq!(Math::SSubSat.apply(I8, &[a.into(), b.into()]), Some([x.saturating_sub(y) as u8 as u64, 0]));
        let rotated = Math::FunnelLeft.apply(I8, &[a.into(), a.into(), b.into()]);
        assert_eq!(rotated, Some([a.rotate_left(b.into()).into(), 0]));
    }
}

#[test]
fn float_arithmetic_matches_the_host() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let [a, b] = [(); 2].map(|()| f32::from_bits(random.u32(..)));
        for (op, expected) in [(Op::FAdd, a + b), (Op::FMul, a * b), (Op::FDiv, a / b)] {
            let ours = binary(op, Float, float(a), float(b)).unwrap();
            assert!(ours == float(expected) || is_nan(Float, ours) && expected.is_nan(), "{a} {op:?} {b}");
        }
        assert_eq!(compare(Predicate::F_UGE, Float, float(a), float(b)), a >= b || a.is_nan() || b.is_nan());
    }
}

#[test]
fn conversions_round_once_and_know_their_range() {
    let just_over_a_tie = 1.0 + 2f64.powi(-11) + 2f64.powi(-40);
    assert_eq!(cast(Op::FpTrunc, Double, Half, just_over_a_tie.to_bits()), Some(0x3c01));
    assert_eq!(cast(Op::UiToFp, Scalar::Int(64), Float, (1 << 60) + (1 << 36) + 1), Some(0x5d80_0001));
    assert_eq!(cast(Op::FpToUi, Float, I32, float(-0.5)), Some(0));
    assert_eq!(cast(Op::FpToUi, Float, I32, float(-1.0)), None);
    assert_eq!(cast(Op::FpToSi, Float, I32, float(2_147_483_648.0)), None);
    assert_eq!(cast(Op::FpToSi, Float, I32, float(f32::NAN)), None);
    assert_eq!(from_f64(Float, f64::NAN), 0x7fc0_0000);
    for nan in [0xffff_fff5, 0x7f80_0001] {
        assert_eq!(cast(Op::FpTrunc, Double, Float, cast(Op::FpExt, Float, Double, nan).unwrap()), Some(nan));
    }
    assert_eq!(cast(Op::FpTrunc, Float, Half, 0xff80_0001), Some(0xfe00));
}

#[test]
fn dxil_operations_give_the_specified_results() {
    let cases: &[(DxOp, Scalar, &[u64], [u64; 2])] = &[
        (DxOp::BFREV, I32, &[0x1234_5678], [0x1e6a_2c48, 0]),
        (DxOp::FIRSTBIT_HI, I32, &[0x1000_0000], [3, 0]),
        (DxOp::FIRSTBIT_SIGNED_HI, I32, &[0xffff_ffff], [0xffff_ffff, 0]),
        (DxOp::IBFE, I32, &[4, 4, 0x80], [0xffff_fff8, 0]),
        (DxOp::IBFE, I32, &[8, 28, 0x8000_0000], [0xffff_fff8, 0]),
        (DxOp::UBFE, I32, &[32, 0, 7], [0, 0]),
        (DxOp::BFI, I32, &[8, 28, 0xff, 1], [0xf000_0001, 0]),
        (DxOp::IMUL, I32, &[0xffff_ffff, 2], [0xffff_ffff, 0xffff_fffe]),
        (DxOp::UDIV, I32, &[5, 0], [0xffff_ffff, 0xffff_ffff]),
        (DxOp::UADDC, I32, &[0xffff_ffff, 2], [1, 1]),
        (DxOp::MSAD, I32, &[0x0000_0a05, 0x0909_0107, 100], [111, 0]),
        (DxOp::PACK_4X8, I32, &[1, 0xffff_ffff, 300, 7, 0], [0x0007_ff00, 0]),
        (DxOp::SATURATE, Float, &[float(f32::NAN)], [0, 0]),
        (DxOp::FMIN, Float, &[float(f32::NAN), float(2.0)], [float(2.0), 0]),
        (DxOp::EXP, Float, &[float(3.0)], [float(8.0), 0]),
        (DxOp::LEGACY_F32_TO_F16, Float, &[float(1e9)], [0x7bff, 0]),
    ];
    for &(op, ty, args, [first, second]) in cases {
        assert_eq!(dx(op, ty, args), Some([first, second, 0, 0]), "{op:?}");
    }
}

#[test]
fn only_what_every_gpu_agrees_on_folds() {
    assert_eq!(dx_fold(DxOp::FMAX, Float, &[float(1.0), float(2.0)]), Some([float(2.0), 0, 0, 0]));
    assert_eq!(dx_fold(DxOp::FMAX, Float, &[float(0.0), float(-0.0)]), None);
    assert_eq!(dx_fold(DxOp::FABS, Float, &[1]), None);
    assert_eq!(dx_fold(DxOp::SIN, Float, &[float(1.0)]), None);
    assert_eq!(dx_fold(DxOp::LEGACY_F32_TO_F16, Float, &[float(1.0)]), Some([0x3c00, 0, 0, 0]));
    assert_eq!(dx_fold(DxOp::LEGACY_F32_TO_F16, Float, &[float(0.1)]), None);
}
