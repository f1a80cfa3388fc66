//! Reads what a function has of metadata: its own nodes, wrapped values, locations and debug records.

use super::function::FunctionReader;
use super::{Fields, malformed, missing};
use crate::error::{Error, Result};
use crate::formats::bitcode::codes::{debug_record_order, inst, metadata};
use crate::formats::bitstream::{BlockInfo, Record, SubBlock};
use crate::formats::limits;
use crate::ir::{Detail, Location, MdId, Node, Op, Row, TypeId, Value};

impl<'a> FunctionReader<'_, 'a> {
    /// The function's nodes join the module's. Its wrapped values become rows, and each holds a node's place.
    pub(super) fn read_metadata(&mut self, block: &SubBlock<'a>, info: &BlockInfo<'a>) -> Result<()> {
        let first = self.file.module.metadata.nodes.len();
        block.read_records(info, |record| {
            let wrapper = match (record.code, record.fields) {
                (metadata::VALUE, &[ty, number]) if number >= self.file.values.len() as u64 => {
                    let value = self.absolute(number as u32, self.file.ty(ty)?);
                    self.body.add(Row::new(Op::MetadataValue, TypeId::METADATA), &[value])
                }
                (metadata::ARGUMENT_LIST, numbers) => self.read_argument_list(numbers)?,
                _ => return self.file.read_node(record),
            };
            let place = self.file.module.metadata.nodes.push(Node::Tuple { items: &[], is_distinct: false });
            self.wrappers.resize(place.0 as usize - self.file.first_local_node, Value::NONE);
            self.wrappers.push(wrapper);
            limits::NODES.check(self.file.module.metadata.nodes.len())
        })?;
        self.file.check_nodes(first)
    }

    fn read_argument_list(&mut self, numbers: &[u64]) -> Result<Value> {
        self.operands.clear();
        for &number in numbers {
            let (operand, module) = (self.metadata_operand(number)?, &self.file.module);
            let constant = self.body.as_metadata(operand).and_then(|node| module.metadata.constant(node));
            self.operands.push(match constant {
                Some(constant) => self.body.import(&module.constants, constant),
                None if self.body.op(operand) == Op::MetadataValue => self.body.operand(operand, 0),
                None => return Err(malformed("a list of values")),
            });
        }
        Ok(self.body.add(Row::new(Op::MetadataList, TypeId::METADATA), &self.operands))
    }

    /// The metadata with this number, as an operand.
    pub(super) fn metadata_operand(&mut self, number: u64) -> Result<Value> {
        let node = self.file.metadata(number)?;
        let position = (node.0 as usize).checked_sub(self.file.first_local_node);
        let wrapper = position.and_then(|position| self.wrappers.get(position)?.some());
        Ok(wrapper.unwrap_or_else(|| self.body.metadata(node)))
    }

    pub(super) fn read_location(&mut self, record: Record<'_, 'a>) -> Result<()> {
        if record.code == inst::LOCATION {
            let mut fields = Fields::of(record);
            let [line, column, scope, inlined_at] = fields.take()?;
            let [is_implicit, atom_group, atom_rank] = std::array::from_fn(|_| fields.optional());
            let optional = |number: u64| number.checked_sub(1).map(|number| self.file.metadata(number)).transpose();
            let inlined_at = optional(inlined_at)?.unwrap_or(MdId::NONE);
            self.location = optional(scope)?.map(|scope| Location {
                line: line as u32,
                column: column as u32,
                scope,
                inlined_at,
                is_implicit: is_implicit != 0,
                atom_group,
                atom_rank: atom_rank as u8,
            });
        }
        let inst = self.last_instruction()?;
        self.body.notes_mut(inst).location = self.location;
        Ok(())
    }

    /// A record follows its instruction in the file, and stands before it in the IR.
    pub(super) fn read_debug_record(&mut self, record: Record<'_, 'a>) -> Result<()> {
        if self.file.module.is_dxil() {
            return Err(missing("instruction", record.code.into()));
        }
        let is_simple = record.code == inst::SIMPLE_DEBUG_VALUE;
        let code = if is_simple { inst::DEBUG_VALUE } else { record.code };
        let (mut fields, order) = (Fields::of(record), debug_record_order(code));
        let mut operands = [Value::NONE; 7];
        for &position in order {
            operands[position] = if is_simple && position == 0 {
                let value = self.typed_operand(&mut fields)?;
                self.body.add(Row::new(Op::MetadataValue, TypeId::METADATA), &[value])
            } else {
                self.metadata_operand(fields.next()?)?
            };
        }
        let row = Row::new(Op::DebugRecord, TypeId::VOID).with(Detail(code.into()));
        self.debug_records.push((self.last_instruction()?, row, operands, order.len()));
        limits::VALUES.check(self.earlier_values + self.body.count() + self.debug_records.len())
    }

    fn last_instruction(&self) -> Result<Value> {
        self.insts.last().copied().ok_or_else(|| Error::damaged("debug info follows no instruction"))
    }
}
