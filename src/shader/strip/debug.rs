//! Removes a module's debug info, sources and compiler arguments.
//!
//! Writers keep only the metadata that can be reached, so it is enough to cut every way to a debug node.

use super::edit_notes;
use crate::ir::{Attachment, GlobalKind, Groups, IdSet, MdId, Metadata, Module, Node};

/// How the names of the metadata that goes start.
pub(super) const NAMED: [&str; 4] = ["llvm.dbg.cu", "dx.source.", "dx.binding.table", "llvm.commandline"];

/// The module flags that only say how debug info is encoded.
const FLAGS: [&[u8]; 3] = [b"Dwarf Version", b"Debug Info Version", b"CodeView"];

pub(super) fn is_in(module: &Module<'_>) -> bool {
    module.metadata.named.iter().any(|named| is_debug_name(named.name) && !named.items.is_empty())
}

fn is_debug_name(name: &[u8]) -> bool {
    NAMED.iter().any(|start| name.starts_with(start.as_bytes()))
}

pub(super) fn remove<'a>(module: &mut Module<'a>) {
    let arena = module.arena;
    for index in 0..module.bodies.len() {
        let body = &module.bodies[index];
        let calls = arena.collect(body.all_insts().filter(|&inst| module.is_debug_inst(body, inst)));
        let mut editor = module.bodies[index].edit();
        calls.into_iter().for_each(|inst| editor.remove(inst));
        editor.finish();
    }

    let is_debug = detach_debug_nodes(module);
    let without_debug = |attachments: &[Attachment]| -> &'a [Attachment] {
        arena.collect(attachments.iter().copied().filter(|attachment| !is_debug.contains(attachment.node))).leak()
    };
    edit_notes(module, |notes| (notes.location, notes.attachments) = (None, without_debug(notes.attachments)));
    for global in module.globals.items_mut() {
        global.attachments = without_debug(global.attachments);
        if global.is_declared_function() && global.name.starts_with(b"llvm.dbg.") {
            global.kind = GlobalKind::Removed;
        }
    }

    let metadata = &mut module.metadata;
    let is_debug_flag = |metadata: &Metadata<'a>, item| {
        metadata.items(item).get(1).and_then(|&key| metadata.string(key)).is_some_and(|key| FLAGS.contains(&key))
    };
    for mut named in std::mem::replace(&mut metadata.named, arena.list()) {
        let was_empty = named.items.is_empty();
        let stays = |&item: &MdId| !is_debug.contains(item) && !is_debug_flag(metadata, item);
        named.items = arena.collect(named.items.iter().copied().filter(stays)).leak();
        if !is_debug_name(named.name) && (was_empty || !named.items.is_empty()) {
            metadata.named.push(named);
        }
    }
}

/// Gives the nodes from which a debug node can be reached. Forgets the constants that only those mention, so that a
/// variable among them counts as unused. A loop's node has source locations beside its hints, and loses only those.
fn detach_debug_nodes<'a>(module: &mut Module<'a>) -> IdSet<'a, MdId> {
    let (arena, is_dxil, metadata) = (module.arena, module.is_dxil(), &mut module.metadata);
    let count = metadata.nodes.len();
    let mut edges = arena.list();
    for id in metadata.nodes.ids() {
        edges.extend((0..).map_while(|n| metadata.child(id, n)).map(|child| (child, id)));
    }
    let parents = Groups::new(arena, count, edges.iter().copied());
    let is_loop = |metadata: &Metadata<'a>, id| metadata.items(id).first() == Some(&id);

    let mut is_debug = IdSet::new(arena, count);
    let mut worklist = arena.collect(metadata.nodes.ids().filter(|&id| matches!(metadata[id], Node::Debug { .. })));
    while let Some(id) = worklist.pop() {
        if !is_loop(metadata, id) && is_debug.insert(id) {
            worklist.extend(&parents[id]);
        }
    }

    for id in metadata.nodes.ids() {
        let only_debug_uses = || !parents[id].is_empty() && parents[id].iter().all(|&it| is_debug.contains(it));
        match metadata[id] {
            Node::Tuple { items, is_distinct } if is_loop(metadata, id) => {
                let hints = items.iter().copied().filter(|item| item.some().is_none_or(|it| !is_debug.contains(it)));
                metadata[id] = Node::Tuple { items: arena.collect(hints).leak(), is_distinct };
            }
            // In DXIL, nothing but a debug call takes metadata as an operand.
            Node::Constant(_) if is_dxil && only_debug_uses() => metadata[id] = Node::String(b""),
            _ => {}
        }
    }
    is_debug
}
