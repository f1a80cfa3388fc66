//! Numbers the types, attributes, globals, constants and metadata of LLVM bitcode.
//!
//! LLVM's writer numbers each when it first meets it, after what it refers to, and then sorts the constants. Doing the
//! same here means that the tables of a module need not be stored. Where a file has another order, rows of the
//! definitions themselves come early enough to force it.

use super::program::{Numbers, OWN, Program, Programs, cell_of};
use super::{Deferred, Walk};
use crate::pack::error::{Error, Result};
use crate::pack::sort::sort_by_key;
use crate::pack::template::{Kind, Register};

/// The kinds that are numbered, each on its own. Integers count as constants.
const SPACES: [Kind; 6] =
    [Kind::Type, Kind::AttributeGroup, Kind::AttributeList, Kind::Symbol, Kind::Metadata, Kind::Constant];
const TYPES: usize = 0;
const SYMBOLS: usize = 3;
const METADATA: usize = 4;
const CONSTANTS: usize = 5;

fn space_of(kind: Kind) -> Option<usize> {
    (kind as usize)
        .checked_sub(Kind::Type as usize)
        .filter(|&space| space <= SPACES.len())
        .map(|space| space.min(CONSTANTS))
}

#[derive(Default)]
pub struct Numbering {
    /// For each template, how often it has been used. Zero until it is defined.
    use_counts: Vec<u32>,
    /// The templates that are defined, and how many of them the module has. The others are of the last function.
    defined: Vec<u32>,
    module_defined: usize,
    /// What is yet to be written, and the next number, in each space.
    lists: [Vec<Deferred>; SPACES.len()],
    next: [u32; SPACES.len()],
    /// The numbers that a function starts from.
    first_value: u32,
    first_metadata: u32,
    pub attachments: Vec<Deferred>,
    /// The cells of rows that are numbered from the function's first argument, and from its first instruction.
    arguments: Vec<usize>,
    forward_values: Vec<usize>,
}

impl Numbering {
    pub fn clear(&mut self) {
        self.undefine(0);
        self.lists.iter_mut().chain([&mut self.attachments]).for_each(Vec::clear);
        (self.next, self.module_defined, self.first_value, self.first_metadata) = Default::default();
    }

    /// Numbers what the rows from `row` to the first function define.
    pub fn number_module(&mut self, walk: &mut Walk, row: usize, numbers: &mut Numbers) -> Result<()> {
        self.clear();
        let is_sorted = self.scan(walk, row, numbers)?;
        self.first_value = self.number_constants(walk.programs, is_sorted, self.next[SYMBOLS], numbers);
        (self.module_defined, self.first_metadata) = (self.defined.len(), self.next[METADATA]);
        numbers.cells[Register::TypeCount as usize] = self.next[TYPES];
        Ok(())
    }

    /// Numbers what the function at `row` defines, but for the results of its instructions.
    pub fn number_function(&mut self, walk: &mut Walk, row: usize, numbers: &mut Numbers) -> Result<()> {
        self.undefine(self.module_defined);
        self.lists[CONSTANTS].clear();
        self.next[METADATA] = self.first_metadata;
        let is_sorted = self.scan(walk, row, numbers)?;
        (self.first_value..).zip(&self.arguments).for_each(|(number, &cell)| numbers.cells[cell] = number);
        let first_constant = self.first_value + self.arguments.len() as u32;
        numbers.next_value = self.number_constants(walk.programs, is_sorted, first_constant, numbers);
        self.forward_values
            .iter()
            .for_each(|&cell| numbers.cells[cell] = numbers.cells[cell].wrapping_add(numbers.next_value));
        numbers.cells[Register::NextBlock as usize] = 0;
        Ok(())
    }

    fn undefine(&mut self, keep: usize) {
        self.defined.drain(keep.min(self.defined.len())..).for_each(|template| self.use_counts[template as usize] = 0);
    }

    /// Defines what the rows after `start` use, up to the next function or part. Says whether the constants are sorted.
    fn scan(&mut self, walk: &mut Walk, start: usize, numbers: &mut Numbers) -> Result<bool> {
        self.use_counts.resize(self.use_counts.len().max(walk.programs.len()), 0);
        self.attachments.clear();
        self.arguments.clear();
        self.forward_values.clear();
        let (mut row, mut last_row) = (start + walk.program(start)?.len as usize, start);
        let (mut values, mut blocks, mut is_sorted) = (0_u32, 0_u32, false);
        loop {
            let (program, cell) = (walk.program(row)?, numbers.first_token + row);
            if matches!(program.kind, Kind::Value | Kind::Effect) {
                values += u32::from(program.kind == Kind::Value);
                self.use_all(walk, program, numbers)?;
                (last_row, row) = (row, row + program.len as usize);
                continue;
            }
            match program.kind {
                Kind::Record | Kind::Attachment => self.use_all(walk, program, numbers)?,
                Kind::Function | Kind::Bitcode | Kind::Part | Kind::EndContainer | Kind::End => break,
                Kind::Label => blocks += 1,
                Kind::Argument => self.arguments.push(cell),
                Kind::SortedConstants => is_sorted = true,
                Kind::Link => {
                    let forward = numbers.first_token + walk.target(row).ok_or(Error::Damaged)?;
                    numbers.cells[forward] = match walk.program(last_row)?.kind {
                        Kind::Label => blocks - 1,
                        Kind::Value => {
                            self.forward_values.push(forward);
                            values - 1
                        }
                        _ => numbers.cells[numbers.first_token + last_row],
                    };
                }
                kind if space_of(kind).is_some() => numbers.cells[cell] = self.define_row(walk, row, numbers)?,
                _ => {}
            }
            (last_row, row) = (row, row + program.len as usize);
        }
        numbers.cells[Register::BlockCount as usize] = blocks;
        Ok(is_sorted)
    }

    /// Takes a row that is a definition, and gives its number.
    fn define_row(&mut self, walk: &mut Walk, row: usize, numbers: &mut Numbers) -> Result<u32> {
        let (program, template) = (walk.program(row)?, walk.tokens[row].template());
        if program.len > 1 {
            // With slots, each row is a definition of its own.
            self.use_all(walk, program, numbers)?;
            self.append(program, template, row, numbers);
        } else if space_of(program.kind) == Some(CONSTANTS) {
            // A constant may come before its operands.
            program.prefix.map_or(Ok(()), |prefix| self.use_template(walk, prefix, numbers))?;
            self.use_counts[template as usize] = 1;
            self.defined.push(template);
            self.append(program, template, row, numbers);
        } else {
            self.use_template(walk, template, numbers)?;
        }
        Ok(numbers.cells[cell_of(template)])
    }

    #[inline(always)]
    fn use_all(&mut self, walk: &mut Walk, program: &Program, numbers: &mut Numbers) -> Result<()> {
        walk.uses(program)?.iter().try_for_each(|&template| self.use_template(walk, template, numbers))
    }

    #[inline(always)]
    fn use_template(&mut self, walk: &mut Walk, template: u32, numbers: &mut Numbers) -> Result<()> {
        const { assert!(OWN as usize > crate::pack::template::MAX_TEMPLATES) };
        let Some(count) = self.use_counts.get_mut(template as usize) else { return Ok(()) };
        *count += 1;
        if *count == 1 { self.define(walk, template, numbers) } else { Ok(()) }
    }

    /// The height of templates bounds this recursion.
    fn define(&mut self, walk: &mut Walk, template: u32, numbers: &mut Numbers) -> Result<()> {
        let program = walk.programs.get(template);
        self.defined.push(template);
        self.use_all(walk, program, numbers)?;
        self.append(program, template, 0, numbers);
        Ok(())
    }

    fn append(&mut self, program: &Program, template: u32, row: usize, numbers: &mut Numbers) {
        if let Some(space) = space_of(program.kind) {
            numbers.cells[cell_of(template)] = self.next[space];
            self.next[space] += 1;
            self.lists[space].push(Deferred { template, row: row as u32, subject: 0 });
        }
    }

    /// Numbers the new constants from `first` on, and gives the number after them.
    fn number_constants(&mut self, programs: &Programs, is_sorted: bool, first: u32, numbers: &mut Numbers) -> u32 {
        let constants = &mut self.lists[CONSTANTS];
        if is_sorted {
            sort_by_key(constants, |constant| {
                let prefix = programs.get(constant.template).prefix.map(|prefix| programs.get(prefix));
                let ty = prefix.and_then(|prefix| numbers.cells.get(cell_of(*programs.uses(prefix).first()?)));
                u64::from(ty.copied().unwrap_or(0)) << 32 | u64::from(!self.use_counts[constant.template as usize])
            });
            partition(constants, |constant| programs.get(constant.template).kind == Kind::Integer);
        }
        (first..).zip(&*constants).for_each(|(number, constant)| numbers.cells[cell_of(constant.template)] = number);
        first + constants.len() as u32
    }

    /// The definitions that a row of `program` writes.
    pub fn list_to_write(&mut self, programs: &Programs, program: &Program) -> Result<&mut Vec<Deferred>> {
        let space = match program.kind {
            Kind::Attachments => return Ok(&mut self.attachments),
            Kind::SortedConstants => CONSTANTS,
            Kind::SortedSymbols => {
                sort_by_key(&mut self.lists[SYMBOLS], |symbol| programs.get(symbol.template).argument);
                SYMBOLS
            }
            _ => SPACES.iter().position(|&kind| kind as u64 == program.argument).ok_or(Error::Damaged)?,
        };
        Ok(&mut self.lists[space])
    }
}

/// Moves the items that are `wanted` to the front, by swapping the first that is not with the last that is. LLVM uses
/// `std::partition`, which promises no order, but this is the one that it has in practice.
pub fn partition<T>(mut items: &mut [T], wanted: impl Fn(&T) -> bool) {
    while let Some(first) = items.iter().position(|item| !wanted(item))
        && let Some(last) = items[first..].iter().rposition(&wanted)
    {
        items.swap(first, first + last);
        items = &mut items[first + 1..first + last];
    }
}
