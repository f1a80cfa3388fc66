//! A fast path for the kinds of record that make most of a shader: binary operations, casts, loads, `extractvalue`
//! and DXIL's operations.
//!
//! It takes their fields straight from a word of the stream. It only takes the usual forms, whose operands are
//! defined already. Whatever else comes, damage included, is left to the general reader.

use super::Fields;
use super::forms::{Form, Forms, MAX_ID_WIDTH};
use super::function::FunctionReader;
use super::instruction::binary_row;
use crate::cpu::Processor;
use crate::formats::bitcode::codes::{CASTS, call, inst};
use crate::formats::bitstream::{Cursor, Entries, PEEK_BITS, STRIDE, low_bits, split_vbr6, vbr6};
use crate::formats::limits;
use crate::ir::{Access, Align, Op, Row, TypeId, Value};

/// The code and count of an `extractvalue` with one index.
const EXTRACT_HEAD: u64 = vbr6(inst::EXTRACT_VALUE as u64).0 | 2 << 6;

/// The code of a call, and its plain convention. Between them are the count and the attributes, in one chunk each.
const CALL_HEAD: u64 = vbr6(inst::CALL as u64).0 | vbr6(call::EXPLICIT_TYPE).0 << 24;
const CALL_HEAD_BITS: u32 = 48;
const CALL_HEAD_MASK: u64 = low_bits(CALL_HEAD_BITS) & !(31 << 12 | 31 << 18);

/// Room for the fields of a call whose count takes one chunk.
type CallFields = [u64; 32 + STRIDE];

/// The bits that are left of a word after the start of its entry.
const ROOM: u32 = PEEK_BITS - MAX_ID_WIDTH;

impl FunctionReader<'_, '_> {
    /// Reads records for as long as they are common ones.
    #[inline(always)]
    pub(super) fn read_common(
        &mut self,
        processor: Processor,
        forms: &Forms,
        buffer: &mut CallFields,
        entries: &mut Entries<'_>,
    ) {
        // A record takes more than a byte, so the general reader is the one to meet the limit.
        let most_bytes = limits::VALUES.most.saturating_sub(self.earlier_values + self.body.count());
        let (mut cursor, id_width) = (entries.ahead(most_bytes), entries.id_width());
        while let Some(word) = cursor.peek_whole() {
            let (rest, start) = (word >> id_width, cursor.position + id_width as usize);
            let taken = match forms.of_id(word & low_bits(id_width)) {
                Form::Binary(flags_width) => self.take_binary(processor, rest, flags_width.into()),
                Form::Unabbreviated if rest & CALL_HEAD_MASK == CALL_HEAD => {
                    self.take_operation(processor, rest, Cursor { position: start, ..cursor }, buffer)
                }
                Form::Unabbreviated if rest & 0xfff == EXTRACT_HEAD => self.take_extraction(processor, rest >> 12),
                Form::Load(type_width) => self.take_load(processor, rest, type_width.into()),
                Form::Cast(type_width) => self.take_cast(processor, rest, type_width.into()),
                _ => None,
            };
            let Some(len) = taken else { break };
            cursor.position = start + len as usize;
        }
        entries.skip_to(cursor);
    }

    #[inline(always)]
    fn add_numbered<const N: usize>(&mut self, row: Row, operands: [Value; N]) {
        let inst = self.body.add_mapped(row, &operands, |&operand| operand);
        self.insts.push(inst);
        self.numbers.push(inst);
    }

    /// Like the others, gives the length of the record if it takes it.
    #[inline(always)]
    fn take_binary(&mut self, processor: Processor, word: u64, flags_width: u32) -> Option<u32> {
        let ([left, right], len) = split_vbr6(processor, word);
        let (left, right) = (len <= ROOM - 12).then(|| self.defined(left).zip(self.defined(right)))??;
        let (ty, rest) = (self.body.ty(left), word >> len);
        ty.scalar()?;
        self.add_numbered(binary_row(ty, ty.is_float(), rest & 15, rest >> 4 & low_bits(flags_width))?, [left, right]);
        Some(len + 4 + flags_width)
    }

    #[inline(always)]
    fn take_extraction(&mut self, processor: Processor, word: u64) -> Option<u32> {
        let ([whole, index], len) = split_vbr6(processor, word);
        let whole = (len <= ROOM - 12).then(|| self.defined(whole))??;
        let ty = self.file.module.types.member_at(self.body.ty(whole), &[index as u32])?;
        let row = Row::new(Op::ExtractValue, ty).with(self.body.add_path(&[index as u32]));
        self.add_numbered(row, [whole]);
        Some(12 + len)
    }

    #[inline(always)]
    fn take_load(&mut self, processor: Processor, word: u64, type_width: u32) -> Option<u32> {
        let ([pointer], len) = split_vbr6(processor, word);
        let pointer = (len <= ROOM - 25).then(|| self.defined(pointer))??;
        let (ty, access) = (word >> len & low_bits(type_width), word >> (len + type_width) & 31);
        // The alignment takes one chunk, and the load is not volatile.
        let ty = self.file.types.get(ty as usize).filter(|&&ty| ty != TypeId::VOID && access < 8)?;
        self.add_numbered(Row::new(Op::Load, *ty).with(Access::plain(Align(access as u8))), [pointer]);
        Some(len + type_width + 5)
    }

    #[inline(always)]
    fn take_cast(&mut self, processor: Processor, word: u64, type_width: u32) -> Option<u32> {
        let ([source], len) = split_vbr6(processor, word);
        let source = (len <= ROOM - 24).then(|| self.defined(source))??;
        let (ty, code) = (word >> len & low_bits(type_width), word >> (len + type_width) & 15);
        let ty = self.file.types.get(ty as usize).filter(|&&ty| ty != TypeId::VOID)?;
        self.add_numbered(Row::new(*CASTS.get(code as usize)?, *ty), [source]);
        Some(len + type_width + 4)
    }

    #[inline(always)]
    fn take_operation(
        &mut self,
        processor: Processor,
        word: u64,
        mut cursor: Cursor<'_>,
        buffer: &mut CallFields,
    ) -> Option<u32> {
        let (start, count) = (cursor.position, (word >> 12 & 31).checked_sub(2)? as usize);
        let attributes = self.file.attribute_list(word >> 18 & 31).ok().filter(|_| self.file.module.is_dxil())?;
        cursor.position += CALL_HEAD_BITS as usize;
        cursor.vbr6_run(processor, buffer, count);
        let call = match buffer[..count] {
            [ty, ref fields @ ..] if ty < self.file.types.len() as u64 && !cursor.is_past_end() => {
                self.read_dx_call(Fields(fields), attributes)
            }
            _ => None,
        };
        let call = call?;
        self.insts.push(call);
        if self.body.ty(call) != TypeId::VOID {
            self.numbers.push(call);
        }
        Some((cursor.position - start) as u32)
    }
}
