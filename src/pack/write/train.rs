//! Makes the statistics for a layer from its answers. A context gets a distribution, and a number a place in that,
//! only where it saves more than it takes to store.

use hashbrown::HashMap;
use rayon::prelude::*;

use super::answers::{Answer, BIT, Cost, log2, written};
use super::parse::Parsed;
use crate::pack::coding::statistics::{FAMILIES, LEVELS, MAX_WEIGHT_CODE, NO_CONTEXT, Weights, bucket_of, weight_of};
use crate::pack::coding::{Family, Question, Statistics};

const LAST: usize = LEVELS - 1;
/// About what it takes to store a weight, and a distribution besides its symbols.
const WEIGHT_COST: Cost = 4 * BIT;
const DISTRIBUTION_COST: Cost = 14 * BIT;

/// The distributions of one family, by level.
type Levels = [Vec<Weights>; LEVELS];

pub struct Trained {
    pub families: Vec<Levels>,
    pub statistics: Statistics,
}

impl Trained {
    /// Whether these statistics save more than they take to store, where a layer could use `inherited` for nothing.
    pub fn pays_against(&self, inherited: &Statistics, parsed: &[Parsed]) -> bool {
        let cost = |statistics| -> i64 {
            let answers = parsed.iter().flat_map(|parsed| written(&parsed.answers, statistics));
            answers.map(|answer| i64::from(answer.cost_from(statistics, 0))).sum()
        };
        let symbols: usize = self.families.iter().flatten().flatten().map(|weights| 1 + weights.symbols.len()).sum();
        cost(&self.statistics) + symbols as i64 * 8 * i64::from(BIT) < cost(inherited)
    }
}

/// An answer, how often it is given, and what it costs if the level that is being made does not have it.
#[derive(Clone, Copy)]
struct Tally {
    answer: Answer,
    count: u64,
    otherwise: Cost,
}

pub fn train(files: &[Parsed]) -> Trained {
    // Which templates are named as successors decides what the other families are asked.
    let mut successors = Statistics::default();
    let first_level = successor_level(files);
    first_level.iter().for_each(|weights| successors.add(Family::Successor as usize, 0, weights));

    let mut counts = vec![HashMap::<_, u64>::new(); FAMILIES];
    for answer in files.iter().flat_map(|file| written(&file.answers, &successors)) {
        let Question { family, contexts } = answer.question;
        *counts[family as usize].entry((family, contexts, answer.number)).or_default() += 1;
    }
    let tally = |((family, contexts, number), count)| Tally {
        answer: Answer { question: Question { family, contexts }, number },
        count,
        otherwise: 0,
    };
    let mut families =
        Vec::from_par_iter(counts.into_par_iter().map(|counts| train_family(counts.into_iter().map(tally).collect())));
    let zero = Weights { context: 0, symbols: vec![(0, MAX_WEIGHT_CODE / 2)], escape: 0 };
    families[Family::Successor as usize] = [first_level, Vec::new(), vec![zero]];

    let mut statistics = Statistics::default();
    families.iter().enumerate().for_each(|(family, levels)| add(&mut statistics, family, levels));
    Trained { families, statistics }
}

fn add(statistics: &mut Statistics, family: usize, levels: &Levels) {
    for (level, distributions) in levels.iter().enumerate() {
        distributions.iter().for_each(|weights| statistics.add(family, level, weights));
    }
}

fn successor_level(files: &[Parsed]) -> Vec<Weights> {
    let (mut pairs, mut uses) = (HashMap::<_, u64>::new(), HashMap::<_, u64>::new());
    for answer in
        files.iter().flat_map(|file| &file.answers).filter(|answer| answer.question.family == Family::Successor)
    {
        *pairs.entry((answer.question.contexts, answer.number)).or_default() += 1;
        *uses.entry(answer.number).or_default() += 1;
    }
    // The group and the member cost a little less than the template's share of all uses says.
    let (all, discount) = (uses.values().sum::<u64>().max(1), 2 * BIT);
    let tally = |((contexts, number), count)| {
        let answer = Answer { question: Question { family: Family::Successor, contexts }, number };
        Tally { answer, count, otherwise: log2(all) - log2(uses[&number]) - discount }
    };
    train_level(&mut Vec::from_iter(pairs.into_iter().map(tally)), 0)
}

/// A level is judged against the later ones, which in turn get only what it leaves. So they are made twice: from the
/// last to the first with all answers, and then from the first to the last with those that reach them.
fn train_family(mut tallies: Vec<Tally>) -> Levels {
    let mut levels = Levels::default();
    let Some(family) = tallies.first().map(|tally| tally.answer.question.family as usize) else { return levels };
    let mut statistics = Statistics::default();
    for (turn, level) in (0..LEVELS).rev().chain(1..LEVELS).enumerate() {
        if turn >= LEVELS {
            tallies.retain(|tally| !tally.answer.is_settled(&statistics, level - 1));
        }
        tallies.iter_mut().for_each(|tally| tally.otherwise = tally.answer.cost_from(&statistics, level + 1));
        levels[level] = train_level(&mut tallies, level);
        statistics = Statistics::default();
        add(&mut statistics, family, &levels);
    }
    levels
}

fn train_level(tallies: &mut [Tally], level: usize) -> Vec<Weights> {
    let context = |tally: &Tally| tally.answer.question.contexts[level];
    let symbol = |tally: &Tally| if level == LAST { bucket_of(tally.answer.number) } else { (tally.answer.number, 0) };
    tallies.sort_unstable_by_key(|tally| (context(tally), tally.answer.number));
    let contexts = tallies.chunk_by(|a, b| context(a) == context(b)).filter(|same| context(&same[0]) != NO_CONTEXT);
    let distribution = |same: &[Tally]| {
        let symbols = same.chunk_by(|a, b| symbol(a).0 == symbol(b).0).map(|same| {
            let ((symbol, open), count) = (symbol(&same[0]), same.iter().map(|tally| tally.count).sum());
            let otherwise =
                same.iter().map(|tally| tally.count as i64 * i64::from(tally.otherwise - open as Cost * BIT)).sum();
            Candidate { symbol, count, otherwise }
        });
        choose(context(&same[0]), &Vec::from_iter(symbols))
    };
    contexts.filter_map(distribution).collect()
}

/// A symbol that a distribution may have, with the cost of all its uses if it does not.
struct Candidate {
    symbol: u32,
    count: u64,
    otherwise: i64,
}

/// The distribution over those of `candidates` that pay, if it pays as a whole.
fn choose(context: u32, candidates: &[Candidate]) -> Option<Weights> {
    let total: u64 = candidates.iter().map(|candidate| candidate.count).sum();
    let share_cost = |count: u64| i64::from(log2(total) - log2(count.max(1)));
    // Storing a symbol takes its weight, and its distance from the last.
    let spacing = u64::from(candidates.last()?.symbol) / candidates.len().isqrt() as u64;
    let stored = i64::from(WEIGHT_COST + log2(spacing + 1));
    let saving = |it: &Candidate| it.otherwise - it.count as i64 * share_cost(it.count) - stored;
    let escapes: u64 = candidates.iter().filter(|it| saving(it) <= 0).map(|it| it.count).sum();
    // A symbol that does not pay by itself may still be cheaper than an escape.
    let kept = Vec::from_iter(
        candidates.iter().filter(|it| saving(it) > 0 || saving(it) + it.count as i64 * share_cost(escapes) > 0),
    );
    let escapes = total - kept.iter().map(|it| it.count).sum::<u64>();
    let saved = kept.iter().map(|it| saving(it)).sum::<i64>() - escapes as i64 * share_cost(escapes);
    let code = |count: u64| {
        (0..MAX_WEIGHT_CODE).find(|&code| 2 * count < weight_of(code) + weight_of(code + 1)).unwrap_or(MAX_WEIGHT_CODE)
    };
    // With no escapes the weights are doubled, so that the least weight of the escape takes less from them.
    let scale = if escapes == 0 { 2 } else { 1 };
    let symbols = kept.iter().map(|it| (it.symbol, code(it.count * scale))).collect();
    (saved > DISTRIBUTION_COST.into()).then(|| Weights { context, symbols, escape: code(escapes) })
}
