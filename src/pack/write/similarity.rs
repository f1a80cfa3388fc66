//! Chooses which files stay resident, and the parent of each file.
//!
//! A file is known by a sample of its *shingles*, the hashes of each few rows in succession. The residents are a greedy
//! set cover of those. A file's parent is the earlier one that shares most with it of what the residents lack.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashMap;
use rayon::prelude::*;

use crate::pack::rows::MAX_DEPTH;
use crate::pack::template::Token;

const SHINGLE_ROWS: u32 = 4;
/// One shingle in this many is sampled.
const SAMPLING: u64 = 8;
/// The residents are about this share of a volume, within these bounds. They cost a reader memory, and time to load.
const RESIDENT_SHARE: usize = 6;
const RESIDENT_TOKENS: std::ops::RangeInclusive<usize> = 1 << 16..=1 << 20;
/// How many ancestors a file of an archive has to have decoded. Files of patches may have more.
const DEPTH: usize = 2;
/// Each costs a reader time. So a parent that is not resident must bring at least this share of itself, for each level.
const PAYING_SHARE: usize = 6;
/// How much more a shared shingle counts if no resident has it.
const UNCOVERED_WEIGHT: u32 = 4;
/// Only this many of the latest files with a shingle are found through it, which keeps the time linear.
const MAX_HOLDERS: usize = 48;

/// Files in the order that they are stored: the residents first, and then each right after its parent or siblings.
pub struct Plan {
    /// Indices of the files that are new.
    pub order: Vec<usize>,
    pub resident_count: usize,
    /// The index of each file's parent.
    pub parents: Vec<Option<usize>>,
}

/// The files that a volume has already, which come first among all.
#[derive(Default)]
pub struct Stored {
    pub resident_count: usize,
    pub depths: Vec<usize>,
}

fn shingles(tokens: &[Token]) -> Vec<u64> {
    let mut window = 0_u64;
    let hashes = tokens.iter().filter(|token| token.is_row()).map(|row| {
        window = (window << (64 / SHINGLE_ROWS))
            .wrapping_add(u64::from(row.template() + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        (window ^ window >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    });
    // A small file has few rows to be known by.
    let sampling = if tokens.len() < 1000 { 2 } else { SAMPLING };
    let mut sample = Vec::from_iter(hashes.filter(|&hash| hash <= u64::MAX / sampling));
    sample.sort_unstable();
    sample.dedup();
    sample
}

pub fn plan(files: &[Vec<Token>], stored: &Stored) -> Plan {
    // Shingles are numbered, so that all that follows can use arrays.
    let (hashed, mut numbers) = (Vec::from_par_iter(files.par_iter().map(|tokens| shingles(tokens))), HashMap::new());
    let mut number = |hash| {
        let next = numbers.len() as u32;
        *numbers.entry(hash).or_insert(next)
    };
    let sets = Vec::from_iter(hashed.into_iter().map(|hashes| Vec::from_iter(hashes.into_iter().map(&mut number))));

    let first_new = stored.depths.len();
    let residents =
        if first_new == 0 { cover(files, &sets, numbers.len()) } else { Vec::from_iter(0..stored.resident_count) };
    let (mut is_resident, mut is_covered) = (vec![false; files.len()], vec![false; numbers.len()]);
    for &file in &residents {
        is_resident[file] = true;
        sets[file].iter().for_each(|&shingle| is_covered[shingle as usize] = true);
    }
    // Leaving rows out is cheaper than adding them, so the larger of two files is the parent.
    let mut others = Vec::from_iter((0..files.len()).filter(|&file| !is_resident[file]));
    others.sort_by_key(|&file| (file >= first_new, Reverse(files[file].len())));

    let (mut parents, mut depths) = (vec![None; files.len()], stored.depths.clone());
    depths.resize(files.len(), 0);
    let (mut holders, mut scores) = (vec![Vec::<u32>::new(); numbers.len()], vec![(0, 0); files.len()]);
    let (max_depth, mut scored) = (if first_new == 0 { DEPTH } else { MAX_DEPTH }, Vec::new());
    for &file in residents.iter().chain(&others) {
        for &shingle in sets[file].iter().filter(|_| file >= first_new) {
            let (holders, is_covered) = (&holders[shingle as usize], is_covered[shingle as usize]);
            let weight =
                if is_covered { 1 } else { UNCOVERED_WEIGHT } * (256 / (holders.len() as u32).clamp(1, 64).isqrt());
            for &holder in holders.iter().rev().take(MAX_HOLDERS) {
                let (score, uncovered) = &mut scores[holder as usize];
                scored.extend((*score == 0).then_some(holder as usize));
                (*score, *uncovered) = (*score + weight, *uncovered + usize::from(!is_covered));
            }
        }
        let candidates = scored.drain(..).map(|holder| (std::mem::take(&mut scores[holder]), holder));
        let pays = |&((_, uncovered), holder): &((u32, usize), usize)| {
            is_resident[holder] || first_new > 0 || uncovered * PAYING_SHARE > sets[holder].len() * (depths[holder] + 1)
        };
        parents[file] = candidates
            .filter(pays)
            .max_by_key(|&((score, _), holder)| (score, Reverse(depths[holder]), holder))
            .map(|best| best.1);
        if let Some(parent) = parents[file].filter(|&parent| !is_resident[parent]) {
            depths[file] = depths[parent] + 1;
        }
        if depths[file] < max_depth {
            sets[file].iter().for_each(|&shingle| holders[shingle as usize].push(file as u32));
        }
    }

    let (mut children, mut waiting) = (vec![Vec::new(); files.len()], Vec::new());
    for &file in others.iter().filter(|&&file| file >= first_new).rev() {
        match parents[file].filter(|&parent| parent >= first_new && !is_resident[parent]) {
            Some(parent) => children[parent].push(file),
            None => waiting.push(file),
        }
    }
    waiting.sort_by_key(|&file| Reverse(parents[file]));
    let resident_count = residents.len();
    let mut order = if first_new == 0 { residents } else { Vec::new() };
    while let Some(file) = waiting.pop() {
        order.push(file);
        waiting.append(&mut children[file]);
    }
    Plan { order, resident_count, parents }
}

/// The files that, for their size, have most of what other files have too.
fn cover(files: &[Vec<Token>], sets: &[Vec<u32>], shingle_count: usize) -> Vec<usize> {
    let mut holders = vec![0_u64; shingle_count];
    sets.iter().flatten().for_each(|&shingle| holders[shingle as usize] += 1);
    let worth = |file: usize, holders: &[u64]| {
        let shared = sets[file].iter().map(|&shingle| (holders[shingle as usize].saturating_sub(1) << 16).isqrt());
        (shared.sum::<u64>() << 16) / (files[file].len() as u64 + 1000)
    };
    let total: usize = files.iter().map(Vec::len).sum();
    let mut room = (total / RESIDENT_SHARE).clamp(*RESIDENT_TOKENS.start(), *RESIDENT_TOKENS.end());
    let mut candidates = BinaryHeap::from_iter((0..files.len()).map(|file| (worth(file, &holders), Reverse(file))));
    let mut chosen = Vec::new();
    // A file's worth only falls, so it need be worked out again only when it is at the top.
    while let Some((earlier, Reverse(file))) = candidates.pop().filter(|best| best.0 > 0) {
        let now = worth(file, &holders);
        if now < earlier {
            candidates.push((now, Reverse(file)));
        } else if let Some(left) = room.checked_sub(files[file].len()) {
            room = left;
            chosen.push(file);
            sets[file].iter().for_each(|&shingle| holders[shingle as usize] = 0);
        }
    }
    chosen
}
