//! A range coder with 64 bits of state, which moves 32 bits at a time.

/// A bit's probability is a share of `1 << PROBABILITY_BITS`.
pub const PROBABILITY_BITS: u32 = 12;

/// Either direction of a range coder, so that a model is written once for both.
pub trait BitCoder {
    /// Codes a bit that is set with `probability`, and returns it. A decoder ignores the `bit` that it is given.
    fn bit(&mut self, probability: u32, bit: bool) -> bool;
}

/// Reads from bytes that are followed by endless zeros.
pub struct RangeDecoder<'a> {
    rest: &'a [u8],
    /// How far into the range the coded number lies.
    offset: u64,
    range: u64,
}

impl<'a> RangeDecoder<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let mut decoder = Self { rest: bytes, offset: 0, range: u64::MAX };
        decoder.offset = decoder.word() << 32 | decoder.word();
        decoder
    }

    #[inline]
    fn word(&mut self) -> u64 {
        let (word, rest) = self.rest.split_first_chunk().map_or_else(
            || (std::array::from_fn(|at| self.rest.get(at).copied().unwrap_or(0)), &[][..]),
            |(word, rest)| (*word, rest),
        );
        self.rest = rest;
        u32::from_be_bytes(word).into()
    }

    /// Which of `1 << bits` equal shares the coded number lies in. `bits` is at most 24.
    #[inline]
    pub fn peek(&self, bits: u32) -> u32 {
        (self.offset / (self.range >> bits)).min((1 << bits) - 1) as u32
    }

    /// Narrows the range to `count` of those shares from `first` on, among which is that of [`Self::peek`].
    #[inline]
    pub fn take(&mut self, bits: u32, first: u32, count: u32) {
        let share = self.range >> bits;
        self.offset -= share * u64::from(first);
        self.range = share * u64::from(count);
        if self.range >> 32 == 0 {
            (self.offset, self.range) = (self.offset << 32 | self.word(), self.range << 32);
        }
    }

    /// A number of `bits` bits, all values of which are equally likely.
    #[inline]
    pub fn uniform(&mut self, bits: u32) -> u32 {
        let value = self.peek(bits);
        self.take(bits, value, 1);
        value
    }
}

impl BitCoder for RangeDecoder<'_> {
    #[inline]
    fn bit(&mut self, probability: u32, _: bool) -> bool {
        let bit = self.offset < (self.range >> PROBABILITY_BITS) * u64::from(probability);
        let (first, count) = shares(probability, bit);
        self.take(PROBABILITY_BITS, first, count);
        bit
    }
}

/// The first of a bit's shares, and their count.
#[inline]
fn shares(probability: u32, bit: bool) -> (u32, u32) {
    if bit { (0, probability) } else { (probability, (1 << PROBABILITY_BITS) - probability) }
}

/// The inverse of [`RangeDecoder`].
#[cfg(feature = "batch")]
pub struct RangeEncoder {
    bytes: Vec<u8>,
    low: u64,
    range: u64,
}

#[cfg(feature = "batch")]
impl RangeEncoder {
    pub fn new() -> Self {
        Self { bytes: Vec::new(), low: 0, range: u64::MAX }
    }

    /// Narrows the range to `count` of its `1 << bits` equal shares, from `first` on.
    pub fn put(&mut self, bits: u32, first: u32, count: u32) {
        let share = self.range >> bits;
        self.advance(share * u64::from(first));
        self.range = share * u64::from(count);
        if self.range >> 32 == 0 {
            self.bytes.extend_from_slice(&self.low.to_be_bytes()[..4]);
            (self.low, self.range) = (self.low << 32, self.range << 32);
        }
    }

    /// About how many bits have been written.
    pub fn bits(&self) -> f64 {
        (self.bytes.len() * 8 + 64) as f64 - (self.range as f64).log2()
    }

    fn advance(&mut self, by: u64) {
        let mut carry;
        (self.low, carry) = self.low.overflowing_add(by);
        let mut written = self.bytes.iter_mut().rev();
        while carry && let Some(byte) = written.next() {
            (*byte, carry) = byte.overflowing_add(1);
        }
    }

    /// The fewest bytes that, followed by zeros, lie in the range.
    pub fn finish(mut self) -> Vec<u8> {
        let to_round = (0..8).map(|bytes| self.low.wrapping_neg() & u64::MAX >> (8 * bytes));
        self.advance(to_round.filter(|&distance| distance < self.range).max().unwrap_or(0));
        self.bytes.extend_from_slice(&self.low.to_be_bytes());
        self.bytes.truncate(self.bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
        self.bytes
    }
}

#[cfg(feature = "batch")]
impl BitCoder for RangeEncoder {
    fn bit(&mut self, probability: u32, bit: bool) -> bool {
        let (first, count) = shares(probability, bit);
        self.put(PROBABILITY_BITS, first, count);
        bit
    }
}

#[cfg(all(test, feature = "batch"))]
mod tests {
    use super::*;

    #[test]
    fn bits_of_any_probability_come_back_from_little_more_than_their_entropy() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in 0..400 {
            let draw = |_| {
                let probability = [1, 4095, random.u32(1..4096)][random.usize(..3)];
                (probability, random.bool())
            };
            let bits: Vec<_> = (0..count).map(draw).collect();
            let mut encoder = RangeEncoder::new();
            bits.iter().for_each(|&(probability, bit)| assert_eq!(encoder.bit(probability, bit), bit));
            let bytes = encoder.finish();
            let mut decoder = RangeDecoder::new(&bytes);
            assert!(bits.iter().all(|&(probability, bit)| decoder.bit(probability, false) == bit));
            let entropy: f64 = bits.iter().map(|&(p, bit)| 12.0 - f64::from(shares(p, bit).1).log2()).sum();
            assert!(bytes.len() as f64 <= entropy / 8.0 + 1.1);
        }
    }
}
