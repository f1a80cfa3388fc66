//! Removes the names that reflection reads from a DXIL module. Mesa and DXC's `-Qkeep_reflect_in_dxil` leave them
//! there.
//!
//! A shader loses the names of its resources and the annotations of its structs. A library is linked by the first and
//! laid out by the second, so it loses only the names of fields.

use crate::dxil::Description;
use crate::ir::{IdSet, MdId, Module, Node};

pub(super) const ANNOTATIONS: &str = "dx.typeAnnotations";
/// The first item of the list that annotates structs.
const STRUCT_LIST: u64 = 0;
/// In a field's list of tags and values, the tag of its name.
const FIELD_NAME: u64 = 6;
/// Where in a resource's tuple its name is.
const RESOURCE_NAME: usize = 2;

pub(super) fn is_in(module: &Module<'_>) -> bool {
    module.is_dxil() && (field_names(module).next().is_some() || resource_names(module).next().is_some())
}

pub(super) fn remove(module: &mut Module<'_>) {
    if !module.is_dxil() {
        return;
    }
    let (arena, empty) = (module.arena, module.metadata.nodes.push(Node::String(b"")));
    for (tuple, position) in arena.collect(field_names(module).chain(resource_names(module))) {
        if let Node::Tuple { items, .. } = &mut module.metadata[tuple] {
            let new = arena.collect(items.iter().copied()).leak();
            new[position] = empty;
            *items = new;
        }
    }
    if !is_library(module) {
        let lists = module.metadata.named(ANNOTATIONS).iter().copied();
        match &arena.collect(lists.filter(|&list| !is_struct_list(module, list)))[..] {
            [] => module.metadata.named.retain(|named| named.name != ANNOTATIONS.as_bytes()),
            kept => module.metadata.set_named(ANNOTATIONS, kept),
        }
    }
}

fn is_library(module: &Module<'_>) -> bool {
    Description::of(module).is_some_and(|description| description.is_library())
}

fn is_struct_list(module: &Module<'_>, list: MdId) -> bool {
    module.metadata.items(list).first().and_then(|&tag| module.metadata_bits(tag)) == Some(STRUCT_LIST)
}

/// The tuple and the position of each field name that is not empty.
fn field_names(module: &Module<'_>) -> impl Iterator<Item = (MdId, usize)> {
    let lists = module.metadata.named(ANNOTATIONS).iter().copied().filter(|&list| is_struct_list(module, list));
    members(module, members(module, lists)).filter_map(|field| {
        let tags = module.metadata.items(field).iter().step_by(2);
        let position = 2 * tags.map(|&tag| module.metadata_bits(tag)).position(|tag| tag == Some(FIELD_NAME))? + 1;
        name_at(module, field, position)
    })
}

/// The same for the resources of a shader.
fn resource_names(module: &Module<'_>) -> impl Iterator<Item = (MdId, usize)> {
    let root = if is_library(module) { &[] } else { module.metadata.named("dx.resources") };
    members(module, members(module, root.iter().copied())).filter_map(|it| name_at(module, it, RESOURCE_NAME))
}

/// The members of some tuples. One that several of them share comes once, which keeps the walk linear.
fn members(module: &Module<'_>, tuples: impl Iterator<Item = MdId>) -> impl Iterator<Item = MdId> {
    let mut seen = IdSet::new(module.arena, module.metadata.nodes.len());
    let items = tuples.flat_map(|tuple| module.metadata.items(tuple)).filter_map(|item| item.some());
    items.filter(move |&item| seen.insert(item))
}

fn name_at(module: &Module<'_>, tuple: MdId, position: usize) -> Option<(MdId, usize)> {
    let name = module.metadata.string(*module.metadata.items(tuple).get(position)?)?;
    (!name.is_empty()).then_some((tuple, position))
}
