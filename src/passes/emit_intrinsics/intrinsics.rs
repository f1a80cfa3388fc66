//! The `llvm.spv.*` functions, as LLVM 22 declares them.

use std::io::Write as _;

use super::refusals::check_type;
use crate::arena::{List, Map};
use crate::error::Result;
use crate::ir::{
    AttributeList, Body, CallInfo, GlobalId, MdId, Module, Node, Op, PostOrder, Row, Table, Type, TypeId, Types, Value,
};

macro_rules! intrinsics {
    ($($intrinsic:ident $name:literal $overloads:expr, $fixed:expr;)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Intrinsic {
            $($intrinsic,)*
        }

        /// The name; the types that follow it (0 is the result, 1 the first argument); and the number of parameters
        /// before the dots, if there are dots.
        const FORMS: &[(&str, &[usize], Option<usize>)] = &[$(($name, &$overloads, $fixed)),*];
    };
}

intrinsics! {
    AssignType "assign.type" [1], None;
    AssignPointerType "assign.ptr.type" [1], None;
    AssignName "assign.name" [1], None;
    AssignDecoration "assign.decoration" [1], None;
    TrackConstant "track.constant" [0, 1], None;
    InitGlobal "init.global" [1, 2], None;
    UnrefGlobal "unref.global" [1], None;
    Undef "undef" [], None;
    Composite "const.composite" [0], Some(0);
    Alloca "alloca" [0], None;
    AllocaArray "alloca.array" [0, 1], None;
    Gep "gep" [0, 2], Some(2);
    PointerCast "ptrcast" [0, 1], None;
    Bitcast "bitcast" [0, 1], None;
    Load "load" [1], None;
    Store "store" [1, 2], None;
    CmpXchg "cmpxchg" [1], Some(1);
    ExtractValue "extractv" [0], Some(1);
    InsertValue "insertv" [2], Some(2);
    ExtractElement "extractelt" [0, 1, 2], None;
    InsertElement "insertelt" [0, 1, 2, 3], None;
    Switch "switch" [1], Some(1);
    Unreachable "unreachable" [], None;
}

const PREFIX: &[u8] = b"llvm.spv.";

impl Intrinsic {
    /// Whether `name` is that of one of these, at any types.
    pub fn is_name_of_any(name: &[u8]) -> bool {
        let is_form = |rest: &[u8], form: &str| matches!(rest.strip_prefix(form.as_bytes()), Some([] | [b'.', ..]));
        name.strip_prefix(PREFIX).is_some_and(|rest| FORMS.iter().any(|form| is_form(rest, form.0)))
    }
}

/// The declarations and type tags that the module has been given so far.
pub struct Declarations<'a> {
    functions: Map<'a, (Intrinsic, [TypeId; 4]), GlobalId>,
    tags: Table<'a, TypeId, MdId>,
    /// The types that are known to have a form in SPIR-V.
    checked: PostOrder<'a, TypeId>,
}

impl<'a> Declarations<'a> {
    pub fn new(module: &Module<'a>) -> Self {
        let mut functions = module.arena.map();
        functions.reserve(56);
        let (arena, count) = (module.arena, module.types.count());
        Self { functions, tags: Table::filled(arena, MdId::NONE, count), checked: PostOrder::new(arena, count) }
    }

    /// The row and the callee of a call of `intrinsic`.
    pub fn call(
        &mut self,
        module: &mut Module<'a>,
        body: &mut Body<'a>,
        intrinsic: Intrinsic,
        result: TypeId,
        arguments: &[Value],
    ) -> (Row, Value) {
        let (stem, positions, fixed) = FORMS[intrinsic as usize];
        let mut overloads = [TypeId::NONE; 4];
        for (overload, &position) in overloads.iter_mut().zip(positions) {
            *overload = position.checked_sub(1).map_or(result, |argument| body.ty(arguments[argument]));
        }
        let function = *self.functions.entry((intrinsic, overloads)).or_insert_with(|| {
            let mut name = module.arena.list_for(48);
            name.extend_from_slice(PREFIX);
            name.extend_from_slice(stem.as_bytes());
            for &ty in &overloads[..positions.len()] {
                name.push(b'.');
                mangle(&module.types, ty, &mut name);
            }
            let parameters =
                module.arena.slice(arguments[..fixed.unwrap_or(arguments.len())].iter().map(|&it| body.ty(it)));
            let signature = module.types.intern(Type::Function { result, parameters, is_variadic: fixed.is_some() });
            module.add_function(module.arena.copy(&name), signature, AttributeList::EMPTY, false)
        });
        let global = &module.globals[function];
        (Row::new(Op::Call, result).with(CallInfo::plain(global.ty)), body.global(function, global.pointer))
    }

    /// `metadata T poison`, which is how an intrinsic is told a type.
    pub fn tag(&mut self, module: &mut Module<'a>, body: &mut Body<'a>, ty: TypeId) -> Result<Value> {
        if self.tags[ty] == MdId::NONE {
            self.checked.visit(ty, |ty, n| module.types.child(ty, n));
            self.checked.order.drain(..).try_for_each(|part| check_type(&module.types, part))?;
            let poison = module.constants.constant(Row::new(Op::Poison, ty), &[]);
            self.tags[ty] = module.metadata.nodes.push(Node::Constant(poison));
        }
        Ok(body.metadata(self.tags[ty]))
    }
}

/// Appends `ty` as the name of an intrinsic spells it.
fn mangle(types: &Types<'_>, ty: TypeId, name: &mut List<'_, u8>) {
    let mut numbered = |letter: &str, number: u64| write!(name, "{letter}{number}").expect("a list takes any write");
    match types[ty] {
        Type::Int(bits) => numbered("i", bits.into()),
        Type::Half => numbered("f", 16),
        Type::BFloat => numbered("bf", 16),
        Type::Float => numbered("f", 32),
        Type::Double => numbered("f", 64),
        Type::Pointer { space, .. } => numbered("p", space.into()),
        Type::Vector { element, len } => {
            numbered("v", len.into());
            mangle(types, element, name);
        }
        Type::Array { element, len } => {
            numbered("a", len);
            mangle(types, element, name);
        }
        Type::Struct { name: Some(own), .. } | Type::Opaque { name: own } => {
            name.extend(b"s_".iter().chain(own).chain(b"s"))
        }
        Type::Struct { fields, .. } => {
            name.extend_from_slice(b"sl_");
            fields.iter().for_each(|&field| mangle(types, field, name));
            name.push(b's');
        }
        Type::Target { name: own, types: parts, numbers } => {
            name.extend(b"t".iter().chain(own));
            for &part in parts {
                name.push(b'_');
                mangle(types, part, name);
            }
            numbers.iter().for_each(|number| name.extend(format!("_{number}").bytes()));
            name.push(b't');
        }
        _ => name.extend_from_slice(b"isVoid"),
    }
}
