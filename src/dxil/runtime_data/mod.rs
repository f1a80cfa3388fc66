//! Keeps a library's `RDAT` part true to its code.
//!
//! The validator builds the part anew and compares bytes. Strings and arrays are pooled in the order of their first
//! use, so one shorter list moves all that follows. Hence the whole part is built again in the validator's order:
//! what follows from the code is worked out, and the rest is carried over from the old part.

mod tables;

use std::cell::LazyCell;

use tables::{Builder, NULL, Reader, Section, numbers};

use super::survey::groupshared_bytes;
use super::{ShaderFlags, Stage, Survey};
use crate::arena::{Arena, List};
use crate::ir::{GlobalId, Layout, Linkage, Module};
use crate::{Error, Result};

/// The fields of a function's record that are used here.
mod function {
    pub const NAME: usize = 0;
    pub const RESOURCES: usize = 2;
    pub const DEPENDENCIES: usize = 3;
    pub const STAGE: usize = 4;
    pub const FEATURES: usize = 7;
    pub const STAGES: usize = 9;
    pub const TARGET: usize = 10;
    pub const NODE: usize = 12;
}

/// The field of a node's record that totals its groupshared memory.
const NODE_GROUPSHARED: usize = 1;

/// What a field refers to.
#[derive(Clone, Copy)]
enum Link {
    String,
    Strings,
    Numbers,
    Record(Section),
    Records(Section),
}

/// The fields of a record that refer to something, in the order that the validator adds what they refer to.
/// Some records open with a `kind` that says what the rest means. No table leads back to itself.
fn links(table: Section, kind: u32) -> &'static [(usize, Link)] {
    use {Link::*, Section::*};
    match (table, kind) {
        (Resources, _) => &[(6, String)],
        (Functions, _) => &[(0, String), (1, String)],
        (Subobjects, 8) => &[(1, String), (2, String), (3, Link::Strings)],
        (Subobjects, 11) => &[(1, String), (3, String), (4, String), (5, String)],
        (Subobjects, _) => &[(1, String)],
        (Nodes, _) => &[(2, Records(NodeAttributes)), (4, Records(NodeIos)), (3, Records(NodeIos))],
        (NodeIos, _) => &[(1, Records(NodeIoAttributes))],
        (NodeAttributes, 1 | 3) | (NodeIoAttributes, 1) => &[(1, Record(NodeIds))],
        (NodeAttributes, 2 | 4 | 7) => &[(1, Numbers)],
        (NodeIds, _) => &[(0, String)],
        _ => &[],
    }
}

/// The part for the code of `module`, whose part was `old`.
pub(super) fn rebuild<'a>(module: &Module<'a>, survey: &Survey<'a>, old: &'a [u8]) -> Result<&'a [u8]> {
    let rebuilt = || {
        // Records may share arrays, and each use is copied. In a valid part that adds little, as they are short.
        let budget = 64 * old.len();
        let old = Reader::new(old)?;
        let mut copier = Copier { arena: module.arena, new: Builder::new(module.arena, &old), old, budget };
        copier.copy_table(Section::Resources)?;
        copier.add_functions(module, survey)?;
        copier.copy_table(Section::Subobjects)?;
        Some(copier.new.finish())
    };
    rebuilt().ok_or_else(|| Error::unsupported("function records (RDAT) that cannot be rebuilt"))
}

struct Copier<'a> {
    arena: &'a Arena,
    old: Reader<'a>,
    new: Builder<'a>,
    /// How many more words and characters may be copied. Records that share much could otherwise take very long.
    budget: usize,
}

impl<'a> Copier<'a> {
    fn add_functions(&mut self, module: &Module<'a>, survey: &Survey<'a>) -> Option<()> {
        let description = survey.description?;
        let positions = description.resources.table_positions(module);
        let is_import = |&id: &GlobalId| {
            let global = &module.globals[id];
            let is_built_in = global.name.starts_with(b"dx.op.") || global.name.starts_with(b"llvm.");
            global.is_declared_function() && global.linkage == Linkage::EXTERNAL && !is_built_in
        };
        survey
            .used_globals(module)
            .iter()
            .filter(is_import)
            .for_each(|id| _ = self.new.string(module.globals[id].name));

        let is_old_validator = ((1, 5)..(1, 8)).contains(&description.validator);
        let shared_flags = ShaderFlags::RAYTRACING_1_1.when(is_old_validator && self.has_tier_1_1_subobject());
        let layout = LazyCell::new(|| Layout::of(module));
        let mut old_records = self.old.records(Section::Functions);
        for ((body, usage), required) in module.bodies.iter().zip(survey.usages).zip(survey.requirements(module)) {
            let old = old_records.next().filter(|record| record.len() > function::TARGET)?;
            if self.old.string(u32::from_le_bytes(old[function::NAME]))? != module.globals[body.function].name {
                return None;
            }
            let mut fields = self.relinked(Section::Functions, old)?;
            let mut resources = self.arena.collect(usage.globals.iter().filter_map(|&global| positions[global]));
            let mut imports = self.arena.collect(usage.globals.iter().copied().filter(is_import));
            resources.sort_unstable();
            imports.sort_unstable();
            let imports = self.arena.collect(imports.iter().map(|&id| self.new.string(module.globals[id].name)));
            for (field, list) in [(function::RESOURCES, resources), (function::DEPENDENCIES, imports)] {
                fields[field] = if list.is_empty() { NULL } else { self.new.array(&list) };
            }
            let features = (required.flags | shared_flags).features();
            fields[function::FEATURES..][..2].copy_from_slice(&[features as u32, (features >> 32) as u32]);
            fields[function::STAGES] = required.stages.bits().into();
            fields[function::TARGET] = fields[function::STAGE] << 16 | 6 << 4 | u32::from(required.model);
            if fields[function::STAGE] == Stage::Node as u32 {
                let old_node = self.old.records(Section::Nodes).nth(*fields.get(function::NODE)? as usize)?;
                let mut node = self.relinked(Section::Nodes, old_node)?;
                let reached = survey.reachable(module, std::iter::once(body.function));
                node[NODE_GROUPSHARED] = groupshared_bytes(module, &layout, reached.into_iter());
                fields[function::NODE] = self.new.record(Section::Nodes, &node);
            }
            self.new.record(Section::Functions, &fields);
        }
        old_records.next().is_none().then_some(())
    }

    /// Whether a subobject is a second-version pipeline configuration, or lets state objects be added to.
    fn has_tier_1_1_subobject(&self) -> bool {
        self.old.records(Section::Subobjects).any(|record| {
            let field = |index| numbers(record).nth(index).unwrap_or(0);
            field(0) == 12 || field(0) == 0 && field(2) & 4 != 0
        })
    }

    fn copy_table(&mut self, table: Section) -> Option<()> {
        self.old.records(table).try_for_each(|record| self.copy_record(table, record).map(drop))
    }

    fn copy_record(&mut self, table: Section, record: &[[u8; 4]]) -> Option<u32> {
        let fields = self.relinked(table, record)?;
        Some(self.new.record(table, &fields))
    }

    /// The fields of an old record, with all that they refer to copied to the new part.
    fn relinked(&mut self, table: Section, record: &[[u8; 4]]) -> Option<List<'a, u32>> {
        self.spend(record.len())?;
        let mut fields = self.arena.collect(numbers(record));
        for &(field, link) in links(table, fields[0]) {
            fields[field] = self.follow(link, *fields.get(field)?)?;
        }
        Some(fields)
    }

    /// Copies what `reference` leads to, and gives the reference to the copy.
    fn follow(&mut self, link: Link, reference: u32) -> Option<u32> {
        let item_link = match link {
            _ if reference == NULL => return Some(NULL),
            Link::String => {
                let text = self.old.string(reference)?;
                self.spend(text.len())?;
                return Some(self.new.string(text));
            }
            Link::Record(table) => return self.copy_record(table, self.old.records(table).nth(reference as usize)?),
            Link::Numbers => None,
            Link::Strings => Some(Link::String),
            Link::Records(table) => Some(Link::Record(table)),
        };
        let mut items = self.arena.collect(self.old.array(reference)?);
        self.spend(items.len())?;
        if let Some(link) = item_link {
            items.iter_mut().try_for_each(|item| self.follow(link, *item).map(|copy| *item = copy))?;
        }
        Some(self.new.array(&items))
    }

    fn spend(&mut self, amount: usize) -> Option<()> {
        self.budget.checked_sub(amount).map(|left| self.budget = left)
    }
}
