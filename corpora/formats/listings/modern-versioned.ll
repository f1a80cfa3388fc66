source_filename = "versioned"

declare i32 @forward(i32, ...) #0

define i32 @thunk(i32 %a, ...) !dbg !3 {
  %1 = call i32 (i32, ...) @forward(i32 %a)
    #dbg_value(i32 %1, !6, !DIExpression(), !10)
  %2 = musttail call i32 (i32, ...) @forward(i32 %a, ...), !dbg !10
  ret i32 %2
}

attributes #0 = { memory(write) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_HLSL, sourceLanguageVersion: 2021, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.hlsl", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "thunk", scope: !1, file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(cc: DW_CC_LLVM_DeviceKernel, types: !5)
!5 = !{null}
!6 = !DILocalVariable(name: "x", scope: !3, file: !1, line: 1, type: !7)
!7 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 32, annotations: !8)
!8 = !{!9}
!9 = !{!"a", !"b"}
!10 = !DILocation(line: 1, column: 2, scope: !3)
