//! The names of the numbers in debug info. LLVM also takes a bare number for each, so a rare one needs no name here.

use super::words::Words;
use crate::formats::debug_info::Names;

/// The prefix that all names of a list share, and the list.
pub fn words(names: Names, version: u8) -> (&'static str, Words) {
    match names {
        Names::Tag => ("DW_TAG_", TAGS),
        Names::Encoding => ("DW_ATE_", ENCODINGS),
        Names::Language => ("DW_LANG_", LANGUAGES),
        Names::LanguageName => ("DW_LNAME_", LANGUAGE_NAMES),
        Names::Virtuality => ("DW_VIRTUALITY_", &[("none", 0), ("virtual", 1), ("pure_virtual", 2)]),
        // No release reads both names of the convention of kernels, but all read its number.
        Names::Convention => ("DW_CC_", if version < 21 { &CONVENTIONS[2..] } else { CONVENTIONS }),
        Names::Emission => ("", &[("NoDebug", 0), ("FullDebug", 1), ("LineTablesOnly", 2), ("DebugDirectivesOnly", 3)]),
        Names::NameTable => ("", &[("Default", 0), ("GNU", 1), ("None", 2), ("Apple", 3)]),
        Names::Checksum => ("CSK_", &[("MD5", 1), ("SHA1", 2), ("SHA256", 3)]),
        Names::Macro => ("DW_MACINFO_", &[("define", 1), ("undef", 2), ("start_file", 3), ("end_file", 4)]),
        Names::Flags => ("DIFlag", FLAGS),
        Names::SubprogramFlags => ("DISPFlag", SUBPROGRAM_FLAGS),
    }
}

/// The last two are LLVM 3.7's own.
#[rustfmt::skip]
const TAGS: Words = &[
    ("member", 0x0d), ("typedef", 0x16), ("pointer_type", 0x0f), ("const_type", 0x26), ("structure_type", 0x13),
    ("array_type", 0x01), ("class_type", 0x02), ("entry_point", 0x03), ("enumeration_type", 0x04),
    ("formal_parameter", 0x05), ("imported_declaration", 0x08), ("label", 0x0a), ("lexical_block", 0x0b),
    ("reference_type", 0x10), ("compile_unit", 0x11), ("string_type", 0x12), ("subroutine_type", 0x15),
    ("union_type", 0x17), ("unspecified_parameters", 0x18), ("variant", 0x19), ("inheritance", 0x1c),
    ("module", 0x1e), ("ptr_to_member_type", 0x1f), ("set_type", 0x20), ("subrange_type", 0x21), ("base_type", 0x24),
    ("constant", 0x27), ("enumerator", 0x28), ("file_type", 0x29), ("friend", 0x2a), ("namelist", 0x2b),
    ("subprogram", 0x2e), ("template_type_parameter", 0x2f), ("template_value_parameter", 0x30),
    ("variant_part", 0x33), ("variable", 0x34), ("volatile_type", 0x35), ("restrict_type", 0x37),
    ("interface_type", 0x38), ("namespace", 0x39), ("imported_module", 0x3a), ("unspecified_type", 0x3b),
    ("imported_unit", 0x3d), ("rvalue_reference_type", 0x42), ("template_alias", 0x43), ("atomic_type", 0x47),
    ("immutable_type", 0x4b), ("GNU_template_template_param", 0x4106), ("GNU_template_parameter_pack", 0x4107),
    ("auto_variable", 0x100), ("arg_variable", 0x101),
];

#[rustfmt::skip]
const ENCODINGS: Words = &[
    ("address", 1), ("boolean", 2), ("complex_float", 3), ("float", 4), ("signed", 5), ("signed_char", 6),
    ("unsigned", 7), ("unsigned_char", 8), ("imaginary_float", 9), ("signed_fixed", 13), ("unsigned_fixed", 14),
    ("decimal_float", 15), ("UTF", 16),
];

#[rustfmt::skip]
const LANGUAGES: Words = &[
    ("C89", 0x01), ("C", 0x02), ("C_plus_plus", 0x04), ("Fortran77", 0x07), ("Fortran90", 0x08), ("C99", 0x0c),
    ("Fortran95", 0x0e), ("ObjC", 0x10), ("ObjC_plus_plus", 0x11), ("D", 0x13), ("Python", 0x14), ("OpenCL", 0x15),
    ("Go", 0x16), ("C_plus_plus_03", 0x19), ("C_plus_plus_11", 0x1a), ("Rust", 0x1c), ("C11", 0x1d), ("Swift", 0x1e),
    ("Julia", 0x1f), ("C_plus_plus_14", 0x21), ("Zig", 0x27), ("C_plus_plus_17", 0x2a), ("C_plus_plus_20", 0x2b),
    ("C17", 0x2c), ("HIP", 0x30), ("GLSL", 0x34), ("GLSL_ES", 0x35), ("HLSL", 0x36), ("OpenCL_CPP", 0x37),
    ("CPP_for_OpenCL", 0x38), ("SYCL", 0x39), ("Metal", 0x3d),
];

#[rustfmt::skip]
const LANGUAGE_NAMES: Words = &[
    ("C", 0x03), ("C_plus_plus", 0x04), ("D", 0x07), ("Fortran", 0x09), ("Go", 0x0a), ("Julia", 0x0d), ("ObjC", 0x11),
    ("ObjC_plus_plus", 0x12), ("OpenCL_C", 0x14), ("Python", 0x17), ("Rust", 0x19), ("Swift", 0x1a), ("Zig", 0x1c),
    ("HIP", 0x1d), ("Mojo", 0x1f), ("GLSL", 0x20), ("GLSL_ES", 0x21), ("HLSL", 0x22), ("OpenCL_CPP", 0x23),
    ("CPP_for_OpenCL", 0x24), ("SYCL", 0x25), ("Metal", 0x2c),
];

/// The name that LLVM 21 gave to the convention of kernels.
pub const DEVICE_KERNEL: &[u8] = b"DW_CC_LLVM_DeviceKernel";
#[rustfmt::skip]
const CONVENTIONS: Words = &[
    ("LLVM_DeviceKernel", 0xc7), ("LLVM_OpenCLKernel", 0xc7), ("LLVM_SpirFunction", 0xc6), ("normal", 1),
    ("program", 2), ("nocall", 3), ("pass_by_reference", 4), ("pass_by_value", 5),
];

/// A name for several bits comes before the names of those bits.
#[rustfmt::skip]
const FLAGS: Words = &[
    ("Zero", 0), ("Public", 3), ("Private", 1), ("Protected", 2), ("FwdDecl", 1 << 2), ("AppleBlock", 1 << 3),
    ("Virtual", 1 << 5), ("Artificial", 1 << 6), ("Explicit", 1 << 7), ("Prototyped", 1 << 8),
    ("ObjcClassComplete", 1 << 9), ("ObjectPointer", 1 << 10), ("Vector", 1 << 11), ("StaticMember", 1 << 12),
    ("LValueReference", 1 << 13), ("RValueReference", 1 << 14), ("ExportSymbols", 1 << 15),
    ("VirtualInheritance", 3 << 16), ("SingleInheritance", 1 << 16), ("MultipleInheritance", 2 << 16),
    ("IntroducedVirtual", 1 << 18), ("BitField", 1 << 19), ("NoReturn", 1 << 20), ("TypePassByValue", 1 << 22),
    ("TypePassByReference", 1 << 23), ("EnumClass", 1 << 24), ("Thunk", 1 << 25), ("NonTrivial", 1 << 26),
    ("BigEndian", 1 << 27), ("LittleEndian", 1 << 28), ("AllCallsDescribed", 1 << 29), ("NameIsSimplified", 1 << 30),
    ("IndirectVirtualBase", 1 << 2 | 1 << 5),
];

#[rustfmt::skip]
const SUBPROGRAM_FLAGS: Words = &[
    ("Zero", 0), ("Virtual", 1), ("PureVirtual", 2), ("LocalToUnit", 1 << 2), ("Definition", 1 << 3),
    ("Optimized", 1 << 4), ("Pure", 1 << 5), ("Elemental", 1 << 6), ("Recursive", 1 << 7), ("MainSubprogram", 1 << 8),
    ("Deleted", 1 << 9), ("ObjCDirect", 1 << 11),
];

/// `DW_OP_lit0`, which `lit1` to `lit31` follow.
pub const FIRST_LITERAL: u64 = 0x30;
/// `DW_OP_LLVM_convert`, whose second argument is an encoding.
pub const CONVERT: u64 = 0x1001;

/// The operations of an expression, without `DW_OP_`.
#[rustfmt::skip]
pub const OPERATIONS: Words = &[
    ("constu", 0x10), ("swap", 0x16), ("xderef", 0x18), ("bit_piece", 0x9d), ("stack_value", 0x9f),
    ("LLVM_fragment", 0x1000), ("deref", 0x06), ("consts", 0x11), ("dup", 0x12), ("drop", 0x13), ("over", 0x14),
    ("rot", 0x17), ("abs", 0x19), ("and", 0x1a), ("div", 0x1b), ("minus", 0x1c), ("mod", 0x1d), ("mul", 0x1e),
    ("neg", 0x1f), ("not", 0x20), ("or", 0x21), ("plus", 0x22), ("plus_uconst", 0x23), ("shl", 0x24), ("shr", 0x25),
    ("shra", 0x26), ("xor", 0x27), ("eq", 0x29), ("ge", 0x2a), ("gt", 0x2b), ("le", 0x2c), ("lt", 0x2d), ("ne", 0x2e),
    ("deref_size", 0x94), ("xderef_size", 0x95), ("push_object_address", 0x97), ("LLVM_convert", CONVERT),
    ("LLVM_tag_offset", 0x1002), ("LLVM_entry_value", 0x1003), ("LLVM_implicit_pointer", 0x1004),
    ("LLVM_arg", 0x1005), ("LLVM_extract_bits_sext", 0x1006), ("LLVM_extract_bits_zext", 0x1007),
];

/// How many numbers follow an operation of [`OPERATIONS`].
pub fn argument_count(operation: u64, is_dxil: bool) -> usize {
    match operation {
        0x22 => usize::from(is_dxil),
        0x10 | 0x11 | 0x23 | 0x94 | 0x95 | 0x1002 | 0x1003 | 0x1005 => 1,
        0x9d | 0x1000 | CONVERT | 0x1006 | 0x1007 => 2,
        _ => 0,
    }
}
