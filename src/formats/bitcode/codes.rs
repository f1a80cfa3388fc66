//! LLVM's numbers for blocks, records and operations.

use crate::ir::{Dialect, Flags, Op};

macro_rules! codes {
    ($($module:ident { $($name:ident = $code:literal),* $(,)? })*) => {
        $(pub mod $module { $(pub const $name: u32 = $code;)* })*
    };
}

codes! {
    block {
        MODULE = 8, ATTRIBUTE_LISTS = 9, ATTRIBUTE_GROUPS = 10, CONSTANTS = 11, FUNCTION = 12, IDENTIFICATION = 13,
        SYMBOLS = 14, METADATA = 15, ATTACHMENTS = 16, TYPES = 17, USE_LISTS = 18, BUNDLE_TAGS = 21,
        METADATA_KINDS = 22, STRINGS = 23, SYNC_SCOPES = 26,
    }
    identification { PRODUCER = 1, EPOCH = 2 }
    strings { BLOB = 1 }
    sync_scope { NAME = 1 }
    module {
        VERSION = 1, TRIPLE = 2, DATA_LAYOUT = 3, SECTION = 5, VARIABLE = 7, FUNCTION = 8, COMDAT = 12,
        SYMBOLS_OFFSET = 13, SOURCE_NAME = 16,
    }
    attribute { LIST = 2, GROUP = 3 }
    ty {
        COUNT = 1, VOID = 2, FLOAT = 3, DOUBLE = 4, LABEL = 5, OPAQUE = 6, INTEGER = 7, POINTER = 8, HALF = 10,
        ARRAY = 11, VECTOR = 12, X86_FP80 = 13, PPC_FP128 = 15, METADATA = 16, STRUCT = 18, NAME = 19,
        NAMED_STRUCT = 20, FUNCTION = 21, TOKEN = 22, BFLOAT = 23, OPAQUE_POINTER = 25, TARGET = 26,
    }
    constant {
        SET_TYPE = 1, NULL = 2, UNDEF = 3, INTEGER = 4, FLOAT = 6, AGGREGATE = 7, STRING = 8, C_STRING = 9,
        BINARY = 10, CAST = 11, GEP = 12, SELECT = 13, EXTRACT_ELEMENT = 14, INSERT_ELEMENT = 15, COMPARE = 17,
        SHUFFLE_VECTOR = 16, RESIZING_SHUFFLE = 19, IN_BOUNDS_GEP = 20, BLOCK_ADDRESS = 21, DATA = 22, UNARY = 25,
        POISON = 26, FLAGGED_GEP = 32,
    }
    metadata {
        STRING = 1, VALUE = 2, NODE = 3, NAME = 4, DISTINCT_NODE = 5, KIND = 6, NAMED_NODE = 10, ATTACHMENT = 11,
        STRINGS = 35, GLOBAL_ATTACHMENT = 36, INDEX_OFFSET = 38, INDEX = 39, ARGUMENT_LIST = 46,
    }
    symbol { VALUE = 1, BLOCK = 2 }
    inst {
        BLOCK_COUNT = 1, BINARY = 2, CAST = 3, EXTRACT_ELEMENT = 6, INSERT_ELEMENT = 7, SHUFFLE_VECTOR = 8,
        OLD_COMPARE = 9, RET = 10, BR = 11, SWITCH = 12, UNREACHABLE = 15, PHI = 16, ALLOCA = 19, LOAD = 20,
        EXTRACT_VALUE = 26, INSERT_VALUE = 27, COMPARE = 28, SELECT = 29, INDIRECT_BR = 31, SAME_LOCATION = 33,
        CALL = 34, LOCATION = 35, FENCE = 36, OLD_CMPXCHG = 37, OLD_ATOMIC_RMW = 38, ATOMIC_LOAD = 41, GEP = 43,
        STORE = 44, ATOMIC_STORE = 45, CMPXCHG = 46, UNARY = 56, FREEZE = 58, ATOMIC_RMW = 59, ADDRESS_USERS = 60,
        DEBUG_VALUE = 61, DEBUG_ASSIGN = 63, SIMPLE_DEBUG_VALUE = 64, DEBUG_LABEL = 65, DEBUG_DECLARE_VALUE = 66,
    }
}

/// The bits of a call's second field, around its calling convention.
pub mod call {
    pub const TAIL: u64 = 1;
    pub const MUST_TAIL: u64 = 1 << 14;
    pub const EXPLICIT_TYPE: u64 = 1 << 15;
    pub const NO_TAIL: u64 = 1 << 16;
    pub const FAST_MATH: u64 = 1 << 17;
}

/// What blocks and records that the IR has no place for are, to say why a file is not taken.
pub fn foreign_name(what: &str, code: u32) -> Option<&'static str> {
    Some(match (what, code) {
        ("block", 20 | 24) => "a module summary",
        ("module record", 4) | ("constant", 18 | 23 | 28 | 30) | ("instruction", 57) => "inline assembly",
        ("module record", 9 | 14 | 15 | 18) => "an alias",
        ("module record", 11) => "a garbage collector",
        ("constant", 5) => "a constant wider than 64 bits",
        ("constant", 24 | 31) => "inrange",
        ("constant", 27) => "the value `dso_local_equivalent`",
        ("constant", 29) => "the value `no_cfi`",
        ("constant", 33 | 34) => "the value `ptrauth`",
        ("cast", 13) => "the instruction `ptrtoaddr`",
        ("type", 17) => "the type `x86_mmx`",
        ("type", 24) => "the type `x86_amx`",
        ("instruction", 13 | 39 | 40 | 47..=52) => "exception handling",
        ("instruction", 23) => "the instruction `va_arg`",
        ("instruction", 55) => "an operand bundle",
        _ => return None,
    })
}

/// For each field of a debug record, the position of its operand in the IR.
pub fn debug_record_order(code: u32) -> &'static [usize] {
    match code {
        inst::DEBUG_LABEL => &[1, 0],
        inst::DEBUG_ASSIGN => &[6, 1, 2, 0, 3, 5, 4],
        _ => &[3, 1, 2, 0],
    }
}

/// The flags of a `getelementptr`. In the IR `inbounds` implies `nusw`, and does not set it.
#[inline]
pub fn decode_gep_flags(field: u64) -> Flags {
    let signed = [Flags::empty(), Flags::IN_BOUNDS, Flags::NSW, Flags::IN_BOUNDS][field as usize & 3];
    if field & 4 == 0 { signed } else { signed | Flags::NUW }
}

/// The inverse of [`decode_gep_flags`]. Before LLVM 19 there is only `inbounds`.
#[inline]
pub fn encode_gep_flags(flags: Flags, dialect: Dialect) -> u64 {
    let bit = |flag, at: u32| u64::from(flags.contains(flag)) << at;
    (bit(Flags::IN_BOUNDS, 0) | bit(Flags::NSW, 1) | bit(Flags::NUW, 2))
        & if dialect < Dialect::Llvm(19) { 1 } else { 7 }
}

/// In an `alloca`'s alignment field: the record's type is what is allocated, and not a pointer to it.
pub const ALLOCA_EXPLICIT_TYPE: u64 = 1 << 6;
/// In the same field: the lower five bits of the alignment, and its upper three.
pub const ALLOCA_ALIGN: u64 = 0x71f;

/// Casts, by their number.
pub const CASTS: [Op; 13] = [
    Op::Trunc,
    Op::ZExt,
    Op::SExt,
    Op::FpToUi,
    Op::FpToSi,
    Op::UiToFp,
    Op::SiToFp,
    Op::FpTrunc,
    Op::FpExt,
    Op::PtrToInt,
    Op::IntToPtr,
    Op::Bitcast,
    Op::AddrSpaceCast,
];

/// The number of a cast.
#[inline]
pub fn cast_code(op: Op) -> u64 {
    op as u64 - Op::Trunc as u64
}

/// The binary operation with this number, on floats or on integers.
#[inline]
pub fn binary_op(code: u64, is_float: bool) -> Option<Op> {
    use Op::*;
    const NONE: Op = Removed;
    const OPS: [[Op; 13]; 2] = [
        [Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor],
        [FAdd, FSub, FMul, NONE, FDiv, NONE, FRem, NONE, NONE, NONE, NONE, NONE, NONE],
    ];
    OPS[usize::from(is_float)].get(code as usize).copied().filter(|&op| op != NONE)
}

/// The number of a binary operation.
#[inline]
pub fn binary_code(op: Op) -> u64 {
    const CODES: [u8; 18] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 0, 1, 2, 4, 6];
    CODES[op as usize - Op::Add as usize].into()
}

/// Where the bits of an operation's flags field lie in [`Flags`]: how far up, and which of them there are.
#[inline]
fn flag_field(op: Op) -> (u32, u32) {
    const fn at(flags: Flags) -> (u32, u32) {
        (flags.bits().trailing_zeros(), flags.bits())
    }
    // A table, since the operation is hard to predict.
    const FIELDS: [(u32, u32); Op::ALL.len()] = {
        let (mut fields, mut index) = ([(0, 0); Op::ALL.len()], 0);
        while index < fields.len() {
            fields[index] = match Op::ALL[index] {
                Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Trunc => at(Flags::NUW.union(Flags::NSW)),
                Op::UDiv | Op::SDiv | Op::LShr | Op::AShr => at(Flags::EXACT),
                Op::Or => at(Flags::DISJOINT),
                Op::ZExt | Op::UiToFp => at(Flags::NON_NEGATIVE),
                Op::ICmp => at(Flags::SAME_SIGN),
                Op::URem | Op::SRem | Op::And | Op::Xor => (0, 0),
                _ => at(Flags::FAST_MATH),
            };
            index += 1;
        }
        fields
    };
    FIELDS[op as usize]
}

/// The flags that an operation's optional last field stands for.
#[inline]
pub fn decode_flags(op: Op, field: u64) -> Flags {
    let (shift, mask) = flag_field(op);
    let bits = (field as u32) << shift & mask;
    // LLVM 3.7's `fast` implies its other four flags.
    Flags::from_bits_retain(bits | ((bits & Flags::UNSAFE_ALGEBRA.bits()) * Flags::DXIL_FAST.bits()))
}

/// An operation's optional last field; 0 if it is left out.
#[inline]
pub fn encode_flags(op: Op, flags: Flags) -> u64 {
    let (shift, mask) = flag_field(op);
    ((flags.bits() & mask) >> shift).into()
}

/// A signed number has its sign in the lowest bit.
#[inline]
pub fn decode_signed(field: u64) -> i64 {
    match field {
        1 => i64::MIN,
        _ if field & 1 == 0 => (field >> 1) as i64,
        _ => -((field >> 1) as i64),
    }
}

/// The inverse of [`decode_signed`].
#[inline]
pub fn encode_signed(number: i64) -> u64 {
    number.unsigned_abs() << 1 | u64::from(number < 0)
}
