; passes: spirv-emit-intrinsics
; Constants, aggregates and pointers of other types can all enter a phi.
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

define spir_kernel void @phis(ptr addrspace(1) %out, ptr addrspace(1) %pairs, i32 %k) {
entry:
  %0 = icmp eq i32 %k, 0
  br i1 %0, label %other, label %exit
other:
  %1 = load { i32, float }, ptr addrspace(1) %pairs
  br label %exit
exit:
  %2 = phi { i32, float } [ { i32 1, float 2.0 }, %entry ], [ %1, %other ]
  %3 = phi <2 x float> [ zeroinitializer, %entry ], [ <float 1.0, float poison>, %other ]
  %4 = phi ptr addrspace(1) [ %out, %entry ], [ %pairs, %other ]
  store { i32, float } %2, ptr addrspace(1) %pairs
  store <2 x float> %3, ptr addrspace(1) %4
  ret void
}

; expected:
; define spir_kernel void @phis(ptr addrspace(1) %out, ptr addrspace(1) %pairs, i32 %k) {
; entry:
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) %out, metadata i8 poison, i32 1)
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) %pairs, metadata { i32, float } poison, i32 1)
;   %0 = call i32 (...) @llvm.spv.const.composite.i32(i32 1, float 2.000000e+00)
;   %1 = call i32 @llvm.spv.track.constant.i32.i32(i32 %0, metadata { i32, float } { i32 1, float 2.000000e+00 })
;   call void @llvm.spv.assign.type.i32(i32 %1, metadata { i32, float } poison)
;   %2 = call <2 x float> (...) @llvm.spv.const.composite.v2f32()
;   %3 = call <2 x float> @llvm.spv.track.constant.v2f32.v2f32(<2 x float> %2, metadata <2 x float> zeroinitializer)
;   call void @llvm.spv.assign.type.v2f32(<2 x float> %3, metadata <2 x float> poison)
;   call void @llvm.spv.assign.type.f32(float poison, metadata float poison)
;   %4 = call <2 x float> (...) @llvm.spv.const.composite.v2f32(float 1.000000e+00, float poison)
;   %5 = call <2 x float> @llvm.spv.track.constant.v2f32.v2f32(<2 x float> %4, metadata <2 x float> <float 1.000000e+00, float poison>)
;   call void @llvm.spv.assign.type.v2f32(<2 x float> %5, metadata <2 x float> poison)
;   %6 = icmp eq i32 %k, 0
;   call void @llvm.spv.assign.type.i1(i1 %6, metadata i1 poison)
;   %7 = call ptr addrspace(1) @llvm.spv.ptrcast.p1.p1(ptr addrspace(1) %out, metadata <2 x float> poison, i32 1)
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) %7, metadata <2 x float> poison, i32 1)
;   br i1 %6, label %other, label %exit
;
; other:
;   %8 = call i32 @llvm.spv.load.p1(ptr addrspace(1) %pairs, i16 1, i8 4)
;   call void @llvm.spv.assign.type.i32(i32 %8, metadata { i32, float } poison)
;   %9 = call ptr addrspace(1) @llvm.spv.ptrcast.p1.p1(ptr addrspace(1) %pairs, metadata <2 x float> poison, i32 1)
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) %9, metadata <2 x float> poison, i32 1)
;   br label %exit
;
; exit:
;   %10 = phi i32 [ %1, %entry ], [ %8, %other ]
;   %11 = phi <2 x float> [ %3, %entry ], [ %5, %other ]
;   %12 = phi ptr addrspace(1) [ %7, %entry ], [ %9, %other ]
;   call void @llvm.spv.assign.type.i32(i32 %10, metadata { i32, float } poison)
;   call void @llvm.spv.assign.type.v2f32(<2 x float> %11, metadata <2 x float> poison)
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) %12, metadata <2 x float> poison, i32 1)
;   call void @llvm.spv.store.i32.p1(i32 %10, ptr addrspace(1) %pairs, i16 2, i8 4)
;   call void @llvm.spv.store.v2f32.p1(<2 x float> %11, ptr addrspace(1) %12, i16 2, i8 8)
;   ret void
; }
; declare void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1), metadata, i32)
; declare void @llvm.spv.assign.type.i1(i1, metadata)
; declare i32 @llvm.spv.const.composite.i32(...)
; declare i32 @llvm.spv.track.constant.i32.i32(i32, metadata)
; declare void @llvm.spv.assign.type.i32(i32, metadata)
; declare <2 x float> @llvm.spv.const.composite.v2f32(...)
; declare <2 x float> @llvm.spv.track.constant.v2f32.v2f32(<2 x float>, metadata)
; declare void @llvm.spv.assign.type.v2f32(<2 x float>, metadata)
; declare ptr addrspace(1) @llvm.spv.ptrcast.p1.p1(ptr addrspace(1), metadata, i32)
; declare i32 @llvm.spv.load.p1(ptr addrspace(1), i16, i8)
; declare void @llvm.spv.assign.type.f32(float, metadata)
; declare void @llvm.spv.store.i32.p1(i32, ptr addrspace(1), i16, i8)
; declare void @llvm.spv.store.v2f32.p1(<2 x float>, ptr addrspace(1), i16, i8)
