//! Finds earlier places where the same few templates follow one another.

use crate::pack::template::Token;

/// A short key finds any match worth a copy. A long one finds the best among many that start alike.
const KEY_ROWS: [u32; 2] = [3, 16];
/// How many places are tried for each key.
const TRIES: usize = 12;
const NONE: u32 = u32::MAX;

/// For each row, hashes of the templates from there on.
pub fn keys(tokens: &[Token]) -> Vec<[u32; 2]> {
    let (mut windows, mut keys) = ([0_u64; 2], vec![[0; 2]; tokens.len()]);
    for (key, row) in keys.iter_mut().zip(tokens).rev().filter(|(_, token)| token.is_row()) {
        let hash = u64::from(row.template() + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        windows = std::array::from_fn(|which| (windows[which] << 64_u32.div_ceil(KEY_ROWS[which])).wrapping_add(hash));
        *key = windows.map(|window| ((window ^ window >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32);
    }
    keys
}

/// Hash chains over the indices of some tokens.
pub struct Chains {
    latest: Vec<[u32; 2]>,
    previous: Vec<[u32; 2]>,
}

impl Chains {
    /// Empty chains, for about `len` tokens.
    pub fn new(len: usize) -> Self {
        Self { latest: vec![[NONE; 2]; (len / 2).next_power_of_two()], previous: Vec::with_capacity(len) }
    }

    /// Takes in the tokens that it lacks of `tokens`, whose keys are `keys`.
    pub fn catch_up(&mut self, tokens: &[Token], keys: &[[u32; 2]]) {
        let mask = self.latest.len() - 1;
        for index in self.previous.len()..tokens.len() {
            let link = |which: usize| {
                std::mem::replace(&mut self.latest[keys[index][which] as usize & mask][which], index as u32)
            };
            let links = if tokens[index].is_row() { std::array::from_fn(link) } else { [NONE; 2] };
            self.previous.push(links);
        }
    }

    /// Indices that may have the same `keys`, the latest first. With `before`, those before that row, which has them.
    pub fn find(&self, keys: [u32; 2], before: Option<usize>) -> impl Iterator<Item = usize> {
        [1, 0].into_iter().flat_map(move |which| {
            let first = before
                .map_or(self.latest[keys[which] as usize & (self.latest.len() - 1)], |row| self.previous[row])[which];
            let chain =
                std::iter::successors(Some(first), move |&index| Some(self.previous.get(index as usize)?[which]));
            chain.take_while(|&index| index != NONE).take(TRIES).map(|index| index as usize)
        })
    }
}
