//! Stripping: from the container, from the module, and around bitcode that must not move.

use shaderkiln::ErrorKind;

use super::*;

/// A module of LLVM 19 with debug info of each kind, and `extra` at its end.
fn with_debug_info(extra: &str) -> String {
    format!(
        r#"@count = global i32 0, !dbg !9
define void @f(ptr %secretName) !dbg !3 {{
entry:
  #dbg_value(ptr %secretName, !4, !DIExpression(), !5)
  br label %secretLoop
secretLoop:
  %again = load volatile i1, ptr %secretName, !dbg !5, !nontemporal !11
  br i1 %again, label %secretLoop, label %done, !dbg !5, !llvm.loop !6
done:
  ret void
}}
{extra}
!llvm.dbg.cu = !{{!0}}
!llvm.module.flags = !{{!2, !8}}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "secret.cl", directory: "/", source: "secret source")
!2 = !{{i32 2, !"Debug Info Version", i32 3}}
!3 = distinct !DISubprogram(name: "secret", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "secret", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
!6 = distinct !{{!6, !5, !7}}
!7 = !{{!"llvm.loop.unroll.disable"}}
!8 = !{{i32 1, !"wchar_size", i32 4}}
!9 = !DIGlobalVariableExpression(var: !10, expr: !DIExpression())
!10 = distinct !DIGlobalVariable(name: "secret", scope: !0, isLocal: false, isDefinition: true)
!11 = !{{i32 1}}
"#
    )
}

#[test]
fn each_choice_strips_its_own_part_and_touches_no_code() {
    let tags = [*b"ILDB", *b"STAT", tag::PRIVATE, tag::ROOT_SIGNATURE];
    let input = container(&wasteful(), &tags.map(|tag| (tag, &b"data"[..])));
    for (dropped, (_, strip)) in tags.into_iter().zip(Strip::NAMED) {
        let (_, output, _) = optimize(&input, &stripping(strip, "none")).unwrap();
        assert_eq!(signature(&output), Signature::Signed);
        for tag in tags.into_iter().chain([tag::PROGRAM, tag::HASH]) {
            assert_eq!(part(&output, tag), part(&input, tag).filter(|_| tag != dropped));
        }
    }
}

#[test]
fn a_bare_module_loses_its_debug_info_and_nothing_else() {
    let text = with_debug_info("");
    let bitcode = optimize(text.as_bytes(), &Options { emit: Emit::Bitcode, ..with_passes("none") }).unwrap().1;
    for (input, passes) in [(text.as_bytes(), "none"), (&bitcode, "none"), (&bitcode, "default")] {
        assert!(listing(input).contains("secret source"));
        let stripped = listing(&optimize(input, &stripping(Strip::DEBUG, passes)).unwrap().1);
        assert!(["secret", "dbg", "!DI", "Debug"].iter().all(|gone| !stripped.contains(gone)), "{stripped}");
        assert!(["unroll.disable", "wchar_size", "!nontemporal"].iter().all(|kept| stripped.contains(kept)));
    }
}

#[test]
fn a_listing_loses_its_sources_and_the_variables_that_only_they_name() {
    let debug_info = r#"@shared = addrspace(3) global i32 undef
        declare void @llvm.dbg.value(metadata, i64, metadata, metadata)
        !llvm.dbg.cu = !{!20}
        !dx.source.contents = !{!22}
        !20 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !21, emissionKind: 1, globals: !{!23})
        !21 = !DIFile(filename: "secret.hlsl", directory: "")
        !22 = !{!"secret.hlsl", !"secret source"}
        !23 = !DIGlobalVariable(name: "secret", scope: !20, isLocal: false, isDefinition: true, variable: i32 addrspace(3)* @shared)"#;
    let call = "call void @llvm.dbg.value(metadata i32 %id, i64 0, metadata !23, metadata !DIExpression())";
    let input = format!("; Resource Bindings:\n; secretBuffer\n{}", compute(debug_info, call, 0));
    for passes in ["none", "default"] {
        let (_, output, statistics) = optimize(input.as_bytes(), &stripping(Strip::DEBUG, passes)).unwrap();
        assert!(!String::from_utf8_lossy(&output).contains("secret"));
        assert_eq!((Optimizer::new().check(&output), statistics.after.instructions), (Ok(Outcome::Unchanged), 4));
    }
    let (_, output, _) = optimize(input.as_bytes(), &stripping(Strip::REFLECTION, "default")).unwrap();
    assert!(!String::from_utf8_lossy(&output).contains("secretBuffer") && listing(&output).contains("secret source"));
}

#[test]
fn a_module_that_cannot_be_read_fails_only_if_it_has_debug_info() {
    let assembly = "module asm \"nop\"\n";
    let plain = format!("{assembly}define void @f(ptr %p) {{\nret void\n}}");
    let options = stripping(Strip::DEBUG, "default");
    assert!(matches!(optimize(plain.as_bytes(), &options).unwrap().0, Outcome::PassedThrough(_)));
    assert_eq!(optimize(with_debug_info(assembly).as_bytes(), &options).unwrap_err().kind(), ErrorKind::Refused);
}

#[test]
fn bitcode_with_placeholders_keeps_its_offset_in_the_file() {
    let text = compute("", &format!("%dead = add i32 %id, {}", 0x4567_8903), 0);
    let plain = container(&text, &[]);
    let build = |tags: &str| {
        let mut bytes = Vec::new();
        let mut writer = Writer::new(&mut bytes, tags.split(' ').count());
        for tag in tags.split(' ').map(|tag| tag.as_bytes().try_into().unwrap()) {
            let data = if tag == tag::PDB_NAME { b"name.pdb" } else { b"a secret" };
            writer.part(tag, part(&plain, tag).unwrap_or(data));
        }
        writer.finish();
        sign(&mut bytes);
        bytes
    };
    for tags in ["ILDB STAT ILDN DXIL", "ILDB DXIL PRIV", "STAT HASH DXIL", "DXIL PRIV", "ILDN DXIL STAT PRIV"] {
        let input = build(tags);
        let (_, output, _) = optimize(&input, &stripping(Strip::all(), "default")).unwrap();
        let [old, new] = [&input, &output].map(|bytes| program(bytes));
        assert_eq!((new.start, new.bitcode, signature(&output)), (old.start, old.bitcode, Signature::Signed), "{tags}");
        assert!(!output.windows(6).any(|word| word == b"secret"), "{tags}");
        assert_eq!(Container::parse(&output).unwrap().irregularity(), None);
        assert_eq!(optimize(&output, &stripping(Strip::all(), "default")).unwrap().1, output);
    }
    let no_room = optimize(&build("STAT DXIL PRIV"), &stripping(Strip::REFLECTION, "default"));
    let named_resource = container(&text.replace("undef, !\"\"", "undef, !\"buffer\""), &[]);
    let in_module = optimize(&named_resource, &stripping(Strip::REFLECTION, "default"));
    assert_eq!([no_room, in_module].map(|result| result.unwrap_err().kind()), [ErrorKind::Refused; 2]);
}
