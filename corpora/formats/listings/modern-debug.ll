@g = global i32 0, !dbg !0

define void @f(i32 %x) !dbg !27 {
  %slot = alloca i32, align 4, !DIAssignID !30
    #dbg_assign(i32 %x, !31, !DIExpression(), !30, ptr %slot, !DIExpression(DW_OP_deref), !32)
    #dbg_declare(ptr %slot, !31, !DIExpression(), !32)
    #dbg_value(!DIArgList(i32 %x, i32 3, i32 %y), !31, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_LLVM_arg, 2, DW_OP_mul, DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_stack_value), !32)
  %y = add i32 %x, 1, !dbg !33
    #dbg_value(i32 7, !31, !DIExpression(DW_OP_lit0, DW_OP_minus, DW_OP_stack_value), !32)
    #dbg_label(!35, !32)
  ret void, !dbg !32, !note !36
}

!llvm.dbg.cu = !{!12}
!llvm.module.flags = !{!26}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "g", scope: !2, file: !3, line: 1, type: !4, isLocal: false, isDefinition: true, align: 32)
!2 = !DINamespace(name: "n", scope: null, exportSymbols: true)
!3 = !DIFile(filename: "a.cpp", directory: "", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f", source: "int g;")
!4 = !DICompositeType(tag: DW_TAG_array_type, baseType: !5, size: 256, elements: !6, templateParams: !8)
!5 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64, dwarfAddressSpace: 0)
!6 = !{!7}
!7 = !DISubrange(count: 4, lowerBound: -1)
!8 = !{!9, !11}
!9 = !DITemplateTypeParameter(name: "T", type: !10, defaulted: true)
!10 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!11 = !DITemplateValueParameter(name: "N", type: !10, value: i64 4)
!12 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !3, producer: "p", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, enums: !13, globals: !18, imports: !19, macros: !22, splitDebugInlining: false, nameTableKind: None)
!13 = !{!14}
!14 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "e", file: !3, baseType: !10, size: 64, flags: DIFlagPublic | DIFlagEnumClass, elements: !15)
!15 = !{!16, !17}
!16 = !DIEnumerator(name: "low", value: -9223372036854775808)
!17 = !DIEnumerator(name: "high", value: 18446744073709551615, isUnsigned: true)
!18 = !{!0}
!19 = !{!20}
!20 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !12, entity: !21, file: !3, line: 2)
!21 = !DIModule(scope: null, name: "m", includePath: "/", file: !3, line: 4, isDecl: true)
!22 = !{!23}
!23 = !DIMacroFile(line: 1, file: !3, nodes: !24)
!24 = !{!25}
!25 = !DIMacro(type: DW_MACINFO_define, line: 3, name: "M", value: "1")
!26 = !{i32 2, !"Debug Info Version", i32 3}
!27 = distinct !DISubprogram(name: "f", scope: !3, file: !3, line: 5, type: !28, scopeLine: 5, thisAdjustment: -8, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !12, keyInstructions: true)
!28 = !DISubroutineType(cc: DW_CC_LLVM_SpirFunction, types: !29)
!29 = !{null}
!30 = distinct !DIAssignID()
!31 = !DILocalVariable(name: "x", arg: 1, scope: !27, file: !3, line: 5, type: !10)
!32 = !DILocation(line: 5, column: 1, scope: !27)
!33 = !DILocation(line: 6, scope: !34, isImplicitCode: true, atomGroup: 1, atomRank: 2)
!34 = !DILexicalBlockFile(scope: !27, file: !3, discriminator: 2)
!35 = !DILabel(scope: !27, name: "end", file: !3, line: 7, column: 1, isArtificial: true)
!36 = !GenericDINode(tag: DW_TAG_entry_point, header: "h", operands: {!10, null})
