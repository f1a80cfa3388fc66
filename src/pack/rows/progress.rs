//! Where the coding of a file stands, and the questions that follow from that.

use std::ops::Range;

use super::History;
use crate::pack::catalog::{Catalog, Item};
use crate::pack::coding::statistics::NO_CONTEXT;
use crate::pack::coding::{Family, Question};

/// What comes next in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// A template is named. Its [`Source`] follows.
    Named,
    /// A row of the next template that no file has used yet.
    New,
    /// A copy from where the last one ended.
    Resume,
    /// A copy from one row after that.
    ResumeNext,
    /// A copy from where the last copy from the parent ended.
    ResumeParent,
}

impl Step {
    pub const ALL: [Self; 5] = [Self::Named, Self::New, Self::Resume, Self::ResumeNext, Self::ResumeParent];
}

/// Where a row whose template has been named comes from. All but the first start a copy, and a number says where.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// From nowhere: its slots follow.
    Literal,
    /// The number counts the template's rows from where the last copy ended.
    Ahead,
    /// It counts them from where the last copy from the parent ended.
    AheadInParent,
    /// It counts them back from here.
    Behind,
    /// It counts them from the start of the residents.
    Resident,
    /// It counts tokens back from here.
    Distance,
}

impl Source {
    pub const ALL: [Self; 6] =
        [Self::Literal, Self::Ahead, Self::AheadInParent, Self::Behind, Self::Resident, Self::Distance];
}

#[derive(Clone)]
pub struct Progress {
    /// Where the last copy ended, and the last copy from the parent.
    pub cursor: usize,
    pub parent_cursor: usize,
    parent: Range<usize>,
    /// The position at which the file starts.
    pub start: usize,
    /// The index of the next new template among the catalog's roots.
    pub next_root: usize,
    /// The template and the group of the last row.
    last: [u32; 2],
    /// The single rows since the last copy, up to three.
    literals: u32,
    /// What the last copy came from: see [`Self::region`].
    last_region: u32,
}

impl Progress {
    pub fn new(start: usize, parent: Range<usize>, next_root: usize) -> Self {
        let cursor = parent.start;
        Self {
            cursor,
            parent_cursor: cursor,
            parent,
            start,
            next_root,
            last: [NO_CONTEXT; 2],
            literals: 0,
            last_region: 3,
        }
    }

    /// Whether `position` is in the parent, in the file itself, or elsewhere.
    fn region(&self, position: usize) -> u32 {
        if position >= self.start { 1 } else { 2 * u32::from(!self.parent.contains(&position)) }
    }

    fn mood(&self) -> u32 {
        self.literals * 4 + self.last_region
    }

    /// Where a step that resumes a copy starts.
    pub fn resumed(&self, step: Step, history: History, catalog: &Catalog) -> Option<usize> {
        match step {
            Step::Resume => Some(self.cursor),
            Step::ResumeNext => Some(self.cursor + catalog.item(*history.from(self.cursor).first()?).len()),
            Step::ResumeParent => Some(self.parent_cursor),
            Step::Named | Step::New => None,
        }
    }

    pub fn after_literal(&mut self, item: &Item) {
        (self.last, self.literals) = ([item.token.template(), item.group], (self.literals + 1).min(3));
    }

    /// Takes note of a copy of `source`, whose last row was of `item`.
    pub fn after_copy(&mut self, source: Range<usize>, item: &Item) {
        (self.last, self.literals) = ([item.token.template(), item.group], 0);
        (self.cursor, self.last_region) = (source.end, self.region(source.start));
        if self.parent.contains(&source.start) {
            self.parent_cursor = source.end;
        }
    }

    pub fn step(&self) -> Question {
        let [template, group] = self.last.map(|last| last.saturating_mul(2).saturating_add(self.literals.min(1)));
        Question { family: Family::Step, contexts: [template, group, self.mood()] }
    }

    /// The answer is one more than the template, or zero if [`Self::group`] and [`Self::member`] name it.
    pub fn successor(&self) -> Question {
        Question { family: Family::Successor, contexts: [self.last[0], NO_CONTEXT, 0] }
    }

    pub fn group(&self) -> Question {
        Question { family: Family::Group, contexts: [self.last[1], 0, 0] }
    }

    pub fn member(group: u32) -> Question {
        Question { family: Family::Member, contexts: [group, NO_CONTEXT, group] }
    }

    pub fn source(&self, item: &Item) -> Question {
        let [template, group] = [item.token.template(), item.group].map(|it| 2 * it + self.literals.min(1));
        Question { family: Family::Source, contexts: [template, group, self.mood()] }
    }

    /// Asks for the number of `source`, for a template with `occurrences` resident rows.
    pub fn place(source: Source, item: &Item, occurrences: usize) -> Question {
        let size = usize::BITS - occurrences.leading_zeros();
        match source {
            Source::Resident => {
                Question { family: Family::Occurrence, contexts: [item.token.template(), NO_CONTEXT, size] }
            }
            _ => Question { family: Family::Skip, contexts: [NO_CONTEXT, NO_CONTEXT, size * 8 + source as u32] },
        }
    }

    /// Asks how many rows after its first a copy from `position` has. That row is of `item`.
    pub fn length(&self, position: usize, item: &Item, step: Step) -> Question {
        let how = self.region(position) * 2 + u32::from(step == Step::Named);
        Question { family: Family::Length, contexts: [item.token.template(), NO_CONTEXT, how] }
    }
}
