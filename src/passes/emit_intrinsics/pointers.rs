//! The one type that each pointer points to, and the type that each of its users wants.

use crate::analysis::pointee::{Builtin, Candidates, Evidence, Pointees, declared_pointee, kernel_argument_pointee};
use crate::analysis::{Use, Uses};
use crate::arena::Map;
use crate::ir::{Body, Module, Op, Table, TypeId, Value};

/// What the pointers of one function are.
pub struct PointeeTable<'a> {
    /// The pointee of each; `NONE` for other values.
    pub pointees: Table<'a, Value, TypeId>,
    /// The arguments that are really images or samplers, with their target types.
    pub objects: Map<'a, Value, TypeId>,
}

/// Chooses the pointees of `body`, whose blocks are in dominance order, and tells `pointees` of its parameters.
pub fn assign<'a>(module: &mut Module<'a>, pointees: &mut Pointees<'a>, body: &Body<'a>) -> PointeeTable<'a> {
    let is_pointer = |module: &Module<'_>, value| module.types.space(body.ty(value)).is_some();
    let is_free = |value| matches!(body.op(value), Op::Argument | Op::Phi | Op::Select | Op::IntToPtr);
    let uses = Uses::of_some(body, |value| is_free(value) && is_pointer(module, value));
    let from_users = |module: &Module<'_>, pointer| {
        let mut candidates = Candidates::default();
        pointees.weigh_users(module, body, &uses, pointer, &mut candidates, |gep| {
            Some(Evidence::Use(body.row(gep).source_type()))
        });
        candidates.best()
    };

    let mut table = body.side_table(TypeId::NONE);
    for pointer in body.arguments().chain(body.all_insts()) {
        if !is_pointer(module, pointer) {
            continue;
        }
        let of_operand = |module: &Module<'_>, &operand: &Value| match body.is_constant(operand) {
            true => declared_pointee(module, body, operand),
            false => table[operand].some(),
        };
        let pointee = match body.op(pointer) {
            Op::Alloca | Op::Gep => declared_pointee(module, body, pointer),
            Op::AddrSpaceCast | Op::Freeze => of_operand(module, &body.operand(pointer, 0)),
            Op::Argument => (declared_pointee(module, body, pointer).or_else(|| from_users(module, pointer)))
                .or_else(|| kernel_argument_pointee(module, body.function, pointer.0 as usize, false)),
            Op::Phi | Op::Select | Op::IntToPtr => from_users(module, pointer)
                .or_else(|| body.operands(pointer).iter().find_map(|it| of_operand(module, it))),
            // The back end takes any pointer within another type, or a function's result, to point to bytes.
            _ => None,
        };
        table[pointer] = pointee.unwrap_or(TypeId::I8);
    }
    pointees.set_parameters(body.function, body.arena.copy(&table.items()[..body.arguments().len()]));
    let objects = opencl_objects(module, body);
    pointees.layout.update(&module.types);
    PointeeTable { pointees: table, objects }
}

/// Before LLVM 17, images and samplers were pointers. Only the names of the builtins that take them tell.
fn opencl_objects<'a>(module: &mut Module<'a>, body: &Body<'a>) -> Map<'a, Value, TypeId> {
    let mut objects = module.arena.map();
    for call in body.rows_of(Op::Call) {
        for (position, &argument) in body.call_arguments(call).iter().enumerate() {
            if body.op(argument) == Op::Argument
                && module.types.space(body.ty(argument)).is_some()
                && let Some(callee) = body.callee(call).map(|callee| module.globals[callee].name)
                && let Some(ty) = Builtin::named(callee).object_parameter(module, position)
            {
                objects.insert(argument, ty);
            }
        }
    }
    objects
}

/// What `pointer` points to. It may be a constant that is newer than `table`.
pub fn pointee_of(module: &Module<'_>, body: &Body<'_>, table: &PointeeTable<'_>, pointer: Value) -> TypeId {
    match body.op(pointer) {
        _ if !body.is_constant(pointer) => table.pointees[pointer],
        Op::AddrSpaceCast => pointee_of(module, body, table, body.operand(pointer, 0)),
        _ => declared_pointee(module, body, pointer).unwrap_or(TypeId::I8),
    }
}

/// What a pointer must point to, to be this operand; `None` if anything will do.
pub fn wanted(
    module: &Module<'_>,
    body: &Body<'_>,
    pointees: &Pointees<'_>,
    table: &PointeeTable<'_>,
    usage: Use,
) -> Option<TypeId> {
    let user = usage.user;
    pointees.demand(module, body, usage).or_else(|| match body.op(user) {
        Op::Gep => Some(body.row(user).source_type()),
        Op::Phi | Op::Select => Some(table.pointees[user]),
        Op::ICmp => {
            let [left, right] = body.first_operands(user);
            Some(pointee_of(module, body, table, if body.is_constant(left) { right } else { left }))
        }
        Op::PtrToInt | Op::AddrSpaceCast | Op::Freeze => None,
        Op::Call => {
            let name = module.globals[body.callee(user)?].name;
            (!name.starts_with(b"llvm.") && !name.starts_with(b"_Z")).then_some(TypeId::I8)
        }
        _ => Some(TypeId::I8),
    })
}
