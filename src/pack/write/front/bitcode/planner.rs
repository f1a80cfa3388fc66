//! Makes a module's tables come out in the file's order.
//!
//! A reader defines what a row uses, in the order of first use. The planner does the same, and where that would give a
//! definition the wrong number, it first inserts a row for the definition that must precede it. So the tables of LLVM's
//! own writer cost a few rows, and any other order costs up to a row for each definition.

use hashbrown::{HashMap, HashSet};

use crate::pack::template::{Kind, Role};
use crate::pack::write::front::builder::Builder;

/// The kinds whose order is planned. That of symbols follows from the globals, and constants are sorted or listed.
const ORDERED: [Kind; 4] = [Kind::AttributeGroup, Kind::AttributeList, Kind::Type, Kind::Metadata];
/// How many fields a module's plan may look at. Trials are repeated, which odd modules could make take very long.
const MAX_WORK: usize = 1 << 25;

#[derive(Default)]
pub struct Planner {
    /// The definitions of each kind in the file's order, as far as they are known. Those with slots are `None`.
    orders: [Vec<Option<u32>>; ORDERED.len()],
    /// For a template among those, which list it is in, and where.
    places: HashMap<u32, (usize, usize)>,
    next: [usize; ORDERED.len()],
    defined: HashSet<u32>,
    /// What the trial that is going on has defined.
    trial: Vec<u32>,
    /// The last row of each definition that has one.
    pub rows: HashMap<u32, usize>,
    work: usize,
}

impl Planner {
    /// Takes note of the next definition of `kind`.
    pub fn expect(&mut self, kind: Kind, template: Option<u32>) {
        if let Some(list) = ORDERED.iter().position(|&ordered| ordered == kind) {
            self.places.extend(template.map(|template| (template, (list, self.orders[list].len()))));
            self.orders[list].push(template);
        }
    }

    /// Appends a row, after whichever must precede it. If it is metadata with slots, it is the last that is expected.
    pub fn row(&mut self, builder: &mut Builder, template: u32, targets: &[usize]) -> Option<usize> {
        let mut waiting = vec![template];
        loop {
            let (next, is_last) = (*waiting.last()?, waiting.len() == 1);
            let before = self.next;
            match self.try_row(builder, next, is_last && !targets.is_empty()) {
                Ok(()) => {
                    let row = builder.row(next, if is_last { targets } else { &[] });
                    self.rows.insert(next, row);
                    self.trial.clear();
                    if is_last {
                        return Some(row);
                    }
                    waiting.pop();
                }
                Err(predecessor) => {
                    self.next = before;
                    self.trial.drain(..).for_each(|template| _ = self.defined.remove(&template));
                    waiting.push(predecessor.filter(|_| self.work < MAX_WORK)?);
                }
            }
        }
    }

    /// Appends rows for all that is expected and not yet defined.
    pub fn flush(&mut self, builder: &mut Builder) -> Option<()> {
        for list in (0..ORDERED.len()).rev() {
            if self.next[list] < self.orders[list].len() {
                self.row(builder, (*self.orders[list].last()?)?, &[])?;
            }
        }
        Some(())
    }

    /// Defines what a row would. If something would come too early, gives the definition that precedes it.
    fn try_row(&mut self, builder: &Builder, template: u32, has_slots: bool) -> Result<(), Option<u32>> {
        let (table, kind) = (builder.table(), builder.table().get(template).kind);
        match kind {
            Kind::Constant | Kind::Integer => {
                self.mark(template);
                table.fields(template)[0].child().map_or(Ok(()), |prefix| self.define(builder, prefix))
            }
            Kind::Metadata if has_slots => {
                self.define_children(builder, template)?;
                let list = ORDERED.len() - 1;
                self.take_place(list, self.orders[list].len() - 1)
            }
            Kind::Record => self.define_children(builder, template),
            _ => self.define(builder, template),
        }
    }

    /// Says whether `template` is new.
    fn mark(&mut self, template: u32) -> bool {
        let is_new = self.defined.insert(template);
        self.trial.extend(is_new.then_some(template));
        is_new
    }

    fn define(&mut self, builder: &Builder, template: u32) -> Result<(), Option<u32>> {
        if !self.mark(template) {
            return Ok(());
        }
        self.define_children(builder, template)?;
        self.places.get(&template).copied().map_or(Ok(()), |(list, index)| self.take_place(list, index))
    }

    fn define_children(&mut self, builder: &Builder, template: u32) -> Result<(), Option<u32>> {
        let fields = builder.table().fields(template);
        self.work += 1 + fields.len();
        let mut used = fields.iter().filter(|field| matches!(field.role, Role::Use | Role::Prefix));
        used.try_for_each(|field| self.define(builder, field.value as u32))
    }

    fn take_place(&mut self, list: usize, index: usize) -> Result<(), Option<u32>> {
        if self.next[list] != index {
            return Err(index
                .checked_sub(1)
                .filter(|_| self.next[list] < index)
                .and_then(|before| self.orders[list][before]));
        }
        self.next[list] += 1;
        Ok(())
    }
}
