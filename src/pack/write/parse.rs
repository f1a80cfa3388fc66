//! Chooses how to say the rows of a file: which to copy from where, and how to name the target of each slot.
//!
//! The choice is greedy, with one row of lookahead. It is priced with the statistics of an earlier trial.

use std::ops::Range;

use super::answers::{Answer, BIT, Cost, cost};
use super::matches::{Chains, keys};
use crate::pack::catalog::{Catalog, Item};
use crate::pack::coding::{Question, Statistics};
use crate::pack::rows::{Copied, History, Pick, Progress, REACH, Residents, Slots, Source, Step, count, nth};
use crate::pack::template::Token;

/// About what a copy saves on a row, and on a slot that points into it. That is less after its early rows, since
/// another copy would probably take the later ones.
const ROW_WORTH: [Cost; 2] = [6 * BIT, 2 * BIT];
const SLOT_WORTH: [Cost; 2] = [3 * BIT, BIT];
const EARLY_ROWS: usize = 8;
/// What a slot that points before the copy is worth, and what it costs if a guess from the source names it, or none
/// does.
const FAR_SLOT_WORTH: Cost = 4 * BIT;
const GUESS_COST: Cost = 2 * BIT;
const RANK_COST: Cost = 8 * BIT;
/// A copy of fewer rows than this waits for one from the next row, if that saves this much more.
const LONG_COPY: usize = 64;
const WAITING_COST: Cost = 4 * BIT;
/// How many tokens after the end of a copy are searched for a place to go on from.
const MAX_SKIP: usize = 1 << 10;

/// What all files of a layer are parsed with.
#[derive(Clone, Copy)]
pub struct Shared<'a> {
    pub catalog: &'a Catalog,
    pub residents: &'a Residents,
    pub resident_chains: &'a Chains,
    pub prices: &'a Statistics,
}

/// A file to parse.
pub struct Job {
    /// Its ancestors that are not resident, and then itself from `first` on.
    pub local: Vec<Token>,
    pub first: usize,
    /// How many resident tokens it may copy from. For a resident, those before itself.
    pub resident_len: usize,
    pub parent: Range<usize>,
    pub first_root: usize,
}

/// The answers that say a file.
#[derive(Default)]
pub struct Parsed {
    pub answers: Vec<Answer>,
    /// For each step, the index of its first token, and that of its first answer.
    pub steps: Vec<(usize, usize)>,
}

/// A copy that could come next.
#[derive(Clone, Copy)]
struct Choice {
    position: usize,
    rows: usize,
    tokens: usize,
    step: Step,
    /// For [`Step::Named`].
    place: (Source, u32),
    saving: Cost,
}

struct Parser<'a> {
    shared: Shared<'a>,
    job: &'a Job,
    file: &'a [Token],
    keys: Vec<[u32; 2]>,
    chains: Chains,
    slots: &'a mut Slots,
    progress: Progress,
    parsed: Parsed,
    /// The copied slots that have followed their renaming since one did not, and the answer that is to say how many.
    hits: u32,
    hits_answer: usize,
    tried: Vec<usize>,
    /// A copy that was worth waiting for, and its index.
    awaited: Option<(usize, Choice)>,
}

pub fn parse(shared: Shared, job: &Job, slots: &mut Slots) -> Parsed {
    let progress = Progress::new(job.resident_len + job.first, job.parent.clone(), job.first_root);
    slots.begin(progress.start);
    let (file, keys, chains) = (&job.local[job.first..], keys(&job.local), Chains::new(job.local.len()));
    let mut parser = Parser {
        shared,
        job,
        file,
        keys,
        chains,
        slots,
        progress,
        parsed: Parsed::default(),
        hits: 0,
        hits_answer: 0,
        tried: Vec::new(),
        awaited: None,
    };
    parser.answer(Slots::hits_question(0), 0);
    let mut index = 0;
    while index < file.len() {
        parser.parsed.steps.push((index, parser.parsed.answers.len()));
        index += match parser.choose(index) {
            Some(choice) => parser.copy(index, choice),
            None => parser.literal(index),
        };
    }
    parser.parsed
}

impl<'a> Parser<'a> {
    fn history(&self, index: usize) -> History<'a> {
        History {
            resident: &self.shared.residents.tokens[..self.job.resident_len],
            local: &self.job.local[..self.job.first + index],
        }
    }

    fn answer(&mut self, question: Question, number: u32) {
        self.parsed.answers.push(Answer { question, number });
    }

    fn price(&self, question: Question, number: u32) -> Cost {
        Answer { question, number }.cost_from(self.shared.prices, 0)
    }

    fn is_new(&self, row: Token) -> bool {
        self.shared.catalog.roots.get(self.progress.next_root) == Some(&row.template())
    }

    /// The copy to make at `index`, if any is better than a single row.
    fn choose(&mut self, index: usize) -> Option<Choice> {
        if self.is_new(self.file[index]) {
            return None;
        }
        let (progress, item) = (self.progress.clone(), self.shared.catalog.item(self.file[index]));
        let awaited = self.awaited.take_if(|(at, _)| *at == index);
        let choice = awaited.map(|(_, choice)| choice).or_else(|| self.best_copy(index, &progress))?;
        // A better copy may start at the next row.
        let (mut later, next) = (progress.clone(), index + item.len());
        later.after_literal(item);
        let may_wait = choice.rows < LONG_COPY && next < self.file.len();
        let better = may_wait.then(|| self.best_copy(next, &later)).flatten();
        self.awaited = better.filter(|better| better.saving - WAITING_COST > choice.saving).map(|it| (next, it));
        self.awaited.is_none().then_some(choice)
    }

    /// The answers that name the template of `item`.
    fn naming(&self, progress: &Progress, item: &Item) -> [Answer; 4] {
        let template = item.token.template();
        let member = self.shared.catalog.members[item.group as usize].partition_point(|&other| other < template);
        [
            (progress.step(), Step::Named as u32),
            (progress.successor(), template + 1),
            (progress.group(), item.group),
            (Progress::member(item.group), member as u32),
        ]
        .map(|(question, number)| Answer { question, number })
    }

    fn occurrences(&self, row: Token) -> &'a [u32] {
        let all = self.shared.residents.occurrences(row);
        &all[..all.partition_point(|&position| (position as usize) < self.job.resident_len)]
    }

    fn best_copy(&mut self, index: usize, progress: &Progress) -> Option<Choice> {
        let (history, row, catalog) = (self.history(index), self.file[index], self.shared.catalog);
        self.chains.catch_up(history.local, &self.keys);
        let (item, keys) = (catalog.item(row), self.keys[self.job.first + index]);
        let naming = cost(&self.naming(progress, item), self.shared.prices);
        let as_literal = naming + self.price(progress.source(item), Source::Literal as u32);

        let mut tried = std::mem::take(&mut self.tried);
        let resumed = [Step::Resume, Step::ResumeParent, Step::ResumeNext]
            .map(|step| (step, progress.resumed(step, history, catalog)));
        tried.extend(resumed.iter().filter_map(|(_, position)| *position));
        for cursor in [progress.parent_cursor, progress.cursor] {
            let ahead = history.from(cursor);
            let next = |from: usize| Some(from + nth(&ahead[from..ahead.len().min(MAX_SKIP)], row, 0)?);
            let first = next(0);
            let found = [first, first.and_then(|first| next(first + 1))];
            tried.extend(found.into_iter().flatten().map(|skipped| cursor + skipped));
        }
        tried.extend(self.chains.find(keys, None).map(|local| self.job.resident_len + local));
        let own_place =
            (self.job.resident_len < self.shared.residents.tokens.len()).then_some(self.job.resident_len + index);
        tried.extend(
            self.shared.resident_chains.find(keys, own_place).filter(|&position| position < self.job.resident_len),
        );

        let mut best: Option<Choice> = None;
        for (turn, &position) in tried.iter().enumerate() {
            if history.from(position).first() != Some(&row) || tried[..turn].contains(&position) {
                continue;
            }
            let (rows, tokens, saving) = self.measure(index, position);
            let (saving, to_beat) = (saving + as_literal, best.map_or(0, |best| best.saving));
            if rows == 0 || saving <= to_beat {
                continue;
            }
            let (step, place, start_cost) = match resumed.iter().find(|(_, resumed)| *resumed == Some(position)) {
                Some(&(step, _)) => (step, (Source::Literal, 0), self.price(progress.step(), step as u32)),
                None if saving - naming - 3 * BIT <= to_beat => continue,
                None => {
                    let (cost, place) = self.place(history, progress, item, position);
                    (Step::Named, place, naming + cost)
                }
            };
            let saving = saving - start_cost - self.price(progress.length(position, item, step), rows as u32 - 1);
            if saving > to_beat {
                best = Some(Choice { position, rows, tokens, step, place, saving });
            }
        }
        tried.clear();
        self.tried = tried;
        best
    }

    /// The cheapest way to say `position`, where a row of `item` is, and its cost.
    fn place(&self, history: History, progress: &Progress, item: &Item, position: usize) -> (Cost, (Source, u32)) {
        let (occurrences, distance) = (self.occurrences(item.token), history.len() - position);
        let ahead = |cursor: usize| {
            let len = position.checked_sub(cursor).filter(|&len| len < history.from(cursor).len().min(1 << 12))?;
            Some(count(&history.from(cursor)[..len], item.token))
        };
        let anywhere = match occurrences.binary_search(&(position as u32)) {
            Ok(rank) => (Source::Resident, rank),
            Err(_) if distance <= REACH => (Source::Behind, count(history.from(position + 1), item.token)),
            Err(_) => (Source::Distance, distance),
        };
        let priced = |(source, number): (Source, usize)| {
            let place = Progress::place(source, item, occurrences.len());
            (
                self.price(progress.source(item), source as u32) + self.price(place, number as u32),
                (source, number as u32),
            )
        };
        let near = [(Source::Ahead, progress.cursor), (Source::AheadInParent, progress.parent_cursor)];
        let near = near.into_iter().filter_map(|(source, cursor)| Some(priced((source, ahead(cursor)?))));
        near.fold(priced(anywhere), |best, other| if other.0 < best.0 { other } else { best })
    }

    /// How many rows and tokens it is best to copy from `position` to `index`, and about what that saves on the slots
    /// and on all rows but the first.
    fn measure(&self, index: usize, position: usize) -> (usize, usize, Cost) {
        let (source, wanted) = (self.history(index).from(position), &self.file[index..]);
        let (mut rows, mut saving, mut best) = (0, 0, (0, 0, 0));
        // The renamings that this copy would correct, by the low bits of their source.
        let (mut corrected, mut shift) = ([(usize::MAX, 0); 16], 0);
        let len = source.len().min(wanted.len());
        for (done, (&token, &own)) in source.iter().zip(wanted).enumerate() {
            if token.is_row() {
                if best.0 == 0 || saving >= best.2 {
                    best = (rows, done, saving);
                }
                if token != own {
                    return best;
                }
                saving += if rows == 0 { 0 } else { ROW_WORTH[usize::from(rows >= EARLY_ROWS)] };
                rows += 1;
            } else if token.distance() <= done {
                if token != own {
                    return best;
                }
                saving += SLOT_WORTH[usize::from(rows >= EARLY_ROWS)];
            } else {
                let (from, to) = (position + done - token.distance(), index + done - own.distance());
                let known = &mut corrected[from % 16];
                let renamed = if known.0 == from { Some(known.1) } else { self.slots.renamed(from) };
                let is_guessed = token == own || from.wrapping_add(shift) == to || from == self.progress.start + to;
                saving += FAR_SLOT_WORTH
                    - match renamed {
                        Some(renamed) if renamed == to => BIT / 4,
                        None if is_guessed => GUESS_COST,
                        Some(_) if is_guessed => 2 * GUESS_COST,
                        _ => RANK_COST,
                    };
                (*known, shift) = ((from, to), to.wrapping_sub(from));
            }
        }
        if best.0 == 0 || saving >= best.2 { (rows, len, saving) } else { best }
    }

    /// Says the row at `index` on its own, and gives its length.
    fn literal(&mut self, index: usize) -> usize {
        let (catalog, row) = (self.shared.catalog, self.file[index]);
        let item = catalog.item(row);
        if self.is_new(row) {
            self.answer(self.progress.step(), Step::New as u32);
            self.progress.next_root += 1;
        } else {
            self.parsed.answers.extend(self.naming(&self.progress, item));
            self.answer(self.progress.source(item), Source::Literal as u32);
        }
        self.slots.extend(&self.file[index..][..item.len()]);
        for (index, slot) in (index + 1..).zip(catalog.slots(item)) {
            self.slot(index, Slots::question(slot), None);
        }
        self.progress.after_literal(item);
        item.len()
    }

    /// Says a copy to `index`, and gives its length.
    fn copy(&mut self, index: usize, choice: Choice) -> usize {
        let Choice { position, rows, tokens, step, place: (source, number), .. } = choice;
        let (catalog, copy) = (self.shared.catalog, &self.file[index..index + tokens]);
        let item = catalog.item(copy[0]);
        if step == Step::Named {
            self.parsed.answers.extend(self.naming(&self.progress, item));
            self.answer(self.progress.source(item), source as u32);
            self.answer(Progress::place(source, item, self.occurrences(item.token).len()), number);
        } else {
            self.answer(self.progress.step(), step as u32);
        }
        self.answer(self.progress.length(position, item, step), rows as u32 - 1);
        self.slots.begin_copy(position, copy);
        for (done, &token) in self.history(index).from(position)[..tokens].iter().enumerate() {
            if token.reach() > done {
                let copied = Copied { token, target: position + done - token.distance() };
                let renamed = self.slots.renamed(copied.target);
                if renamed == Some(index + done - copy[done].distance()) {
                    self.hits += 1;
                } else {
                    self.slot(index + done, self.slots.copied_question(copied), Some(copied));
                    renamed.into_iter().for_each(|_| self.end_hits());
                }
            }
            self.slots.mark(index + done, copy[done]);
        }
        self.slots.rename(position, index, tokens);
        let last = copy.iter().rfind(|token| token.is_row()).map_or(item, |&row| catalog.item(row));
        self.progress.after_copy(position..position + tokens, last);
        tokens
    }

    /// Says the slot at `index` in the cheapest way.
    fn slot(&mut self, index: usize, question: Question, copied: Option<Copied>) {
        let (file, token) = (&self.file[..index], self.file[index]);
        let (class, target) = (token.class(), index - token.distance());
        let is_right = |pick: &Pick| self.slots.target(file, class, copied, *pick) == Some(target);
        let price = |pick: &Pick| {
            let (symbol, far) = pick.symbol();
            self.price(question, symbol)
                + far.map_or(0, |(which, number)| self.price(Slots::far_question(which, class), number))
        };
        let from_source = [Pick::SameDistance, Pick::SameTarget, Pick::SameShift].into_iter().filter(is_right);
        let recent = (0..Pick::NEAR).zip(Slots::recent(file, class)).filter_map(|(rank, recent)| match recent {
            _ if recent == target => Some(Pick::Recent(rank)),
            _ if recent < target && Slots::next_of_class(file, recent, class) == Some(target) => {
                Some(Pick::AfterRecent(rank))
            }
            _ => None,
        });
        let ranked = self.slots.ranked(index, target);
        let pick = from_source.chain([ranked]).chain(recent).min_by_key(price).unwrap_or(ranked);
        let (symbol, far) = pick.symbol();
        self.answer(question, symbol);
        far.into_iter().for_each(|(which, number)| self.answer(Slots::far_question(which, class), number));
        self.slots.mark(index, token);
        copied.into_iter().for_each(|copied| self.slots.correct(copied, symbol, target));
    }

    /// Fills in the count of hits that a miss has ended, and leaves room for the next.
    fn end_hits(&mut self) {
        let answer = std::mem::take(&mut self.hits) + 1;
        self.parsed.answers[self.hits_answer].number = answer;
        self.hits_answer = self.parsed.answers.len();
        self.answer(Slots::hits_question(answer), 0);
    }
}
