//! The readers and writers of text and bitcode, on the samples under `corpora/formats` and on faulty text.

use shaderkiln::arena::Arena;
use shaderkiln::formats::{bitcode, text};
use shaderkiln::ir::{
    Access, Align, Attribute, AttributeGroup, AttributeKind, Block, Comdat, Dialect, GlobalId, GlobalKind, Layout,
    Linkage, MdId, Module, Node, Op, Row, Type, TypeId,
};
use shaderkiln::{Emit, ErrorKind, Passes, Place};

use crate::{convert, for_each_case, is_blessing, listing, require_same};

const CLANG_SAMPLES: [(&[u8], u8, bool); 4] = [
    (include_bytes!("../../corpora/formats/clang/histogram.15.bc"), 15, true),
    (include_bytes!("../../corpora/formats/clang/histogram.15-opaque.bc"), 15, false),
    (include_bytes!("../../corpora/formats/clang/histogram.16.bc"), 16, false),
    (include_bytes!("../../corpora/formats/clang/histogram.22.bc"), 22, false),
];

fn to_bitcode(input: &[u8]) -> shaderkiln::Result<Vec<u8>> {
    convert(input, Passes::List(Vec::new()), Emit::Bitcode)
}

fn error_of(source: &str) -> shaderkiln::Error {
    text::read(source.as_bytes(), &Arena::default()).err().unwrap_or_else(|| panic!("this is read: {source}"))
}

#[test]
fn listings_are_printed_as_they_were_read() {
    for_each_case("formats/listings", |path, source| {
        let printed = listing(source.as_bytes())?;
        if is_blessing() { Ok(std::fs::write(path, printed)?) } else { require_same(source, &printed) }
    });
}

#[test]
fn listings_survive_bitcode() {
    for_each_case("formats/listings", |_, source| require_same(source, &listing(&to_bitcode(source.as_bytes())?)?));
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    for_each_case("formats/listings", |_, source| {
        let saved = format!("\u{feff};\n; A header, with \"{{ in it\n;\n{}", source.trim_end()).replace('\n', "\r\n");
        require_same(source, &listing(saved.as_bytes())?)
    });
}

#[test]
fn text_that_is_cut_short_is_refused_with_a_place_or_read() {
    for_each_case("formats/listings", |_, source| {
        let mut arena = Arena::default();
        for len in (0..source.len()).step_by(7) {
            if let Err(error) = text::read(&source.as_bytes()[..len], &arena) {
                assert!(matches!(error.place(), Place::Text { .. }), "{error}");
            }
            arena.reset();
        }
        Ok(())
    });
}

#[test]
fn bitcode_of_clang_keeps_its_version_and_its_content() {
    for (sample, version, has_typed_pointers) in CLANG_SAMPLES {
        let (arena, written) = (Arena::default(), to_bitcode(sample).unwrap());
        let module = bitcode::read(&written, &arena).unwrap();
        assert_eq!((module.dialect, module.has_typed_pointers), (Dialect::Llvm(version), has_typed_pointers));
        let shown = listing(sample).unwrap();
        assert!(shown.contains("[4 x i16] [i16 1, i16 2, i16 4, i16 8]") && shown.contains("\"WEIGHTED\", value: -2"));
        assert_eq!(listing(&written).unwrap(), shown);
        assert_eq!(listing(shown.as_bytes()).unwrap().lines().count(), shown.lines().count());
    }
}

#[test]
fn wrapped_bitcode_is_read() {
    let sample = CLANG_SAMPLES[2].0;
    let header = [0x0b17_c0de, 0, 20, sample.len() as u32, 0].map(u32::to_le_bytes);
    assert_eq!(listing(&[header.as_flattened(), sample].concat()), listing(sample));
}

#[test]
fn bitcode_of_a_newer_llvm_is_not_guessed_at() {
    let arena = Arena::default();
    let (mut module, mut written) = (bitcode::read(CLANG_SAMPLES[3].0, &arena).unwrap(), Vec::new());
    module.dialect = Dialect::Llvm(23);
    bitcode::write(&mut module, false, &mut written).unwrap();
    let error = bitcode::read(&written, &arena).err().unwrap();
    assert_eq!((error.kind(), error.cause()), (ErrorKind::Unsupported, "bitcode of LLVM 23"));
}

#[test]
fn text_gets_the_oldest_version_that_has_its_words() {
    for (source, dialect, has_typed_pointers) in [
        ("declare void @f(i32*) nounwind", Dialect::Dxil, true),
        ("declare void @f(i32* noundef)", Dialect::Llvm(15), true),
        ("declare spir_func void @f(i32)", Dialect::Llvm(15), false),
        ("declare void @f(i32*, ptr)", Dialect::Llvm(15), false),
        ("declare void @f(i32*) memory(none)", Dialect::Llvm(16), true),
        ("declare void @f(i32*) addrspace(1)", Dialect::Llvm(15), true),
        ("@g = global i8 0, align 4294967296", Dialect::Llvm(15), false),
        ("!a = !{!0}\n!0 = !DISubrange(count: 1, lowerBound: 0)", Dialect::Llvm(15), false),
        ("!dx.a = !{!0}\n!0 = !DISubrange(count: 1, lowerBound: 0)", Dialect::Dxil, true),
        ("!0 = distinct !DICompileUnit(language: 2, file: null, emissionKind: NoDebug)", Dialect::Llvm(15), false),
        ("!0 = !DINamespace(scope: null, line: 3)", Dialect::Dxil, true),
        ("!0 = !DIDerivedType(tag: 15, baseType: null, annotations: !{})", Dialect::Llvm(19), false),
        ("declare void @f(i8*)\n!0 = !DIDerivedType(tag: 15, annotations: !{})", Dialect::Llvm(15), true),
        ("declare void @f(i32* captures(none))", Dialect::Llvm(21), false),
        ("define i8 @f(i8 %x) {\n %y = or disjoint i8 %x, 1\n ret i8 %y\n}", Dialect::Llvm(18), false),
    ] {
        let arena = Arena::default();
        let module = text::read(source.as_bytes(), &arena).unwrap();
        assert_eq!((module.dialect, module.has_typed_pointers), (dialect, has_typed_pointers), "{source}");
    }
}

#[test]
fn only_what_says_that_it_is_dxil_is_known_for_it() {
    for (source, is_known) in [
        ("target triple = \"dxil-ms-dx\"", true),
        ("!dx.version = !{}", true),
        ("declare i32 @dx.op.threadId.i32(i32, i32)", true),
        ("%dx.types.Handle = type { i8* }\n@g = external global %dx.types.Handle", true),
        ("@g = internal global i32* undef", false),
        ("target triple = \"x86_64-unknown-linux-gnu\"\ndeclare i32 @dx.op.threadId.i32(i32, i32)", false),
    ] {
        let (arena, mut written) = (Arena::default(), Vec::new());
        let mut module = text::read(source.as_bytes(), &arena).unwrap();
        bitcode::write(&mut module, false, &mut written).unwrap();
        for module in [module, bitcode::read(&written, &arena).unwrap()] {
            assert_eq!((module.dialect, module.is_dialect_known), (Dialect::Dxil, is_known), "{source}");
        }
    }
}

#[test]
fn a_fault_is_shown_with_its_line_and_column() {
    for (line, column, cause) in [
        ("%y = ad i32 %x, 1", 6, "expected an instruction, found `ad`"),
        ("%y = add i32 %x, %z", 18, "`%z` is never defined"),
        ("%y = fadd float %x, 1.0", 17, "`%x` has another type than is stated here"),
        ("%x = add i32 1, 1", 1, "`%x` is already defined"),
        ("%y = fadd float 0.1, 1.0", 17, "`0.1` is not exactly a float of this type"),
        ("%y = add i32 %y, 1", 1, "in @f, instruction 0 (add): an operand does not dominate its use"),
        ("%y = load i32, i32* @g", 21, "`@g` is never defined"),
        ("%y = alloca i32, align 3", 24, "`3` is no alignment"),
        ("%y = add i32 %x, 1, !note !7", 27, "`!7` is never defined"),
        ("%y = alloca %T", 13, "`%T` is a type that is never defined"),
        ("%y = freeze i32 %x", 6, "`freeze` is newer than LLVM 3.7, which DXIL is"),
        (r#"call void @f(i32 0) "a\00b""#, 21, "an attribute holds a zero byte"),
    ] {
        let error = error_of(&format!(
            "target triple = \"dxil-ms-dx\"\r\ndefine void @f(i32 %x) {{\r\n{line}\r\nret void\r\n}}"
        ));
        assert_eq!((error.kind(), error.cause()), (ErrorKind::Damaged, cause));
        assert_eq!(*error.place(), Place::Text { line: 3, column, source: line.to_owned() });
    }
}

#[test]
fn what_the_ir_cannot_hold_is_named() {
    for (source, feature) in [
        ("@a = alias i32, ptr @b", "an alias"),
        ("@g = global i128 1", "a constant wider than 64 bits"),
        ("declare void @f(ptr, <vscale x 4 x i32>)", "a scalable vector"),
        ("declare void @f(ptr brandnew)", "the attribute `brandnew`"),
        ("declare void @f(ptr) brandnew", "the attribute `brandnew`"),
        ("define void @f(ptr %p) {\n call void @f(ptr %p) [ \"tag\"() ]\n ret void\n}", "an operand bundle"),
        ("define void @f(ptr %p) {\n %a = ptrtoaddr ptr %p to i64\n ret void\n}", "the instruction `ptrtoaddr`"),
        ("declare tailcc void @f()", "the calling convention `tailcc`"),
        ("@g = global i8* no_cfi @g", "the value `no_cfi`"),
        ("@g = global i8 0 \"key\"", "attributes on a variable"),
        ("!0 = !DIGenericSubrange(count: 3)", "a number in the debug-info field `count`"),
        ("@g = global ptr null\n!0 = !DIFile(filename: \"a\", brandnew: 1)", "the debug-info field `brandnew`"),
    ] {
        let error = error_of(source);
        assert_eq!((error.kind(), error.cause()), (ErrorKind::Unsupported, feature));
    }
}

#[test]
fn deep_nesting_is_refused() {
    let deep = |open: &str| open.repeat(100_000);
    for source in [
        format!("@g = external global {}", deep("[1 x ")),
        format!("target triple = \"dxil-ms-dx\" @g = external global i8{}", deep("*")),
        format!("@g = global i32 {}", deep("add (i32 ")),
        format!("!0 = {}", deep("!{")),
        "%a = type { %a }".to_owned(),
    ] {
        assert!(error_of(&source).cause().contains("past the limit of 128"));
    }
}

#[test]
fn what_passes_name_alike_is_told_apart() {
    let (arena, mut printed) = (Arena::default(), Vec::new());
    let source = b"define i32 @f(i32 %x) {\n %y = add i32 %x, 1\n %x.1 = add i32 %y, 2\n ret i32 %x.1\n}";
    let mut module = text::read(source, &arena).unwrap();
    let first = module.bodies[0].all_insts().next().unwrap();
    module.bodies[0].notes_mut(first).name = b"x";
    text::write(&mut module, &mut printed).unwrap();
    assert!(String::from_utf8(printed).unwrap().contains("%x.1 = add i32 %x, 1\n  %x.1.2 = add i32 %x.1, 2\n"));
}

#[test]
fn numbers_of_every_length_are_read() {
    for number in (0..19).flat_map(|digits| [10i64.pow(digits) - 1, -(1_234_567_890_123_456_789 / 10i64.pow(digits))]) {
        let source = format!("@g = global i64 {number}, align 8\n");
        assert_eq!(listing(source.as_bytes()).unwrap(), source);
    }
}

#[test]
fn a_module_past_a_limit_is_refused_by_name() {
    let declarations: String = (0..=1 << 17).map(|number| format!("declare void @{number}()\n")).collect();
    let cause = "more functions and variables than the limit of 131072";
    assert_eq!(error_of(&declarations).cause(), cause);

    let (arena, mut written) = (Arena::default(), Vec::new());
    let mut module = text::read(b"declare void @0()", &arena).unwrap();
    let function = module.globals.items()[0];
    (0..1 << 17).for_each(|_| _ = module.globals.push(function));
    bitcode::write(&mut module, false, &mut written).unwrap();
    assert_eq!(bitcode::read(&written, &arena).err().unwrap().cause(), cause);
}

#[test]
fn the_size_of_a_debug_type_may_be_a_node() {
    let source = "source_filename = \"\"\n\n!types = !{!0}\n\n\
        !0 = !DIDerivedType(tag: DW_TAG_member, baseType: !1, size: 8, offset: !DIExpression(DW_OP_lit3))\n\
        !1 = !DIBasicType(name: \"sized\", size: !DIExpression(DW_OP_lit8))\n";
    let written = to_bitcode(source.as_bytes()).unwrap();
    assert_eq!(bitcode::read(&written, &Arena::default()).unwrap().dialect, Dialect::Llvm(21));
    assert_eq!(listing(&written).unwrap(), source);
}

#[test]
fn a_modern_module_with_the_triple_of_dxil_is_read_back() {
    let printed = listing(b"declare void @f(ptr)\ntarget triple = \"dxil-ms-dx\"").unwrap();
    assert_eq!(listing(printed.as_bytes()).unwrap(), printed);
}

#[test]
fn what_only_bitcode_can_hold_is_not_printed() {
    type Change = for<'a> fn(&mut Module<'a>);
    let cases: [(Change, &str); 4] = [
        (|module| module.globals[GlobalId(0)].linkage = Linkage::PRIVATE, "neither external nor initialized"),
        (|module| module.globals[GlobalId(0)].align = Align::of(1 << 30), "a huge alignment in DXIL"),
        (|module| module.globals[GlobalId(0)].comdat = Some(Comdat { name: b"", selection: 1 }), "comdat without"),
        (|module| module.dialect = Dialect::Dxil, "a newer atomic operation in DXIL"),
    ];
    let modern = "define void @f(float* %p) {\n %a = atomicrmw fadd float* %p, float 1.0 monotonic\n ret void\n}";
    for (change, cause) in cases {
        let source = if cause.contains("atomic") { modern } else { "@g = external global i8" };
        let arena = Arena::default();
        let mut module = text::read(source.as_bytes(), &arena).unwrap();
        change(&mut module);
        let error = text::write(&mut module, &mut Vec::new()).unwrap_err();
        assert!(error.kind() == ErrorKind::Unsupported && error.cause().contains(cause), "{error}");
    }
}

#[test]
fn a_constant_where_a_debug_record_needs_a_node_is_not_printed() {
    let arena = Arena::default();
    let source = b"define void @f() {\n #dbg_value(i8 0, !0, !0, !0)\n ret void\n}\n!0 = !{}";
    let mut module = text::read(source, &arena).unwrap();
    text::write(&mut module, &mut Vec::new()).unwrap();
    module.metadata.nodes[MdId(0)] = Node::Constant(module.constants.int32(7));
    let error = text::write(&mut module, &mut Vec::new()).unwrap_err();
    assert_eq!(error.cause(), "a debug record with the wrong operands, as text");
}

#[test]
fn an_attribute_on_a_metadata_argument_is_not_printed() {
    let arena = Arena::default();
    let source = b"define void @f(ptr %p) {\n call void @g(ptr nonnull %p)\n call void @h(metadata i8 0)\n ret void\n}
        declare void @g(ptr)\n declare void @h(metadata)";
    let mut module = text::read(source, &arena).unwrap();
    text::write(&mut module, &mut Vec::new()).unwrap();
    let body = &mut module.bodies[0];
    let calls = Vec::from_iter(body.all_insts());
    let (first, mut second) = (body.row(calls[0]).call(), body.row(calls[1]).call());
    second.attributes = first.attributes;
    body.set_detail(calls[1], second);
    let error = text::write(&mut module, &mut Vec::new()).unwrap_err();
    assert_eq!(error.cause(), "an attribute on a metadata argument, as text");
}

#[test]
fn an_empty_module_is_still_known_for_one() {
    let printed = listing(b"!0 = !{}").unwrap();
    assert_eq!(listing(printed.as_bytes()).unwrap(), printed);
}

#[test]
fn constants_and_variables_of_impossible_types_are_refused() {
    type Damage = for<'a> fn(&mut Module<'a>);
    let cases: [(Damage, &str); 3] = [
        (|module| _ = module.constants.constant(Row::new(Op::Aggregate, TypeId::I32), &[]), "a constant <aggregate>"),
        (|module| _ = module.constants.undef(TypeId::LABEL), "a constant undef"),
        (|module| module.globals[GlobalId(0)].ty = TypeId::VOID, "@g has a type that no value can have"),
    ];
    for (damage, cause) in cases {
        let arena = Arena::default();
        let mut module = text::read(b"@g = external global i8", &arena).unwrap();
        damage(&mut module);
        let error = shaderkiln::analysis::verify(&module).unwrap_err();
        assert!(error.cause().starts_with(cause), "{error}");
    }
    let nested =
        "define void @f([1 x i32]* %p) {\n store [1 x i32] [i32 trunc (i8 1 to i32)], [1 x i32]* %p\n ret void\n}";
    assert_eq!(error_of(nested).cause(), "in @f: its operands or result have the wrong types");
}

#[test]
fn a_vector_constant_that_lacks_its_lanes_can_be_listed() {
    let arena = Arena::default();
    let mut module = text::read(b"@g = global <2 x i32> splat (i32 1)", &arena).unwrap();
    let empty = module.constants.constant(Row::new(Op::Aggregate, module.globals[GlobalId(0)].ty), &[]);
    let GlobalKind::Variable { initializer, .. } = &mut module.globals[GlobalId(0)].kind else { panic!() };
    (*initializer, module.dialect) = (Some(empty), Dialect::Llvm(22));
    let mut printed = Vec::new();
    text::write(&mut module, &mut printed).unwrap();
    assert!(String::from_utf8(printed).unwrap().contains("<2 x i32> <>"));
}

#[test]
fn only_an_intrinsic_must_be_called_with_its_own_type() {
    let source = b"declare void @g(ptr)\ndefine i32 @f() {\n %x = call i32 @g()\n ret i32 %x\n}";
    let arena = Arena::default();
    let mut module = text::read(source, &arena).unwrap();
    assert!(shaderkiln::analysis::verify(&module).is_ok());
    module.globals[GlobalId(0)].name = b"llvm.va_end";
    let error = shaderkiln::analysis::verify(&module).unwrap_err();
    assert_eq!(error.cause(), "in @f, instruction 0 (call): an intrinsic is called with another type than it has");
}

#[test]
fn bitcode_that_llvm_would_refuse_is_refused() {
    type Damage = for<'a> fn(&mut Module<'a>);
    let cases: [(Damage, &str); 6] = [
        (|module| module.metadata.named[0].name = b"", "the name of a list of metadata is malformed"),
        (|module| module.metadata.nodes[MdId(0)] = Node::String(b"a"), "a reference to a metadata node is malformed"),
        (
            |module| {
                module.globals[GlobalId(0)].ty = module.types.intern(Type::Array { element: TypeId::VOID, len: 1 })
            },
            "a type is malformed",
        ),
        (
            |module| {
                _ = module
                    .attributes
                    .push(&[AttributeGroup { slot: 1, attributes: &[Attribute::Flag(AttributeKind(1))] }])
            },
            "an attribute is malformed",
        ),
        (|module| module.globals[GlobalId(0)].linkage = Linkage::EXTERN_WEAK, "a variable's linkage is malformed"),
        (
            |module| {
                let body = &mut module.bodies[0];
                let fence = body.all_insts().next().unwrap();
                body.rewrite(fence, Row::new(Op::Fence, TypeId::VOID).with(Access::plain(Align(0))), &[]);
            },
            "there is no atomic ordering 0",
        ),
    ];
    for (damage, cause) in cases {
        let (arena, mut written) = (Arena::default(), Vec::new());
        let source = b"@g = global i8 0\ndefine void @f() {\nfence acquire\nret void\n}\n!list = !{!0}\n!0 = !{}";
        let mut module = text::read(source, &arena).unwrap();
        damage(&mut module);
        bitcode::write(&mut module, false, &mut written).unwrap();
        assert_eq!(bitcode::read(&written, &arena).err().unwrap().cause(), cause);
    }
}

#[test]
fn a_size_is_known_only_if_every_possible_layout_agrees() {
    const MODERN: &str = "source_filename = \"a\"";
    const AMDGCN: &str = "source_filename = \"a\"\ntarget triple = \"amdgcn-amd-amdhsa\"";
    let stated = |layout| format!("{AMDGCN}\ntarget datalayout = \"{layout}\"");
    for (head, ty, size) in [
        (AMDGCN, "{ i32, i64 }", None),
        (AMDGCN, "{ i64, i32 }", None),
        (AMDGCN, "{ i32, float, i64, [2 x double] }", Some(32)),
        (AMDGCN, "<{ i8, i64 }>", Some(9)),
        (AMDGCN, "[2 x ptr]", None),
        (AMDGCN, "<3 x float>", None),
        (AMDGCN, "{ float, <4 x float> }", None),
        (MODERN, "[3 x <4 x float>]", Some(48)),
        (MODERN, "[3 x i16]", Some(6)),
        (MODERN, "i24", None),
        ("target triple = \"dxil-ms-dx\"", "[3 x i16]", None),
        ("target triple = \"spirv32\"", "{ ptr, i64, <3 x float> }", Some(32)),
        ("target triple = \"spirv32\"", "{ i8, target(\"spirv.Padding\", 5) }", Some(6)),
        ("target triple = \"spirv32\"", "target(\"spirv.Type\", 1, 64, 32)", None),
        ("target datalayout = \"e\"\n!dx.version = !{}", "{ float, <3 x float> }", Some(16)),
        ("target datalayout = \"e\"", "{ float, <2 x float> }", None),
        (&stated("e"), "{ i32, i64 }", Some(12)),
        (&stated("e-i64:64"), "{ i32, i64 }", Some(16)),
        (&stated("e-i64:64"), "{ i64, i128 }", None),
        (&stated("e-a:64"), "[2 x { i8 }]", Some(16)),
        (&stated("e"), "ptr addrspace(7)", None),
        (&stated("e-p7:160:256:256:32"), "ptr addrspace(7)", Some(32)),
    ] {
        let (arena, source) = (Arena::default(), format!("{head}\n@g = external global {ty}"));
        let module = text::read(source.as_bytes(), &arena).unwrap();
        let (layout, ty) = (Layout::of(&module), module.globals[GlobalId(0)].ty);
        assert_eq!(layout.is_known(ty).then(|| layout.size(ty)), size, "{source}");
    }
}

/// LLVM 22 reads an older encoding as if the function touched none of the target's own memory.
#[test]
fn memory_effects_of_text_cover_the_places_of_every_version() {
    let (arena, written) = (Arena::default(), to_bitcode(b"declare void @f() memory(write, argmem: read)").unwrap());
    let module = bitcode::read(&written, &arena).unwrap();
    let effects = Attribute::Number(AttributeKind::MEMORY, 1 << 56 | 0b10_10_10_10_10_01);
    assert_eq!((module.dialect, module.attributes.lists()[0][0].attributes), (Dialect::Llvm(16), &[effects][..]));
}

/// LLVM 19 and later skip the annotations of a record with fewer than 15 fields.
#[test]
fn a_type_with_annotations_gets_the_long_record() {
    let source = b"!a = !{!0}\n!0 = !DIDerivedType(tag: 15, baseType: null, annotations: !0)";
    let (arena, written) = (Arena::default(), to_bitcode(source).unwrap());
    let module = bitcode::read(&written, &arena).unwrap();
    assert!(matches!(module.metadata[MdId(0)], Node::Debug { fields, .. } if fields.len() == 15));
}

#[test]
fn the_convention_of_kernels_is_printed_as_every_version_reads_it() {
    let printed = listing(b"!a = !{!0}\n!0 = !DISubroutineType(cc: DW_CC_LLVM_OpenCLKernel, types: null)").unwrap();
    assert!(printed.contains("(cc: 199, types: null)"), "{printed}");
}

#[test]
fn the_address_of_a_deleted_block_becomes_a_number() {
    let source = b"define ptr @f() {\n ret ptr blockaddress(@f, %dead)\ndead:\n unreachable\n}";
    type Writer = for<'a> fn(&mut Module<'a>, &mut Vec<u8>) -> shaderkiln::Result<()>;
    let writers: [Writer; 2] = [text::write, |module, out| bitcode::write(module, false, out)];
    for write in writers {
        let (arena, mut written) = (Arena::default(), Vec::new());
        let mut module = text::read(source, &arena).unwrap();
        module.bodies[0].reorder_blocks(&[Block::ENTRY]);
        write(&mut module, &mut written).unwrap();
        assert!(listing(&written).unwrap().contains("ret ptr inttoptr (i32 1 to ptr)"));
    }
}
