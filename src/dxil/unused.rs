//! Drops the declarations and variables that nothing uses, which the validator refuses.

use super::record::Record;
use super::{Description, GROUPSHARED, ShaderFlags, Survey};
use crate::Result;
use crate::ir::{
    Access, Align, Block, DxOp, Editor, Global, GlobalId, GlobalKind, IdSet, Linkage, MdId, Module, Node, Op,
    PostOrder, Row, Type, TypeId, Types, Value,
};

/// Drops what is unused from a module whose passes have all run, and surveys what is left. With `parallel`, the
/// functions of a large module are shared out among threads.
pub fn remove_unused<'a>(module: &mut Module<'a>, parallel: bool) -> Result<Survey<'a>> {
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
    let end = body.terminator(Block::ENTRY);
    body.edit().insert_before(end, Row::dx(DxOp::VIEW_ID, TypeId::I32), &[]);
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
        let mut editor = body.edit();
        for address in module.arena.collect(editor.rows_of(Op::Global)) {
            if let Some(global) = editor.as_global(address).filter(|&global| wanted.contains(global)) {
                wanted.remove(global);
                load_first_element(&mut module.types, &mut editor, address, module.globals[global].ty);
            }
        }
    }
    true
}

fn load_first_element<'a>(types: &mut Types<'a>, body: &mut Editor<'_, 'a>, mut address: Value, ty: TypeId) {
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
    // Not at the block's end: nothing may stand between `ignoreHit` and its `unreachable`.
    let first = body.insts(Block::ENTRY)[0];
    body.insert_before(first, load, &[address]);
}

/// The globals of a library's resources that nothing uses. The validator takes a cast in metadata for a use.
pub(super) fn unused_resources<'a>(module: &Module<'a>, survey: &Survey<'a>) -> &'a [GlobalId] {
    let Some(description) = survey.description.filter(Description::is_library) else { return &[] };
    let used = survey.used_globals(module);
    let uncast =
        description.resources.all().filter(|resource| !resource.is_cast).filter_map(|resource| resource.global);
    module.arena.collect(uncast.filter(|&global| !used.contains(global))).leak()
}

/// Whether the validator takes a variable for the module's own. Those must be used, and only they and a library's
/// resources may be an instruction's operand. Private linkage does not count.
pub(super) fn is_internal(module: &Module<'_>, variable: &Global<'_>) -> bool {
    match module.types.space(variable.pointer) {
        Some(GROUPSHARED) => true,
        // Before shader model 6.6, a library keeps `IsHelperLane()` in this variable.
        Some(0) => variable.linkage == Linkage::INTERNAL || variable.name == b"dx.ishelper",
        _ => false,
    }
}

/// The declarations, and the variables of the module's own, that neither code nor an initializer uses. As in LLVM, a
/// mention in metadata is no use.
pub(super) fn unused_globals<'a>(module: &Module<'a>, survey: &Survey<'a>) -> &'a [GlobalId] {
    let mut used = survey.used_globals(module);
    let is_unused = |used: &IdSet<'_, GlobalId>, id| {
        let global = &module.globals[id];
        !used.contains(id)
            && (global.is_declared_function()
                || global.is_variable() && (global.linkage.is_local() || is_internal(module, global)))
    };
    if !module.globals.ids().any(|id| is_unused(&used, id)) {
        return &[];
    }
    let resources = survey.description.iter().flat_map(|description| description.resources.all());
    resources.filter_map(|resource| resource.global).for_each(|global| _ = used.insert(global));

    let constants = &module.constants;
    let mut walk = PostOrder::new(module.arena, constants.count());
    let part = |constant: Value, n: usize| match constants.as_global(constant) {
        Some(global) => module.globals[global].initializer().filter(|_| n == 0),
        None => constants.operands(constant).get(n).copied(),
    };
    let kept = module.globals.iter().filter(|&(id, _)| !is_unused(&used, id));
    kept.filter_map(|(_, global)| global.initializer()).for_each(|root| walk.visit(root, part));
    walk.order.iter().filter_map(|&constant| constants.as_global(constant)).for_each(|global| _ = used.insert(global));
    module.arena.collect(module.globals.ids().filter(|&id| is_unused(&used, id))).leak()
}

/// Takes removed functions out of the type annotations, and makes any other mention of a removed global `undef`.
fn forget_in_metadata(module: &mut Module<'_>) {
    let constants = &module.constants;
    // A constant comes after its operands.
    let mut is_stale = constants.side_table(false);
    for &constant in constants.constants() {
        is_stale[constant] = match constants.as_global(constant) {
            Some(global) => module.globals[global].kind == GlobalKind::Removed,
            None => constants.operands(constant).iter().any(|&part| is_stale[part]),
        };
    }
    let is_mention = |module: &Module<'_>, id: MdId| module.metadata.constant(id).is_some_and(|value| is_stale[value]);
    let mentions = module.arena.collect(module.metadata.nodes.ids().filter(|&id| is_mention(module, id)));
    if mentions.is_empty() {
        return;
    }
    retain_annotations(module, |module, function| !is_mention(module, function));
    for id in mentions {
        if let Some(address) = module.metadata.constant(id) {
            module.metadata[id] = Node::Constant(module.constants.undef(module.constants.ty(address)));
        }
    }
}

/// Keeps the type annotations of the functions that `keep` accepts. The validator refuses a list with none left.
fn retain_annotations(module: &mut Module<'_>, keep: impl Fn(&Module<'_>, MdId) -> bool) {
    const FUNCTION_ANNOTATIONS: u32 = 1;
    const NAME: &str = "dx.typeAnnotations";
    let mut lists = module.arena.collect(module.metadata.named(NAME).iter().copied());
    lists.retain(|&list| {
        let record = Record { module, items: module.metadata.items(list) };
        let Some((&tag, pairs)) = record.items.split_first().filter(|_| record.number(0) == FUNCTION_ANNOTATIONS)
        else {
            return true;
        };
        let kept = pairs.chunks(2).filter(|pair| keep(module, pair[0])).flatten().copied();
        let items = &*module.arena.collect(std::iter::once(tag).chain(kept)).leak();
        module.metadata[list] = Node::Tuple { items, is_distinct: false };
        items.len() > 1
    });
    if lists.is_empty() {
        module.metadata.named.retain(|named| named.name != NAME.as_bytes());
    } else {
        module.metadata.set_named(NAME, &lists);
    }
}
