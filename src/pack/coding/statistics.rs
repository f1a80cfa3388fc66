//! Static distributions for the numbers that make up a file.
//!
//! A number is asked for with several contexts, from the most specific to the least. If a context has a distribution,
//! that gives either the number or an escape to the next context. The last context's distribution is over buckets of
//! numbers, and an escape from there leads to the number's plain bits.

use super::{BitCoder, Mixer, RangeDecoder, Topic, mix};
use crate::pack::error::{Allowance, Result, ensure};

/// What a number says. [`crate::pack::rows`] gives each its meaning and its contexts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    Step,
    Successor,
    Group,
    Member,
    Source,
    Skip,
    Occurrence,
    Length,
    Slot,
    CopiedSlot,
    Hits,
    Rank,
}

pub const FAMILIES: usize = Family::Rank as usize + 1;
pub const LEVELS: usize = 3;
/// Numbers and contexts have this many bits, and a distribution has `1 << BITS` shares.
pub const BITS: u32 = 24;
/// Stands for a context that a question lacks.
pub const NO_CONTEXT: u32 = u32::MAX;
pub const ESCAPE: u32 = u32::MAX;
/// Each number below this is a bucket of its own. From here on, each power of two is cut into four.
const EXACT: u32 = 16;
const BUCKETS: u32 = EXACT + 4 * (BITS - EXACT.ilog2());
/// The highest code of a weight.
pub const MAX_WEIGHT_CODE: u8 = 60;

/// A number that is to be coded, and what is known at that point.
#[derive(Clone, Copy)]
pub struct Question {
    pub family: Family,
    pub contexts: [u32; LEVELS],
}

/// The bucket of `number`, and how many of its low bits that leaves open.
#[cfg(feature = "batch")]
pub fn bucket_of(number: u32) -> (u32, u32) {
    if number < EXACT {
        return (number, 0);
    }
    let open = number.ilog2() - 2;
    (EXACT + 4 * (number.ilog2() - EXACT.ilog2()) + (number >> open & 3), open)
}

/// The weight that a code stands for: 1, 2, 3, 4, 6, 8, 12, 16 and so on.
pub fn weight_of(code: u8) -> u64 {
    (2 + u64::from((code + 1) % 2)) << code.div_ceil(2) >> 1
}

/// A distribution as it is stored.
#[derive(Clone, Default)]
pub struct Weights {
    pub context: u32,
    /// Numbers or buckets in rising order, each with the code of its weight.
    pub symbols: Vec<(u32, u8)>,
    pub escape: u8,
}

/// A symbol, and the first of its shares. Its last is before the next symbol's first.
#[derive(Clone, Copy)]
pub struct Share {
    pub first: u32,
    pub symbol: u32,
}

#[derive(Default)]
pub struct Statistics {
    /// For each context, the start and the end of its distribution in `shares`.
    spans: [[Vec<(u32, u32)>; LEVELS]; FAMILIES],
    shares: Vec<Share>,
}

impl Statistics {
    /// Codes the distributions that `given` has for each family and level, in rising order of context.
    pub fn code<'g>(
        mixer: &mut Mixer,
        coder: &mut impl BitCoder,
        allowance: &mut Allowance,
        given: impl Fn(usize, usize) -> &'g [Weights],
    ) -> Result<Self> {
        let (mut statistics, mut weights) = (Self::default(), Weights::default());
        for (family, level) in (0..FAMILIES).flat_map(|family| (0..LEVELS).map(move |level| (family, level))) {
            let given = given(family, level);
            let mut number = |what: u32, near: u32, far: u32, value: u32| {
                let base = mix((family * LEVELS + level) as u32, what);
                let contexts = [base, mix(base, near), mix(base, far), mix(mix(base, near), far)];
                let number = mixer.number(coder, Topic::Statistics, contexts, value.into());
                ensure(number < 1 << BITS).map(|()| number as u32)
            };
            let (mut next_context, mut last_gap) = (0, 0);
            for index in 0..number(0, 0, 0, given.len() as u32)? as usize {
                let given = given.get(index).cloned().unwrap_or_default();
                last_gap = number(1, last_gap, 0, given.context.saturating_sub(next_context))?;
                weights.context = next_context + last_gap;
                next_context = weights.context + 1;
                let count = number(2, weights.symbols.len() as u32, 0, given.symbols.len() as u32)?;
                ensure(next_context <= 1 << BITS && count < 1 << (BITS - 2))?;
                allowance.charge((last_gap + count + 3) as usize, 8)?;
                weights.symbols.clear();
                let (mut next, mut last_code) = (0, 0);
                for index in 0..count {
                    let (symbol, code) = given.symbols.get(index as usize).copied().unwrap_or_default();
                    let symbol = next + number(3, next, (count - index).ilog2(), symbol.saturating_sub(next))?;
                    last_code = number(4, symbol, last_code, code.into())?;
                    next = symbol + 1;
                    ensure(next <= if level + 1 == LEVELS { BUCKETS } else { 1 << BITS })?;
                    weights.symbols.push((symbol, last_code.min(MAX_WEIGHT_CODE.into()) as u8));
                }
                weights.escape = number(5, count, last_code, given.escape.into())?.min(MAX_WEIGHT_CODE.into()) as u8;
                statistics.add(family, level, &weights);
            }
        }
        Ok(statistics)
    }

    /// Gives each symbol one share, and deals out the others by weight. The escape takes what rounding leaves.
    pub fn add(&mut self, family: usize, level: usize, weights: &Weights) {
        let total = weights.symbols.iter().map(|&(_, code)| weight_of(code)).sum::<u64>() + weight_of(weights.escape);
        let (start, spare, mut first) = (self.shares.len(), (1 << BITS) - 1 - weights.symbols.len() as u64, 0);
        for &(symbol, code) in &weights.symbols {
            self.shares.push(Share { first, symbol });
            first += 1 + (weight_of(code) * spare / total) as u32;
        }
        self.shares.extend([first, 1 << BITS].map(|first| Share { first, symbol: ESCAPE }));
        let spans = &mut self.spans[family][level];
        spans.resize(weights.context as usize, (0, 0));
        spans.push((start as u32, self.shares.len() as u32));
    }

    /// The distribution for one of a question's contexts: its symbols, the escape, and the end of the shares.
    #[inline]
    pub fn distribution(&self, question: &Question, level: usize) -> Option<&[Share]> {
        let &(start, end) = self.spans[question.family as usize][level].get(question.contexts[level] as usize)?;
        (end > 0).then(|| &self.shares[start as usize..end as usize])
    }

    /// Reads the answer to `question`.
    #[inline]
    pub fn read(&self, decoder: &mut RangeDecoder, question: Question) -> u32 {
        for level in 0..LEVELS {
            let Some(shares) = self.distribution(&question, level) else { continue };
            let point = decoder.peek(BITS);
            let after = shares.partition_point(|share| share.first <= point);
            let Share { first, symbol } = shares[after - 1];
            decoder.take(BITS, first, shares[after].first - first);
            match symbol {
                ESCAPE => {}
                EXACT.. if level + 1 == LEVELS => {
                    let open = (symbol - EXACT) / 4 + EXACT.ilog2() - 2;
                    return (4 + symbol % 4) << open | decoder.uniform(open);
                }
                _ => return symbol,
            }
        }
        let len = decoder.uniform(5).min(BITS);
        len.checked_sub(1).map_or(0, |below| 1 << below | decoder.uniform(below))
    }
}
