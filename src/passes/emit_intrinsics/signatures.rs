//! Functions that take or return structs and arrays. They get handles, and `!spv.cloned_funcs` keeps the real types.

use crate::analysis::pointee::is_aggregate;
use crate::ir::{MdId, Module, Node, Type, TypeId, Types};

/// The type of what stands for a value of `ty`: an `i32` handle for a struct or array.
pub fn handle_type(types: &Types<'_>, ty: TypeId) -> TypeId {
    if is_aggregate(types, ty) { TypeId::I32 } else { ty }
}

/// The function type `signature`, with handles.
pub fn with_handles(module: &mut Module<'_>, signature: TypeId) -> TypeId {
    let types = &mut module.types;
    match types[signature] {
        Type::Function { result, parameters, is_variadic }
            if parameters.iter().chain([&result]).any(|&ty| is_aggregate(types, ty)) =>
        {
            let parameters = module.arena.slice(parameters.iter().map(|&ty| handle_type(types, ty)));
            types.intern(Type::Function { result: handle_type(types, result), parameters, is_variadic })
        }
        _ => signature,
    }
}

pub fn use_handles(module: &mut Module<'_>) {
    let mut entries = module.arena.list();
    for function in module.globals.ids() {
        let global = module.globals[function];
        let signature = with_handles(module, global.ty);
        if signature == global.ty || !global.is_function() {
            continue;
        }
        module.globals[function].ty = signature;
        let mut entry = module.arena.collect([module.metadata.nodes.push(Node::String(global.name))]);
        for child in 0.. {
            let Some(ty) = module.types.child(global.ty, child) else { break };
            if is_aggregate(&module.types, ty) {
                entry.push(real_type(module, child as i32 - 1, ty));
            }
        }
        entries.push(module.metadata.add_tuple(&entry));
    }
    if !entries.is_empty() {
        module.metadata.set_named("spv.cloned_funcs", &entries);
    }
}

/// `!{i32 position, T zeroinitializer}`, where the result's position is -1.
fn real_type(module: &mut Module<'_>, position: i32, ty: TypeId) -> MdId {
    let constants = [module.constants.int32(position as u32), module.constants.zero(&module.types, ty)];
    let items = constants.map(|constant| module.metadata.nodes.push(Node::Constant(constant)));
    module.metadata.add_tuple(&items)
}
