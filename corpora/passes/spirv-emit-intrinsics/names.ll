; passes: spirv-emit-intrinsics
; A named result keeps its name, and a decorated one its decorations.
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

define spir_func i32 @named(i32 %x) {
  %sum = add i32 %x, 1
  %1 = alloca i32, !spirv.Decorations !0
  store i32 %sum, ptr %1
  %2 = add i32 %sum, undef
  ret i32 %sum
}

!0 = !{!1}
!1 = !{i32 21}

; expected:
; define spir_func i32 @named(i32 %x) {
;   call void @llvm.spv.assign.type.i32(i32 undef, metadata i32 poison)
;   %sum = add i32 %x, 1
;   call void @llvm.spv.assign.type.i32(i32 %sum, metadata i32 poison)
;   call void @llvm.spv.assign.name.i32(i32 %sum, metadata !0)
;   %1 = call ptr @llvm.spv.alloca.p0(i8 4), !spirv.Decorations !1
;   call void @llvm.spv.assign.ptr.type.p0(ptr %1, metadata i32 poison, i32 0)
;   call void @llvm.spv.assign.decoration.p0(ptr %1, metadata !1)
;   store i32 %sum, ptr %1, align 4
;   %2 = add i32 %sum, undef
;   call void @llvm.spv.assign.type.i32(i32 %2, metadata i32 poison)
;   ret i32 %sum
; }
; declare void @llvm.spv.assign.type.i32(i32, metadata)
; declare void @llvm.spv.assign.name.i32(i32, metadata)
; declare ptr @llvm.spv.alloca.p0(i8)
; declare void @llvm.spv.assign.ptr.type.p0(ptr, metadata, i32)
; declare void @llvm.spv.assign.decoration.p0(ptr, metadata)
; !0 = !{!"sum"}
