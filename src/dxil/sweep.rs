//! Drops the declarations and variables that nothing uses, which the validator refuses.

use super::record::Record;
use super::{Description, GROUPSHARED, ShaderFlags, Survey};
use crate::Result;
use crate::ir::{
    Access, Align, Block, Body, DxOp, Global, GlobalId, GlobalKind, IdSet, MdId, Module, Node, Op, PostOrder, Row,
    Type, TypeId, Types, Value,
};

/// Drops what is unused from a module whose passes have all run, and surveys what is left. With `parallel`, the
/// functions of a large module are shared out among threads.
pub fn sweep<'a>(module: &mut Module<'a>, parallel: bool) -> Result<Survey<'a>> {
    let mut survey = Survey::with(module, parallel)?;
    if keep_view_id(module, &survey) | keep_resources(module, &survey) {
        survey = Survey::with(module, parallel)?;
    }
    let unused = unused_globals(module, &survey);
    if !unused.is_empty() {
        unused.iter().for_each(|&global| module.globals[global].kind = GlobalKind::Removed);
        forget_in_metadata(module);
    }
    Ok(survey)
}

/// The IR holds a `dx.op.bitcast*` as a plain cast, so even without a pass its declaration may be left unused.
pub fn drop_unused_cast_declarations(module: &mut Module<'_>) -> Result<()> {
    if module.globals.items().iter().any(declares_cast) {
        let survey = Survey::of(module)?;
        for &global in unused_globals(module, &survey) {
            if declares_cast(&module.globals[global]) {
                module.globals[global].kind = GlobalKind::Removed;
            }
        }
        forget_in_metadata(module);
    }
    Ok(())
}

pub(super) fn declares_cast(global: &Global<'_>) -> bool {
    global.is_declared_function() && global.name.starts_with(b"dx.op.bitcast")
}

/// Whether a shader reads the view's id shapes its `PSV0` part and how it is drawn. So if the last read has gone,
/// this puts one back. Says whether it did.
fn keep_view_id<'a>(module: &mut Module<'a>, survey: &Survey<'a>) -> bool {
    let Some(description) = survey.description.filter(|description| !description.is_library()) else { return false };
    let is_lost = description.flags.contains(ShaderFlags::VIEW_ID)
        && module.globals.items().iter().any(|global| global.name.starts_with(b"dx.op.viewID"))
        && !survey.usages.iter().any(|usage| usage.flags.contains(ShaderFlags::VIEW_ID));
    let entry = description.entries.first().and_then(|entry| module.body_index(entry.function));
    let Some(entry) = entry.filter(|_| is_lost) else { return false };
    let body = &mut module.bodies[entry];
    body.insert_before(body.terminator(Block::ENTRY), Row::dx(DxOp::VIEW_ID, TypeId::I32), &[]);
    body.commit();
    true
}

/// A library's resources stay declared, and then must be used. So this puts a load of each unused one back into a
/// function that once used it. Says whether it did.
fn keep_resources<'a>(module: &mut Module<'a>, survey: &Survey<'a>) -> bool {
    let unused = unused_resources(module, survey);
    if unused.is_empty() {
        return false;
    }
    let mut wanted = IdSet::new(module.arena, module.globals.len());
    unused.iter().for_each(|&global| _ = wanted.insert(global));
    for body in &mut module.bodies {
        // The row of a constant outlives its last use.
        for address in module.arena.collect(body.rows_of(Op::Global)) {
            if let Some(global) = body.as_global(address).filter(|&global| wanted.contains(global)) {
                wanted.remove(global);
                load_first_element(&mut module.types, body, address, module.globals[global].ty);
            }
        }
        body.commit();
    }
    true
}

fn load_first_element<'a>(types: &mut Types<'a>, body: &mut Body<'a>, mut address: Value, ty: TypeId) {
    let (mut element, mut operands) = (ty, body.arena.collect([address, body.int32(0)]));
    while let Type::Array { element: inner, .. } = types[element] {
        element = inner;
        operands.push(body.int32(0));
    }
    if element != ty {
        let pointer = types.pointer_to(element, types.space(body.ty(address)).unwrap_or(0));
        address = body.constant(Row::new(Op::Gep, pointer).with(ty), &operands);
    }
    let load = Row::new(Op::Load, element).with(Access::plain(Align::of(4)));
    body.insert_before(body.terminator(Block::ENTRY), load, &[address]);
}

/// The globals of a library's resources that nothing uses. The validator takes a cast in metadata for a use.
pub(super) fn unused_resources<'a>(module: &Module<'a>, survey: &Survey<'a>) -> &'a [GlobalId] {
    let Some(description) = survey.description.filter(Description::is_library) else { return &[] };
    let used = survey.used_globals(module);
    let uncast =
        description.resources.all().filter(|resource| !resource.is_cast).filter_map(|resource| resource.global);
    module.arena.collect(uncast.filter(|&global| !used.contains(global))).leak()
}

/// Groupshared memory counts as local whatever its linkage.
fn must_be_used(module: &Module<'_>, global: &Global<'_>) -> bool {
    let is_local = global.linkage.is_local() || module.types.space(global.pointer) == Some(GROUPSHARED);
    global.is_declared_function() || global.is_variable() && is_local
}

/// The declarations and local variables that nothing mentions. A variable counts as mentioned by metadata too.
pub(super) fn unused_globals<'a>(module: &Module<'a>, survey: &Survey<'a>) -> &'a [GlobalId] {
    let mut used = survey.used_globals(module);
    let is_unused = |used: &IdSet<'_, GlobalId>, id| must_be_used(module, &module.globals[id]) && !used.contains(id);
    if !module.globals.ids().any(|id| is_unused(&used, id)) {
        return &[];
    }
    let constants = &module.constants;
    let in_metadata = module.metadata.nodes.ids().filter_map(|id| module.metadata.constant(id));
    let is_function = |constant| constants.as_global(constant).is_some_and(|id| module.globals[id].is_function());
    let kept = module.globals.iter().filter(|&(id, _)| !is_unused(&used, id));
    let roots = in_metadata
        .filter(|&constant| !is_function(constant))
        .chain(kept.filter_map(|(_, global)| global.initializer()));

    let mut walk = PostOrder::new(module.arena, constants.count());
    let part = |constant: Value, n: usize| match constants.as_global(constant) {
        Some(global) => module.globals[global].initializer().filter(|_| n == 0),
        None => constants.operands(constant).get(n).copied(),
    };
    roots.for_each(|root| walk.visit(root, part));
    walk.order.iter().filter_map(|&constant| constants.as_global(constant)).for_each(|global| _ = used.insert(global));
    module.arena.collect(module.globals.ids().filter(|&id| is_unused(&used, id))).leak()
}

/// Takes removed functions out of the type annotations, and makes any other mention of them `undef`.
fn forget_in_metadata(module: &mut Module<'_>) {
    const FUNCTION_ANNOTATIONS: u32 = 1;
    const NAME: &str = "dx.typeAnnotations";
    let is_removed = |module: &Module<'_>, id: MdId| {
        module.metadata_global(id).is_some_and(|global| module.globals[global].kind == GlobalKind::Removed)
    };
    let mentions = module.arena.collect(module.metadata.nodes.ids().filter(|&id| is_removed(module, id)));
    if mentions.is_empty() {
        return;
    }
    for &list in module.metadata.named(NAME) {
        let record = Record { module, items: module.metadata.items(list) };
        if let Some((&tag, pairs)) = record.items.split_first().filter(|_| record.number(0) == FUNCTION_ANNOTATIONS) {
            let kept = pairs.chunks(2).filter(|pair| !is_removed(module, pair[0])).flatten().copied();
            let items = module.arena.collect(std::iter::once(tag).chain(kept)).leak();
            module.metadata[list] = Node::Tuple { items, is_distinct: false };
        }
    }
    for id in mentions {
        if let Some(address) = module.metadata.constant(id) {
            module.metadata[id] = Node::Constant(module.constants.undef(module.constants.ty(address)));
        }
    }
}
