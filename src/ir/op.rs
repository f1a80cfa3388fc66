//! What a row of a value table is.

/// The families of [`Op`]. The order of the table means nothing.
#[derive(Clone, Copy, PartialEq)]
enum Class {
    Gone,
    /// It stands in no block.
    Leaf,
    Integer,
    /// An integer operation that has no meaning for some operands.
    Division,
    Float,
    Cast,
    /// Any other whose result depends on its operands alone.
    Expression,
    /// It has no effect, but its result depends on where it stands.
    Definition,
    Memory,
    Call,
    Terminator,
}

macro_rules! ops {
    ($($(#[$doc:meta])* $op:ident $name:literal $class:ident $($commutes:ident)?,)*) => {
        /// The kind of a value. Where a variant names operands in brackets, they come in that order.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, bytemuck::NoUninit)]
        #[repr(u8)]
        pub enum Op {
            $(#[doc = concat!("`", $name, "`")] $(#[$doc])* $op,)*
        }

        impl Op {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$op),*];

            /// The name in LLVM's text form.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$op => $name,)*
                }
            }

            #[inline(always)]
            fn class(self) -> Class {
                match self {
                    $(Self::$op => Class::$class,)*
                }
            }

            /// Whether the two operands can change places.
            #[inline]
            pub fn is_commutative(self) -> bool {
                match self {
                    $(Self::$op => !stringify!($($commutes)?).is_empty(),)*
                }
            }
        }
    };
}

ops! {
    /// was replaced by the value in its detail; only an [`Editor`](super::Editor) shows one.
    Forward "<forward>" Gone,
    /// is gone, or not yet defined.
    Removed "<removed>" Gone,
    /// has its position as detail.
    Argument "<argument>" Leaf,
    /// is a module's metadata as an operand; the detail is its id.
    Metadata "<metadata>" Leaf,
    /// is `metadata T %v` \[v\]. This use does not keep `v` alive.
    MetadataValue "<metadata value>" Leaf,
    /// is `!DIArgList(...)` \[values\]. These uses keep nothing alive.
    MetadataList "<metadata list>" Leaf,

    /// is an integer or float whose bits, zero-extended, are the detail.
    Scalar "<scalar>" Leaf,
    /// or `null`: all zeros, of a type that is no scalar.
    Zero "zeroinitializer" Leaf,
    Undef "undef" Leaf,
    Poison "poison" Leaf,
    /// is a constant struct, array or vector \[members\].
    Aggregate "<aggregate>" Leaf,
    /// is the address of the global in its detail.
    Global "<global>" Leaf,
    /// \[the function that holds it\], with one target.
    BlockAddress "blockaddress" Leaf,

    Add "add" Integer commutes,
    Sub "sub" Integer,
    Mul "mul" Integer commutes,
    UDiv "udiv" Division,
    SDiv "sdiv" Division,
    URem "urem" Division,
    SRem "srem" Division,
    Shl "shl" Integer,
    LShr "lshr" Integer,
    AShr "ashr" Integer,
    And "and" Integer commutes,
    Or "or" Integer commutes,
    Xor "xor" Integer commutes,
    FAdd "fadd" Float commutes,
    FSub "fsub" Float,
    FMul "fmul" Float commutes,
    FDiv "fdiv" Float,
    FRem "frem" Float,

    Trunc "trunc" Cast,
    ZExt "zext" Cast,
    SExt "sext" Cast,
    FpToUi "fptoui" Cast,
    FpToSi "fptosi" Cast,
    UiToFp "uitofp" Cast,
    SiToFp "sitofp" Cast,
    FpTrunc "fptrunc" Cast,
    FpExt "fpext" Cast,
    PtrToInt "ptrtoint" Cast,
    IntToPtr "inttoptr" Cast,
    /// and `dx.op.bitcast*` too.
    Bitcast "bitcast" Cast,
    AddrSpaceCast "addrspacecast" Cast,

    FNeg "fneg" Expression,
    Freeze "freeze" Expression,
    /// has a [`Predicate`](super::Predicate).
    ICmp "icmp" Expression,
    /// has a [`Predicate`](super::Predicate).
    FCmp "fcmp" Expression,
    /// \[condition, if true, if false\]
    Select "select" Expression,
    /// \[base, indices\]; the detail is the source element type.
    Gep "getelementptr" Expression,
    /// \[aggregate\], with a [path](super::Values::path).
    ExtractValue "extractvalue" Expression,
    /// \[aggregate, member\], with a [path](super::Values::path).
    InsertValue "insertvalue" Expression,
    /// \[vector, index\]
    ExtractElement "extractelement" Expression,
    /// \[vector, element, index\]
    InsertElement "insertelement" Expression,
    /// \[first, second, mask\]
    ShuffleVector "shufflevector" Expression,

    /// has an operand and a target for each incoming edge, so a block that jumps here twice is listed twice.
    Phi "phi" Definition,
    /// \[count\], with an [`Allocation`](super::Allocation).
    Alloca "alloca" Definition,
    /// \[pointer\], with an [`Access`](super::Access).
    Load "load" Memory,
    /// \[pointer, value\], with an [`Access`](super::Access).
    Store "store" Memory,
    /// \[pointer, value\], with an [`Access`](super::Access).
    AtomicRmw "atomicrmw" Memory,
    /// \[pointer, expected, new\], with an [`Access`](super::Access).
    CmpXchg "cmpxchg" Memory,
    /// has an [`Access`](super::Access).
    Fence "fence" Memory,
    /// \[arguments, callee\], with a [`CallInfo`](super::CallInfo).
    Call "call" Call,
    /// is a call of a known DXIL operation \[arguments after the opcode\], with a [`DxCall`](super::DxCall).
    Dx "dx.op" Call,
    /// is a `#dbg_*` record \[metadata operands as the text form lists them\]; the detail is its record code.
    DebugRecord "<debug record>" Call,

    /// \[value, if any\]
    Ret "ret" Terminator,
    /// has one target, or \[condition\] and the targets for true and false.
    Br "br" Terminator,
    /// \[selector, cases\]; the targets are the default and then one for each case.
    Switch "switch" Terminator,
    /// \[address\], with its possible targets.
    IndirectBr "indirectbr" Terminator,
    Unreachable "unreachable" Terminator,
}

impl Op {
    /// Whether this is integer or float arithmetic on two operands.
    #[inline]
    pub fn is_binary(self) -> bool {
        matches!(self.class(), Class::Integer | Class::Division | Class::Float)
    }

    /// Whether this is integer arithmetic or logic on two operands.
    #[inline]
    pub fn is_integer_binary(self) -> bool {
        matches!(self.class(), Class::Integer | Class::Division)
    }

    /// Whether this is an integer division or remainder, which has no meaning for some operands.
    #[inline]
    pub fn is_division(self) -> bool {
        self.class() == Class::Division
    }

    /// Whether this converts its one operand to another type.
    #[inline]
    pub fn is_cast(self) -> bool {
        self.class() == Class::Cast
    }

    /// Whether the result depends on the operands alone, and nothing else happens.
    #[inline]
    pub fn is_expression(self) -> bool {
        matches!(self.class(), Class::Integer | Class::Division | Class::Float | Class::Cast | Class::Expression)
    }

    /// Whether a row of this kind can do more than give its result.
    #[inline]
    pub fn may_have_effect(self) -> bool {
        matches!(self.class(), Class::Memory | Class::Call | Class::Terminator)
    }

    /// Whether a row of this kind can stand in a block.
    #[inline]
    pub fn is_instruction(self) -> bool {
        !matches!(self.class(), Class::Gone | Class::Leaf)
    }

    /// Whether this touches or orders memory, and so has an [`Access`](super::Access).
    #[inline]
    pub fn is_access(self) -> bool {
        self.class() == Class::Memory
    }

    /// Whether this ends a block.
    #[inline]
    pub fn is_terminator(self) -> bool {
        self.class() == Class::Terminator
    }

    /// Whether this was replaced or removed.
    #[inline]
    pub fn is_gone(self) -> bool {
        self.class() == Class::Gone
    }
}

bitflags::bitflags! {
    /// Promises and modifiers of a value. The low byte is laid out as bitcode's fast-math field.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        /// LLVM 3.7's `fast`. Modern LLVM spells that as the other seven.
        const UNSAFE_ALGEBRA = 1;
        /// `nnan`
        const NO_NANS = 1 << 1;
        /// `ninf`
        const NO_INFS = 1 << 2;
        /// `nsz`
        const NO_SIGNED_ZEROS = 1 << 3;
        /// `arcp`
        const RECIPROCAL = 1 << 4;
        /// `contract`
        const CONTRACT = 1 << 5;
        /// `afn`
        const APPROXIMATE = 1 << 6;
        /// `reassoc`
        const REASSOCIATE = 1 << 7;
        /// `nuw`
        const NUW = 1 << 8;
        /// `nsw`; on a `getelementptr`, `nusw`.
        const NSW = 1 << 9;
        /// `exact`
        const EXACT = 1 << 10;
        /// `disjoint`
        const DISJOINT = 1 << 11;
        /// `nneg`
        const NON_NEGATIVE = 1 << 12;
        /// `samesign`
        const SAME_SIGN = 1 << 13;
        /// `inbounds`
        const IN_BOUNDS = 1 << 14;
        /// `volatile`
        const VOLATILE = 1 << 15;
        /// `weak`, on a `cmpxchg`.
        const WEAK = 1 << 16;
        /// The row is a constant, also if its kind is an instruction's: it is shared, and stands in no block.
        const CONSTANT = 1 << 17;

        /// All fast-math flags.
        const FAST_MATH = 0xff;
        /// What DXIL means by `fast`.
        const DXIL_FAST = 0x1f;
        /// The flags that only allow more; dropping them is always right.
        const PROMISES = 0x7fff;
    }
}
