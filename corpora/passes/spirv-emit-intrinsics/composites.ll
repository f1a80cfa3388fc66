; passes: spirv-emit-intrinsics
; Structs, arrays, and vectors that are zero or have an undefined lane are built by calls. A plain vector is not.
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

%Pair = type { i32, [2 x float] }

define spir_kernel void @constants(ptr addrspace(1) %pair, ptr addrspace(1) %vector) {
  store volatile %Pair { i32 1, [2 x float] [float 2.0, float undef] }, ptr addrspace(1) %pair
  store volatile %Pair zeroinitializer, ptr addrspace(1) %pair
  store %Pair undef, ptr addrspace(1) %pair
  store volatile <2 x i32> <i32 1, i32 poison>, ptr addrspace(1) %vector
  store volatile <2 x i32> zeroinitializer, ptr addrspace(1) %vector
  store <2 x i32> <i32 1, i32 2>, ptr addrspace(1) %vector
  ret void
}

; expected:
; define spir_kernel void @constants(ptr addrspace(1) %pair, ptr addrspace(1) %vector) {
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) %pair, metadata %Pair poison, i32 1)
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) %vector, metadata <2 x i32> poison, i32 1)
;   call void @llvm.spv.assign.type.f32(float undef, metadata float poison)
;   %1 = call i32 (...) @llvm.spv.const.composite.i32(float 2.000000e+00, float undef)
;   %2 = call i32 @llvm.spv.track.constant.i32.i32(i32 %1, metadata [2 x float] [float 2.000000e+00, float undef])
;   call void @llvm.spv.assign.type.i32(i32 %2, metadata [2 x float] poison)
;   %3 = call i32 (...) @llvm.spv.const.composite.i32(i32 1, i32 %2)
;   %4 = call i32 @llvm.spv.track.constant.i32.i32(i32 %3, metadata %Pair { i32 1, [2 x float] [float 2.000000e+00, float undef] })
;   call void @llvm.spv.assign.type.i32(i32 %4, metadata %Pair poison)
;   %5 = call i32 (...) @llvm.spv.const.composite.i32()
;   %6 = call i32 @llvm.spv.track.constant.i32.i32(i32 %5, metadata %Pair zeroinitializer)
;   call void @llvm.spv.assign.type.i32(i32 %6, metadata %Pair poison)
;   %7 = call i32 @llvm.spv.undef()
;   call void @llvm.spv.assign.type.i32(i32 %7, metadata %Pair poison)
;   call void @llvm.spv.assign.type.i32(i32 poison, metadata i32 poison)
;   %8 = call <2 x i32> (...) @llvm.spv.const.composite.v2i32(i32 1, i32 poison)
;   %9 = call <2 x i32> @llvm.spv.track.constant.v2i32.v2i32(<2 x i32> %8, metadata <2 x i32> <i32 1, i32 poison>)
;   call void @llvm.spv.assign.type.v2i32(<2 x i32> %9, metadata <2 x i32> poison)
;   %10 = call <2 x i32> (...) @llvm.spv.const.composite.v2i32()
;   %11 = call <2 x i32> @llvm.spv.track.constant.v2i32.v2i32(<2 x i32> %10, metadata <2 x i32> zeroinitializer)
;   call void @llvm.spv.assign.type.v2i32(<2 x i32> %11, metadata <2 x i32> poison)
;   call void @llvm.spv.store.i32.p1(i32 %4, ptr addrspace(1) %pair, i16 6, i8 4)
;   call void @llvm.spv.store.i32.p1(i32 %6, ptr addrspace(1) %pair, i16 6, i8 4)
;   call void @llvm.spv.store.i32.p1(i32 %7, ptr addrspace(1) %pair, i16 2, i8 4)
;   call void @llvm.spv.store.v2i32.p1(<2 x i32> %9, ptr addrspace(1) %vector, i16 6, i8 8)
;   call void @llvm.spv.store.v2i32.p1(<2 x i32> %11, ptr addrspace(1) %vector, i16 6, i8 8)
;   call void @llvm.spv.store.v2i32.p1(<2 x i32> <i32 1, i32 2>, ptr addrspace(1) %vector, i16 2, i8 8)
;   ret void
; }
; declare void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1), metadata, i32)
; declare void @llvm.spv.assign.type.f32(float, metadata)
; declare i32 @llvm.spv.const.composite.i32(...)
; declare i32 @llvm.spv.track.constant.i32.i32(i32, metadata)
; declare void @llvm.spv.assign.type.i32(i32, metadata)
; declare void @llvm.spv.store.i32.p1(i32, ptr addrspace(1), i16, i8)
; declare i32 @llvm.spv.undef()
; declare <2 x i32> @llvm.spv.const.composite.v2i32(...)
; declare <2 x i32> @llvm.spv.track.constant.v2i32.v2i32(<2 x i32>, metadata)
; declare void @llvm.spv.assign.type.v2i32(<2 x i32>, metadata)
; declare void @llvm.spv.store.v2i32.p1(<2 x i32>, ptr addrspace(1), i16, i8)
