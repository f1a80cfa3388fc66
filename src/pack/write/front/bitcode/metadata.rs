//! Rows and templates for metadata.
//!
//! Most nodes become templates. A list of nodes, such as a shader's resources, is a row with a slot for each: lists
//! differ between permutations by an element or two, which rows say cheaply, while a template would be a new one. So is
//! a node that refers to such a row, or to a later node.

use super::items::{Item, Record};
use super::{Converter, Indexed, Thing, class};
use crate::formats::bitcode::codes::metadata;
use crate::formats::bitstream::SubBlock;
use crate::formats::debug_info;
use crate::ir::{self, Dialect, MdId};
use crate::pack::template::{Encoding, Form, Kind};
use crate::pack::write::front::builder::Draft;

/// A node that is higher than this is a row.
const MAX_TEMPLATE_HEIGHT: u8 = 12;
/// Tells the keys of nodes that are yet to come from those of values and blocks.
const NODE_KEY: u64 = 1 << 62;

impl<'a> Converter<'a, '_> {
    pub fn metadata_block(&mut self, block: &SubBlock<'a>) -> Option<()> {
        let mut has_table = false;
        for item in &self.read(block)? {
            match item {
                Item::Record(record) if record.code == metadata::NAMED_NODE => {
                    let mut draft = Draft::default();
                    record.draft(&mut draft, |draft, _, value, encoding| {
                        self.refer_to_node(draft, value, Form::Plain, encoding)
                    });
                    self.row(Kind::Record, 0, &mut draft)?;
                }
                Item::Record(record) if !matches!(record.code, metadata::NAME | metadata::KIND) => {
                    if !std::mem::replace(&mut has_table, true) {
                        self.builder.command(Kind::Definitions, Kind::Metadata as u64);
                    }
                    self.node(record)?;
                }
                _ => self.plain(item)?,
            }
        }
        Some(())
    }

    /// Appends a field for the node that `value` means in `form`.
    pub fn refer_to_node(&mut self, draft: &mut Draft, value: u64, form: Form, encoding: Encoding) -> Option<()> {
        let number = value.checked_sub(u64::from(form == Form::PlusOne))?;
        self.refer(draft, *self.metadata.get(usize::try_from(number).ok()?)?, form, encoding, Indexed::Others)
    }

    /// For each value of a node's record, how it refers to another node, if it does.
    fn references(&self, record: &Record) -> Vec<Option<Form>> {
        let form = |(&value, field): (&u64, &ir::Field)| match *field {
            ir::Field::Reference(id) if id != MdId::NONE => {
                Some(if u64::from(id.0) == value { Form::Plain } else { Form::PlusOne })
            }
            _ => None,
        };
        match record.code {
            metadata::STRING | metadata::VALUE => Vec::new(),
            metadata::NODE | metadata::DISTINCT_NODE => {
                record.values.iter().map(|&value| (value > 0).then_some(Form::PlusOne)).collect()
            }
            code => debug_info::decode(Dialect::Dxil, code, record.values, |number| MdId(number as u32), self.arena)
                .map_or(Vec::new(), |fields| record.values.iter().zip(fields).map(form).collect()),
        }
    }

    fn node(&mut self, record: &Record) -> Option<()> {
        let references = self.references(record);
        let operand = |index: usize| {
            references.get(index)?.map(|form| (record.values[index] - u64::from(form == Form::PlusOne), form))
        };
        let is_node = |(number, _): (u64, Form)| match self.metadata.get(number as usize) {
            Some(&Thing::Template(template)) => self.builder.table().get(template).class == class::NODE,
            _ => true,
        };
        let is_list =
            record.code == metadata::NODE && !self.is_in_code && (0..references.len()).filter_map(operand).all(is_node);

        let (mut draft, mut is_planned) = (Draft::default(), true);
        record.draft(&mut draft, |draft, index, value, encoding| {
            let (number, form) = match (record.code, index) {
                (metadata::VALUE, 0) => return self.refer_to_type(draft, value, encoding),
                (metadata::VALUE, 1) => return self.refer_to_value(draft, value, Form::Plain, encoding),
                _ => operand(index)?,
            };
            let thing = match self.metadata.get(usize::try_from(number).ok()?) {
                None => Thing::Row(self.forwards.row(self.builder, NODE_KEY | number, class::FORWARD_NODE)),
                Some(&Thing::Template(template))
                    if is_list || self.builder.table().get(template).height > MAX_TEMPLATE_HEIGHT =>
                {
                    let row = self
                        .planner
                        .rows
                        .get(&template)
                        .copied()
                        .or_else(|| self.planner.row(self.builder, template, &[]));
                    is_planned &= row.is_some();
                    Thing::Row(row?)
                }
                Some(&thing) => thing,
            };
            self.refer(draft, thing, form, encoding, Indexed::Others)
        });
        is_planned.then_some(())?;

        let class =
            if matches!(record.code, metadata::STRING | metadata::VALUE) && !self.is_in_code { 0 } else { class::NODE };
        let key = NODE_KEY | self.metadata.len() as u64;
        if draft.targets.is_empty() {
            let template = self.distinct.intern(self.builder, Kind::Metadata, class, &draft.fields);
            self.planner.expect(Kind::Metadata, Some(template));
            self.metadata.push(Thing::Template(template));
            if self.is_in_code {
                self.builder.row(template, &[]);
            } else if self.forwards.is_waiting(key) {
                self.planner.row(self.builder, template, &[])?;
            }
        } else {
            self.planner.expect(Kind::Metadata, None);
            let row = self.row(Kind::Metadata, class, &mut draft)?;
            self.metadata.push(Thing::Row(row));
        }
        self.forwards.resolve(self.builder, key);
        Some(())
    }
}
