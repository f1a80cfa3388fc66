//! DXIL's operations: what each is, and how calls of them map to declarations.

mod declare;
mod recognize;
mod table;

pub use recognize::DxRecognizer;

use super::{Id, TypeId};

/// The opcode of a DXIL operation that the table knows. A call with any other opcode stays a plain call, which may
/// do anything.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DxOp(pub(super) u16);

/// What an operation does besides giving its result. Passes go by this, never by declared attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Nothing: equal arguments give equal results throughout an invocation.
    Pure,
    /// It reads the resource that is its first argument, which changes only if it is a UAV.
    Resource,
    /// It reads something that a write may change.
    Reads,
    /// It is pure, but takes derivatives, so it depends on which lanes run together.
    Gradient,
    /// It exchanges values between the lanes that run together.
    Wave,
    /// It writes an output, which the shader cannot read back.
    Output,
    /// It may read and write anything.
    Writes,
    /// It may read and write anything, and depends on which lanes run together.
    Sync,
    /// It ends the invocation.
    Exit,
}

impl Effect {
    /// Whether moving, merging or duplicating the operation changes which lanes take part in it.
    #[inline]
    pub fn is_convergent(self) -> bool {
        matches!(self, Self::Gradient | Self::Wave | Self::Sync)
    }

    /// Whether the operation can go if its result is not used.
    #[inline]
    pub fn is_removable(self) -> bool {
        self <= Self::Gradient
    }
}

/// The attribute that an operation's declaration has besides `nounwind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "LLVM's own names")]
pub enum Declared {
    Plain,
    ReadNone,
    ReadOnly,
    NoDuplicate,
    NoReturn,
    ArgMemOnly,
}

bitflags::bitflags! {
    /// A set of shader stages. Bit `n` is DXIL's shader kind `n`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Stages: u16 {
        const PIXEL = 1;
        const VERTEX = 1 << 1;
        const GEOMETRY = 1 << 2;
        const HULL = 1 << 3;
        const DOMAIN = 1 << 4;
        const COMPUTE = 1 << 5;
        const LIBRARY = 1 << 6;
        const RAY_GENERATION = 1 << 7;
        const INTERSECTION = 1 << 8;
        const ANY_HIT = 1 << 9;
        const CLOSEST_HIT = 1 << 10;
        const MISS = 1 << 11;
        const CALLABLE = 1 << 12;
        const MESH = 1 << 13;
        const AMPLIFICATION = 1 << 14;
        const NODE = 1 << 15;
    }
}

/// The sets of stages that the table names.
impl Stages {
    const ALL: Self = Self::all();
    const GROUPS: Self = Self::COMPUTE.union(Self::MESH).union(Self::AMPLIFICATION).union(Self::NODE);
    const FEEDBACK: Self = Self::LIBRARY.union(Self::PIXEL);
    const QUADS: Self = Self::GROUPS.union(Self::FEEDBACK);
    const PATCHES: Self = Self::HULL.union(Self::DOMAIN);
    const PRIMITIVES: Self = Self::PATCHES.union(Self::GEOMETRY);
    const VIEWS: Self = Self::PRIMITIVES.union(Self::VERTEX).union(Self::PIXEL).union(Self::MESH);
    const INTERSECTORS: Self = Self::LIBRARY.union(Self::INTERSECTION);
    const HITS: Self = Self::INTERSECTORS.union(Self::ANY_HIT).union(Self::CLOSEST_HIT);
    const RAYS: Self = Self::HITS.union(Self::MISS);
    const REORDERERS: Self = Self::LIBRARY.union(Self::RAY_GENERATION);
    const TRACERS: Self = Self::REORDERERS.union(Self::CLOSEST_HIT).union(Self::MISS);
    const CALLERS: Self = Self::TRACERS.union(Self::CALLABLE);
    const RAY_STAGES: Self = Self::RAYS.union(Self::CALLERS);
}

/// One row of the table of operations.
#[derive(Clone, Copy, Debug)]
pub struct DxInfo {
    /// The name of its [`DxOp`] constant.
    pub name: &'static str,
    /// What follows `dx.op.` in the name of its declaration.
    pub class: &'static str,
    /// The result and the arguments, a letter each: see the table.
    pub signature: &'static str,
    /// The overloads that it has, a letter each; empty if it has none.
    pub overloads: &'static str,
    /// Bit `n` says that operand `n` must be a constant.
    pub immediates: u32,
    /// Whether an argument can be a pointer.
    pub takes_addresses: bool,
    /// What it does.
    pub effect: Effect,
    /// How DXC declares it.
    pub declared: Declared,
    /// It needs at least shader model 6.`model`.
    pub model: u8,
    /// The stages that may use it.
    pub stages: Stages,
    /// See [`DxOp::is_exact`].
    is_exact: bool,
    /// See [`DxOp::positions`].
    operands: &'static [Operand],
}

/// What an operand of a DXIL operation is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the words of the DXIL specification")]
pub enum Operand {
    Handle,
    Class,
    Range,
    Index,
    NonUniform,
    Offset,
    Width,
    Element,
    Row,
    Column,
    Vertex,
    Value,
    Mask,
    Alignment,
}

impl Id for DxOp {
    #[inline]
    fn new(index: usize) -> Self {
        Self(index as u16)
    }

    #[inline]
    fn index(self) -> usize {
        self.0.into()
    }
}

impl DxOp {
    /// One more than the highest opcode: the length of a table with an entry for each.
    pub const COUNT: usize = 312;

    /// The operation with this opcode, if the table has it.
    #[inline]
    pub fn from_code(code: u64) -> Option<Self> {
        table::TABLE.get(usize::try_from(code).ok()?)?.as_ref().map(|_| Self(code as u16))
    }

    /// The opcode.
    #[inline]
    pub fn code(self) -> u32 {
        self.0.into()
    }

    /// The operation's row of the table.
    #[inline]
    pub fn info(self) -> &'static DxInfo {
        table::TABLE[usize::from(self.0)].as_ref().expect("a DxOp is made only for a row of the table")
    }

    /// What the operation does.
    #[inline]
    pub fn effect(self) -> Effect {
        self.info().effect
    }

    /// Whether every GPU gives the same bits, but for the special operands that `semantics::dx_fold` knows.
    #[inline]
    pub fn is_exact(self) -> bool {
        self.math().map_or(self.info().is_exact, super::Math::is_exact)
    }

    /// Where the operands with this name stand. They are side by side.
    #[inline]
    pub fn positions(self, name: Operand) -> std::ops::Range<usize> {
        let names = self.info().operands;
        let first = names.iter().take_while(|&&it| it != name).count();
        first..first + names[first..].iter().take_while(|&&it| it == name).count()
    }

    /// Whether this is one of the six `bitcast*`, which the IR holds as [`Op::Bitcast`](super::Op).
    #[inline]
    pub fn is_bitcast(self) -> bool {
        (Self::BITCAST_I16_TO_F16..=Self::BITCAST_F64_TO_I64).contains(&self)
    }
}

impl DxInfo {
    /// The letters of the result and then of each argument.
    pub fn letters(&self) -> impl Iterator<Item = u8> + Clone + use<> {
        self.signature.bytes().filter(|letter| !matches!(letter, b':' | b'!'))
    }

    /// Whether the result is a pair of integers, such as a quotient and its remainder.
    pub fn has_two_results(&self) -> bool {
        matches!(self.signature.as_bytes()[0], b'T' | b'K' | b'S')
    }

    /// The scalar type that a letter of a signature stands for.
    pub fn type_of_letter(letter: u8) -> Option<TypeId> {
        Some(match letter {
            b'v' => TypeId::VOID,
            b'1' => TypeId::I1,
            b'8' => TypeId::I8,
            b'w' => TypeId::I16,
            b'i' => TypeId::I32,
            b'l' => TypeId::I64,
            b'h' => TypeId::F16,
            b'f' => TypeId::F32,
            b'd' => TypeId::F64,
            _ => return None,
        })
    }
}

impl std::fmt::Debug for DxOp {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.info().name)
    }
}
