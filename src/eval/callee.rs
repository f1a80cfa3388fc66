//! Knows a function by its name: LLVM's intrinsics, and OpenCL's builtins.

use crate::ir::Math;
use crate::ir::{GlobalId, GlobalKind, Module, Name, RmwOp, Type};

/// What calling a function does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Callee {
    Defined,
    Ignored,
    Arithmetic(Math),
    /// `llvm.vector.reduce.*`, of integers.
    Reduce(RmwOp),
    Assume,
    Lifetime,
    Copy,
    Fill,
    WorkItem(Query),
    Barrier,
    /// An atomic builtin that returns the old value, and whose second argument is the expected one.
    CompareExchange,
    Unknown,
}

/// What a work-item function asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Query {
    GlobalId,
    LocalId,
    GroupId,
    LocalSize,
    GlobalSize,
    GroupCount,
}

/// The name of a function without C++'s mangling, which OpenCL's builtins have.
fn unmangled(name: Name<'_>) -> Option<&str> {
    let rest = std::str::from_utf8(name).ok()?.strip_prefix("_Z")?;
    let (length, rest) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit())?);
    rest.get(..length.parse().ok()?)
}

/// The step of a reduction, which `atomicrmw` has under nearly the same name.
fn reduction(name: Name<'_>) -> Option<RmwOp> {
    let kind = std::str::from_utf8(name).ok()?.strip_prefix("llvm.vector.reduce.")?.split('.').next()?;
    RmwOp::ALL.iter().copied().find(|operation| operation.name() == kind.strip_prefix('s').unwrap_or(kind))
}

impl Callee {
    pub fn of(module: &Module<'_>, id: GlobalId) -> Self {
        let global = &module.globals[id];
        let (Type::Function { result, parameters, .. }, name) = (module.types[global.ty], global.name) else {
            return Self::Unknown;
        };
        let is = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix.as_bytes()));
        let is_on_floats = module.types.has_float_lanes(result) && parameters.iter().all(|&ty| ty == result);
        let builtin = unmangled(name).unwrap_or_default();
        let math = || Math::from_name(format!("llvm.{builtin}.f32").as_bytes()).filter(|_| is_on_floats);
        match (builtin, parameters.len()) {
            _ if matches!(global.kind, GlobalKind::Function { is_defined: true, .. }) => Self::Defined,
            _ if is(&["llvm.dbg.", "llvm.donothing", "llvm.experimental.noalias."]) => Self::Ignored,
            (_, 1) if let Some(operation) = reduction(name) => Self::Reduce(operation),
            (_, 1) if is(&["llvm.assume"]) => Self::Assume,
            (_, 1..) if is(&["llvm.lifetime."]) => Self::Lifetime,
            (_, 3..) if is(&["llvm.memcpy.", "llvm.memmove."]) => Self::Copy,
            (_, 3..) if is(&["llvm.memset."]) => Self::Fill,
            ("get_global_id", 1) => Self::WorkItem(Query::GlobalId),
            ("get_local_id", 1) => Self::WorkItem(Query::LocalId),
            ("get_group_id", 1) => Self::WorkItem(Query::GroupId),
            ("get_local_size", 1) => Self::WorkItem(Query::LocalSize),
            ("get_global_size", 1) => Self::WorkItem(Query::GlobalSize),
            ("get_num_groups", 1) => Self::WorkItem(Query::GroupCount),
            ("barrier" | "work_group_barrier" | "sub_group_barrier", _) => Self::Barrier,
            ("atomic_cmpxchg" | "atom_cmpxchg", 3) => Self::CompareExchange,
            _ => Math::from_name(name).or_else(math).map_or(Self::Unknown, Self::Arithmetic),
        }
    }
}
