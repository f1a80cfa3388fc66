//! An adaptive model by context mixing.
//!
//! A number is coded as a series of bits. For each bit, each of a few contexts has a counter that estimates its
//! probability. The estimates are added as log-odds, with weights that are learned by gradient descent. All arithmetic
//! is on integers, so every machine gets the same probabilities.

use super::mix;
use super::range::{BitCoder, PROBABILITY_BITS};

const INPUTS: usize = 4;
/// Hashes of what is known when a number is coded.
pub type Contexts = [u32; INPUTS];

/// What a number says. Each topic has weights and counters of its own.
#[derive(Clone, Copy)]
pub enum Topic {
    Kind,
    Class,
    IsPredicted,
    IsPredictedTag,
    Tag,
    Byte,
    Number,
    ChildKind,
    ChildAge,
    ChildIndex,
    Statistics,
    Files,
}

const TOPICS: usize = Topic::Files as usize + 1;
/// A counter remembers up to this many bits, and from then on forgets at a steady rate.
const MAX_COUNT: u32 = 15;
/// Log-odds are in 256ths, and stay within this.
const MAX_ODDS: i32 = 2047;
/// Weights are in 65,536ths.
const FIRST_WEIGHT: i32 = 26_000;
const MAX_WEIGHT: i32 = 1 << 19;
const LEARNING_SHIFT: u32 = 10;

/// `4096 / (1 + e^-x)` for `x` from -8 to 8 in steps of a half, rounded.
const LOGISTIC: [i32; 33] = [
    1, 2, 4, 6, 10, 17, 27, 45, 74, 120, 194, 311, 488, 747, 1102, 1546, 2048, 2550, 2994, 3349, 3608, 3785, 3902,
    3976, 4022, 4051, 4069, 4079, 4086, 4090, 4092, 4094, 4095,
];

const fn probability_of(odds: i32) -> i32 {
    let (knot, past) = ((odds + 2048) as usize / 128, (odds + 2048) % 128);
    (LOGISTIC[knot] * (128 - past) + LOGISTIC[knot + 1] * past + 64) / 128
}

/// For each probability, the least log-odds that reach it.
static ODDS: [i16; 1 << PROBABILITY_BITS] = {
    let (mut table, mut probability, mut odds) = ([0; 1 << PROBABILITY_BITS], 0, -MAX_ODDS);
    while probability < table.len() {
        while odds < MAX_ODDS && probability_of(odds) < probability as i32 {
            odds += 1;
        }
        table[probability] = odds as i16;
        probability += 1;
    }
    table
};

/// In 32,768ths, how far a counter with each count moves towards a new bit.
const RATES: [i32; 16] = {
    let (mut rates, mut count) = ([0; 16], 0);
    while count < 16 {
        rates[count] = 65536 / (2 * count as i32 + 3);
        count += 1;
    }
    rates
};

/// From the top: a probability in 16 bits, 12 bits that tell its context from others in its place, and a count.
type Counter = u32;
const CHECK: u32 = 0xfff0;

pub struct Mixer {
    counters: Vec<Counter>,
    size_bits: u32,
    /// By topic, input and the count of that input's counter.
    weights: [[[i32; 16]; INPUTS]; TOPICS],
}

impl Mixer {
    /// A model that knows nothing, with `1 << size_bits` counters.
    pub fn new(size_bits: u32) -> Self {
        Self { counters: vec![0; (1 << size_bits) + 16], size_bits, weights: [[[FIRST_WEIGHT; 16]; INPUTS]; TOPICS] }
    }

    pub fn flag(&mut self, coder: &mut impl BitCoder, topic: Topic, contexts: Contexts, flag: bool) -> bool {
        self.digit(coder, topic, contexts, 1, flag.into()) == 1
    }

    /// Codes a number of `bits` bits, four at a time from the top.
    pub fn bits(&mut self, coder: &mut impl BitCoder, topic: Topic, contexts: Contexts, bits: u32, value: u64) -> u64 {
        let (mut contexts, mut left, mut coded) = (contexts, bits, 0);
        while left > 0 {
            let width = left.min(4);
            left -= width;
            let digit = self.digit(coder, topic, contexts, width, (value >> left) as u32);
            (contexts, coded) = (contexts.map(|context| mix(context, digit)), coded << width | u64::from(digit));
        }
        coded
    }

    /// Codes any number: how many bits it has, then those below the highest.
    pub fn number(&mut self, coder: &mut impl BitCoder, topic: Topic, contexts: Contexts, value: u64) -> u64 {
        let wanted = u64::BITS - value.leading_zeros();
        let mut len = self.digit(coder, topic, contexts, 4, wanted.min(15));
        if len == 15 {
            let more = wanted.saturating_sub(15).into();
            len = (len + self.bits(coder, topic, contexts.map(|context| mix(context, 0)), 6, more) as u32).min(64);
        }
        let Some(below) = len.checked_sub(1) else { return 0 };
        1 << below | self.bits(coder, topic, contexts.map(|context| mix(context, len)), below, value)
    }

    /// Codes the lowest `width` bits of `value`, at most four. A context's counters for them lie together.
    fn digit(&mut self, coder: &mut impl BitCoder, topic: Topic, contexts: Contexts, width: u32, value: u32) -> u32 {
        let hashes: Contexts =
            std::array::from_fn(|input| mix(contexts[input], (topic as usize * INPUTS + input) as u32));
        let weights = &mut self.weights[topic as usize];
        // The bits so far, under a leading one.
        let mut node = 1;
        for position in (0..width).rev() {
            let places = hashes.map(|hash| (hash >> (32 - self.size_bits)) as usize + node);
            let counters: [Counter; INPUTS] = std::array::from_fn(|input| {
                let (found, check) = (self.counters[places[input]], hashes[input] << 4 & CHECK);
                let is_own = (found & CHECK == check) & (found & MAX_COUNT != 0);
                std::hint::select_unpredictable(is_own, found, 1 << 31 | check)
            });
            let odds = counters.map(|counter| i32::from(ODDS[counter as usize >> 20]));
            let counts = counters.map(|counter| (counter & MAX_COUNT) as usize);
            let sum: i64 = (0..INPUTS).map(|input| i64::from(weights[input][counts[input]] * odds[input])).sum();
            let probability = probability_of(((sum >> 16) as i32).clamp(-MAX_ODDS, MAX_ODDS));
            let bit = coder.bit(probability as u32, value >> position & 1 != 0);

            let error = (i32::from(bit) << PROBABILITY_BITS) - probability;
            for input in 0..INPUTS {
                let (counter, count) = (counters[input], counts[input]);
                let weight = &mut weights[input][count];
                *weight = (*weight + ((error * odds[input]) >> LEARNING_SHIFT)).clamp(-MAX_WEIGHT, MAX_WEIGHT);
                let old = (counter >> 16) as i32;
                let new = old + (((i32::from(bit) * 0xffff - old) * RATES[count]) >> 15);
                self.counters[places[input]] = (new as u32) << 16 | counter & CHECK | (count as u32 + 1).min(MAX_COUNT);
            }
            node = node << 1 | usize::from(bit);
        }
        node as u32 - (1 << width)
    }
}
