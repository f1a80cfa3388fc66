//! Templates, compiled for writing: runs of ready bits, with holes between them.

use std::ops::Range;

use super::bits::{Bits, MAX_WIDTH, vbr};
use crate::pack::template::{Encoding, Field, Form, INDEX_WIDTHS, Kind, Register, Role, Table, Token};

/// Among the uses of a template: the point at which it takes an id itself.
pub const OWN: u32 = u32::MAX;
/// The bits of three six-bit chunks, which hold nearly every number.
const SHORT_VBR6_BITS: u32 = 18;

/// The index of a template's number in [`Numbers::cells`]. The registers come first, and the file's tokens last.
pub fn cell_of(template: u32) -> usize {
    Register::ALL.len() + template as usize
}

#[derive(Clone)]
pub struct Program {
    pub kind: Kind,
    /// The bits before the first hole.
    head: u64,
    head_len: u8,
    holes: Range<u32>,
    uses: Range<u32>,
    /// How many tokens a row has.
    pub len: u32,
    pub prefix: Option<u32>,
    /// The first hidden literal. For a symbol, instead, the rank of its name.
    pub argument: u64,
}

impl Program {
    /// Whether it writes anything.
    pub fn is_visible(&self) -> bool {
        self.head_len > 0 || !self.holes.is_empty()
    }
}

/// How the number in a hole is written.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Writing {
    /// Not at all: the hole only carries more bits than the one before has room for.
    Nothing,
    Fixed,
    Index,
    Vbr6,
    Vbr,
    Signed,
    Late,
}

/// A number that is known only when a file is written, and the ready bits after it.
#[derive(Clone, Copy)]
struct Hole {
    tail: u64,
    /// The cell that has the number; for a slot, the index of its token in the row.
    cell: u32,
    tail_len: u8,
    width: u8,
    writing: Writing,
    /// All ones for a slot, and for a relative number. Masks spare branches, which no processor could predict here.
    is_slot: i8,
    is_relative: i8,
    /// What is added last. A relative number is its complement, plus the next value's number, plus one.
    addend: u8,
}

/// What holes are filled from.
#[derive(Default)]
pub struct Numbers {
    pub cells: Vec<u32>,
    /// The cell of the file's first token.
    pub first_token: usize,
    /// The number that the next value gets.
    pub next_value: u32,
    pub index_widths: [u8; INDEX_WIDTHS],
    /// Words that wait for the end of their part: where each is, and its cell.
    pub late: Vec<(usize, usize)>,
}

/// The same, borrowed in the form that writing is quickest with.
pub struct Values<'a> {
    pub cells: &'a mut [u32],
    pub tokens: &'a [Token],
    pub first_token: usize,
    pub next_value: u32,
    index_widths: [u8; INDEX_WIDTHS],
    late: &'a mut Vec<(usize, usize)>,
}

impl Numbers {
    #[inline(always)]
    pub fn values<'a>(&'a mut self, tokens: &'a [Token]) -> Values<'a> {
        let Self { cells, first_token, next_value, index_widths, late } = self;
        Values { cells, tokens, first_token: *first_token, next_value: *next_value, index_widths: *index_widths, late }
    }
}

impl Values<'_> {
    #[inline(always)]
    fn cell(&self, hole: &Hole, row: usize) -> usize {
        let (is_slot, own) = (hole.is_slot as usize, hole.cell as usize);
        // A hole of a slot has the index of its token, or zero for the row's own number.
        let reach = self.tokens.get(row + (own & is_slot)).map_or(0, |token| token.reach());
        own.wrapping_add((self.first_token + row).wrapping_sub(reach) & is_slot)
    }

    #[inline(always)]
    fn number(&self, hole: &Hole, row: usize) -> u64 {
        let (number, is_relative) =
            (self.cells.get(self.cell(hole, row)).map_or(0, |number| *number), hole.is_relative as u32);
        (number ^ is_relative).wrapping_add(self.next_value & is_relative).wrapping_add(hole.addend.into()).into()
    }
}

#[derive(Default)]
pub struct Programs {
    programs: Vec<Program>,
    holes: Vec<Hole>,
    uses: Vec<u32>,
}

impl Programs {
    pub fn new(table: &Table) -> Self {
        let mut programs = Self::default();
        (0..table.len() as u32).for_each(|id| programs.compile(table, id));
        let name =
            |id: &u32| table.fields(*id).iter().skip_while(|field| field.role != Role::Length).map(|field| field.value);
        let mut symbols = Vec::from_iter((0..table.len() as u32).filter(|&id| table.get(id).kind == Kind::Symbol));
        symbols.sort_unstable_by(|a, b| name(a).cmp(name(b)).then(a.cmp(b)));
        (0..).zip(symbols).for_each(|(rank, id)| programs.programs[id as usize].argument = rank);
        programs
    }

    pub fn len(&self) -> usize {
        self.programs.len()
    }

    #[inline(always)]
    pub fn get(&self, template: u32) -> &Program {
        &self.programs[template as usize]
    }

    /// The templates that a use of `program` defines, in order.
    #[inline(always)]
    pub fn uses(&self, program: &Program) -> &[u32] {
        &self.uses[program.uses.start as usize..program.uses.end as usize]
    }

    fn compile(&mut self, table: &Table, id: u32) {
        let (kind, fields) = (table.get(id).kind, table.fields(id));
        let first_use = self.uses.len() as u32;
        for is_first in [true, false] {
            let uses = fields.iter().filter(|field| (field.form == Form::RelativeFirst) == is_first);
            self.uses.extend(uses.filter_map(|field| match field.role {
                // Of what an instruction uses, all but constants have been defined before its function.
                Role::Use if matches!(kind, Kind::Value | Kind::Effect) => {
                    field.child().filter(|&child| matches!(table.get(child).kind, Kind::Constant | Kind::Integer))
                }
                Role::Use | Role::Prefix => field.child(),
                Role::Own if field.encoding == Encoding::Hidden => Some(OWN),
                _ => None,
            }));
        }
        let count = |wanted: fn(&Field) -> bool| fields.iter().filter(|field| wanted(field)).count() as u32;
        let mut slots = count(|field| field.role == Role::Slot);
        let mut visible = count(|field| field.encoding != Encoding::Hidden);
        let hidden = |role| fields.iter().find(|field| field.role == role && field.encoding == Encoding::Hidden);
        self.programs.push(Program {
            kind,
            head: 0,
            head_len: 0,
            holes: self.holes.len() as u32..self.holes.len() as u32,
            uses: first_use..self.uses.len() as u32,
            len: 1 + slots,
            prefix: hidden(Role::Prefix).and_then(Field::child),
            argument: hidden(Role::Literal).map_or(0, |field| field.value),
        });
        for field in fields {
            let slot = slots;
            slots -= u32::from(field.role == Role::Slot);
            if field.encoding == Encoding::Hidden {
                continue;
            }
            visible -= 1;
            match field.role {
                Role::Literal => self.literal(field.value, field.encoding),
                Role::Length => self.literal(visible.into(), field.encoding),
                Role::Use | Role::Mention | Role::Prefix => self.hole(field, cell_of(field.value as u32) as u32, false),
                Role::Own if matches!(kind, Kind::Record | Kind::SpirvLabel | Kind::Temporary) => {
                    self.hole(field, 0, true)
                }
                Role::Own => self.hole(field, cell_of(id) as u32, false),
                Role::Slot => self.hole(field, slot, true),
                Role::Register => self.hole(field, field.value as u32, false),
            }
        }
    }

    fn literal(&mut self, value: u64, encoding: Encoding) {
        match encoding {
            Encoding::Fixed(width) => self.ready(value & ((1 << width) - 1), width.into()),
            Encoding::Vbr(width) => vbr(value, width.into(), |chunk, width| self.ready(chunk, width)),
            Encoding::Char6 => self.ready(char6(value as u8).into(), 6),
            Encoding::Hidden | Encoding::Index(_) => {}
        }
    }

    /// Appends bits to the last program.
    fn ready(&mut self, bits: u64, width: u32) {
        let Some(program) = self.programs.last_mut() else { return };
        let (run, len, room) = match self.holes[program.holes.start as usize..].last_mut() {
            None => (&mut program.head, &mut program.head_len, MAX_WIDTH),
            Some(hole) => {
                // A hole and its tail are written at once.
                let own = match hole.writing {
                    Writing::Vbr6 => SHORT_VBR6_BITS,
                    Writing::Nothing | Writing::Fixed => hole.width.into(),
                    _ => 32,
                };
                (&mut hole.tail, &mut hole.tail_len, MAX_WIDTH - own)
            }
        };
        if u32::from(*len) + width <= room {
            (*run, *len) = (*run | bits << *len, *len + width as u8);
        } else {
            self.holes.push(Hole {
                tail: bits,
                tail_len: width as u8,
                cell: 0,
                width: 0,
                writing: Writing::Nothing,
                is_slot: 0,
                is_relative: 0,
                addend: 0,
            });
            program.holes.end += 1;
        }
    }

    /// Appends a hole to the last program.
    fn hole(&mut self, field: &Field, cell: u32, is_slot: bool) {
        let (writing, width) = match field.encoding {
            _ if field.form == Form::Late => (Writing::Late, 32),
            Encoding::Vbr(width) if field.form == Form::Signed => (Writing::Signed, width),
            Encoding::Vbr(6) => (Writing::Vbr6, 6),
            Encoding::Vbr(width) => (Writing::Vbr, width),
            Encoding::Fixed(width) => (Writing::Fixed, width),
            Encoding::Index(which) => (Writing::Index, which),
            Encoding::Hidden | Encoding::Char6 => (Writing::Fixed, 6),
        };
        let is_relative = matches!(field.form, Form::Relative | Form::RelativeFirst | Form::Signed);
        let (is_slot, addend) = (-i8::from(is_slot), u8::from(is_relative || field.form == Form::PlusOne));
        self.holes.push(Hole {
            tail: 0,
            tail_len: 0,
            cell,
            width,
            writing,
            is_slot,
            is_relative: -i8::from(is_relative),
            addend,
        });
        self.programs.last_mut().into_iter().for_each(|program| program.holes.end += 1);
    }

    /// Writes the fields of `program`. If it has slots, `row` is the index of its row among the tokens.
    #[inline(always)]
    pub fn write(&self, program: &Program, row: usize, values: &mut Values, out: &mut Bits) {
        out.put(program.head, program.head_len.into());
        for hole in &self.holes[program.holes.start as usize..program.holes.end as usize] {
            // These few tests are predicted better than a jump through a table is.
            if hole.writing == Writing::Nothing {
                out.put(hole.tail, hole.tail_len.into());
                continue;
            }
            let number = values.number(hole, row);
            let (bits, width) = if hole.writing == Writing::Vbr6
                && let Some(&short) = SHORT_VBR6.get(number as usize)
            {
                (u64::from(short >> 8), short & 0xff)
            } else if hole.writing <= Writing::Index {
                let shared = values.index_widths[usize::from(hole.width) % INDEX_WIDTHS];
                let width = if hole.writing == Writing::Index { shared } else { hole.width };
                (number & ((1 << width) - 1), width.into())
            } else if hole.writing == Writing::Late {
                let cell = values.cell(hole, row);
                values.late.push((out.len(), cell));
                (0, 32)
            } else {
                let rotated = u64::from((number as i32).unsigned_abs()) << 1 | number >> 31;
                let number = if hole.writing == Writing::Signed { rotated } else { number };
                vbr(number, hole.width.into(), |chunk, width| out.put(chunk, width));
                (0, 0)
            };
            out.put(bits | hole.tail << width, width + u32::from(hole.tail_len));
        }
    }
}

/// For each number, its six-bit chunks above a byte that says how many bits they are.
static SHORT_VBR6: [u32; 1 << 13] = {
    let (mut table, mut number) = ([0; 1 << 13], 0);
    while number < table.len() as u32 {
        let (two, three) = ((number >= 1 << 5) as u32, (number >= 1 << 10) as u32);
        let spread = number + (number & !0x1f) + 2 * (number & !0x3ff);
        table[number as usize] = (spread | two << 5 | three << 11) << 8 | (6 * (1 + two + three));
        number += 1;
    }
    table
};

/// The position of a character in LLVM's alphabet of 64.
fn char6(character: u8) -> u8 {
    match character {
        b'a'..=b'z' => character - b'a',
        b'A'..=b'Z' => character - b'A' + 26,
        b'0'..=b'9' => character - b'0' + 52,
        b'.' => 62,
        _ => 63,
    }
}
