//! The 64 bits of a row whose meaning depends on its kind.

use super::{AttributeList, DxOp, GlobalId, MdId, Op, Row, TypeId};

/// The part of a row that is not an operand. It is read through the views of [`Row`], which check its kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Detail(pub u64);

impl Detail {
    #[inline]
    pub(super) fn from_halves(low: u32, high: u32) -> Self {
        Self(u64::from(low) | u64::from(high) << 32)
    }

    #[inline]
    pub(super) fn halves(self) -> (u32, u32) {
        (self.0 as u32, (self.0 >> 32) as u32)
    }

    #[inline]
    fn ty(self) -> TypeId {
        TypeId(self.0 as u32)
    }

    #[inline]
    fn predicate(self) -> Predicate {
        Predicate(self.0 as u8)
    }

    #[inline]
    fn access(self) -> Access {
        let [align, ordering, failure, scope, operation, ..] = self.0.to_le_bytes();
        Access {
            align: Align(align),
            ordering: Ordering(ordering),
            failure: Ordering(failure),
            scope,
            operation: RmwOp(operation),
        }
    }

    #[inline]
    fn allocation(self) -> Allocation {
        let (ty, align) = self.halves();
        Allocation { ty: TypeId(ty), align: Align(align as u8) }
    }

    #[inline]
    fn call(self) -> CallInfo {
        let (signature, rest) = self.halves();
        CallInfo {
            signature: TypeId(signature),
            attributes: AttributeList(rest as u16),
            convention: (rest >> 16) as u16 & 0x3ff,
            tail: [TailCall::No, TailCall::May, TailCall::Must, TailCall::Never][(rest >> 30) as usize],
        }
    }

    #[inline]
    fn dx(self) -> DxCall {
        let (low, declaration) = self.halves();
        DxCall {
            op: DxOp(low as u16),
            attributes: AttributeList((low >> 16) as u16),
            declaration: GlobalId(declaration),
        }
    }
}

macro_rules! views {
    ($($(#[$doc:meta])* $view:ident($op:ident: $applies:expr) -> $ty:ty = $raw:ident;)*) => {
        impl Row {
            $(
                $(#[$doc])*
                #[inline]
                #[track_caller]
                pub fn $view(self) -> $ty {
                    let $op = self.op;
                    debug_assert!($applies, "`{}` has no {}", $op.name(), stringify!($view));
                    self.detail.$raw()
                }
            )*
        }
    };
}

views! {
    /// The source element type of a `getelementptr`.
    source_type(op: op == Op::Gep) -> TypeId = ty;
    /// The predicate of a comparison.
    predicate(op: matches!(op, Op::ICmp | Op::FCmp)) -> Predicate = predicate;
    /// How memory is accessed.
    access(op: op.is_access()) -> Access = access;
    /// What an `alloca` allocates.
    allocation(op: op == Op::Alloca) -> Allocation = allocation;
    /// How a function is called.
    call(op: op == Op::Call) -> CallInfo = call;
    /// Which DXIL operation is called.
    dx_call(op: op == Op::Dx) -> DxCall = dx;
}

macro_rules! details {
    ($($ty:ty: |$it:ident| $bits:expr;)*) => {$(
        impl From<$ty> for Detail {
            #[inline]
            fn from($it: $ty) -> Self {
                $bits
            }
        }
    )*};
}

details! {
    TypeId: |ty| Self(ty.0.into());
    GlobalId: |global| Self(global.0.into());
    MdId: |node| Self(node.0.into());
    Predicate: |predicate| Self(predicate.0.into());
    Access: |it| Self(u64::from_le_bytes([it.align.0, it.ordering.0, it.failure.0, it.scope, it.operation.0, 0, 0, 0]));
    Allocation: |it| Self::from_halves(it.ty.0, it.align.0.into());
    CallInfo: |it| {
        let rest = u32::from(it.attributes.0) | u32::from(it.convention) << 16 | (it.tail as u32) << 30;
        Self::from_halves(it.signature.0, rest)
    };
    DxCall: |it| Self::from_halves(u32::from(it.op.0) | u32::from(it.attributes.0) << 16, it.declaration.0);
    DxOp: |op| DxCall { op, attributes: AttributeList::EMPTY, declaration: GlobalId::NONE }.into();
}

/// Defines a byte-sized code with LLVM's numbers and names.
macro_rules! codes {
    ($(#[$doc:meta])* $ty:ident { $($constant:ident = $code:literal $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $ty(u8);

        impl $ty {
            $(#[doc = concat!("`", $name, "`")] pub const $constant: Self = Self($code);)*

            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$constant),*];

            /// The value with this number in bitcode.
            #[inline]
            pub fn from_code(code: u64) -> Option<Self> {
                [$($code),*].contains(&code).then_some(Self(code as u8))
            }

            /// The number in bitcode.
            #[inline]
            pub fn code(self) -> u64 {
                self.0.into()
            }

            /// The name in LLVM's text form.
            pub fn name(self) -> &'static str {
                match self.0 {
                    $($code => $name,)*
                    _ => "",
                }
            }
        }
    };
}

codes! {
    /// A comparison. A float predicate's bits say whether it holds for equal (1), greater (2), less (4) and
    /// unordered (8) operands.
    Predicate {
        F_FALSE = 0 "false", F_OEQ = 1 "oeq", F_OGT = 2 "ogt", F_OGE = 3 "oge", F_OLT = 4 "olt", F_OLE = 5 "ole",
        F_ONE = 6 "one", F_ORD = 7 "ord", F_UNO = 8 "uno", F_UEQ = 9 "ueq", F_UGT = 10 "ugt", F_UGE = 11 "uge",
        F_ULT = 12 "ult", F_ULE = 13 "ule", F_UNE = 14 "une", F_TRUE = 15 "true",
        EQ = 32 "eq", NE = 33 "ne", UGT = 34 "ugt", UGE = 35 "uge", ULT = 36 "ult", ULE = 37 "ule",
        SGT = 38 "sgt", SGE = 39 "sge", SLT = 40 "slt", SLE = 41 "sle",
    }
}

impl Predicate {
    /// Whether this compares floats.
    #[inline]
    pub fn is_float(self) -> bool {
        self <= Self::F_TRUE
    }

    /// Whether this compares signed integers.
    #[inline]
    pub fn is_signed(self) -> bool {
        self >= Self::SGT
    }

    /// The predicate that holds exactly when this does not.
    pub fn inverse(self) -> Self {
        Self(match self.0 {
            ..32 => self.0 ^ 15,
            32 | 33 => self.0 ^ 1,
            _ => ((self.0 - 34) ^ 3) + 34,
        })
    }

    /// The predicate that gives the same answer when the operands change places.
    pub fn swapped(self) -> Self {
        Self(match self.0 {
            ..32 => self.0 & 9 | (self.0 & 2) << 1 | (self.0 & 4) >> 1,
            32 | 33 => self.0,
            _ => ((self.0 - 34) ^ 2) + 34,
        })
    }
}

codes! {
    /// The ordering of an atomic access.
    Ordering {
        NOT_ATOMIC = 0 "notatomic", UNORDERED = 1 "unordered", MONOTONIC = 2 "monotonic", ACQUIRE = 3 "acquire",
        RELEASE = 4 "release", ACQUIRE_RELEASE = 5 "acq_rel", SEQUENTIAL = 6 "seq_cst",
    }
}

codes! {
    /// What an `atomicrmw` does.
    RmwOp {
        XCHG = 0 "xchg", ADD = 1 "add", SUB = 2 "sub", AND = 3 "and", NAND = 4 "nand", OR = 5 "or", XOR = 6 "xor",
        MAX = 7 "max", MIN = 8 "min", UMAX = 9 "umax", UMIN = 10 "umin", FADD = 11 "fadd", FSUB = 12 "fsub",
        FMAX = 13 "fmax", FMIN = 14 "fmin", UINC_WRAP = 15 "uinc_wrap", UDEC_WRAP = 16 "udec_wrap",
        USUB_COND = 17 "usub_cond", USUB_SAT = 18 "usub_sat", FMAXIMUM = 19 "fmaximum", FMINIMUM = 20 "fminimum",
    }
}

/// An alignment as bitcode has it: 0 if none is stated, or else one more than its logarithm.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(pub u8);

impl Align {
    /// The alignment of `bytes`, a power of two; or none, for 0.
    pub const fn of(bytes: u64) -> Self {
        Self((u64::BITS - bytes.leading_zeros()) as u8)
    }

    /// The alignment with this number in bitcode.
    #[inline]
    pub fn from_code(code: u64) -> Option<Self> {
        (code <= 33).then_some(Self(code as u8))
    }

    /// The alignment in bytes, if one is stated.
    pub fn bytes(self) -> Option<u64> {
        self.0.checked_sub(1).map(|log| 1 << log)
    }
}

/// How a load, store, fence or atomic instruction touches memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    /// The pointer's alignment.
    pub align: Align,
    /// The ordering; for a `cmpxchg`, on success.
    pub ordering: Ordering,
    /// The ordering of a `cmpxchg` that fails.
    pub failure: Ordering,
    /// 0 is `singlethread` and 1 the whole system; [`Module::sync_scopes`](super::Module) names the others.
    pub scope: u8,
    /// What an `atomicrmw` does.
    pub operation: RmwOp,
}

impl Access {
    /// An access that is not atomic.
    #[inline]
    pub const fn plain(align: Align) -> Self {
        Self { align, ordering: Ordering::NOT_ATOMIC, failure: Ordering::NOT_ATOMIC, scope: 1, operation: RmwOp::XCHG }
    }
}

/// What an `alloca` makes room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allocation {
    /// The type of one element.
    pub ty: TypeId,
    /// The slot's alignment.
    pub align: Align,
}

/// The `tail`, `musttail` or `notail` marker of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum TailCall {
    No,
    May,
    Must,
    Never,
}

/// How a function is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallInfo {
    /// The callee's function type.
    pub signature: TypeId,
    /// The attributes at the call site.
    pub attributes: AttributeList,
    /// LLVM's number of the calling convention, below 1024.
    pub convention: u16,
    /// The tail-call marker.
    pub tail: TailCall,
}

impl CallInfo {
    /// A call in the C convention, with nothing else said.
    pub fn plain(signature: TypeId) -> Self {
        Self { signature, attributes: AttributeList::EMPTY, convention: 0, tail: TailCall::No }
    }
}

/// A call of a DXIL operation. Its overload follows from its types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DxCall {
    /// The operation.
    pub op: DxOp,
    /// The attributes at the call site, which are carried along and never believed.
    pub attributes: AttributeList,
    /// The function that is called. It is `NONE` in a call that is new or has changed its types, until
    /// [`Module::declare_dx_ops`](super::Module::declare_dx_ops) finds or adds one.
    pub declaration: GlobalId,
}
