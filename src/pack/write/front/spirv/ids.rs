//! Makes ids come out as the file has them, by following the reader's cursor and adding rows that move it.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use crate::pack::template::{Encoding, Field, Form, Kind, Role};
use crate::pack::write::front::builder::{Builder, Draft};

/// How many globals that wait are looked at, to find one whose row implies those before it.
const LOOKAHEAD: usize = 16;

/// What an id is to the rows that refer to it.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Thing {
    #[default]
    Undefined,
    /// A result in a function, and its row once it has come.
    Local(Option<usize>),
    /// Anything else, and its template once that is made.
    Global(Option<u32>),
}

pub struct Ids {
    pub things: Vec<Thing>,
    /// The id of each global's template.
    pub of_template: HashMap<u32, u32>,
    /// The ids that are defined anywhere, and those that the reader has listed. Zero stands for the head of its list.
    defined: BTreeSet<u32>,
    listed: BTreeSet<u32>,
    cursor: u32,
    last_cursor: u32,
    last_label: Option<u32>,
}

impl Ids {
    pub fn new(things: Vec<Thing>) -> Self {
        let defined =
            (0..).zip(&things).filter(|&(id, thing)| id == 0 || *thing != Thing::Undefined).map(|(id, _)| id).collect();
        Self {
            things,
            of_template: HashMap::new(),
            defined,
            listed: BTreeSet::from([0]),
            cursor: 0,
            last_cursor: 0,
            last_label: None,
        }
    }

    pub fn thing(&self, id: u32) -> Thing {
        self.things.get(id as usize).copied().unwrap_or_default()
    }

    pub fn highest(&self) -> u32 {
        self.defined.last().copied().unwrap_or(0)
    }

    /// Appends to `taken` the ids that a use of `template` would list, in order. Its own is `own`.
    fn would_take(&self, builder: &Builder, template: u32, own: Option<u32>, taken: &mut Vec<u32>) {
        for field in builder.table().fields(template) {
            match field.role {
                Role::Own if field.encoding == Encoding::Hidden => taken.extend(own),
                Role::Use => {
                    let id = self.of_template.get(&(field.value as u32)).filter(|id| !self.listed.contains(*id));
                    // A long list is never wanted whole, and would be slow to search.
                    if let Some(&id) = id.filter(|id| taken.len() <= 4 * LOOKAHEAD && !taken.contains(id)) {
                        self.would_take(builder, field.value as u32, Some(id), taken);
                    }
                }
                _ => {}
            }
        }
    }

    /// The ids that a row would list, if they follow one another, so that one position of the cursor serves all.
    fn run_of(&self, builder: &Builder, template: u32, own: Option<u32>) -> Result<Vec<u32>, Vec<u32>> {
        let mut taken = Vec::new();
        self.would_take(builder, template, own, &mut taken);
        if taken.len() <= 4 * LOOKAHEAD && taken.is_sorted_by(|a, b| a + 1 == *b) { Ok(taken) } else { Err(taken) }
    }

    /// The globals just below `id` that are not yet listed, from the lowest.
    fn waiting_below(&self, id: u32) -> Vec<u32> {
        let is_waiting = |id: &u32| matches!(self.thing(*id), Thing::Global(_)) && !self.listed.contains(id);
        let mut waiting = Vec::from_iter(self.defined.range(..id).rev().copied().take_while(is_waiting));
        waiting.reverse();
        waiting
    }

    /// Appends what must come before a row of `template` whose result is `own`, and takes its ids as listed.
    pub fn prepare(&mut self, builder: &mut Builder, template: u32, own: Option<u32>) {
        loop {
            match self.run_of(builder, template, own) {
                Ok(run) => {
                    let waiting = run.first().map_or(Vec::new(), |&first| self.waiting_below(first));
                    if waiting.is_empty() {
                        return self.list(builder, &run);
                    }
                    self.declare(builder, &waiting);
                }
                Err(mut taken) => {
                    // Those after the result can wait for the row, unless they are what is wrong.
                    taken.retain(|&id| Some(id) != own);
                    taken.sort_unstable();
                    let below = taken.partition_point(|&id| Some(id) < own);
                    let waiting = self.waiting_below(taken[0]);
                    self.declare(builder, &[&waiting, &taken[..if below > 0 { below } else { taken.len() }]].concat());
                }
            }
        }
    }

    /// Appends rows for the globals `ids`, which are in rising order, but for those that another's row implies.
    fn declare(&mut self, builder: &mut Builder, mut ids: &[u32]) {
        while let Some(&first) = ids.first() {
            let template_of = |id| if let Thing::Global(template) = self.thing(id) { template } else { None };
            let implies = |&id: &u32| {
                let template = template_of(id).filter(|_| !self.listed.contains(&id))?;
                self.run_of(builder, template, Some(id)).ok().filter(|run| run[0] == first).map(|run| (template, run))
            };
            if let Some((template, run)) = ids[..ids.len().min(LOOKAHEAD)].iter().rev().find_map(implies) {
                self.list(builder, &run);
                builder.row(template, &[]);
            } else if let Some(template) = template_of(first).filter(|_| !self.listed.contains(&first)) {
                // What it is made of lies elsewhere among the ids. The height of templates bounds this recursion.
                let parts =
                    builder.table().fields(template).iter().filter_map(|field| self.of_template.get(&field.child()?));
                let parts = Vec::from_iter(parts.copied().collect::<BTreeSet<_>>());
                self.declare(builder, &parts);
                continue;
            }
            ids = &ids[1..];
        }
    }

    /// Appends rows for the globals that nothing has used.
    pub fn declare_rest(&mut self, builder: &mut Builder) {
        self.declare(builder, &Vec::from_iter(self.defined.difference(&self.listed).copied()));
    }

    /// Appends the rows that put the cursor where `run` belongs, and takes that as listed.
    fn list(&mut self, builder: &mut Builder, run: &[u32]) {
        let Some((&first, &last)) = run.first().zip(run.last()) else { return };
        self.approach(builder, first, self.cursor);
        self.listed.extend(run);
        self.cursor = last;
    }

    /// The same for a label, which goes after the last unless the cursor has just moved.
    pub fn prepare_label(&mut self, builder: &mut Builder, id: u32) {
        self.declare(
            builder,
            &self.waiting_below(id).into_iter().filter(|_| self.last_label.is_none()).collect::<Vec<_>>(),
        );
        self.approach(builder, id, self.last_label.unwrap_or(self.cursor));
        self.listed.insert(id);
        self.last_label = Some(id);
    }

    /// Appends the rows that make `id` the next, where it would otherwise go after `default`.
    fn approach(&mut self, builder: &mut Builder, id: u32, default: u32) {
        let below = |ids: &BTreeSet<u32>| ids.range(..id).next_back().copied().unwrap_or(0);
        let (before, gap) = (below(&self.listed), id - 1 - below(&self.defined));
        if before != default {
            if before == self.last_cursor {
                builder.plain_row(Kind::SeekBack, 0, &[]);
            } else {
                self.seek(builder, before, self.listed.range(id..).next().copied());
            }
            (self.cursor, self.last_cursor) = (before, self.cursor);
        }
        if gap > 0 {
            builder.command(Kind::Gap, gap.into());
        }
    }

    /// Appends a seek to between two ids. It names the later row of the two, which is the nearer.
    fn seek(&self, builder: &mut Builder, before: u32, after: Option<u32>) {
        let row_of = |id| if let Thing::Local(row) = self.thing(id) { row } else { None };
        let (kind, id) = match after {
            Some(after) if row_of(after) > row_of(before) => (Kind::SeekBefore, after),
            _ => (Kind::SeekAfter, before),
        };
        let mut draft = Draft::default();
        match self.thing(id) {
            Thing::Local(Some(row)) => builder.slot(&mut draft, Form::Plain, Encoding::Hidden, row),
            Thing::Global(Some(template)) => draft.fields.push(Field::hidden(Role::Use, template)),
            _ => {}
        }
        builder.finish_row(kind, 0, &mut draft);
    }
}
