//! Writing the answers to questions, and knowing what that costs.

use crate::pack::coding::range::RangeEncoder;
use crate::pack::coding::statistics::{BITS, ESCAPE, LEVELS, Share, bucket_of};
use crate::pack::coding::{Family, Question, Statistics};

/// Bits are counted in sixteenths, as integers, so that every machine makes the same choices.
pub type Cost = i32;
pub const BIT: Cost = 16;

#[derive(Clone, Copy)]
pub struct Answer {
    pub question: Question,
    pub number: u32,
}

/// The base-two logarithm of a number that is not zero, as a [`Cost`].
pub fn log2(number: u64) -> Cost {
    /// `16 * log2(1 + n / 16)`, rounded.
    const FRACTIONS: [Cost; 16] = [0, 1, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 15];
    number.ilog2() as Cost * BIT + FRACTIONS[(number << number.leading_zeros() >> 59) as usize % 16]
}

/// The index of `symbol` in a distribution.
fn find(shares: &[Share], symbol: u32) -> Option<usize> {
    shares[..shares.len() - 1].binary_search_by_key(&symbol, |share| share.symbol).ok()
}

impl Answer {
    /// Whether the distribution at `level` has this number, so that later ones are not asked.
    pub fn is_settled(&self, statistics: &Statistics, level: usize) -> bool {
        statistics.distribution(&self.question, level).and_then(|shares| find(shares, self.number)).is_some()
    }

    /// Hands `put` each narrowing of the range, from the distribution at `first_level` on, as `RangeEncoder::put` takes
    /// it.
    fn narrow(&self, statistics: &Statistics, first_level: usize, mut put: impl FnMut(u32, u32, u32)) {
        for level in first_level..LEVELS {
            let Some(shares) = statistics.distribution(&self.question, level) else { continue };
            let (symbol, open) = if level + 1 == LEVELS { bucket_of(self.number) } else { (self.number, 0) };
            let index = find(shares, symbol).unwrap_or(shares.len() - 2);
            put(BITS, shares[index].first, shares[index + 1].first - shares[index].first);
            if shares[index].symbol != ESCAPE {
                return if open > 0 {
                    put(open, self.number % (1 << open), 1)
                };
            }
        }
        let len = u32::BITS - self.number.leading_zeros();
        put(5, len, 1);
        if len > 1 {
            put(len - 1, self.number - (1 << (len - 1)), 1);
        }
    }

    /// What it costs once the distributions before `level` have been passed.
    pub fn cost_from(&self, statistics: &Statistics, level: usize) -> Cost {
        let mut cost = 0;
        self.narrow(statistics, level, |bits, _, count| cost += bits as Cost * BIT - log2(count.into()));
        cost
    }

    pub fn write(&self, statistics: &Statistics, encoder: &mut RangeEncoder) {
        self.narrow(statistics, 0, |bits, first, count| encoder.put(bits, first, count));
    }
}

/// Those of `answers` that are written. A template is named by three: as a successor, by group, and as a member. If
/// `statistics` has it as a successor, that is all; otherwise the first answer is zero, and the others count.
pub fn written<'a>(answers: &'a [Answer], statistics: &'a Statistics) -> impl Iterator<Item = Answer> + 'a {
    let mut answers = answers.iter();
    std::iter::from_fn(move || {
        let answer = *answers.next()?;
        match answer.question.family {
            Family::Successor if answer.is_settled(statistics, 0) => answers.nth(1).map(|_| answer),
            Family::Successor => Some(Answer { number: 0, ..answer }),
            _ => Some(answer),
        }
    })
}

pub fn cost(answers: &[Answer], statistics: &Statistics) -> Cost {
    written(answers, statistics).map(|answer| answer.cost_from(statistics, 0)).sum()
}
