; passes: spirv-emit-intrinsics
; Structs and arrays are passed as handles, and the module lists the real types.
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

define spir_func { i32, float } @swap([2 x i32] %pair, float %x) {
  %1 = extractvalue [2 x i32] %pair, 1
  %2 = insertvalue { i32, float } poison, i32 %1, 0
  %3 = insertvalue { i32, float } %2, float %x, 1
  ret { i32, float } %3
}

define spir_kernel void @caller(ptr addrspace(1) %out) {
  %1 = call spir_func { i32, float } @swap([2 x i32] [i32 1, i32 2], float 3.0)
  store { i32, float } %1, ptr addrspace(1) %out
  ret void
}

; expected:
; define spir_func i32 @swap(i32 %pair, float %x) {
;   %1 = call i32 @llvm.spv.undef()
;   call void @llvm.spv.assign.type.i32(i32 %1, metadata { i32, float } poison)
;   %2 = call i32 (i32, ...) @llvm.spv.extractv.i32(i32 %pair, i32 1)
;   call void @llvm.spv.assign.type.i32(i32 %2, metadata i32 poison)
;   %3 = call i32 (i32, i32, ...) @llvm.spv.insertv.i32(i32 %1, i32 %2, i32 0)
;   call void @llvm.spv.assign.type.i32(i32 %3, metadata { i32, float } poison)
;   %4 = call i32 (i32, float, ...) @llvm.spv.insertv.f32(i32 %3, float %x, i32 1)
;   call void @llvm.spv.assign.type.i32(i32 %4, metadata { i32, float } poison)
;   ret i32 %4
; }
; define spir_kernel void @caller(ptr addrspace(1) %out) {
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) %out, metadata { i32, float } poison, i32 1)
;   %1 = call i32 (...) @llvm.spv.const.composite.i32(i32 1, i32 2)
;   %2 = call i32 @llvm.spv.track.constant.i32.i32(i32 %1, metadata [2 x i32] [i32 1, i32 2])
;   call void @llvm.spv.assign.type.i32(i32 %2, metadata [2 x i32] poison)
;   %3 = call spir_func i32 @swap(i32 %2, float 3.000000e+00)
;   call void @llvm.spv.assign.type.i32(i32 %3, metadata { i32, float } poison)
;   call void @llvm.spv.store.i32.p1(i32 %3, ptr addrspace(1) %out, i16 2, i8 4)
;   ret void
; }
; declare i32 @llvm.spv.extractv.i32(i32, ...)
; declare void @llvm.spv.assign.type.i32(i32, metadata)
; declare i32 @llvm.spv.undef()
; declare i32 @llvm.spv.insertv.i32(i32, i32, ...)
; declare i32 @llvm.spv.insertv.f32(i32, float, ...)
; declare void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1), metadata, i32)
; declare i32 @llvm.spv.const.composite.i32(...)
; declare i32 @llvm.spv.track.constant.i32.i32(i32, metadata)
; declare void @llvm.spv.store.i32.p1(i32, ptr addrspace(1), i16, i8)
; !spv.cloned_funcs = !{!0}
; !0 = !{!"swap", !1, !2}
; !1 = !{i32 -1, { i32, float } zeroinitializer}
; !2 = !{i32 0, [2 x i32] zeroinitializer}
