//! Reads the body of a function: its blocks, value numbers, names and attachments.

use super::constants::{ConstantReader, foreign_block};
use super::forms::Forms;
use super::memo::Memo;
use super::{Fields, Reader, malformed, missing, numbered, unknown};
use crate::arena::List;
use crate::cpu::with_bit_instructions;
use crate::error::{Error, Result};
use crate::formats::bitcode::codes::{block, inst, metadata, symbol};
use crate::formats::bitstream::{BlockInfo, Entry, Record, SubBlock};
use crate::formats::data_layout;
use crate::formats::limits;
use crate::ir::{Block, Body, DxRecognizer, GlobalId, Location, Op, Row, Type, TypeId, Value};

/// Reads one function after another, reusing its tables.
pub(super) struct FunctionReader<'r, 'a> {
    pub file: &'r mut Reader<'a>,
    pub body: Body<'a>,
    /// The row of each value number. The module's values have none until this function uses them.
    pub numbers: List<'a, Value>,
    /// The module's value numbers that have a row, and must lose it before the next function.
    imported: List<'a, u32>,
    /// Operands that name a later value: the user, the operand's position, and the value's number.
    pub early_inputs: List<'a, (Value, u32, u32)>,
    /// Stand-ins for later values whose type was needed at once, and the numbers of those values.
    stand_ins: List<'a, (Value, u32)>,
    /// For each piece of the function's own metadata, the row that it is, if it wraps values.
    pub wrappers: List<'a, Value>,
    /// Debug records: the instruction that each stands before, its row, and its operands with their number.
    pub debug_records: List<'a, (Value, Row, [Value; 7], usize)>,
    /// All instructions so far; those from `block_start` on are the current block's.
    pub insts: List<'a, Value>,
    block_start: usize,
    block_count: usize,
    /// What the functions before this one hold.
    pub earlier_values: usize,
    pub earlier_blocks: usize,
    pub location: Option<Location>,
    /// The address space of a stack slot that states none.
    pub stack_space: u32,
    pub recognizer: DxRecognizer,
    pub memo: Memo<'a>,
    /// Room for the operands and targets of one instruction.
    pub operands: List<'a, Value>,
    pub targets: List<'a, Block>,
}

impl<'r, 'a> FunctionReader<'r, 'a> {
    pub fn new(file: &'r mut Reader<'a>) -> Self {
        let arena = file.module.arena;
        Self {
            body: Body::new(arena, GlobalId::NONE, &[]),
            numbers: arena.filled(Value::NONE, file.values.len()),
            imported: arena.list_for(64),
            early_inputs: arena.list(),
            stand_ins: arena.list(),
            wrappers: arena.list(),
            debug_records: arena.list(),
            insts: arena.list(),
            block_start: 0,
            block_count: 0,
            earlier_values: 0,
            earlier_blocks: 0,
            location: None,
            stack_space: data_layout::stack_space(file.module.data_layout),
            recognizer: DxRecognizer::default(),
            memo: Memo::default(),
            operands: arena.list_for(32),
            targets: arena.list_for(8),
            file,
        }
    }

    pub fn read(&mut self, function: GlobalId, block: &SubBlock<'a>, info: &BlockInfo<'a>) -> Result<Body<'a>> {
        let module = &self.file.module;
        let Type::Function { parameters, .. } = module.types[module.globals[function].ty] else {
            return Err(malformed("a function's type"));
        };
        self.body = Body::new(module.arena, function, parameters);
        self.file.first_local_node = module.metadata.nodes.len();
        // An instruction takes about seven bytes, and passes add a few.
        let expected = (block.size() / 5 + 32).min(limits::VALUES.most);
        self.body.reserve(expected);
        self.numbers.reserve(expected);
        self.insts.reserve(expected);
        self.numbers.extend(self.body.arguments());

        let mut entries = block.entries(info);
        let (forms, mut call_fields) = (Forms::of(&entries), [0; _]);
        with_bit_instructions(
            #[inline(always)]
            |processor| loop {
                if let Some(forms) = &forms {
                    self.read_common(processor, forms, &mut call_fields, &mut entries);
                }
                let has_more = entries.visit_next(processor, |entry| match entry {
                    Entry::Record(record) => self.read_record(record),
                    Entry::Block(inner) => self.read_inner_block(&inner, info),
                })?;
                if !has_more {
                    return Ok::<(), Error>(());
                }
            },
        )?;
        self.finish()
    }

    #[inline(never)]
    fn read_record(&mut self, record: Record<'_, 'a>) -> Result<()> {
        limits::VALUES.check(self.earlier_values + self.body.count())?;
        let mut fields = Fields::of(record);
        let inst = match record.code {
            inst::BLOCK_COUNT => {
                self.block_count = fields.next()? as usize;
                return limits::BLOCKS.check(self.earlier_blocks.saturating_add(self.block_count));
            }
            inst::LOCATION | inst::SAME_LOCATION => return self.read_location(record),
            inst::DEBUG_VALUE..=inst::DEBUG_DECLARE_VALUE => return self.read_debug_record(record),
            inst::ADDRESS_USERS => return Err(foreign_block()),
            code => self.read_instruction(code, fields)?,
        };
        self.insts.push(inst);
        if self.body.ty(inst) != TypeId::VOID {
            self.numbers.push(inst);
        } else if self.body.op(inst).is_terminator() {
            self.block(self.body.block_count() as u64)?;
            let block = self.body.add_block();
            self.body.insts_mut(block).extend_from_slice(&self.insts[self.block_start..]);
            self.block_start = self.insts.len();
        }
        Ok(())
    }

    /// Adds an instruction that has no record, and so no number, of its own.
    pub(super) fn add_unnumbered(&mut self, row: Row, operands: &[Value]) -> Value {
        let inst = self.body.add(row, operands);
        self.insts.push(inst);
        inst
    }

    #[inline(never)]
    fn read_inner_block(&mut self, inner: &SubBlock<'a>, info: &BlockInfo<'a>) -> Result<()> {
        match inner.id {
            block::CONSTANTS => self.read_constants(inner, info),
            block::METADATA => self.read_metadata(inner, info),
            block::SYMBOLS => inner.read_records(info, |record| self.read_name(record)),
            block::ATTACHMENTS => inner.read_records(info, |record| self.read_attachments(record)),
            block::USE_LISTS => Ok(()),
            other => Err(unknown("block", other)),
        }
    }

    fn read_constants(&mut self, block: &SubBlock<'a>, info: &BlockInfo<'a>) -> Result<()> {
        let (file, old_count) = (&*self.file, self.body.count());
        let (types, type_numbers) = (&file.module.types, &file.types);
        let reader = ConstantReader { types, type_numbers, table: &mut self.body, numbers: &mut self.numbers };
        reader
            .read(block, info, |table, number| Ok(table.import(&file.module.constants, file.module_value(number)?)))?;
        for address in self.body.arena.collect(self.body.rows_of(Op::BlockAddress)) {
            if self.body.as_global(self.body.operand(address, 0)) != Some(self.body.function) {
                return Err(foreign_block());
            } else if (address.0 as usize) < old_count {
                return Err(malformed("a block's address"));
            }
            let target = self.block(self.body.detail(address).0)?;
            let targets = self.body.add_targets(&[target]);
            self.body.set_detail(address, targets);
        }
        Ok(())
    }

    fn read_name(&mut self, record: Record<'_, 'a>) -> Result<()> {
        let mut fields = Fields::of(record);
        let (number, name) = (fields.next()?, fields.text(self.body.arena));
        if record.code == symbol::BLOCK {
            if number >= self.body.block_count() as u64 {
                return Err(missing("block", number));
            }
            self.body.set_block_name(Block(number as u32), name);
        } else if record.code == symbol::VALUE {
            let value = numbered(&self.numbers, number, "value")?.some().filter(|&value| !self.body.is_constant(value));
            self.body.notes_mut(value.ok_or_else(|| Error::damaged("a name is given to a constant"))?).name = name;
        }
        Ok(())
    }

    fn read_attachments(&mut self, record: Record<'_, 'a>) -> Result<()> {
        match (record.code, record.fields) {
            (metadata::ATTACHMENT, [position, pairs @ ..]) if pairs.len().is_multiple_of(2) => {
                let inst = numbered(&self.insts, *position, "instruction")?;
                self.body.notes_mut(inst).attachments = self.file.attachments(pairs)?;
            }
            (metadata::ATTACHMENT, pairs) => {
                self.file.module.globals[self.body.function].attachments = self.file.attachments(pairs)?;
            }
            (other, _) => return Err(unknown("attachment record", other)),
        }
        Ok(())
    }

    /// Connects the uses that came before their values, and makes ready for the next function.
    fn finish(&mut self) -> Result<Body<'a>> {
        if self.block_count == 0 || self.body.block_count() != self.block_count || self.block_start != self.insts.len()
        {
            return Err(Error::damaged("a function does not have the blocks that it declares"));
        }
        for (user, index, number) in self.early_inputs.drain(..) {
            self.body.operands_mut(user)[index as usize] = numbered(&self.numbers, number.into(), "value")?;
        }
        let mut body = self.body.edit();
        for (stand_in, number) in self.stand_ins.drain(..) {
            let value = numbered(&self.numbers, number.into(), "value")?;
            if body.ty(value) != body.ty(stand_in) {
                return Err(Error::damaged(format!("value {number} is used before it is defined, as another type")));
            }
            body.replace(stand_in, value);
        }
        for (anchor, row, operands, len) in self.debug_records.drain(..) {
            body.insert_before(anchor, row, &operands[..len]);
        }
        body.finish();

        // Each function has its own copy of the module's constants that it uses.
        let members: usize = self.body.rows_of(Op::Aggregate).map(|row| self.body.operands(row).len()).sum();
        self.earlier_values += self.body.count() + members;
        self.earlier_blocks += self.block_count;
        self.numbers.truncate(self.file.values.len());
        self.imported.drain(..).for_each(|number| self.numbers[number as usize] = Value::NONE);
        self.wrappers.clear();
        self.insts.clear();
        (self.block_start, self.block_count, self.location) = (0, 0, None);
        let next = Body::new(self.body.arena, GlobalId::NONE, &[]);
        Ok(std::mem::replace(&mut self.body, next))
    }

    /// The number of the value that lies `distance` before the next one.
    #[inline(always)]
    pub(super) fn number_at(&self, distance: u64) -> u32 {
        (self.numbers.len() as u32).wrapping_sub(distance as u32)
    }

    /// The value that lies `distance` before the next one, if it has a row already.
    #[inline(always)]
    pub(super) fn defined(&self, distance: u64) -> Option<Value> {
        self.numbers.get(self.number_at(distance) as usize)?.some()
    }

    /// The value with this number, which has type `ty` if it is not defined yet.
    #[inline(always)]
    pub(super) fn absolute(&mut self, number: u32, ty: TypeId) -> Value {
        match self.numbers.get(number as usize) {
            Some(&value) if value != Value::NONE => value,
            _ => self.first_use(number, ty),
        }
    }

    /// Imports a value of the module, or stands in for a later one.
    #[inline(never)]
    fn first_use(&mut self, number: u32, ty: TypeId) -> Value {
        let Some(&constant) = self.file.values.get(number as usize) else {
            let stand_in = self.body.add(Row::new(Op::Removed, ty), &[]);
            self.stand_ins.push((stand_in, number));
            return stand_in;
        };
        let value = self.body.import(&self.file.module.constants, constant);
        self.numbers[number as usize] = value;
        self.imported.push(number);
        value
    }

    /// Takes an operand whose type is known.
    #[inline(always)]
    pub(super) fn operand(&mut self, fields: &mut Fields<'_>, ty: TypeId) -> Result<Value> {
        Ok(self.absolute(self.number_at(fields.next()?), ty))
    }

    /// Takes an operand that is followed by its type if it is not defined yet.
    #[inline(always)]
    pub(super) fn typed_operand(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let distance = fields.next()?;
        if let Some(value) = self.defined(distance) {
            return Ok(value);
        }
        let number = self.number_at(distance);
        let ty = if (number as usize) < self.numbers.len() { TypeId::VOID } else { self.file.ty(fields.next()?)? };
        Ok(self.absolute(number, ty))
    }

    #[inline]
    pub(super) fn block(&self, number: u64) -> Result<Block> {
        if number >= self.block_count as u64 {
            return Err(missing("block", number));
        }
        Ok(Block(number as u32))
    }
}
