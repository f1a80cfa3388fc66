//! What is known of the contents of constant buffers, bit by bit.

use super::BufferId;

/// The bits of constant buffers that have been given a value.
#[derive(Clone, Debug, Default)]
pub struct Contents {
    /// Sorted by their place.
    words: Vec<Word>,
}

#[derive(Clone, Copy, Debug)]
struct Word {
    /// The buffer, and the number of the word in it.
    place: (BufferId, u64),
    bits: u32,
    mask: u32,
}

/// Some bits of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Known {
    /// Their values. Those that have none are zero.
    pub bits: u64,
    /// Which have a value.
    pub mask: u64,
    /// Whether all have.
    pub is_whole: bool,
}

/// Each word that `width` bits from `start` on touch, with how far those must be shifted down to lie as it does, if
/// they have first been shifted up by `start % 32`.
fn words_at(start: u64, width: u32) -> impl Iterator<Item = (u64, u64)> {
    (start / 32..(start + u64::from(width)).div_ceil(32)).zip([0, 32, 64])
}

impl Contents {
    /// Gives the `width` bits from bit `start` on the low bits of `bits`. The width is 1 to 64.
    pub fn write(&mut self, buffer: BufferId, start: u64, width: u32, bits: u64) {
        for (number, shift) in words_at(start, width) {
            let part = |bits: u64| (u128::from(bits) << (start % 32) >> shift) as u32;
            let (place, mask) = ((buffer, number), part(u64::MAX >> (64 - width)));
            let position = self.find(place).unwrap_or_else(|position| {
                self.words.insert(position, Word { place, bits: 0, mask: 0 });
                position
            });
            let word = &mut self.words[position];
            (word.bits, word.mask) = (word.bits & !mask | part(bits) & mask, word.mask | mask);
        }
    }

    /// The `width` bits from bit `start` on. The width is 1 to 64.
    pub fn read(&self, buffer: BufferId, start: u64, width: u32) -> Known {
        let (all, mut bits, mut mask) = (u64::MAX >> (64 - width), 0, 0);
        for (number, shift) in words_at(start, width) {
            if let Ok(position) = self.find((buffer, number)) {
                let part = |word: u32| (u128::from(word) << shift >> (start % 32)) as u64 & all;
                bits |= part(self.words[position].bits);
                mask |= part(self.words[position].mask);
            }
        }
        Known { bits, mask, is_whole: mask == all }
    }

    /// Whether no bit has a value.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Whether some bit of a buffer of this range has a value.
    pub fn touches(&self, range: u32) -> bool {
        self.words.binary_search_by_key(&range, |word| word.place.0.range).is_ok()
    }

    fn find(&self, place: (BufferId, u64)) -> Result<usize, usize> {
        self.words.binary_search_by_key(&place, |word| word.place)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_agree_with_an_array_of_bits() {
        let (mut random, buffer) = (fastrand::Rng::with_seed(1), BufferId { range: 1, element: 0 });
        for _ in 0..200 {
            let (mut contents, mut model) = (Contents::default(), [None; 256]);
            for _ in 0..4 {
                let (start, width, bits) = (random.usize(..192), random.usize(1..=64), random.u64(..));
                contents.write(buffer, start as u64, width as u32, bits);
                (0..width).for_each(|bit| model[start + bit] = Some(bits >> bit & 1));
            }
            let (start, width) = (random.usize(..192), random.usize(1..=64));
            let wanted = &model[start..start + width];
            let gather = |of: fn(Option<u64>) -> u64| wanted.iter().rev().fold(0, |word, &bit| word << 1 | of(bit));
            let (bits, mask) = (gather(|bit| bit.unwrap_or(0)), gather(|bit| bit.is_some().into()));
            let is_whole = !wanted.contains(&None);
            assert_eq!(contents.read(buffer, start as u64, width as u32), Known { bits, mask, is_whole });
            assert!(contents.touches(1) && !contents.touches(0));
        }
    }
}
