//! Writes the body of a function: its constants, instructions, names and attachments.

use super::ModuleWriter;
use super::globals::write_symbol;
use super::numbering::LocalNumbering;
use crate::arena::List;
use crate::cpu::with_bit_instructions;
use crate::formats::bitcode::codes::{block, debug_record_order, inst, metadata, symbol};
use crate::formats::bitstream::Writer;
use crate::ir::{Attachment, Body, Location, Op, Table, TypeId, Value};

pub(super) struct FunctionWriter<'r, 'a> {
    pub out: ModuleWriter<'r, 'a>,
    pub body: &'r Body<'a>,
    pub local: &'r LocalNumbering<'a>,
    /// The value number of each row; for metadata, its metadata number.
    pub numbers: Table<'a, Value, u32>,
    /// The number that the next instruction with a result gets. Operands are counted back from it.
    pub next: u32,
    /// Room for the fields of one record.
    pub fields: List<'a, u64>,
}

/// Writes the block of one function, and gives the stream back.
pub(super) fn write<'r, 'a>(
    out: ModuleWriter<'r, 'a>,
    body: &'r Body<'a>,
    local: &'r LocalNumbering<'a>,
) -> Writer<'a> {
    let (numbers, next) = (body.side_table(0), out.numbering.value_count());
    let mut writer = FunctionWriter { out, body, local, numbers, next, fields: body.arena.list_for(32) };
    writer.number_values();

    let block = writer.out.stream.begin_block(block::FUNCTION, 4);
    writer.out.stream.record(inst::BLOCK_COUNT, &[body.block_count() as u64]);
    writer.out.write_constants(body, Some(body), &local.constants, |constant| writer.numbers[constant].into());
    writer.write_wrappers();
    with_bit_instructions(
        #[inline(always)]
        |_| writer.write_code(),
    );
    writer.write_names();
    writer.write_attachments();
    writer.out.stream.end_block(block);
    writer.out.stream
}

impl FunctionWriter<'_, '_> {
    fn number_values(&mut self) {
        let (body, numbering) = (self.body, self.out.numbering);
        for row in body.rows_of(Op::Global) {
            self.numbers[row] = body.as_global(row).map_or(0, |global| numbering.global(global));
        }
        for row in body.rows_of(Op::Metadata) {
            self.numbers[row] = body.as_metadata(row).map_or(0, |node| numbering.node(node) as u32);
        }
        // Each value of a list has a record of its own, before the list's.
        let mut next = numbering.nodes.len();
        for &wrapper in &self.local.wrappers {
            next += body.operands(wrapper).len() + usize::from(body.op(wrapper) == Op::MetadataList);
            self.numbers[wrapper] = next as u32 - 1;
        }
        self.local.shared.iter().for_each(|&(constant, number)| self.numbers[constant] = number);
        for value in body.arguments().chain(self.local.constants.iter().copied()) {
            self.numbers[value] = self.next;
            self.next += 1;
        }
        let mut next = self.next;
        for block in body.blocks() {
            for &inst in body.insts(block) {
                self.numbers[inst] = next;
                next += u32::from(body.ty(inst) != TypeId::VOID);
            }
        }
    }

    fn write_wrappers(&mut self) {
        if self.local.wrappers.is_empty() {
            return;
        }
        let block = self.out.stream.begin_block(block::METADATA, 3);
        for &wrapper in &self.local.wrappers {
            let (values, stream) = (self.body.operands(wrapper), &mut self.out.stream);
            for &value in values {
                stream
                    .record(metadata::VALUE, &[self.out.numbering.ty(self.body.ty(value)), self.numbers[value].into()]);
            }
            if self.body.op(wrapper) == Op::MetadataList {
                let own = u64::from(self.numbers[wrapper]);
                stream.begin_record(metadata::ARGUMENT_LIST, values.len());
                (own - values.len() as u64..own).for_each(|number| stream.field(number));
            }
        }
        self.out.stream.end_block(block);
    }

    #[inline(always)]
    fn write_code(&mut self) {
        let body = self.body;
        let has_debug_info = body.rows_of(Op::DebugRecord).next().is_some()
            || body.all_notes().iter().any(|notes| notes.location.is_some());
        let mut last = None;
        for block in body.blocks() {
            let insts = body.insts(block);
            for (position, &inst) in insts.iter().enumerate() {
                self.next = self.numbers[inst];
                self.write_instruction(inst);
                if has_debug_info && body.op(inst) != Op::DebugRecord {
                    self.write_debug_info(inst, &insts[..position], &mut last);
                }
            }
        }
    }

    /// Debug records follow the instruction that they stand `before`.
    #[inline(never)]
    fn write_debug_info(&mut self, inst: Value, before: &[Value], last: &mut Option<Location>) {
        if let Some(location) = self.body.notes(inst).and_then(|notes| notes.location) {
            self.write_location(location, last.replace(location) == Some(location));
        }
        let count = before.iter().rev().take_while(|&&it| self.body.op(it) == Op::DebugRecord).count();
        self.write_debug_records(&before[before.len() - count..]);
    }

    fn write_location(&mut self, at: Location, is_repeated: bool) {
        let (stream, numbering) = (&mut self.out.stream, self.out.numbering);
        if is_repeated {
            return stream.record(inst::SAME_LOCATION, &[]);
        }
        let [scope, inlined_at] = [at.scope, at.inlined_at].map(|node| numbering.optional_node(node));
        let (is_implicit, rank) = (at.is_implicit.into(), at.atom_rank.into());
        let fields = [at.line.into(), at.column.into(), scope, inlined_at, is_implicit, at.atom_group, rank];
        let len = if at.atom_group | rank != 0 { 7 } else { 4 + usize::from(!self.out.module.is_dxil()) };
        stream.record(inst::LOCATION, &fields[..len]);
    }

    fn write_debug_records(&mut self, records: &[Value]) {
        for &record in records {
            let (code, operands) = (self.body.detail(record).0 as u32, self.body.operands(record));
            self.out.stream.begin_record(code, operands.len());
            debug_record_order(code).iter().for_each(|&at| self.out.stream.field(self.numbers[operands[at]].into()));
        }
    }

    fn write_names(&mut self) {
        let (body, stream) = (self.body, &mut self.out.stream);
        let has_value_names = body.all_notes().iter().any(|notes| !notes.name.is_empty());
        if !has_value_names && body.blocks().all(|block| body.block_name(block).is_empty()) {
            return;
        }
        let block = stream.begin_block(block::SYMBOLS, 4);
        for value in body.arguments().chain(body.all_insts()).filter(|&value| body.ty(value) != TypeId::VOID) {
            write_symbol(stream, symbol::VALUE, self.numbers[value].into(), body.name(value));
        }
        for block in body.blocks() {
            write_symbol(stream, symbol::BLOCK, block.0.into(), body.block_name(block));
        }
        stream.end_block(block);
    }

    fn write_attachments(&mut self) {
        let body = self.body;
        let own = self.out.module.globals[body.function].attachments;
        if own.is_empty() && body.all_notes().iter().all(|notes| notes.attachments.is_empty()) {
            return;
        }
        let block = self.out.stream.begin_block(block::ATTACHMENTS, 3);
        self.write_attached(None, own);
        let (has_records, mut position) = (body.rows_of(Op::DebugRecord).next().is_some(), 0);
        for block in body.blocks() {
            for &inst in body.insts(block).iter().filter(|&&inst| !has_records || body.op(inst) != Op::DebugRecord) {
                if let Some(notes) = body.notes(inst) {
                    self.write_attached(Some(position), notes.attachments);
                }
                position += 1;
            }
        }
        self.out.stream.end_block(block);
    }

    #[inline(never)]
    fn write_attached(&mut self, position: Option<u64>, attachments: &[Attachment]) {
        if !attachments.is_empty() {
            let numbering = self.out.numbering;
            self.fields.clear();
            self.fields.extend(position);
            self.fields.extend(attachments.iter().flat_map(|it| [it.kind.0.into(), numbering.node(it.node)]));
            self.out.stream.record(metadata::ATTACHMENT, &self.fields);
        }
    }
}
