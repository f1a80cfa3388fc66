target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%node = type { %node*, i32 }

@"\01?shared@@3PAIA" = external addrspace(3) global [4 x i32], align 4
@table = internal unnamed_addr constant [2 x float] [float 1.000000e+00, float 0x7FF8000000000000]
@list = internal global %node { %node* @list, i32 1 }

define float @main(i32, float* noalias nocapture %out) {
  %2 = call float @dx.op.loadInput.f32(i32 4, i32 0, i32 0, i8 0, i32 undef), !dbg !11
  %3 = call float @dx.op.unary.f32(i32 13, float %2) #0, !dx.precise !12  ; sin
  call void @llvm.dbg.value(metadata float %3, i64 0, metadata !13, metadata !14), !dbg !11
  %4 = fmul fast float %3, 2.500000e-01
  %5 = fcmp nnan olt float %4, %2
  %6 = atomicrmw umax i32 addrspace(3)* getelementptr inbounds ([4 x i32], [4 x i32] addrspace(3)* @"\01?shared@@3PAIA", i32 0, i32 1), i32 %0 seq_cst
  br i1 %5, label %7, label %done

; <label>:7
  %8 = getelementptr [2 x float], [2 x float]* @table, i32 0, i32 %6
  %9 = load float, float* %8, align 4
  %10 = cmpxchg i32* bitcast (%node* @list to i32*), i32 0, i32 1 singlethread seq_cst seq_cst
  br label %done

done:
  %result = phi float [ %9, %7 ], [ %4, %1 ]
  ret float %result
}

declare float @dx.op.loadInput.f32(i32, i32, i32, i8, i32) #0

declare float @dx.op.unary.f32(i32, float) #0

declare void @llvm.dbg.value(metadata, i64, metadata, metadata) #0

attributes #0 = { nounwind readnone }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!10}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, producer: "p", isOptimized: false, runtimeVersion: 0, emissionKind: 1, subprograms: !2)
!1 = !DIFile(filename: "C:\5Cshaders\5Ca.hlsl", directory: "")
!2 = !{!3}
!3 = !DISubprogram(name: "main", scope: !1, file: !1, line: 1, type: !4, isLocal: false, isDefinition: true, scopeLine: 1, flags: DIFlagPrototyped, isOptimized: false, function: float (i32, float*)* @main)
!4 = !DISubroutineType(types: !5)
!5 = !{!6}
!6 = !DICompositeType(tag: DW_TAG_array_type, baseType: !7, size: 64, align: 32, elements: !8)
!7 = !DIBasicType(name: "float", size: 32, align: 32, encoding: DW_ATE_float)
!8 = !{!9}
!9 = !DISubrange(count: -1, lowerBound: -2)
!10 = !{i32 2, !"Debug Info Version", i32 3}
!11 = !DILocation(line: 2, column: 3, scope: !3)
!12 = !{i32 1}
!13 = !DILocalVariable(tag: DW_TAG_auto_variable, name: "v", scope: !3, file: !1, line: 2, type: !6)
!14 = !DIExpression(DW_OP_bit_piece, 0, 32)
