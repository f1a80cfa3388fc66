//! Decodes the rows of a file.

use std::ops::Range;

use super::search::{nth, nth_back, tokens_of_rows};
use super::slots::{Copied, Pick};
use super::{History, MAX_TOKENS, Progress, Residents, Slots, Source, Step};
use crate::cpu::with_bit_instructions;
use crate::pack::catalog::{Catalog, Item};
use crate::pack::coding::{Question, RangeDecoder, Statistics};
use crate::pack::error::{Error, Result, ensure};
use crate::pack::template::Token;

/// What the decoding of a file starts from.
pub struct Start<'a> {
    pub catalog: &'a Catalog,
    pub statistics: &'a Statistics,
    pub residents: &'a Residents,
    pub bytes: &'a [u8],
    /// The positions of the parent's tokens.
    pub parent: Range<usize>,
    pub next_root: usize,
}

/// The tokens of a file and of its ancestors.
#[derive(Default)]
pub struct Window {
    pub tokens: Vec<Token>,
    slots: Slots,
}

impl Window {
    /// Appends the tokens of a file. Each row is whole, and each slot points into the file.
    pub fn read(&mut self, start: Start) -> Result<()> {
        let Start { catalog, statistics, residents, bytes, parent, next_root } = start;
        let first = self.tokens.len();
        let progress = Progress::new(residents.tokens.len() + first, parent, next_root);
        self.slots.begin(progress.start);
        let decoder = RangeDecoder::new(bytes);
        let mut reader =
            Reader { window: self, first, catalog, statistics, residents, decoder, progress, hits: 0, last_hits: 0 };
        reader.read_hits();
        with_bit_instructions(
            #[inline(always)]
            |_| {
                while !reader.step()?.is_end {}
                Ok(())
            },
        )
    }
}

struct Reader<'a> {
    window: &'a mut Window,
    /// Where the file starts in the window.
    first: usize,
    catalog: &'a Catalog,
    statistics: &'a Statistics,
    residents: &'a Residents,
    decoder: RangeDecoder<'a>,
    progress: Progress,
    /// How many more copied slots follow their renaming, and the answer that last said so.
    hits: usize,
    last_hits: u32,
}

impl<'a> Reader<'a> {
    #[inline]
    fn ask(&mut self, question: Question) -> usize {
        self.statistics.read(&mut self.decoder, question) as usize
    }

    fn history(&self) -> History<'_> {
        History { resident: &self.residents.tokens, local: &self.window.tokens }
    }

    /// The index of the next token.
    fn index(&self) -> usize {
        self.window.tokens.len() - self.first
    }

    /// Reads a row or a copy, and gives the last row's template.
    #[inline(always)]
    fn step(&mut self) -> Result<&'a Item> {
        let step = *Step::ALL.get(self.ask(self.progress.step())).ok_or(Error::Damaged)?;
        let position = match step {
            Step::New => {
                let root = *self.catalog.roots.get(self.progress.next_root).ok_or(Error::Damaged)?;
                self.progress.next_root += 1;
                return self.literal(&self.catalog.items[root as usize]);
            }
            Step::Named => {
                let item = self.named().ok_or(Error::Damaged)?;
                match *Source::ALL.get(self.ask(self.progress.source(item))).ok_or(Error::Damaged)? {
                    Source::Literal => return self.literal(item),
                    source => self.place(source, item),
                }
            }
            _ => self.progress.resumed(step, self.history(), self.catalog),
        };
        self.copy(position.ok_or(Error::Damaged)?, step)
    }

    fn named(&mut self) -> Option<&'a Item> {
        let template = match self.ask(self.progress.successor()) {
            0 => {
                let group = self.ask(self.progress.group());
                *self.catalog.members.get(group)?.get(self.ask(Progress::member(group as u32)))? as usize
            }
            successor => successor - 1,
        };
        self.catalog.items.get(template)
    }

    /// The position that a copy starts at.
    fn place(&mut self, source: Source, item: &Item) -> Option<usize> {
        let occurrences = self.residents.occurrences(item.token);
        let number = self.ask(Progress::place(source, item, occurrences.len()));
        let history = self.history();
        let ahead = |cursor| Some(cursor + nth(history.from(cursor), item.token, number)?);
        match source {
            Source::Ahead => ahead(self.progress.cursor),
            Source::AheadInParent => ahead(self.progress.parent_cursor),
            Source::Behind => Some(history.resident.len() + nth_back(history.local, item.token, number)?),
            Source::Resident => occurrences.get(number).map(|&position| position as usize),
            Source::Distance | Source::Literal => history.len().checked_sub(number),
        }
    }

    #[inline(always)]
    fn literal(&mut self, item: &'a Item) -> Result<&'a Item> {
        let index = self.index();
        ensure(index + item.len() <= MAX_TOKENS)?;
        self.window.tokens.push(item.token);
        self.window.tokens.extend(self.catalog.slots(item).map(|slot| Token::slot(slot.class, 0)));
        self.window.slots.extend(&self.window.tokens[self.first + index..]);
        for (index, slot) in (index + 1..).zip(self.catalog.slots(item)) {
            self.slot(index, Slots::question(slot), None)?;
        }
        self.progress.after_literal(item);
        Ok(item)
    }

    /// Reads the target of the slot at `index`.
    #[inline(always)]
    fn slot(&mut self, index: usize, question: Question, copied: Option<Copied>) -> Result<()> {
        let (symbol, class) = (self.ask(question) as u32, self.window.tokens[self.first + index].class());
        let pick = Pick::of_symbol(symbol, |which| self.ask(Slots::far_question(which, class)) as u32);
        let (file, slots) = (&mut self.window.tokens[self.first..], &mut self.window.slots);
        let target = slots.target(&file[..index], class, copied, pick).ok_or(Error::Damaged)?;
        file[index] = Token::slot(class, index - target);
        slots.mark(index, file[index]);
        copied.into_iter().for_each(|copied| slots.correct(copied, symbol, target));
        Ok(())
    }

    fn read_hits(&mut self) {
        self.last_hits = self.ask(Slots::hits_question(self.last_hits)) as u32;
        self.hits = (self.last_hits as usize).wrapping_sub(1);
    }

    #[inline(always)]
    fn copy(&mut self, position: usize, step: Step) -> Result<&'a Item> {
        let row = *self.history().from(position).first().filter(|token| token.is_row()).ok_or(Error::Damaged)?;
        let rows = 1 + self.ask(self.progress.length(position, self.catalog.item(row), step));
        let (first, len) = (self.index(), tokens_of_rows(self.history().from(position), rows));
        ensure(first + len <= MAX_TOKENS)?;
        let Window { tokens, slots } = &mut *self.window;
        match position.checked_sub(self.residents.tokens.len()) {
            Some(local) => tokens.extend_from_within(local..local + len),
            None => tokens.extend_from_slice(&self.residents.tokens[position..][..len]),
        }
        slots.begin_copy(position, &tokens[self.first + first..]);
        let mut next = first;
        while let Some(index) =
            self.window.slots.follow(&mut self.window.tokens[self.first..], first, position, next, &mut self.hits)
        {
            let token = self.window.tokens[self.first + index];
            let copied = Copied { token, target: position + index - first - token.distance() };
            let is_miss = self.window.slots.renamed(copied.target).is_some();
            self.slot(index, self.window.slots.copied_question(copied), Some(copied))?;
            if is_miss {
                self.read_hits();
            }
            next = index + 1;
        }
        self.window.slots.rename(position, first, len);
        let item = self.catalog.item(*self.window.tokens.iter().rfind(|token| token.is_row()).unwrap_or(&row));
        self.progress.after_copy(position..position + len, item);
        Ok(item)
    }
}
