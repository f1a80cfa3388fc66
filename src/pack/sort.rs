//! The reader's sort. Each instance of the standard one adds about 10 kB to a game, so all callers share this one.

/// Sorts `items` by `key`, and keeps the order of those that are equal.
pub fn sort_by_key<T: Copy>(items: &mut Vec<T>, key: impl Fn(&T) -> u64) {
    let mut ranks =
        Vec::from_iter(items.iter().enumerate().map(|(index, item)| u128::from(key(item)) << 64 | index as u128));
    ranks.sort_unstable();
    *items = ranks.into_iter().map(|rank| items[rank as usize]).collect();
}
