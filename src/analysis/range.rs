//! Wrapping ranges of integers, and arithmetic on them.

use crate::ir::{Op, Predicate, Scalar};

/// The integers from `first` up to `first + extent`, wrapping around at their width. It is never empty: an
/// operation whose result can be gives an `Option`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    first: u64,
    extent: u64,
    /// The largest integer of the width.
    mask: u64,
}

impl Range {
    /// Every integer of `ty`.
    pub fn full(ty: Scalar) -> Self {
        Self { first: 0, extent: ty.mask(), mask: ty.mask() }
    }

    /// The integers from `first` up to `last`, wrapping around.
    pub fn between(ty: Scalar, first: u64, last: u64) -> Self {
        Self::full(ty).with_ends(first, last)
    }

    /// Only `number`.
    pub fn exactly(ty: Scalar, number: u64) -> Self {
        Self::between(ty, number, number)
    }

    fn with_ends(self, first: u64, last: u64) -> Self {
        self.with_extent(first, Some(last.wrapping_sub(first) & self.mask))
    }

    /// A range of this width; an extent that overflowed, or covers everything, gives the full one.
    fn with_extent(self, first: u64, extent: Option<u64>) -> Self {
        match extent.filter(|&extent| extent < self.mask) {
            Some(extent) => Self { first: first & self.mask, extent, mask: self.mask },
            None => Self { first: 0, extent: self.mask, mask: self.mask },
        }
    }

    /// The type of the integers.
    pub fn ty(self) -> Scalar {
        Scalar::Int(self.mask.count_ones() as u8)
    }

    /// Where the range starts.
    pub fn first(self) -> u64 {
        self.first
    }

    /// Where the range ends.
    pub fn last(self) -> u64 {
        self.first.wrapping_add(self.extent) & self.mask
    }

    /// One less than the number of integers.
    pub fn extent(self) -> u64 {
        self.extent
    }

    /// Whether nothing is ruled out.
    pub fn is_full(self) -> bool {
        self.extent == self.mask
    }

    /// The only integer, if there is only one.
    pub fn single(self) -> Option<u64> {
        (self.extent == 0).then_some(self.first)
    }

    /// How far `number` lies past the start.
    fn offset_of(self, number: u64) -> u64 {
        number.wrapping_sub(self.first) & self.mask
    }

    /// Whether `number` is in the range.
    pub fn contains(self, number: u64) -> bool {
        self.offset_of(number) <= self.extent
    }

    /// Whether all of `other` is in the range.
    pub fn covers(self, other: Self) -> bool {
        self.is_full() || self.offset_of(other.first).checked_add(other.extent).is_some_and(|end| end <= self.extent)
    }

    /// The least and the greatest integer, read as unsigned.
    pub fn unsigned(self) -> (u64, u64) {
        if self.first <= self.last() { (self.first, self.last()) } else { (0, self.mask) }
    }

    /// The least and the greatest integer, read as signed.
    pub fn signed(self) -> (i64, i64) {
        let ty = self.ty();
        let (low, high) = self.shifted(ty.sign_bit()).unsigned();
        (ty.signed(low ^ ty.sign_bit()), ty.signed(high ^ ty.sign_bit()))
    }

    /// The range with `amount` added to every integer.
    pub fn shifted(self, amount: u64) -> Self {
        self.with_extent(self.first.wrapping_add(amount), Some(self.extent))
    }

    /// All the other integers.
    pub fn complement(self) -> Option<Self> {
        (!self.is_full()).then(|| self.with_ends(self.last().wrapping_add(1), self.first.wrapping_sub(1)))
    }

    /// The smallest range that holds both.
    pub fn union(self, other: Self) -> Self {
        let from = |start: Self, end: Self| {
            start.with_extent(
                start.first,
                start.offset_of(end.first).checked_add(end.extent).map(|it| it.max(start.extent)),
            )
        };
        std::cmp::min_by_key(from(self, other), from(other, self), |range| range.extent)
    }

    /// The smallest range that holds what is in both, if anything is.
    pub fn intersect(self, other: Self) -> Option<Self> {
        // What is in both starts where one of them does.
        let from = |start: Self, within: Self| {
            let room = if within.is_full() {
                start.extent
            } else {
                within.extent.checked_sub(within.offset_of(start.first))?
            };
            Some(start.with_extent(start.first, Some(start.extent.min(room))))
        };
        match (from(self, other), from(other, self)) {
            (Some(one), Some(another)) if !self.is_full() && !other.is_full() => Some(one.union(another)),
            _ if self.is_full() => Some(other),
            (one, another) => one.or(another),
        }
    }

    /// The integers `x` for which `x predicate y` holds for some `y` in this range.
    pub fn allowed_by(self, predicate: Predicate) -> Option<Self> {
        let bias = if predicate.is_signed() { self.ty().sign_bit() } else { 0 };
        let (low, high) = self.shifted(bias).unsigned();
        let (first, last) = match predicate {
            Predicate::EQ => return Some(self),
            Predicate::NE if self.extent == 0 => return self.complement(),
            Predicate::ULT | Predicate::SLT => (0, high.checked_sub(1)?),
            Predicate::ULE | Predicate::SLE => (0, high),
            Predicate::UGT | Predicate::SGT => ((low < self.mask).then(|| low + 1)?, self.mask),
            Predicate::UGE | Predicate::SGE => (low, self.mask),
            _ => (0, self.mask),
        };
        Some(self.with_ends(first, last).shifted(bias))
    }

    /// The answer of `x predicate y`, if it is the same for every `x` in this range and `y` in `other`.
    pub fn compare(self, predicate: Predicate, other: Self) -> Option<bool> {
        let can_hold = |predicate| other.allowed_by(predicate).and_then(|allowed| self.intersect(allowed)).is_some();
        let (can_be_true, can_be_false) = (can_hold(predicate), can_hold(predicate.inverse()));
        (can_be_true != can_be_false).then_some(can_be_true)
    }

    /// A range that holds every defined result of an integer operation on the two.
    pub fn binary(self, op: Op, other: Self) -> Self {
        let ((low, high), (other_low, other_high)) = (self.unsigned(), other.unsigned());
        let up_to = |first: u64, last: Option<u64>| {
            self.with_extent(first, last.filter(|&last| last <= self.mask).map(|last| last - first))
        };
        let filled = |number: u64| u64::MAX.unbounded_shr(number.leading_zeros());
        let is_shift_defined = other_high < self.ty().bits().into();
        let is_non_negative = (high | other_high) < self.ty().sign_bit();
        match op {
            Op::Add => self.with_extent(self.first.wrapping_add(other.first), self.extent.checked_add(other.extent)),
            Op::Sub => self.with_extent(self.first.wrapping_sub(other.last()), self.extent.checked_add(other.extent)),
            Op::Mul => up_to(low.wrapping_mul(other_low), high.checked_mul(other_high)),
            Op::Shl if is_shift_defined => up_to(low << other_low, high.checked_mul(1 << other_high)),
            Op::LShr if is_shift_defined => up_to(low >> other_high, Some(high >> other_low)),
            Op::AShr if is_shift_defined && other.extent == 0 => {
                let (low, high) = self.signed();
                self.with_ends((low >> other_low) as u64, (high >> other_low) as u64)
            }
            // A GPU gives all ones for a zero divisor, so nothing is assumed where there can be one.
            Op::UDiv if other_low > 0 => up_to(low / other_high, Some(high / other_low)),
            Op::URem if other_low > 0 => up_to(0, Some(high.min(other_high - 1))),
            Op::SDiv if is_non_negative => self.binary(Op::UDiv, other),
            Op::SRem if is_non_negative => self.binary(Op::URem, other),
            Op::And => up_to(0, Some(high.min(other_high))),
            Op::Or => up_to(low.max(other_low), Some(filled(high | other_high))),
            Op::Xor => up_to(0, Some(filled(high | other_high))),
            _ => up_to(0, None),
        }
    }

    /// A range that holds the greater, or else the lesser, of any two integers from the two.
    pub fn extreme(self, other: Self, is_signed: bool, is_greater: bool) -> Self {
        let bias = if is_signed { self.ty().sign_bit() } else { 0 };
        let pick = if is_greater { u64::max } else { u64::min };
        let ((low, high), (other_low, other_high)) = (self.shifted(bias).unsigned(), other.shifted(bias).unsigned());
        self.with_ends(pick(low, other_low), pick(high, other_high)).shifted(bias)
    }

    /// A range that holds every result of `zext`, `sext` or `trunc` to `to`.
    pub fn cast(self, op: Op, to: Scalar) -> Self {
        let ((low, high), (signed_low, signed_high)) = (self.unsigned(), self.signed());
        match op {
            Op::ZExt => Self::between(to, low, high),
            Op::SExt => Self::between(to, signed_low as u64, signed_high as u64),
            _ => Self::full(to).with_extent(self.first, Some(self.extent)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::semantics;

    const TY: Scalar = Scalar::Int(4);

    /// Every range of four bits, with its members as a bit set.
    fn ranges() -> Vec<(Range, u16)> {
        let all = (0..16).flat_map(|first| (0..15).map(move |extent| Range::between(TY, first, first + extent)));
        all.chain([Range::full(TY)]).map(|range| (range, set_of(Some(range)))).collect()
    }

    fn set_of(range: Option<Range>) -> u16 {
        (0..16).filter(|&number| range.is_some_and(|range| range.contains(number))).map(|number| 1 << number).sum()
    }

    fn members(set: u16) -> impl Iterator<Item = u64> + Clone {
        (0..16).filter(move |number| set >> number & 1 != 0)
    }

    fn for_all_pairs(mut check: impl FnMut((Range, u16), (Range, u16))) {
        let ranges = ranges();
        ranges.iter().for_each(|&one| ranges.iter().for_each(|&another| check(one, another)));
    }

    #[test]
    fn set_operations_give_the_smallest_range() {
        let ranges = ranges();
        let smallest: Vec<_> = (0..=u16::MAX)
            .map(|set| ranges.iter().filter(|it| it.1 & set == set).map(|it| it.0.extent).min().filter(|_| set != 0))
            .collect();
        for_all_pairs(|(a, in_a), (b, in_b)| {
            for (range, set) in
                [(Some(a.union(b)), in_a | in_b), (a.intersect(b), in_a & in_b), (a.complement(), !in_a)]
            {
                assert_eq!(
                    (set_of(range) & set, range.map(Range::extent)),
                    (set, smallest[usize::from(set)]),
                    "{a:?} {b:?}"
                );
            }
            assert_eq!(a.covers(b), in_a & in_b == in_b);
        });
    }

    #[test]
    fn comparisons_are_decided_exactly_when_they_can_be() {
        for &predicate in Predicate::ALL.iter().filter(|predicate| !predicate.is_float()) {
            for_all_pairs(|(a, in_a), (b, in_b)| {
                let can_be = |truth| {
                    members(in_a).any(|x| members(in_b).any(|y| semantics::compare(predicate, TY, x, y) == truth))
                };
                assert_eq!(a.compare(predicate, b), (can_be(true) != can_be(false)).then(|| can_be(true)));
            });
        }
    }

    #[test]
    fn arithmetic_holds_every_result() {
        type OnNumbers = Box<dyn Fn(u64, u64) -> Option<u64>>;
        let check = |on_ranges: &dyn Fn(Range, Range) -> Range, on_numbers: OnNumbers| {
            let results = |x, in_b| members(in_b).filter_map(|y| on_numbers(x, y)).fold(0u16, |set, it| set | 1 << it);
            let ranges = ranges();
            for &(b, in_b) in &ranges {
                let by_left: [u16; 16] = std::array::from_fn(|x| results(x as u64, in_b));
                for &(a, in_a) in &ranges {
                    let wanted = members(in_a).fold(0, |set, x| set | by_left[x as usize]);
                    assert_eq!(set_of(Some(on_ranges(a, b))) & wanted, wanted, "{a:?} {b:?}");
                }
            }
        };
        for &op in Op::ALL.iter().filter(|op| op.is_integer_binary()) {
            check(&|a, b| a.binary(op, b), Box::new(move |x, y| semantics::binary(op, TY, x, y)));
        }
        for predicate in [Predicate::UGT, Predicate::ULT, Predicate::SGT, Predicate::SLT] {
            let is_greater = predicate == Predicate::UGT || predicate == Predicate::SGT;
            let pick = move |x, y| Some(if semantics::compare(predicate, TY, x, y) { x } else { y });
            check(&|a, b| a.extreme(b, predicate.is_signed(), is_greater), Box::new(pick));
        }
    }

    #[test]
    fn casts_hold_every_result() {
        for (op, to) in [(Op::ZExt, Scalar::Int(7)), (Op::SExt, Scalar::Int(64)), (Op::Trunc, Scalar::Int(2))] {
            for (range, set) in ranges() {
                assert!(members(set).all(|x| range.cast(op, to).contains(semantics::cast(op, TY, to, x).unwrap())));
            }
        }
    }
}
