//! Gives out the ids of a SPIR-V module.
//!
//! Compilers count ids up as they create things, which is nearly the order of first use. So whatever takes an id is
//! put into a linked list at a cursor, and in the end an id is a position in that list. Where the order differs, rows
//! move the cursor next to an earlier row, which says the same in every permutation of a shader, as no number would.

use super::program::{Numbers, OWN, Program, cell_of};
use super::{Deferred, Walk};
use crate::pack::error::{Error, Result, ensure};
use crate::pack::rows::MAX_TOKENS;
use crate::pack::sort::sort_by_key;
use crate::pack::template::{Kind, Register};

/// The list is a ring through this cell.
const HEAD: usize = Register::Zero as usize;
/// What [`Kind::Run`] writes from.
const SECTIONS: [Kind; 3] = [Kind::Global, Kind::Name, Kind::Decoration];

#[derive(Clone, Copy, Default)]
struct Node {
    previous: u32,
    next: u32,
    /// The unused ids before this one.
    gap: u32,
    is_listed: bool,
}

#[derive(Default)]
pub struct Numbering {
    /// For each cell.
    nodes: Vec<Node>,
    /// What the next id goes after, and where the cursor was before the last seek.
    cursor: usize,
    last_cursor: usize,
    last_label: Option<usize>,
    /// Whether a seek has come since the last id.
    has_sought: bool,
    gap: u32,
    /// Until the ids are known, each subject is a cell.
    sections: [Vec<Deferred>; SECTIONS.len()],
    /// Where the last run of each section ended.
    run_ends: [usize; SECTIONS.len()],
    /// The cell of each forward reference, and that of its row.
    links: Vec<(usize, usize)>,
}

impl Numbering {
    /// Numbers the module from `row` to the next, or to the end of the file.
    pub fn number(&mut self, walk: &mut Walk, row: usize, numbers: &mut Numbers) -> Result<()> {
        self.clear();
        self.nodes.resize(self.nodes.len().max(numbers.cells.len()), Node::default());
        self.nodes[HEAD].is_listed = true;
        self.scan(walk, row, numbers.first_token)?;
        let (mut cell, mut id) = (self.nodes[HEAD].next as usize, 0_u32);
        while cell != HEAD {
            id = id.wrapping_add(self.nodes[cell].gap).wrapping_add(1);
            numbers.cells[cell] = id;
            cell = self.nodes[cell].next as usize;
        }
        numbers.cells[Register::Bound as usize] = id.wrapping_add(1);
        self.links.iter().for_each(|&(forward, cell)| numbers.cells[forward] = numbers.cells[cell]);
        for section in &mut self.sections {
            section.iter_mut().for_each(|deferred| deferred.subject = numbers.cells[deferred.subject as usize]);
            sort_by_key(section, |deferred| deferred.subject.into());
        }
        Ok(())
    }

    pub fn clear(&mut self) {
        let mut cell = HEAD;
        while let Some(node) = self.nodes.get_mut(cell).filter(|node| node.is_listed) {
            cell = std::mem::take(node).next as usize;
        }
        (self.cursor, self.last_cursor, self.last_label, self.has_sought, self.gap) = (HEAD, HEAD, None, false, 0);
        self.sections.iter_mut().for_each(Vec::clear);
        self.run_ends = [0; SECTIONS.len()];
        self.links.clear();
    }

    fn scan(&mut self, walk: &mut Walk, start: usize, first_token: usize) -> Result<()> {
        let (mut row, mut last_result) = (start + walk.program(start)?.len as usize, HEAD);
        loop {
            let (program, template, cell) = (walk.program(row)?, walk.tokens[row].template(), first_token + row);
            match program.kind {
                Kind::Record => {
                    self.use_all(walk, program, cell)?;
                    last_result = cell;
                }
                Kind::SpirvLabel => {
                    match self.last_label.filter(|_| !self.has_sought) {
                        Some(label) => self.insert(label, cell),
                        None => self.insert(self.cursor, cell),
                    }
                    (self.last_label, last_result) = (Some(cell), cell);
                }
                Kind::End | Kind::Spirv => return Ok(()),
                Kind::Global => self.use_template(walk, template, HEAD)?,
                Kind::Name | Kind::Decoration => self.defer(program, template, last_result),
                Kind::Link => self.links.push((first_token + walk.target(row).ok_or(Error::Damaged)?, last_result)),
                Kind::SeekAfter | Kind::SeekBefore => {
                    let global = walk.programs.uses(program).first().map(|&template| cell_of(template));
                    let target = walk.target(row).map(|row| first_token + row).or(global).unwrap_or(HEAD);
                    let node = self.nodes.get(target).filter(|node| node.is_listed).ok_or(Error::Damaged)?;
                    self.seek(if program.kind == Kind::SeekAfter { target } else { node.previous as usize });
                }
                Kind::SeekBack => self.seek(self.last_cursor),
                Kind::Gap => self.gap = program.argument as u32,
                _ => {}
            }
            row += program.len as usize;
        }
    }

    fn seek(&mut self, to: usize) {
        (self.cursor, self.last_cursor, self.has_sought) = (to, self.cursor, true);
    }

    /// Lists what `program` uses, and its own `cell` where it says so.
    #[inline]
    fn use_all(&mut self, walk: &mut Walk, program: &Program, cell: usize) -> Result<()> {
        for &template in walk.uses(program)? {
            if template == OWN {
                ensure(!self.nodes[cell].is_listed)?;
                self.insert(self.cursor, cell);
                self.cursor = cell;
            } else if !self.nodes[cell_of(template)].is_listed {
                self.use_template(walk, template, cell)?;
            }
        }
        Ok(())
    }

    /// Lists a global unless it has been, or takes a name or a decoration of `owner`.
    fn use_template(&mut self, walk: &mut Walk, template: u32, owner: usize) -> Result<()> {
        let (program, cell) = (walk.programs.get(template), cell_of(template));
        match program.kind {
            Kind::Global if self.nodes[cell].is_listed => {}
            Kind::Global => {
                self.use_all(walk, program, cell)?;
                self.defer(program, template, cell);
            }
            _ => self.defer(program, template, owner),
        }
        ensure(self.sections.iter().all(|section| section.len() <= MAX_TOKENS))
    }

    fn defer(&mut self, program: &Program, template: u32, subject: usize) {
        if let Some(section) = SECTIONS.iter().position(|&kind| kind == program.kind).filter(|_| program.is_visible()) {
            self.sections[section].push(Deferred { template, row: 0, subject: subject as u32 });
        }
    }

    #[inline]
    fn insert(&mut self, after: usize, cell: usize) {
        let next = std::mem::replace(&mut self.nodes[after].next, cell as u32);
        self.nodes[next as usize].previous = cell as u32;
        self.nodes[cell] = Node { previous: after as u32, next, gap: std::mem::take(&mut self.gap), is_listed: true };
        self.has_sought = false;
    }

    /// The definitions of a run. From its lowest bits up, `argument` has the section in 2 bits, the count in 30 (zero
    /// for all that follow), and in 32 how far from the end of the section's last run it starts.
    pub fn run(&mut self, argument: u64) -> Result<&[Deferred]> {
        let (section, count, skip) = (argument as usize & 3, argument as u32 as usize >> 2, (argument >> 32) as i32);
        let list = self.sections.get(section).ok_or(Error::Damaged)?;
        let start = self.run_ends[section].wrapping_add_signed(skip as isize);
        let rest = list.get(start..).ok_or(Error::Damaged)?;
        let run = if count == 0 { rest } else { rest.get(..count).ok_or(Error::Damaged)? };
        self.run_ends[section] = start + run.len();
        Ok(run)
    }
}
