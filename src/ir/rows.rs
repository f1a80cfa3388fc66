//! Finds the rows of one kind, 64 at a time.

use super::Value;

/// The positions of a byte in a column of bytes.
#[derive(Clone)]
pub(super) struct Rows<'c> {
    rest: &'c [u8],
    wanted: u8,
    /// The matches that are left among the 64 rows before `next`.
    matches: u64,
    next: u32,
}

impl<'c> Rows<'c> {
    #[inline]
    pub fn of(column: &'c [u8], wanted: u8) -> Self {
        Self { rest: column, wanted, matches: 0, next: 0 }
    }

    /// Goes on to the next 64 rows that hold a match, if there are any.
    fn advance(&mut self) {
        self.take_window();
        if self.matches == 0 {
            let skipped = memchr::memchr(self.wanted, self.rest).unwrap_or(self.rest.len());
            (self.rest, self.next) = (&self.rest[skipped..], self.next + skipped as u32);
            self.take_window();
        }
    }

    #[inline(always)]
    fn take_window(&mut self) {
        let (mut window, rest) = ([!self.wanted; 64], self.rest);
        match rest.first_chunk() {
            Some(whole) => window = *whole,
            None => window[..rest.len()].copy_from_slice(rest),
        }
        let flags = window.map(|byte| u8::from(byte == self.wanted));
        // The product gathers the lowest bit of each of eight bytes in the top byte.
        let packed = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        self.matches = flags.as_chunks().0.iter().rev().fold(0, |matches, eight| matches << 8 | packed(eight));
        self.next += 64;
        self.rest = rest.get(64..).unwrap_or_default();
    }
}

impl Iterator for Rows<'_> {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        if self.matches == 0 && !self.rest.is_empty() {
            self.advance();
        }
        let offset = std::num::NonZero::new(self.matches)?.trailing_zeros();
        self.matches &= self.matches - 1;
        Some(Value(self.next - 64 + offset))
    }
}

#[test]
fn finds_what_a_plain_search_does() {
    let mut random = fastrand::Rng::with_seed(1);
    for (len, kinds) in (0..300).flat_map(|len| [(len, 2), (len, 90)]) {
        let column: Vec<_> = (0..len).map(|_| random.u8(..kinds)).collect();
        assert!(Rows::of(&column, 1).eq((0..len).filter(|&row| column[row as usize] == 1).map(Value)));
    }
}
