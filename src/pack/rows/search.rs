//! Counting equal items. Positions are stored as ranks, which a scan of a few vectors finds without any index.

use crate::pack::template::Token;

/// No search looks at more items than this.
pub const REACH: usize = 1 << 15;
const CHUNK: usize = 16;

#[inline]
pub fn count<T: Copy + PartialEq>(items: &[T], wanted: T) -> usize {
    items.chunks(128).map(|chunk| usize::from(chunk.iter().map(|&item| u8::from(item == wanted)).sum::<u8>())).sum()
}

/// The index of the item that equals `wanted`, and has `rank` such items before it.
#[inline]
pub fn nth<T: Copy + PartialEq>(items: &[T], wanted: T, mut rank: usize) -> Option<usize> {
    let (items, mut start) = (&items[..items.len().min(REACH)], 0);
    for chunk in items.as_chunks::<CHUNK>().0 {
        let Some(left) = rank.checked_sub(count(chunk, wanted)) else { break };
        (rank, start) = (left, start + CHUNK);
    }
    (start..items.len()).filter(|&index| items[index] == wanted).nth(rank)
}

/// The index of the item that equals `wanted`, and has `rank` such items after it.
#[inline]
pub fn nth_back<T: Copy + PartialEq>(items: &[T], wanted: T, mut rank: usize) -> Option<usize> {
    let (first, mut end) = (items.len().saturating_sub(REACH), items.len());
    for chunk in items[first..].as_rchunks::<CHUNK>().1.iter().rev() {
        let Some(left) = rank.checked_sub(count(chunk, wanted)) else { break };
        (rank, end) = (left, end - CHUNK);
    }
    (first..end).rev().filter(|&index| items[index] == wanted).nth(rank)
}

/// How many tokens the first `rows` rows of `tokens` have, or all of them if there are fewer.
#[inline]
pub fn tokens_of_rows(tokens: &[Token], mut rows: usize) -> usize {
    let mut start = 0;
    for chunk in tokens.as_chunks::<16>().0 {
        let Some(left) = rows.checked_sub(chunk.iter().map(|token| u32::from(token.is_row())).sum::<u32>() as usize)
        else {
            break;
        };
        (rows, start) = (left, start + chunk.len());
    }
    // The tokens are counted until the row after the last has begun, with no branch on which of them that is.
    let rest = tokens[start..].iter().take(16).scan(0, |begun, token| {
        *begun += usize::from(token.is_row());
        Some(usize::from(*begun <= rows))
    });
    start + rest.sum::<usize>()
}
