//! MD5's rounds (RFC 1321), over one message or over many side by side.
//!
//! Each step of MD5 waits for the one before, so one message cannot be sped up. Several messages can share the
//! lanes of a vector. The rounds are written once, as a loop over lanes that the compiler turns into vector code.

use std::cmp::Reverse;

/// What MD5 takes at a time.
pub(super) type Block = [u8; 64];

const INITIAL_STATE: [u32; 4] = [0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476];
const ROTATIONS: [[u32; 4]; 4] = [[7, 12, 17, 22], [5, 9, 14, 20], [4, 11, 16, 23], [6, 10, 15, 21]];

/// For step `i` from 1, the whole part of `2^32 * |sin(i)|`.
#[rustfmt::skip]
const SINES: [u32; 64] = [
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
];

/// A padded message on its way through the rounds.
#[derive(Clone, Copy, Debug)]
pub struct Message<'a> {
    body: &'a [Block],
    ending: [Block; 2],
    /// The first block of `ending` that is still to come.
    ending_from: usize,
    state: [u32; 4],
    /// Tells the caller which message this is, since [`finish_all`] reorders them.
    pub key: usize,
}

impl<'a> Message<'a> {
    /// A message whose whole blocks are those of `bytes`. `pad` gets the bytes left over and the ending to fill:
    /// one block, or two when a mark and a length do not fit beside those bytes.
    pub(super) fn padded(bytes: &'a [u8], key: usize, pad: impl FnOnce(&[u8], &mut [u8])) -> Self {
        let (body, rest) = bytes.as_chunks();
        let ending_from = usize::from(rest.len() < 56);
        let mut ending = [[0; 64]; 2];
        pad(rest, ending[ending_from..].as_flattened_mut());
        Self { body, ending, ending_from, state: INITIAL_STATE, key }
    }

    /// Plain MD5 of `bytes`.
    pub fn md5(bytes: &'a [u8], key: usize) -> Self {
        Self::padded(bytes, key, |rest, ending| {
            let length_at = ending.len() - 8;
            ending[..rest.len()].copy_from_slice(rest);
            ending[rest.len()] = 0x80;
            ending[length_at..].copy_from_slice(&(bytes.len() as u64 * 8).to_le_bytes());
        })
    }

    /// Runs whatever is left of the message alone, and gives its hash.
    pub fn finish(&mut self) -> [u8; 16] {
        let mut state = self.state.map(|word| [word]);
        while !self.run().is_empty() {
            compress(&mut state, [self.run()]);
            self.skip(self.run().len());
        }
        self.state = state.map(|[word]| word);
        bytemuck::cast(self.state.map(u32::to_le_bytes))
    }

    /// The next blocks that lie together in memory. Empty at the end.
    fn run(&self) -> &[Block] {
        if self.body.is_empty() { &self.ending[self.ending_from..] } else { self.body }
    }

    fn skip(&mut self, blocks: usize) {
        if self.body.is_empty() {
            self.ending_from += blocks;
        } else {
            self.body = &self.body[blocks..];
        }
    }
}

/// Runs all the messages side by side, so that [`Message::finish`] has next to nothing left to do. Reorders them.
pub fn finish_all(messages: &mut [Message<'_>]) {
    #[cfg(target_arch = "x86_64")]
    if std::arch::is_x86_feature_detected!("avx512f") {
        // SAFETY: the processor has AVX-512, which is all that the function asks.
        return share_lanes(messages, |state, runs| unsafe { compress_avx512(state, runs) });
    } else if std::arch::is_x86_feature_detected!("avx2") {
        // SAFETY: likewise, with AVX2.
        return share_lanes(messages, |state, runs| unsafe { compress_avx2(state, runs) });
    }
    share_lanes(messages, compress::<8>);
}

type Lanes<const N: usize> = [[u32; N]; 4];

fn share_lanes<const N: usize>(messages: &mut [Message<'_>], compress: fn(&mut Lanes<N>, [&[Block]; N])) {
    // With the longest first, the lanes run dry at about the same time.
    messages.sort_unstable_by_key(|message| Reverse(message.body.len()));
    let mut lanes: [Option<&mut Message<'_>>; N] = std::array::from_fn(|_| None);
    let mut waiting = messages.iter_mut();
    loop {
        for lane in &mut lanes {
            if lane.as_ref().is_none_or(|message| message.run().is_empty()) {
                *lane = waiting.next();
            }
        }
        let busy = || lanes.iter().flatten();
        let Some(shortest) = busy().min_by_key(|message| message.run().len()) else { return };
        if busy().count() == 1 {
            return;
        }
        // An idle lane repeats the work of a busy one.
        let sources = lanes.each_ref().map(|lane| lane.as_ref().unwrap_or(shortest));
        let blocks = shortest.run().len();
        let mut state = std::array::from_fn(|word| sources.map(|message| message.state[word]));
        compress(&mut state, sources.map(|message| &message.run()[..blocks]));
        for (lane, message) in lanes.iter_mut().enumerate() {
            if let Some(message) = message {
                message.state = state.map(|word| word[lane]);
                message.skip(blocks);
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f")]
fn compress_avx512(state: &mut Lanes<16>, runs: [&[Block]; 16]) {
    compress(state, runs);
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn compress_avx2(state: &mut Lanes<8>, runs: [&[Block]; 8]) {
    compress(state, runs);
}

/// Takes each lane through its run of blocks. The runs are equally long.
#[inline(always)]
fn compress<const N: usize>(state: &mut Lanes<N>, runs: [&[Block]; N]) {
    // The compiler adds a constant that it can see last, which lengthens the chain that every step waits on.
    let sines = std::hint::black_box(&SINES);
    for block in 0..runs[0].len() {
        let words = transposed(runs.map(|run| &run[block]));
        #[expect(clippy::needless_range_loop, reason = "this is the loop that becomes vector code")]
        for lane in 0..N {
            let before = [state[0][lane], state[1][lane], state[2][lane], state[3][lane]];
            let mut after = before;
            macro_rules! steps {
                ($($row:literal)*) => {$(
                    after = step::<{ 4 * $row }, N>(after, sines, &words, lane);
                    after = step::<{ 4 * $row + 1 }, N>(after, sines, &words, lane);
                    after = step::<{ 4 * $row + 2 }, N>(after, sines, &words, lane);
                    after = step::<{ 4 * $row + 3 }, N>(after, sines, &words, lane);
                )*};
            }
            steps!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
            for word in 0..4 {
                state[word][lane] = before[word].wrapping_add(after[word]);
            }
        }
    }
}

/// Each word of the blocks, side by side. Interleaving the two halves of a matrix moves one bit of the row's number to
/// the column's, and is one instruction for each vector.
#[inline(always)]
fn transposed<const N: usize>(blocks: [&Block; N]) -> [[u32; N]; 16] {
    let mut words = [[0; N]; 16];
    for (row, block) in words.as_flattened_mut().as_chunks_mut::<16>().0.iter_mut().zip(blocks) {
        *row = std::array::from_fn(|word| u32::from_le_bytes(block.as_chunks().0[word]));
    }
    for _ in 0..N.ilog2() {
        let before = words;
        let (low, high) = before.as_flattened().split_at(8 * N);
        for ((pair, &low), &high) in words.as_flattened_mut().as_chunks_mut().0.iter_mut().zip(low).zip(high) {
            *pair = [low, high];
        }
    }
    words
}

#[inline(always)]
fn step<const I: usize, const N: usize>(
    [a, b, c, d]: [u32; 4],
    sines: &[u32; 64],
    words: &[[u32; N]; 16],
    lane: usize,
) -> [u32; 4] {
    let (mixed, word) = match I / 16 {
        0 => (d ^ (b & (c ^ d)), I),
        1 => ((c & !d) | (b & d), 5 * I + 1),
        2 => (b ^ (c ^ d), 3 * I + 5),
        _ => (c ^ (b | !d), 7 * I),
    };
    let ready = a.wrapping_add(sines[I]).wrapping_add(words[word % 16][lane]);
    // In scalar code the compiler may start the sum from `mixed`, which is ready last. Vector code allows no barrier.
    let sum = if N == 1 { std::hint::black_box(ready) } else { ready }.wrapping_add(mixed);
    [d, b.wrapping_add(sum.rotate_left(ROTATIONS[I / 16][I % 4])), b, c]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_known_hashes_with_one_and_with_two_closing_blocks() {
        let hash = |bytes: &[u8]| u128::from_be_bytes(Message::md5(bytes, 0).finish());
        // From Python's hashlib.
        assert_eq!(hash(&[b'x'; 0]), 0xd41d8cd98f00b204e9800998ecf8427e);
        assert_eq!(hash(&[b'x'; 55]), 0x04364420e25c512fd958a70738aa8f72);
        assert_eq!(hash(&[b'x'; 56]), 0x668a72d5ba17f08e62dabcafad6db14b);
        assert_eq!(hash(&[b'x'; 64]), 0xc1bb4f81d892b2d57947682aeb252456);
        assert_eq!(hash(&[b'x'; 200]), 0x30a83621ce5422fbdfdd539777458c78);
    }

    #[test]
    fn vector_lanes_portable_lanes_and_one_lane_agree() {
        let mut random = fastrand::Rng::with_seed(1);
        let bytes: Vec<u8> = std::iter::repeat_with(|| random.u8(..)).take(2000).collect();
        for count in [0, 1, 2, 7, 8, 9, 16, 17, 40] {
            let messages: Vec<_> =
                (0..count).map(|key| Message::md5(&bytes[key..key + random.usize(..1900)], key)).collect();
            for finish in [finish_all, |messages: &mut [Message<'_>]| share_lanes(messages, compress::<8>)] {
                let mut together = messages.clone();
                finish(&mut together);
                assert!(together.iter().filter(|message| !message.run().is_empty()).count() <= 1);
                for message in &mut together {
                    let mut alone = messages[message.key];
                    assert_eq!(message.finish(), alone.finish());
                }
            }
        }
    }
}
