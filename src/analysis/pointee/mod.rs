//! What opaque pointers point to. SPIR-V pointers are typed, so both passes that lead there have to ask.
//!
//! Some pointers say it themselves: see [`declared_pointee`]. For any other, it is inferred from its users.

mod builtins;
mod offset;

pub use builtins::{Builtin, kernel_argument_pointee};
pub use offset::{Offset, Term};

use super::{Use, Uses};
use crate::arena::List;
use crate::ir::{
    Attribute, AttributeKind, Body, GlobalId, Groups, Layout, Module, Op, PostOrder, Table, Type, TypeId, Types, Value,
};

const BY_REF: AttributeKind = AttributeKind(69);

/// The type of the object that `pointer` is the start of: a variable, a slot, a resource or an argument in memory.
pub fn object_type(module: &Module<'_>, body: &Body<'_>, pointer: Value) -> Option<TypeId> {
    match body.op(pointer) {
        Op::Alloca => Some(body.row(pointer).allocation().ty),
        Op::Global => Some(&module.globals[body.as_global(pointer)?]).filter(|it| it.is_variable()).map(|it| it.ty),
        Op::Argument => stated_parameter(module, body.function, body.detail(pointer).0 as usize),
        Op::Call => {
            let name = Builtin::named(module.globals[body.callee(pointer)?].name).name;
            let is_resource = name.starts_with(b"clspv.resource") || name.starts_with(b"clspv.local");
            body.call_arguments(pointer).last().filter(|_| is_resource).map(|&model| body.ty(model))
        }
        _ => None,
    }
}

/// What `pointer` points to by its own definition.
pub fn declared_pointee(module: &Module<'_>, body: &Body<'_>, pointer: Value) -> Option<TypeId> {
    match body.op(pointer) {
        Op::Gep => body.indexed_type(&module.types, body.row(pointer).source_type(), &body.operands(pointer)[1..]),
        _ => object_type(module, body, pointer),
    }
}

/// The type in a parameter's `byval`, `byref` or `sret`.
fn stated_parameter(module: &Module<'_>, function: GlobalId, position: usize) -> Option<TypeId> {
    let attributes = module.attributes.of_slot(module.globals[function].attributes(), position as u32 + 1);
    attributes.iter().find_map(|attribute| match *attribute {
        Attribute::Type(AttributeKind::BY_VAL | AttributeKind::STRUCT_RET | BY_REF, ty) => ty,
        _ => None,
    })
}

/// Whether going down the first members of `whole` reaches `part`.
pub fn starts_with(types: &Types<'_>, whole: TypeId, part: TypeId) -> bool {
    std::iter::successors(Some(whole), |&ty| types.member(ty, 0)).any(|ty| ty == part)
}

/// Whether `ty` is a struct or an array.
pub fn is_aggregate(types: &Types<'_>, ty: TypeId) -> bool {
    matches!(types[ty], Type::Struct { .. } | Type::Array { .. })
}

/// The positions in `bodies`, with each function after those that it calls, recursion aside.
pub fn callees_first<'a>(module: &Module<'a>, bodies: &[Body<'a>]) -> List<'a, usize> {
    let arena = module.arena;
    let calls = bodies
        .iter()
        .flat_map(|body| body.rows_of(Op::Global).filter_map(move |row| Some((body.function, body.as_global(row)?))));
    let named = Groups::new(arena, module.globals.len(), calls);
    let mut walk = PostOrder::new(arena, module.globals.len());
    bodies.iter().for_each(|body| walk.visit(body.function, |function, n| named[function].get(n).copied()));
    arena.collect(walk.order.iter().filter_map(|id| bodies.binary_search_by_key(id, |body| body.function).ok()))
}

/// What one user says of a pointer.
#[derive(Clone, Copy)]
pub enum Evidence {
    /// It is used as a pointer to this type.
    Use(TypeId),
    /// It may point to this type. That counts only if no use says more.
    Hint(TypeId),
}

/// The best pointees so far for one pointer, or for several that must agree.
#[derive(Clone, Copy, Default)]
pub struct Candidates {
    used: Option<TypeId>,
    hinted: Option<TypeId>,
}

impl Candidates {
    /// The type to take.
    pub fn best(self) -> Option<TypeId> {
        self.used.or(self.hinted)
    }
}

/// What is known of pointees across the functions of a module.
pub struct Pointees<'a> {
    /// The module's layout.
    pub layout: Layout<'a>,
    /// What each function wants its arguments to point to; `NONE` where it does not say.
    parameters: Table<'a, GlobalId, &'a [TypeId]>,
}

impl<'a> Pointees<'a> {
    /// Starts with what attributes and the names of builtins say.
    pub fn of(module: &mut Module<'a>) -> Self {
        let arena = module.arena;
        let mut parameters = Table::filled(arena, &[][..], module.globals.len());
        for id in module.globals.ids() {
            let global = module.globals[id];
            let Type::Function { parameters: types, .. } = module.types[global.ty] else { continue };
            if types.iter().all(|&ty| module.types.space(ty).is_none()) {
                continue;
            }
            let mut pointees = arena.filled(TypeId::NONE, types.len());
            if global.is_declared_function() {
                Builtin::named(global.name).find_pointees(&mut module.types, global.ty, &mut pointees);
            }
            for (position, pointee) in pointees.iter_mut().enumerate() {
                let implied = module.types.space(types[position]).map_or(TypeId::NONE, |_| *pointee);
                *pointee = stated_parameter(module, id, position).unwrap_or(implied);
            }
            parameters[id] = arena.copy(&pointees);
        }
        Self { layout: Layout::of(module), parameters }
    }

    /// Records what the arguments of a defined function were found to point to, for its callers.
    pub fn set_parameters(&mut self, function: GlobalId, pointees: &'a [TypeId]) {
        self.parameters[function] = pointees;
    }

    /// The type that an access or a call needs one of its operands to point to.
    pub fn demand(&self, module: &Module<'_>, body: &Body<'_>, Use { user, index }: Use) -> Option<TypeId> {
        match (body.op(user), index) {
            (Op::Load, 0) => Some(body.ty(user)),
            (Op::Store | Op::AtomicRmw | Op::CmpXchg, 0) => Some(body.ty(body.operand(user, 1))),
            (Op::Call, _) => {
                let callee = body.callee(user)?;
                let parameter = self.parameters[callee].get(index as usize).and_then(|ty| ty.some());
                parameter.or_else(|| builtins::spirv_op_pointee(module.globals[callee].name, body, user, index))
            }
            _ => None,
        }
    }

    /// The better of two types for a pointer that is used as both: a composite beats its own first member, and
    /// otherwise the smaller wins, since it can step to every address that the larger can.
    pub fn preferred(&self, types: &Types<'_>, first: TypeId, second: TypeId) -> TypeId {
        let is_second_better = !starts_with(types, first, second)
            && (starts_with(types, second, first)
                || self.unwrapped_size(types, second) < self.unwrapped_size(types, first));
        if is_second_better { second } else { first }
    }

    /// The size of `ty`, where a wrapper such as `{ [0 x T] }` counts as `T`.
    fn unwrapped_size(&self, types: &Types<'_>, ty: TypeId) -> u64 {
        let mut sizes = std::iter::successors(Some(ty), |&ty| types.member(ty, 0)).map(|ty| self.layout.size(ty));
        sizes.find(|&size| size > 0).unwrap_or(u64::MAX)
    }

    /// Adds what the users of `pointer` say to `candidates`. `evidence_of_gep` speaks for each `getelementptr`.
    pub fn weigh_users(
        &self,
        module: &Module<'_>,
        body: &Body<'_>,
        uses: &Uses<'_>,
        pointer: Value,
        candidates: &mut Candidates,
        evidence_of_gep: impl Fn(Value) -> Option<Evidence>,
    ) {
        for &usage in &uses[pointer] {
            let evidence = match body.op(usage.user) {
                Op::Gep => evidence_of_gep(usage.user),
                _ => (self.demand(module, body, usage).map(Evidence::Use))
                    .or_else(|| declared_pointee(module, body, other_side(module, body, usage)?).map(Evidence::Hint)),
            };
            let (leader, ty) = match evidence {
                Some(Evidence::Use(ty)) => (&mut candidates.used, ty),
                Some(Evidence::Hint(ty)) => (&mut candidates.hinted, ty),
                None => continue,
            };
            *leader = Some(leader.map_or(ty, |leader| self.preferred(&module.types, leader, ty)));
        }
    }
}

/// The other arm of a select, or the other pointer of a copy.
fn other_side(module: &Module<'_>, body: &Body<'_>, Use { user, index }: Use) -> Option<Value> {
    let is_copy = || body.callee(user).is_some_and(|callee| module.globals[callee].name.starts_with(b"llvm.memcpy."));
    match (body.op(user), index as usize) {
        (Op::Select, arm @ (1 | 2)) => Some(body.operand(user, 3 - arm)),
        (Op::Call, side @ (0 | 1)) if is_copy() => body.call_arguments(user).get(1 - side).copied(),
        _ => None,
    }
}
