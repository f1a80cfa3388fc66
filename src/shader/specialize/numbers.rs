//! From the text of a value to its bits.

use crate::dxil::constant_buffers::{Number, NumberKind};
use crate::ir::Scalar;
use crate::semantics::{from_f64, to_f64};

/// The scalars of a list. Brackets and quotes mean nothing, so JSON's arrays and strings are read too.
pub(super) fn split(list: &str) -> impl Iterator<Item = &str> + Clone {
    list.split(',').map(|item| item.trim_matches(|it: char| it.is_whitespace() || matches!(it, '[' | ']' | '"')))
}

/// The bits that `text` stands for as a `ty`, if it fits. Hexadecimal gives the bits themselves.
pub(super) fn parse(text: &str, ty: Number) -> Option<u64> {
    let all = u64::MAX >> (64 - ty.width);
    if let Some(digits) = text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        let bits = u64::from_str_radix(digits, 16).ok().filter(|&bits| bits <= all)?;
        let number = i128::from(Scalar::Int(ty.width as u8).signed(bits));
        let is_narrow = ty.kind == NumberKind::Bool || ty.is_min_precision && ty.kind != NumberKind::Float;
        return (!is_narrow || range(ty).contains(&number)).then_some(bits);
    }
    let truth = || ["false", "true"].iter().position(|word| text.eq_ignore_ascii_case(word)).map(|it| it as i128);
    let integer = match (ty.kind, text.parse().ok().or_else(truth)) {
        (NumberKind::Float, _) | (NumberKind::Untyped, None) => return float(text, ty),
        (_, Some(integer)) => integer,
        // Some tools write every number with a point. Past 2^53 the digits may not be those of the number.
        (_, None) => text.parse::<f64>().ok().filter(|it| it.fract() == 0.0 && it.abs() < 2f64.powi(53))? as i128,
    };
    range(ty).contains(&integer).then_some(integer as u64 & all)
}

fn float(text: &str, ty: Number) -> Option<u64> {
    let (stored, number) = match ty.width {
        16 => (Scalar::Half, text.parse().ok()?),
        32 => (Scalar::Float, text.parse::<f32>().ok()?.into()),
        _ => (Scalar::Double, text.parse().ok()?),
    };
    let narrowest = if ty.is_min_precision { Scalar::Half } else { stored };
    let overflows = to_f64(narrowest, from_f64(narrowest, number)).is_infinite();
    // `inf` has no digit.
    (!overflows || !text.contains(|it: char| it.is_ascii_digit())).then(|| from_f64(stored, number))
}

fn range(ty: Number) -> std::ops::RangeInclusive<i128> {
    let count = 1i128 << if ty.is_min_precision { 16 } else { ty.width };
    match ty.kind {
        NumberKind::Bool => 0..=1,
        NumberKind::Signed => -count / 2..=count / 2 - 1,
        NumberKind::Unsigned => 0..=count - 1,
        NumberKind::Float | NumberKind::Untyped => -count / 2..=count - 1,
    }
}

/// What a `ty` takes, for an error.
pub(super) fn choices(ty: Number) -> String {
    let whole = format!("a whole number from {} to {}", range(ty).start(), range(ty).end());
    match (ty.kind, if ty.is_min_precision { 16 } else { ty.width }) {
        (NumberKind::Bool, _) => "true, false, 1 or 0".to_owned(),
        (NumberKind::Signed | NumberKind::Unsigned, _) => whole,
        (NumberKind::Untyped, _) => format!("true, false, {whole}, or a float with a point"),
        (NumberKind::Float, width) => {
            let largest = ["65504", "3.4e38", "1.7e308"][width as usize / 32];
            format!("a number from -{largest} to {largest}, inf, -inf or nan")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::NumberKind::{Bool, Float, Signed, Unsigned, Untyped};
    use super::*;

    #[test]
    fn a_value_gives_its_bits_or_does_not_fit() {
        let cases = [
            (Bool, 32, &[("True", 1), ("0", 0), ("0x1", 1)][..], &["2", "0x2", "-1", "yes", ""][..]),
            (Signed, 32, &[("-1", 0xffff_ffff), ("4.0", 4), ("0x80000000", 1 << 31)], &["2147483648", "1.5", "nan"]),
            (Signed, 7, &[("-64", 64), ("63", 63)], &["64", "0x80"]),
            (Unsigned, 32, &[("4294967295", 0xffff_ffff), ("4e9", 4_000_000_000)], &["-1", "4294967296", "inf"]),
            (Unsigned, 64, &[("18446744073709551615", u64::MAX)], &["18446744073709551616", "9007199254740993.0"]),
            (Float, 16, &[("1", 0x3c00), ("-inf", 0xfc00)], &["70000", "true"]),
            (Float, 32, &[("2", 0x4000_0000), ("-0.0", 1 << 31), ("NaN", 0x7fc0_0000), ("0x1", 1)], &["1e39", "1;"]),
            (Float, 64, &[("0.1", 0x3fb9_9999_9999_999a)], &["1e309"]),
            (Untyped, 32, &[("2", 2), ("2.0", 0x4000_0000), ("-1", 0xffff_ffff), ("true", 1)], &["4294967296"]),
        ];
        for (kind, width, fitting, others) in cases {
            let ty = Number { kind, width, is_min_precision: false };
            fitting.iter().for_each(|&(text, bits)| assert_eq!(parse(text, ty), Some(bits), "{text} as {ty}"));
            others.iter().for_each(|text| assert_eq!(parse(text, ty), None, "{text} as {ty}"));
        }
    }

    #[test]
    fn minimum_precision_has_the_range_of_16_bits_and_the_room_of_32() {
        let parse = |text, kind| parse(text, Number { kind, width: 32, is_min_precision: true });
        assert_eq!([parse("-1", Signed), parse("0.1", Float)], [Some(0xffff_ffff), Some(0x3dcc_cccd)]);
        assert_eq!([parse("65536", Unsigned), parse("0x10000", Unsigned), parse("1e5", Float)], [None; 3]);
    }
}
