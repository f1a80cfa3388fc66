//! Rows for the body of a function.

use super::items::{Item, Record, records};
use super::{Converter, Indexed, Thing, Value, class};
use crate::formats::bitcode::codes::{block, decode_signed, inst, symbol, ty};
use crate::formats::bitstream::SubBlock;
use crate::pack::template::{Encoding, Field, Form, Kind, Register};
use crate::pack::write::front::builder::Draft;

/// Tells the keys of blocks that are yet to come from those of values.
const BLOCK_KEY: u64 = 1 << 63;

/// What a field of an instruction holds.
#[derive(Clone, Copy, PartialEq)]
enum Operand {
    Literal,
    Type,
    /// A value, counted back.
    Value,
    /// The same, followed by its type if it comes later.
    Typed,
    /// The same, for an operand that is the instruction's first though the record has it last.
    First,
    /// A value, counted back with a sign.
    Signed,
    Absolute,
    Block,
    Attributes,
    /// One more than the number of a node.
    Node,
    /// An argument of a call, which may be metadata.
    Argument,
}

/// The first operands of a record, and those that repeat after them.
fn operands_of(code: u32) -> (&'static [Operand], &'static [Operand]) {
    use Operand::*;
    let first: &[_] = match code {
        inst::GEP => return (&[Literal, Type], &[Typed]),
        inst::PHI => return (&[Type], &[Signed, Block]),
        inst::SWITCH => return (&[Type, Value, Block], &[Absolute, Block]),
        inst::CALL => return (&[Attributes, Literal, Type, Typed], &[Argument]),
        inst::BINARY | inst::COMPARE | inst::OLD_ATOMIC_RMW => &[Typed, Value],
        inst::CAST | inst::LOAD | inst::ATOMIC_LOAD => &[Typed, Type],
        inst::SELECT => &[Typed, Value, First],
        inst::STORE | inst::ATOMIC_STORE => &[Typed, First],
        inst::EXTRACT_ELEMENT | inst::INSERT_VALUE => &[Typed, Typed],
        inst::INSERT_ELEMENT => &[Typed, Value, Typed],
        inst::SHUFFLE_VECTOR => &[Typed, Value, Value],
        inst::CMPXCHG => &[Typed, Typed, Value],
        inst::RET | inst::EXTRACT_VALUE => &[Typed],
        inst::BR => &[Block, Block, Value],
        inst::ALLOCA => &[Type, Type, Absolute],
        inst::LOCATION => &[Literal, Literal, Node, Node],
        _ => &[],
    };
    (first, &[Literal])
}

/// What the operands of an instruction say of its result.
#[derive(Default)]
struct Clues {
    first_value: Option<Value>,
    /// The last type that the record states as an operand of its own.
    ty: Option<u64>,
}

impl<'a> Converter<'a, '_> {
    pub fn function(&mut self, block: &SubBlock<'a>, outer_id_width: u32, ty: u64) -> Option<()> {
        let (items, value_count, node_count) = (self.read(block)?, self.values.len(), self.metadata.len());
        self.begin_block(Kind::Function, block, outer_id_width);
        for parameter in self.signature(ty)?.get(1..)?.to_vec() {
            let class = self.type_facts(parameter)?.class;
            let thing = Thing::Row(self.builder.plain_row(Kind::Argument, class, &[]));
            self.values.push(Value { thing, ty: Some(parameter), class });
        }
        let attached = items.iter().find_map(|item| match item {
            Item::Block(inner) if inner.id == block::ATTACHMENTS => Some(self.read(inner)),
            _ => None,
        });
        let attached = attached.unwrap_or(Some(Vec::new()))?;
        // Those of the function itself have pairs only, and no number of an instruction before them.
        let mut attachments = records(&attached).filter(|record| record.values.len() % 2 == 1).peekable();
        let (mut labels, mut is_in_block, mut count, mut draft) = (Vec::new(), false, 0, Draft::default());
        for item in &items {
            let record = match item {
                Item::Record(record) => record,
                Item::Block(inner) => {
                    self.inner_block(inner, block.id_width(), &labels)?;
                    continue;
                }
                Item::Abbreviation(..) => {
                    self.plain(item)?;
                    continue;
                }
            };
            if matches!(record.code, inst::BLOCK_COUNT | inst::LOCATION | inst::SAME_LOCATION) {
                self.operands(record, &mut draft, &labels);
                self.builder.finish_row(Kind::Record, 0, &mut draft);
                continue;
            }
            if !is_in_block {
                labels.push(self.builder.plain_row(Kind::Label, class::LABEL, &[]));
                self.forwards.resolve(self.builder, BLOCK_KEY | (labels.len() as u64 - 1));
            }
            is_in_block = !matches!(record.code, inst::RET | inst::BR | inst::SWITCH | inst::UNREACHABLE);
            self.instruction(record, &mut draft, &labels);
            if let Some(attachment) = attachments.next_if(|attachment| attachment.values[0] == count) {
                self.attachment(attachment, Kind::Attachment);
            }
            count += 1;
            self.builder.is_within_limits().then_some(())?;
        }
        self.end_block(block);
        for value in self.values.drain(value_count..) {
            if let Thing::Template(constant) = value.thing {
                self.distinct.forget(constant);
            }
        }
        self.metadata.truncate(node_count);
        Some(())
    }

    /// The result and the parameters of a function's type, or of a pointer to one.
    fn signature(&self, ty: u64) -> Option<&[u64]> {
        let facts = self.type_facts(ty)?;
        let facts = if facts.code == ty::POINTER { self.type_facts(*facts.members.first()?)? } else { facts };
        (facts.code == ty::FUNCTION).then_some(&facts.members)
    }

    fn inner_block(&mut self, block: &SubBlock<'a>, outer_id_width: u32, labels: &[usize]) -> Option<()> {
        self.begin_block(Kind::BeginBlock, block, outer_id_width);
        match block.id {
            block::CONSTANTS => {
                let (items, first) = (self.read(block)?, self.values.len());
                self.define_constants(&items)?;
                self.constant_table(&items, first, self.order.functions_are_sorted)?;
            }
            block::ATTACHMENTS => {
                let items = self.read(block)?;
                records(&items)
                    .filter(|record| record.values.len() % 2 == 0)
                    .for_each(|own| self.attachment(own, Kind::Record));
                self.table(&items, Kind::Attachments, Kind::Attachment)?;
            }
            block::SYMBOLS => self.names(&self.read(block)?, labels)?,
            block::METADATA => self.metadata_block(block)?,
            _ => {
                self.opaque_block(block);
                return Some(());
            }
        }
        self.end_block(block);
        Some(())
    }

    /// Appends a symbol table, entry by entry.
    pub fn names(&mut self, items: &[Item], labels: &[usize]) -> Option<()> {
        let mut draft = Draft::default();
        for item in items {
            let Item::Record(record) = item else {
                self.plain(item)?;
                continue;
            };
            record.draft(&mut draft, |draft, index, value, encoding| {
                let thing = match (record.code, index) {
                    (symbol::VALUE, 0) => self.value(value)?.thing,
                    (symbol::BLOCK, 0) => Thing::Row(*labels.get(usize::try_from(value).ok()?)?),
                    _ => return None,
                };
                self.refer(draft, thing, Form::Plain, encoding, Indexed::Others)
            });
            self.builder.finish_row(Kind::Record, 0, &mut draft);
        }
        Some(())
    }

    /// Appends pairs of a kind of metadata and a node, which the number of an instruction may precede.
    fn attachment(&mut self, record: &Record, kind: Kind) {
        let mut draft = Draft::default();
        record.draft(&mut draft, |draft, index, value, encoding| match (record.values.len() - index) % 2 {
            0 => None,
            _ if index == 0 => {
                draft.fields.push(Field::register(Register::Subject, Form::Plain, encoding));
                Some(())
            }
            _ => self.refer_to_node(draft, value, Form::Plain, encoding),
        });
        self.builder.finish_row(kind, 0, &mut draft);
    }

    fn instruction(&mut self, record: &Record, draft: &mut Draft, labels: &[usize]) {
        let clues = self.operands(record, draft, labels);
        let Some((ty, class)) = self.result(record, &clues) else {
            self.builder.finish_row(Kind::Effect, 0, draft);
            return;
        };
        let thing = Thing::Row(self.builder.finish_row(Kind::Value, class, draft));
        self.forwards.resolve(self.builder, self.values.len() as u64);
        self.values.push(Value { thing, ty, class });
    }

    /// The type of an instruction's result as far as it is known, and its class. Nothing, if it has no result.
    fn result(&self, record: &Record, clues: &Clues) -> Option<(Option<u64>, u8)> {
        let member = |at: u64| {
            let members = &self.type_facts(clues.first_value?.ty?)?.members;
            members.get(usize::try_from(at).ok()?).or(members.first()).copied()
        };
        let ty = match record.code {
            inst::RET
            | inst::BR
            | inst::SWITCH
            | inst::UNREACHABLE
            | inst::STORE
            | inst::ATOMIC_STORE
            | inst::FENCE => return None,
            inst::COMPARE => return Some((None, class::BOOL)),
            inst::GEP | inst::ALLOCA => return Some((None, class::POINTER)),
            inst::OLD_ATOMIC_RMW => return Some((None, class::INT)),
            inst::CMPXCHG => None,
            inst::CAST | inst::LOAD | inst::ATOMIC_LOAD | inst::PHI => clues.ty,
            inst::CALL => clues.ty.and_then(|ty| self.signature(ty)?.first().copied()),
            inst::EXTRACT_VALUE => record.values.last().and_then(|&at| member(at)),
            inst::EXTRACT_ELEMENT => member(0),
            _ => return Some(clues.first_value.map_or((None, class::OTHER), |value| (value.ty, value.class))),
        };
        match ty.and_then(|ty| self.type_facts(ty)) {
            Some(facts) if facts.code == ty::VOID => None,
            facts => Some((ty, facts.map_or(class::OTHER, |facts| facts.class))),
        }
    }

    /// Appends a field for value number `number`, which may come later.
    pub fn refer_to_value(&mut self, draft: &mut Draft, number: u64, form: Form, encoding: Encoding) -> Option<()> {
        let thing = match self.value(number) {
            Some(value) => value.thing,
            None if self.is_in_code => Thing::Row(self.forwards.row(self.builder, number, class::FORWARD_VALUE)),
            None => return None,
        };
        self.refer(draft, thing, form, encoding, Indexed::Values)
    }

    fn operands(&mut self, record: &Record, draft: &mut Draft, labels: &[usize]) -> Clues {
        let (first, repeated) = operands_of(record.code);
        let mut operands = first.iter().chain(repeated.iter().cycle()).copied().enumerate();
        let (next, mut clues, mut type_follows) = (self.values.len() as u64, Clues::default(), false);
        record.draft(draft, |draft, _, value, encoding| {
            if std::mem::take(&mut type_follows) {
                return self.refer_to_type(draft, value, encoding);
            }
            let ((position, operand), counted_back) = (operands.next()?, u64::from(next.wrapping_sub(value) as u32));
            let (number, form) = match operand {
                Operand::Literal => {
                    let count = Field::register(Register::BlockCount, Form::Plain, encoding);
                    return (record.code == inst::BLOCK_COUNT).then(|| draft.fields.push(count));
                }
                Operand::Type => {
                    clues.ty = Some(value);
                    return self.refer_to_type(draft, value, encoding);
                }
                Operand::Block => return self.refer_to_block(draft, value, encoding, labels),
                Operand::Attributes => return self.refer_to_attributes(draft, value, encoding),
                Operand::Node => return self.refer_to_node(draft, value, Form::PlusOne, encoding),
                Operand::Argument if self.is_metadata_parameter(clues.ty, position - first.len()) => {
                    return self.refer_to_node(draft, counted_back, Form::Relative, encoding);
                }
                Operand::Value | Operand::Typed | Operand::Argument => (counted_back, Form::Relative),
                Operand::First => (counted_back, Form::RelativeFirst),
                Operand::Signed => (next.checked_add_signed(decode_signed(value).checked_neg()?)?, Form::Signed),
                Operand::Absolute => (value, Form::Plain),
            };
            type_follows = matches!(operand, Operand::Typed | Operand::First) && number >= next;
            clues.first_value = clues.first_value.or(self.value(number));
            self.refer_to_value(draft, number, form, encoding)
        });
        clues
    }

    fn is_metadata_parameter(&self, function: Option<u64>, index: usize) -> bool {
        let parameter = function.and_then(|ty| self.type_facts(*self.signature(ty)?.get(1 + index)?));
        parameter.is_some_and(|facts| facts.code == ty::METADATA)
    }

    fn refer_to_block(&mut self, draft: &mut Draft, number: u64, encoding: Encoding, labels: &[usize]) -> Option<()> {
        let row = match labels.get(usize::try_from(number).ok()?) {
            Some(&label) => label,
            None if number == labels.len() as u64 => {
                draft.fields.push(Field::register(Register::NextBlock, Form::Plain, encoding));
                return Some(());
            }
            None => self.forwards.row(self.builder, BLOCK_KEY | number, class::FORWARD_LABEL),
        };
        self.refer(draft, Thing::Row(row), Form::Plain, encoding, Indexed::Others)
    }
}
