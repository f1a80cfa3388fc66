//! The keywords that stand for numbers. A version is the first LLVM that has a word, or 0 if 3.7 does.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::ir::{Flags, Metadata, Op, Value, Values};

/// Words with their numbers. A number is printed as the first word that has it.
pub type Words = &'static [(&'static str, u64)];

pub fn number_of(words: Words, word: &[u8]) -> Option<u64> {
    words.iter().find(|(known, _)| known.as_bytes() == word).map(|&(_, number)| number)
}

pub fn word_of(words: Words, number: u64) -> Option<&'static str> {
    words.iter().find(|&&(_, known)| known == number).map(|&(word, _)| word)
}

/// The oldest modern LLVM that is read.
pub const MODERN: u8 = 15;

/// The most lanes that `splat` fills. Each takes memory, and no text.
pub const MAX_SPLAT_LANES: u32 = 1024;

/// The largest alignment that LLVM 3.7 reads.
pub const MAX_DXIL_ALIGN: u64 = 1 << 29;

/// The triple that says that a text is DXIL.
pub const DXIL_TRIPLE: &[u8] = b"dxil-ms-dx";

/// The second numbers of `weak` and the like are those of old bitcode.
#[rustfmt::skip]
pub const LINKAGES: Words = &[
    ("external", 0), ("internal", 3), ("private", 9), ("appending", 2), ("extern_weak", 7), ("common", 8),
    ("available_externally", 12), ("weak", 16), ("weak_odr", 17), ("linkonce", 18), ("linkonce_odr", 19),
    ("weak", 1), ("linkonce", 4), ("weak_odr", 10), ("linkonce_odr", 11),
];
pub const VISIBILITIES: Words = &[("default", 0), ("hidden", 1), ("protected", 2)];
pub const DLL_STORAGES: Words = &[("dllimport", 1), ("dllexport", 2)];
pub const THREAD_MODELS: Words = &[("localdynamic", 2), ("initialexec", 3), ("localexec", 4)];
pub const SELECTIONS: Words =
    &[("any", 1), ("exactmatch", 2), ("largest", 3), ("nodeduplicate", 4), ("noduplicates", 4), ("samesize", 5)];
pub const TAIL_MARKERS: [&str; 4] = ["", "tail", "musttail", "notail"];
pub const WIDE_FLOATS: Words = &[("x86_fp80", 13), ("fp128", 14), ("ppc_fp128", 15)];

/// The calling conventions from here on are of targets that DXIL has nothing to do with.
pub const FIRST_MODERN_CONVENTION: u64 = 71;
#[rustfmt::skip]
pub const CONVENTIONS: Words = &[
    ("spir_func", 75), ("spir_kernel", 76), ("ccc", 0), ("fastcc", 8), ("coldcc", 9), ("x86_stdcallcc", 64),
    ("x86_fastcallcc", 65), ("x86_thiscallcc", 70), ("ptx_kernel", 71), ("ptx_device", 72), ("amdgpu_vs", 87),
    ("amdgpu_gs", 88), ("amdgpu_ps", 89), ("amdgpu_cs", 90), ("amdgpu_kernel", 91), ("amdgpu_hs", 93),
    ("amdgpu_ls", 95), ("amdgpu_es", 96), ("amdgpu_gfx", 100), ("amdgpu_cs_chain", 104),
    ("amdgpu_cs_chain_preserve", 105),
];

/// Whether `word` is spelled as LLVM's calling conventions are.
pub fn names_convention(word: &[u8]) -> bool {
    word.ends_with(b"cc") || word.ends_with(b"_pcs") || word.starts_with(b"amdgpu_") || word.starts_with(b"aarch64_")
}

/// Each kind of debug record, by its record code.
pub const DEBUG_RECORDS: Words = &[
    ("dbg_value", 61),
    ("dbg_declare", 62),
    ("dbg_assign", DEBUG_ASSIGN),
    ("dbg_label", DEBUG_LABEL),
    ("dbg_declare_value", DEBUG_DECLARE_VALUE),
];
const DEBUG_ASSIGN: u64 = 63;
const DEBUG_LABEL: u64 = 65;
pub const DEBUG_DECLARE_VALUE: u64 = 66;

/// The instruction called `word`.
#[inline]
pub fn instruction(word: &[u8]) -> Option<Op> {
    static OPS: LazyLock<HashMap<&[u8], Op>> = LazyLock::new(|| {
        let spelled = Op::ALL.iter().filter(|op| op.is_instruction() && !matches!(op, Op::Dx | Op::DebugRecord));
        spelled.map(|&op| (op.name().as_bytes(), op)).collect()
    });
    OPS.get(word).copied()
}

/// What modern LLVM means by `fast`.
pub const MODERN_FAST: Flags = Flags::FAST_MATH.difference(Flags::UNSAFE_ALGEBRA);

/// The flags that `op` can have, in the order that they are printed, each with its version.
#[inline]
pub fn flags(op: Op, is_dxil: bool) -> &'static [(&'static str, Flags, u8)] {
    const fn fast_math(fast: Flags, since: u8) -> [(&'static str, Flags, u8); 8] {
        let later = if since > MODERN { since } else { MODERN };
        [
            ("fast", fast, since),
            ("reassoc", Flags::REASSOCIATE, later),
            ("nnan", Flags::NO_NANS, since),
            ("ninf", Flags::NO_INFS, since),
            ("nsz", Flags::NO_SIGNED_ZEROS, since),
            ("arcp", Flags::RECIPROCAL, since),
            ("contract", Flags::CONTRACT, later),
            ("afn", Flags::APPROXIMATE, later),
        ]
    }
    match op {
        Op::Add | Op::Sub | Op::Mul | Op::Shl => &[("nuw", Flags::NUW, 0), ("nsw", Flags::NSW, 0)],
        Op::UDiv | Op::SDiv | Op::LShr | Op::AShr => &[("exact", Flags::EXACT, 0)],
        Op::Or => &[("disjoint", Flags::DISJOINT, 18)],
        Op::Trunc => &[("nuw", Flags::NUW, 19), ("nsw", Flags::NSW, 19)],
        Op::ZExt => &[("nneg", Flags::NON_NEGATIVE, 18)],
        Op::UiToFp => &[("nneg", Flags::NON_NEGATIVE, 19)],
        Op::ICmp => &[("samesign", Flags::SAME_SIGN, 20)],
        Op::Gep => &[("inbounds", Flags::IN_BOUNDS, 0), ("nusw", Flags::NSW, 19), ("nuw", Flags::NUW, 19)],
        Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FCmp => match is_dxil {
            true => &const { fast_math(Flags::DXIL_FAST, 0) },
            false => &const { fast_math(MODERN_FAST, 0) },
        },
        Op::FNeg | Op::Select | Op::Phi | Op::Call => &const { fast_math(MODERN_FAST, MODERN) },
        Op::FpTrunc | Op::FpExt => &const { fast_math(MODERN_FAST, 20) },
        Op::CmpXchg => &[("weak", Flags::WEAK, 0), ("volatile", Flags::VOLATILE, 0)],
        Op::Load | Op::Store | Op::AtomicRmw => &[("volatile", Flags::VOLATILE, 0)],
        _ => &[],
    }
}

pub const UNWIND_TABLES: Words = &[("sync", 1), ("async", 2)];
pub const ALLOC_KINDS: Words =
    &[("alloc", 1), ("realloc", 2), ("free", 4), ("uninitialized", 8), ("zeroed", 16), ("aligned", 32)];
#[rustfmt::skip]
pub const FLOAT_CLASSES: Words = &[
    ("all", 1023), ("nan", 3), ("snan", 1), ("qnan", 2), ("inf", 516), ("ninf", 4), ("pinf", 512), ("zero", 96),
    ("nzero", 32), ("pzero", 64), ("sub", 144), ("nsub", 16), ("psub", 128), ("norm", 264), ("nnorm", 8),
    ("pnorm", 256),
];
pub const CAPTURES: Words =
    &[("address", 3), ("address_is_null", 1), ("provenance", 12), ("read_provenance", 4), ("none", 0)];
pub const ACCESSES: Words = &[("none", 0), ("read", 1), ("write", 2), ("readwrite", 3)];

/// The places that `memory(...)` tells apart, two bits each, with their versions. The unnamed one is all the rest.
pub const MEMORY_PLACES: [(&str, u8); 6] =
    [("argmem", 16), ("inaccessiblemem", 16), ("errnomem", 21), ("", 16), ("target_mem0", 22), ("target_mem1", 22)];
/// Set from LLVM 21 on, which put `errnomem` in the middle.
pub const MEMORY_HAS_ERRNO: u64 = 1 << 56;

/// The places of [`MEMORY_PLACES`] that a `memory` attribute of this version has, in the order of its bits.
pub fn memory_places(version: u8) -> impl Iterator<Item = &'static str> + Clone {
    MEMORY_PLACES.iter().filter(move |place| place.1 <= version).map(|place| place.0)
}

/// Whether a name can hold `byte` without quotes.
#[inline]
pub fn is_name_byte(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// Whether a debug record with this code can have `operands`. Only some may be values, constants included.
pub fn fits_debug_record(code: u64, metadata: &Metadata<'_>, values: &Values<'_>, operands: &[Value]) -> bool {
    let may_be_values: &[bool] = match code {
        DEBUG_ASSIGN => &[true, false, false, false, true, false, false],
        DEBUG_LABEL => &[false, false],
        _ => &[true, false, false, false],
    };
    let is_node = |operand| values.as_metadata(operand).is_some_and(|node| metadata.constant(node).is_none());
    let fits = |(&operand, &may_be_value): (&Value, &bool)| may_be_value || is_node(operand);
    operands.len() == may_be_values.len() && operands.iter().zip(may_be_values).all(fits)
}
