//! What LLVM's attributes are called, what they hold, and since when.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::ir::{Attribute, AttributeKind};

/// What an attribute says besides its name, and how text shows that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Flag,
    /// ` 4`
    Align,
    /// `(4)`, or `=4` in a group.
    StackAlign,
    /// `(4)`
    Bytes,
    /// `(1)` or `(1, 2)`; the number stands in for a missing second.
    Pair(u32),
    /// `(T)`
    Type,
    UnwindTable,
    AllocKind,
    Memory,
    FloatClasses,
    Captures,
    Range,
    Ranges,
}

/// The attributes in the order of their numbers, from 1.
#[rustfmt::skip]
const NAMES: [&str; 105] = [
    "align", "alwaysinline", "byval", "inlinehint", "inreg", "minsize", "naked", "nest", "noalias", "nobuiltin",
    "nocapture", "noduplicate", "noimplicitfloat", "noinline", "nonlazybind", "noredzone", "noreturn", "nounwind",
    "optsize", "readnone", "readonly", "returned", "returns_twice", "signext", "alignstack", "ssp", "sspreq",
    "sspstrong", "sret", "sanitize_address", "sanitize_thread", "sanitize_memory", "uwtable", "zeroext", "builtin",
    "cold", "optnone", "inalloca", "nonnull", "jumptable", "dereferenceable", "dereferenceable_or_null", "convergent",
    "safestack", "argmemonly", "swiftself", "swifterror", "norecurse", "inaccessiblememonly",
    "inaccessiblemem_or_argmemonly", "allocsize", "writeonly", "speculatable", "strictfp", "sanitize_hwaddress",
    "nocf_check", "optforfuzzing", "shadowcallstack", "speculative_load_hardening", "immarg", "willreturn", "nofree",
    "nosync", "sanitize_memtag", "preallocated", "nomerge", "null_pointer_is_valid", "noundef", "byref",
    "mustprogress", "nocallback", "hot", "noprofile", "vscale_range", "swiftasync", "nosanitize_coverage",
    "elementtype", "disable_sanitizer_instrumentation", "nosanitize_bounds", "allocalign", "allocptr", "allockind",
    "presplitcoroutine", "fn_ret_thunk_extern", "skipprofile", "memory", "nofpclass", "optdebug", "writable",
    "coro_only_destroy_when_complete", "dead_on_unwind", "range", "sanitize_numerical_stability", "initializes",
    "hybrid_patchable", "sanitize_realtime", "sanitize_realtime_blocking", "coro_elide_safe", "noext",
    "nodivergencesource", "sanitize_type", "captures", "dead_on_return", "sanitize_alloc_token",
    "nocreateundeforpoison",
];

/// The attribute called `word`.
#[inline]
pub fn named(word: &[u8]) -> Option<AttributeKind> {
    static KINDS: LazyLock<HashMap<&[u8], AttributeKind>> =
        LazyLock::new(|| NAMES.iter().zip(1..).map(|(name, kind)| (name.as_bytes(), AttributeKind(kind))).collect());
    KINDS.get(word).copied()
}

pub fn name(kind: AttributeKind) -> Option<&'static str> {
    NAMES.get((kind.0 as usize).checked_sub(1)?).copied()
}

/// The first LLVM that has an attribute; 0 if 3.7 does.
pub fn version(kind: AttributeKind) -> u8 {
    match kind.0 {
        ..=45 => 0,
        46..=84 => 15,
        85..=86 => 16,
        87 => 17,
        88..=91 => 18,
        92..=95 => 19,
        96..=101 => 20,
        102..=103 => 21,
        _ => 22,
    }
}

pub fn form(kind: AttributeKind) -> Form {
    match kind.0 {
        1 => Form::Align,
        3 | 29 | 38 | 65 | 69 | 77 => Form::Type,
        25 => Form::StackAlign,
        33 => Form::UnwindTable,
        41 | 42 => Form::Bytes,
        51 => Form::Pair(u32::MAX),
        74 => Form::Pair(0),
        82 => Form::AllocKind,
        86 => Form::Memory,
        87 => Form::FloatClasses,
        92 => Form::Range,
        94 => Form::Ranges,
        102 => Form::Captures,
        _ => Form::Flag,
    }
}

/// Whether `attribute` holds what its kind asks for.
pub fn is_well_formed(attribute: &Attribute<'_>) -> bool {
    match (attribute, attribute.kind().map_or(Form::Flag, form)) {
        // In bitcode a zero ends the text.
        (Attribute::Text(key, value), _) => !key.contains(&0) && !value.contains(&0),
        (Attribute::Flag(_), Form::Flag | Form::Type | Form::UnwindTable) => true,
        (Attribute::Type(..), Form::Type) | (Attribute::Range(..), Form::Range) => true,
        (Attribute::Ranges(_, width, ranges), Form::Ranges) => *width == 64 && !ranges.is_empty(),
        (Attribute::Number(_, bytes), Form::Align | Form::StackAlign) => bytes.is_power_of_two() && *bytes <= 1 << 32,
        (Attribute::Number(_, bits), Form::AllocKind) => (1..64).contains(bits),
        (Attribute::Number(_, bits), Form::Captures) => *bits < 256 && (bits >> 1) & !bits & 0x55 == 0,
        (Attribute::Number(..), form) => !matches!(form, Form::Flag | Form::Type | Form::Range | Form::Ranges),
        _ => false,
    }
}
