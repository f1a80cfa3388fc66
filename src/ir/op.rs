//! What a row of a value table is.

macro_rules! ops {
    ($($(#[$doc:meta])* $op:ident $name:literal,)*) => {
        /// The kind of a value. Where a variant names operands in brackets, they come in that order.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, bytemuck::NoUninit)]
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
        }
    };
}

ops! {
    /// was replaced by the value in its detail; gone after [`Body::commit`](super::Body::commit).
    Forward "<forward>",
    /// is gone, or not yet defined.
    Removed "<removed>",
    /// has its position as detail.
    Argument "<argument>",
    /// is a module's metadata as an operand; the detail is its id.
    Metadata "<metadata>",
    /// is `metadata T %v` \[v\]. This use does not keep `v` alive.
    MetadataValue "<metadata value>",
    /// is `!DIArgList(...)` \[values\]. These uses keep nothing alive.
    MetadataList "<metadata list>",

    /// is an integer or float whose bits, zero-extended, are the detail.
    Scalar "<scalar>",
    /// or `null`: all zeros, of a type that is no scalar.
    Zero "zeroinitializer",
    Undef "undef",
    Poison "poison",
    /// is a constant struct, array or vector \[members\].
    Aggregate "<aggregate>",
    /// is the address of the global in its detail.
    Global "<global>",
    /// \[the function that holds it\], with one target.
    BlockAddress "blockaddress",

    Add "add",
    Sub "sub",
    Mul "mul",
    UDiv "udiv",
    SDiv "sdiv",
    URem "urem",
    SRem "srem",
    Shl "shl",
    LShr "lshr",
    AShr "ashr",
    And "and",
    Or "or",
    Xor "xor",
    FAdd "fadd",
    FSub "fsub",
    FMul "fmul",
    FDiv "fdiv",
    FRem "frem",

    Trunc "trunc",
    ZExt "zext",
    SExt "sext",
    FpToUi "fptoui",
    FpToSi "fptosi",
    UiToFp "uitofp",
    SiToFp "sitofp",
    FpTrunc "fptrunc",
    FpExt "fpext",
    PtrToInt "ptrtoint",
    IntToPtr "inttoptr",
    /// and `dx.op.bitcast*` too.
    Bitcast "bitcast",
    AddrSpaceCast "addrspacecast",

    FNeg "fneg",
    Freeze "freeze",
    /// has a [`Predicate`](super::Predicate).
    ICmp "icmp",
    /// has a [`Predicate`](super::Predicate).
    FCmp "fcmp",
    /// \[condition, if true, if false\]
    Select "select",
    /// \[base, indices\]; the detail is the source element type.
    Gep "getelementptr",
    /// \[aggregate\], with a [path](super::Values::path).
    ExtractValue "extractvalue",
    /// \[aggregate, member\], with a [path](super::Values::path).
    InsertValue "insertvalue",
    /// \[vector, index\]
    ExtractElement "extractelement",
    /// \[vector, element, index\]
    InsertElement "insertelement",
    /// \[first, second, mask\]
    ShuffleVector "shufflevector",

    /// has an operand and a target for each incoming edge, so a block that jumps here twice is listed twice.
    Phi "phi",
    /// \[count\], with an [`Allocation`](super::Allocation).
    Alloca "alloca",
    /// \[pointer\], with an [`Access`](super::Access).
    Load "load",
    /// \[pointer, value\], with an [`Access`](super::Access).
    Store "store",
    /// \[pointer, value\], with an [`Access`](super::Access).
    AtomicRmw "atomicrmw",
    /// \[pointer, expected, new\], with an [`Access`](super::Access).
    CmpXchg "cmpxchg",
    /// has an [`Access`](super::Access).
    Fence "fence",
    /// \[arguments, callee\], with a [`CallInfo`](super::CallInfo).
    Call "call",
    /// is a call of a known DXIL operation \[arguments after the opcode\], with a [`DxCall`](super::DxCall).
    Dx "dx.op",
    /// is a `#dbg_*` record \[metadata operands as the text form lists them\]; the detail is its record code.
    DebugRecord "<debug record>",

    /// \[value, if any\]
    Ret "ret",
    /// has one target, or \[condition\] and the targets for true and false.
    Br "br",
    /// \[selector, cases\]; the targets are the default and then one for each case.
    Switch "switch",
    /// \[address\], with its possible targets.
    IndirectBr "indirectbr",
    Unreachable "unreachable",
}

impl Op {
    #[inline]
    fn is_within(self, first: Self, last: Self) -> bool {
        (first as u8..=last as u8).contains(&(self as u8))
    }

    /// Whether this is `add` to `frem`.
    #[inline]
    pub fn is_binary(self) -> bool {
        self.is_within(Self::Add, Self::FRem)
    }

    /// Whether this is `add` to `xor`.
    #[inline]
    pub fn is_integer_binary(self) -> bool {
        self.is_within(Self::Add, Self::Xor)
    }

    /// Whether this is an integer division or remainder, which has no meaning for some operands.
    #[inline]
    pub fn is_division(self) -> bool {
        self.is_within(Self::UDiv, Self::SRem)
    }

    /// Whether this is `trunc` to `addrspacecast`.
    #[inline]
    pub fn is_cast(self) -> bool {
        self.is_within(Self::Trunc, Self::AddrSpaceCast)
    }

    /// Whether the result depends on the operands alone, and nothing else happens.
    #[inline]
    pub fn is_expression(self) -> bool {
        self.is_within(Self::Add, Self::ShuffleVector)
    }

    /// Whether a row of this kind can stand in a block.
    #[inline]
    pub fn is_instruction(self) -> bool {
        self as u8 >= Self::Add as u8
    }

    /// Whether this ends a block.
    #[inline]
    pub fn is_terminator(self) -> bool {
        self as u8 >= Self::Ret as u8
    }

    /// Whether this was replaced or removed.
    #[inline]
    pub fn is_gone(self) -> bool {
        self as u8 <= Self::Removed as u8
    }

    /// Whether the two operands can change places.
    #[inline]
    pub fn is_commutative(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor | Self::FAdd | Self::FMul)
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
