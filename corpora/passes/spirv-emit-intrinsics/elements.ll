; passes: spirv-emit-intrinsics
; Bitcasts and steps into vectors and aggregates become calls. A bitcast of a pointer goes.
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

define spir_kernel void @elements(ptr addrspace(1) %p, <2 x float> %v, i32 %i) {
  %1 = bitcast ptr addrspace(1) %p to ptr addrspace(1)
  %2 = load volatile { i32, [2 x i32] }, ptr addrspace(1) %1, align 256, !nontemporal !0
  %3 = bitcast <2 x float> %v to <2 x i32>
  %4 = extractvalue { i32, [2 x i32] } %2, 1, 0
  %5 = insertelement <2 x i32> %3, i32 %4, i32 0
  %6 = extractelement <2 x i32> %5, i32 %i
  %7 = insertvalue { i32, [2 x i32] } %2, i32 %6, 1, 1
  store { i32, [2 x i32] } %7, ptr addrspace(1) %1, align 4
  ret void
}

!0 = !{i32 1}

; expected:
; define spir_kernel void @elements(ptr addrspace(1) %p, <2 x float> %v, i32 %i) {
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) %p, metadata { i32, [2 x i32] } poison, i32 1)
;   %1 = call i32 @llvm.spv.load.p1(ptr addrspace(1) %p, i16 13, i8 -128)
;   call void @llvm.spv.assign.type.i32(i32 %1, metadata { i32, [2 x i32] } poison)
;   %2 = call <2 x i32> @llvm.spv.bitcast.v2i32.v2f32(<2 x float> %v)
;   call void @llvm.spv.assign.type.v2i32(<2 x i32> %2, metadata <2 x i32> poison)
;   %3 = call i32 (i32, ...) @llvm.spv.extractv.i32(i32 %1, i32 1, i32 0)
;   call void @llvm.spv.assign.type.i32(i32 %3, metadata i32 poison)
;   %4 = call <2 x i32> @llvm.spv.insertelt.v2i32.v2i32.i32.i32(<2 x i32> %2, i32 %3, i32 0)
;   call void @llvm.spv.assign.type.v2i32(<2 x i32> %4, metadata <2 x i32> poison)
;   %5 = call i32 @llvm.spv.extractelt.i32.v2i32.i32(<2 x i32> %4, i32 %i)
;   call void @llvm.spv.assign.type.i32(i32 %5, metadata i32 poison)
;   %6 = call i32 (i32, i32, ...) @llvm.spv.insertv.i32(i32 %1, i32 %5, i32 1, i32 1)
;   call void @llvm.spv.assign.type.i32(i32 %6, metadata { i32, [2 x i32] } poison)
;   call void @llvm.spv.store.i32.p1(i32 %6, ptr addrspace(1) %p, i16 2, i8 4)
;   ret void
; }
; declare void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1), metadata, i32)
; declare i32 @llvm.spv.load.p1(ptr addrspace(1), i16, i8)
; declare void @llvm.spv.assign.type.i32(i32, metadata)
; declare <2 x i32> @llvm.spv.bitcast.v2i32.v2f32(<2 x float>)
; declare void @llvm.spv.assign.type.v2i32(<2 x i32>, metadata)
; declare i32 @llvm.spv.extractv.i32(i32, ...)
; declare <2 x i32> @llvm.spv.insertelt.v2i32.v2i32.i32.i32(<2 x i32>, i32, i32)
; declare i32 @llvm.spv.extractelt.i32.v2i32.i32(<2 x i32>, i32)
; declare i32 @llvm.spv.insertv.i32(i32, i32, ...)
; declare void @llvm.spv.store.i32.p1(i32, ptr addrspace(1), i16, i8)
