//! Gives a module with typed pointers opaque ones, as the readers of LLVM 17 and later do.

use crate::error::{Error, Result};
use crate::ir::{
    Allocation, Attribute, AttributeGroup, Attributes, CallInfo, Dialect, Flags, Module, Node, Op, PostOrder, Table,
    Type, TypeId, Values,
};

/// Says whether the pointers were typed. DXIL's must stay so, and it is refused in the name of `pass`.
pub fn make_pointers_opaque(module: &mut Module<'_>, pass: &str) -> Result<bool> {
    if is_dxil(module) {
        return Err(Error::refused(format!("{pass} cannot take DXIL")));
    }
    if !std::mem::take(&mut module.has_typed_pointers) {
        return Ok(false);
    }
    (module.dialect, module.is_dialect_known) = (module.dialect.max(Dialect::Llvm(15)), true);
    let (arena, new) = (module.arena, opaque_types(module));
    retype(&mut module.constants, &new);
    module.bodies.iter_mut().for_each(|body| retype(body, &new));
    for global in module.globals.items_mut() {
        (global.ty, global.pointer) = (new[global.ty], new[global.pointer]);
    }
    let retyped = |attribute: &Attribute<'_>| match *attribute {
        Attribute::Type(kind, Some(ty)) => Some(Attribute::Type(kind, Some(new[ty]))),
        _ => None,
    };
    for groups in std::mem::replace(&mut module.attributes, Attributes::new(arena)).lists() {
        module.attributes.push(arena.slice(groups.iter().map(|group| AttributeGroup {
            slot: group.slot,
            attributes: arena.slice(group.attributes.iter().map(|attribute| retyped(attribute).unwrap_or(*attribute))),
        })))?;
    }
    Ok(true)
}

/// A module that only looks like DXIL is taken for LLVM 15, unless it holds what that has no form for.
fn is_dxil(module: &Module<'_>) -> bool {
    module.is_dxil()
        && (module.is_dialect_known
            || module.metadata.nodes.items().iter().any(|node| matches!(node, Node::Debug { .. }))
            || module.bodies.iter().any(|body| body.rows_of(Op::Dx).next().is_some()))
}

/// What each type becomes when pointers lose their pointees.
fn opaque_types<'a>(module: &mut Module<'a>) -> Table<'a, TypeId, TypeId> {
    let (arena, types) = (module.arena, &mut module.types);
    let mut walk = PostOrder::new(arena, types.count());
    types.ids().for_each(|id| walk.visit(id, |id, n| types.child(id, n).filter(|_| types.space(id).is_none())));
    let mut new = Table::filled(arena, TypeId::NONE, types.count());
    for &id in &walk.order {
        let all = |list: &[TypeId]| arena.slice(list.iter().map(|&ty| new[ty]));
        let ty = match types[id] {
            Type::Pointer { space, .. } => Type::Pointer { pointee: None, space },
            Type::Array { element, len } => Type::Array { element: new[element], len },
            Type::Vector { element, len } => Type::Vector { element: new[element], len },
            Type::Struct { name, fields, is_packed } => Type::Struct { name, fields: all(fields), is_packed },
            Type::Function { result, parameters, is_variadic } => {
                Type::Function { result: new[result], parameters: all(parameters), is_variadic }
            }
            other => other,
        };
        new[id] = if ty == types[id] { id } else { types.intern(ty) };
    }
    new
}

/// Constants that become equal stay apart, which costs only a repeated call.
fn retype(values: &mut Values<'_>, new: &Table<'_, TypeId, TypeId>) {
    for value in values.ids() {
        let mut row = values.row(value);
        if row.op.is_gone() {
            continue;
        }
        row.ty = new[row.ty];
        row.detail = match row.op {
            Op::Gep => new[row.source_type()].into(),
            Op::Alloca => Allocation { ty: new[row.allocation().ty], ..row.allocation() }.into(),
            Op::Call => CallInfo { signature: new[row.call().signature], ..row.call() }.into(),
            _ => row.detail,
        };
        if row.flags.contains(Flags::UNSAFE_ALGEBRA) {
            row.flags = (row.flags | Flags::FAST_MATH) - Flags::UNSAFE_ALGEBRA;
        }
        values.set_row(value, row);
    }
}
