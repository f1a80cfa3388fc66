//! Parses the files of a layer, each with its ancestors and the residents before it.

use std::ops::Range;

use rayon::prelude::*;

use super::matches::{Chains, keys};
use super::parse::{Job, Parsed, Shared, parse};
use super::similarity::Plan;
use super::train::train;
use crate::pack::catalog::Catalog;
use crate::pack::coding::Statistics;
use crate::pack::rows::{Residents, Slots};
use crate::pack::template::Token;

/// Choices are priced from a trial on about this many tokens, but on no fewer than one file in this many.
const TRIAL_TOKENS: usize = 1 << 18;
const MAX_STRIDE: usize = 16;

/// The files of a volume, and how they descend from one another.
pub struct Family<'a> {
    files: &'a [Vec<Token>],
    plan: &'a Plan,
    /// For each file in the plan's order.
    first_roots: Vec<usize>,
    pub residents: Residents,
    /// The positions of each file that is resident.
    resident_spans: Vec<Option<Range<usize>>>,
}

impl<'a> Family<'a> {
    pub fn new(files: &'a [Vec<Token>], plan: &'a Plan, first_new: usize, first_roots: Vec<usize>) -> Self {
        let (mut residents, mut resident_spans) = (Residents::default(), vec![None; files.len()]);
        for file in (0..first_new).chain(plan.order.iter().copied()).take(plan.resident_count) {
            let start = residents.tokens.len();
            residents.push(&files[file]);
            resident_spans[file] = Some(start..residents.tokens.len());
        }
        Self { files, plan, first_roots, residents, resident_spans }
    }

    /// The job for the file at `turn` in the plan's order.
    fn job(&self, turn: usize) -> Job {
        let (file, parents) = (self.plan.order[turn], &self.plan.parents);
        let local_parent = |&file: &usize| parents[file].filter(|&parent| self.resident_spans[parent].is_none());
        let ancestors =
            Vec::from_iter(std::iter::successors(Some(file), local_parent).map(|file| self.files[file].as_slice()));
        let local = Vec::from_iter(ancestors.iter().rev().copied()).concat();
        let first = local.len() - self.files[file].len();
        let resident_len = self.resident_spans[file].as_ref().map_or(self.residents.tokens.len(), |span| span.start);
        let parent = parents[file].map_or(0..0, |parent| {
            let start = resident_len + first;
            self.resident_spans[parent].clone().unwrap_or_else(|| start - self.files[parent].len()..start)
        });
        Job { local, first, resident_len, parent, first_root: self.first_roots[turn] }
    }

    /// Parses the new files. Without `prices`, trials on a sample of them give some.
    pub fn parse_all(&self, catalog: &Catalog, prices: Option<&Statistics>) -> Vec<Parsed> {
        let tokens = &self.residents.tokens;
        let mut resident_chains = Chains::new(tokens.len());
        let mut spans = Vec::from_iter(self.resident_spans.iter().flatten());
        spans.sort_by_key(|span| span.start);
        resident_chains
            .catch_up(tokens, &Vec::from_iter(spans.into_iter().flat_map(|span| keys(&tokens[span.clone()]))));
        let parse_every = |stride: usize, prices: &Statistics| {
            let shared = Shared { catalog, residents: &self.residents, resident_chains: &resident_chains, prices };
            let turns = (0..self.plan.order.len()).into_par_iter().step_by(stride);
            Vec::from_par_iter(turns.map_init(Slots::default, |slots, turn| parse(shared, &self.job(turn), slots)))
        };
        if let Some(prices) = prices {
            return parse_every(1, prices);
        }
        let stride = self.files.iter().map(Vec::len).sum::<usize>().div_ceil(TRIAL_TOKENS).min(MAX_STRIDE);
        let prices = [2 * stride, stride]
            .into_iter()
            .fold(Statistics::default(), |prices, stride| train(&parse_every(stride, &prices)).statistics);
        parse_every(1, &prices)
    }
}
