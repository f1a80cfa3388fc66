//! From rows to the bytes of a file.
//!
//! Rows hold no numbers of types, constants, values or ids. Before a module or a function is written, `bitcode.rs` or
//! `spirv.rs` numbers what it uses, the way compilers do. Writing then only fills the holes of templates.

mod bitcode;
mod bits;
mod program;
mod spirv;

pub use program::Programs;

use self::bits::Bits;
use self::program::{Numbers, Program, cell_of};
use super::deflate::inflate;
use super::error::{Error, Result, ensure};
use super::template::{Kind, Register, Token};
use crate::cpu::with_bit_instructions;

/// Where a container has its size, and its table of parts.
const SIZE_AT: usize = 24;
const OFFSETS_AT: usize = 32;
const MAX_PARTS: u64 = 256;
/// The header in front of the bitcode in a part.
pub const PROGRAM_HEADER_BYTES: usize = 24;
/// How many uses of templates a file may have for each of its bytes. This bounds the time that it takes.
const WORK_PER_BYTE: usize = 16;

/// A file, but for its templates.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    /// Whole rows, whose slots point to earlier tokens.
    pub tokens: &'a [Token],
    /// The digest, if the file is a container.
    pub digest: Option<&'a [u8; 16]>,
    /// The bytes that rows take as they are, or inflate.
    pub own_bytes: &'a [u8],
}

/// Memory that is reused from one file to the next.
#[derive(Default)]
pub struct Emitter {
    numbers: Numbers,
    bitcode: bitcode::Numbering,
    spirv: spirv::Numbering,
    /// Where the contents of each open block start.
    blocks: Vec<usize>,
}

/// What numbering reads.
struct Walk<'a> {
    programs: &'a Programs,
    tokens: &'a [Token],
    work_left: usize,
}

impl<'a> Walk<'a> {
    #[inline(always)]
    fn program(&self, row: usize) -> Result<&'a Program> {
        Ok(self.programs.get(self.tokens.get(row).ok_or(Error::Damaged)?.template()))
    }

    #[inline(always)]
    fn spend(&mut self, work: usize) -> Result<()> {
        self.work_left = self.work_left.checked_sub(work).ok_or(Error::Damaged)?;
        Ok(())
    }

    #[inline(always)]
    fn uses(&mut self, program: &Program) -> Result<&'a [u32]> {
        let uses = self.programs.uses(program);
        self.spend(uses.len()).map(|()| uses)
    }

    /// The target of the last slot of `row`.
    fn target(&self, row: usize) -> Option<usize> {
        self.tokens.get(row + 1).filter(|token| !token.is_row()).map(|slot| row + 1 - slot.distance())
    }
}

/// A definition that waits to be written.
#[derive(Clone, Copy)]
struct Deferred {
    template: u32,
    /// Its row, if it has slots.
    row: u32,
    /// The value of [`Register::Subject`].
    subject: u32,
}

impl Emitter {
    /// Writes a file, which must fill `out` exactly.
    pub fn emit(&mut self, programs: &Programs, rows: Rows, out: &mut [u8]) -> Result<()> {
        let numbers = &mut self.numbers;
        numbers.first_token = cell_of(programs.len() as u32);
        numbers.cells.resize(numbers.cells.len().max(numbers.first_token + rows.tokens.len()), 0);
        numbers.late.clear();
        numbers.index_widths.fill(1);
        // What the last file left may be of another volume.
        self.bitcode.clear();
        self.spirv.clear();
        self.blocks.clear();
        let size = out.len();
        let walk = Walk { programs, tokens: rows.tokens, work_left: (size + 64).saturating_mul(WORK_PER_BYTE) };
        let mut file = File {
            emitter: self,
            walk,
            rows,
            out: Bits::new(out),
            container_start: 0,
            parts: 0,
            part_start: 0,
            origin: 0,
        };
        file.write()?;
        ensure(file.out.len() == size)
    }
}

/// A file that is being written.
struct File<'a> {
    emitter: &'a mut Emitter,
    walk: Walk<'a>,
    rows: Rows<'a>,
    out: Bits<'a>,
    container_start: usize,
    /// How many parts have begun, and where the contents of the last start.
    parts: usize,
    part_start: usize,
    /// Where the bitcode starts.
    origin: usize,
}

impl File<'_> {
    fn write(&mut self) -> Result<()> {
        let (mut row, mut instructions) = (0, 0);
        loop {
            row = with_bit_instructions(
                #[inline(always)]
                |_| self.write_plain_rows(row, &mut instructions),
            )?;
            let program = self.walk.program(row)?;
            match program.kind {
                Kind::End => return Ok(()),
                Kind::Attachment => {
                    let (template, subject) = (self.rows.tokens[row].template(), instructions.wrapping_sub(1));
                    self.emitter.bitcode.attachments.push(Deferred { template, row: row as u32, subject });
                }
                Kind::Function => {
                    instructions = 0;
                    self.emitter.bitcode.number_function(&mut self.walk, row, &mut self.emitter.numbers)?;
                    self.begin_block(program, row);
                }
                _ => self.write_structure(program, row)?,
            }
            row += program.len as usize;
        }
    }

    /// Writes rows from `row` on, as long as they are of the common kinds. Gives the first that is not.
    #[inline(always)]
    fn write_plain_rows(&mut self, mut row: usize, instructions: &mut u32) -> Result<usize> {
        // On the stack, the state can stay in registers.
        let (programs, tokens, mut count) = (self.walk.programs, self.rows.tokens, *instructions);
        let (mut values, mut out) =
            (self.emitter.numbers.values(tokens), std::mem::replace(&mut self.out, Bits::new(&mut [])));
        loop {
            let token = tokens.get(row).filter(|_| !out.has_overflowed()).ok_or(Error::Damaged)?;
            let (program, cell) = (programs.get(token.template()), values.first_token + row);
            match program.kind {
                Kind::Value | Kind::Effect => {
                    values.cells[cell] = values.next_value;
                    count += 1;
                }
                Kind::Label => {
                    let block = values.cells[Register::NextBlock as usize];
                    (values.cells[cell], values.cells[Register::NextBlock as usize]) = (block, block.wrapping_add(1));
                }
                Kind::Temporary => {
                    let first_slot = program.len as usize - 1;
                    let inherited = values.cells[cell + first_slot - tokens[row + first_slot].reach()];
                    values.cells[cell] = (program.argument as u32).checked_sub(1).unwrap_or(inherited);
                }
                Kind::Record | Kind::SpirvLabel | Kind::Forward | Kind::Link => {}
                _ => break,
            }
            programs.write(program, row, &mut values, &mut out);
            values.next_value = values.next_value.wrapping_add((program.kind == Kind::Value).into());
            row += program.len as usize;
        }
        (self.emitter.numbers.next_value, self.out, *instructions) = (values.next_value, out, count);
        Ok(row)
    }

    fn write_structure(&mut self, program: &Program, row: usize) -> Result<()> {
        let Emitter { numbers, bitcode, spirv, blocks } = &mut *self.emitter;
        match program.kind {
            Kind::Data => {
                numbers.cells[cell_of(self.rows.tokens[row].template())] = (self.out.len() - self.part_start) as u32;
                self.fields(program, row);
            }
            Kind::Container => {
                // The index has the digest of a container that starts its file.
                let digest =
                    self.rows.digest.take().map(|digest| &digest[..]).or_else(|| self.rows.own_bytes.split_off(..16));
                ensure(program.argument <= MAX_PARTS)?;
                (self.container_start, self.parts) = (self.out.len(), 0);
                self.out.bytes(b"DXBC");
                self.out.bytes(digest.ok_or(Error::Damaged)?);
                [1, 0, program.argument as u32].into_iter().for_each(|word| self.out.word(word));
                (0..program.argument).for_each(|_| self.out.word(0));
            }
            Kind::EndContainer => {
                self.end_part();
                self.out.patch(self.container_start + SIZE_AT, self.out.len() - self.container_start);
            }
            Kind::Part => {
                self.end_part();
                self.out
                    .patch(self.container_start + OFFSETS_AT + 4 * self.parts, self.out.len() - self.container_start);
                self.fields(program, row);
                self.out.word(0);
                (self.parts, self.part_start) = (self.parts + 1, self.out.len());
            }
            Kind::Verbatim => {
                let len = usize::try_from(program.argument).map_err(|_| Error::Damaged)?;
                self.out.bytes(self.rows.own_bytes.split_off(..len).ok_or(Error::Damaged)?);
            }
            Kind::Deflated => self.out.fill(|room| inflate(&mut self.rows.own_bytes, room))?,
            Kind::Bitcode => {
                numbers.index_widths = program.argument.to_le_bytes().map(|width| width.clamp(1, 32));
                self.origin = self.out.len();
                bitcode.number_module(&mut self.walk, row, numbers)?;
                self.fields(program, row);
            }
            Kind::BeginBlock => self.begin_block(program, row),
            Kind::EndBlock => {
                let start = blocks.pop().ok_or(Error::Damaged)?;
                self.fields(program, row);
                self.out.align(self.origin);
                self.out.patch(start - 4, (self.out.len() - start) / 4);
            }
            Kind::Definitions | Kind::SortedConstants | Kind::SortedSymbols | Kind::Attachments => {
                let list = bitcode.list_to_write(self.walk.programs, program)?;
                write_deferred(&self.walk, list, numbers, &mut self.out)?;
                list.clear();
            }
            Kind::Spirv => {
                spirv.number(&mut self.walk, row, numbers)?;
                self.fields(program, row);
            }
            Kind::Run => {
                let run = spirv.run(program.argument)?;
                self.walk.spend(run.len())?;
                write_deferred(&self.walk, run, numbers, &mut self.out)?;
            }
            // The others are for numbering only.
            _ => {}
        }
        Ok(())
    }

    fn fields(&mut self, program: &Program, row: usize) {
        self.walk.programs.write(program, row, &mut self.emitter.numbers.values(self.rows.tokens), &mut self.out);
    }

    fn begin_block(&mut self, program: &Program, row: usize) {
        self.fields(program, row);
        self.out.align(self.origin);
        self.out.word(0);
        self.emitter.blocks.push(self.out.len());
    }

    fn end_part(&mut self) {
        let (Numbers { cells, late, .. }, size) = (&mut self.emitter.numbers, self.out.len() - self.part_start);
        if self.parts > 0 {
            self.out.patch(self.part_start - 4, size);
        }
        cells[Register::PartWords as usize] = size as u32 / 4;
        cells[Register::ProgramBytes as usize] = size.saturating_sub(PROGRAM_HEADER_BYTES) as u32;
        late.drain(..).for_each(|(at, cell)| self.out.patch(at, cells.get(cell).map_or(0, |&word| word as usize)));
    }
}

fn write_deferred(walk: &Walk, list: &[Deferred], numbers: &mut Numbers, bits: &mut Bits) -> Result<()> {
    with_bit_instructions(
        #[inline(always)]
        |_| {
            let (mut values, mut out) = (numbers.values(walk.tokens), std::mem::replace(bits, Bits::new(&mut [])));
            let (programs, mut last_prefix) = (walk.programs, None);
            for deferred in list {
                values.cells[Register::Subject as usize] = deferred.subject;
                let program = programs.get(deferred.template);
                if let Some(prefix) = program.prefix.filter(|_| program.prefix != last_prefix) {
                    programs.write(programs.get(prefix), 0, &mut values, &mut out);
                }
                last_prefix = program.prefix;
                programs.write(program, deferred.row as usize, &mut values, &mut out);
                ensure(!out.has_overflowed())?;
            }
            *bits = out;
            Ok(())
        },
    )
}
