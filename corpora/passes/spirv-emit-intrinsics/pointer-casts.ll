; passes: spirv-emit-intrinsics
; A cast stands where a user wants another pointee, and serves the rest of its block only.
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

define spir_kernel void @accesses(ptr addrspace(1) %p) {
entry:
  %0 = getelementptr inbounds float, ptr addrspace(1) %p, i64 2
  %1 = load i32, ptr addrspace(1) %0
  store i32 %1, ptr addrspace(1) %0
  store float 0.0, ptr addrspace(1) %0
  br label %next
next:
  store i32 %1, ptr addrspace(1) %0
  ret void
}

define spir_func ptr @stored_compared_and_returned(ptr %p, ptr %holder) {
  store i32 0, ptr %p
  store ptr %p, ptr %holder
  %1 = icmp eq ptr %p, null
  %2 = select i1 %1, ptr %holder, ptr %p
  ret ptr %2
}

define spir_func float @arguments(ptr %p) {
  %1 = alloca i64
  %2 = call spir_func float @_Z6sincosfPf(float 1.0, ptr %1)
  %3 = call spir_func ptr @stored_compared_and_returned(ptr %1, ptr %p)
  ret float %2
}

declare spir_func float @_Z6sincosfPf(float, ptr)

; expected:
; define spir_kernel void @accesses(ptr addrspace(1) %p) {
; entry:
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) %p, metadata float poison, i32 1)
;   %0 = call ptr addrspace(1) (i1, ptr addrspace(1), ...) @llvm.spv.gep.p1.p1(i1 true, ptr addrspace(1) %p, i64 2)
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) %0, metadata float poison, i32 1)
;   %1 = call ptr addrspace(1) @llvm.spv.ptrcast.p1.p1(ptr addrspace(1) %0, metadata i32 poison, i32 1)
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) %1, metadata i32 poison, i32 1)
;   %2 = load i32, ptr addrspace(1) %1, align 4
;   call void @llvm.spv.assign.type.i32(i32 %2, metadata i32 poison)
;   store i32 %2, ptr addrspace(1) %1, align 4
;   store float 0.000000e+00, ptr addrspace(1) %0, align 4
;   br label %next
;
; next:
;   %3 = call ptr addrspace(1) @llvm.spv.ptrcast.p1.p1(ptr addrspace(1) %0, metadata i32 poison, i32 1)
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) %3, metadata i32 poison, i32 1)
;   store i32 %2, ptr addrspace(1) %3, align 4
;   ret void
; }
; define spir_func ptr @stored_compared_and_returned(ptr %p, ptr %holder) {
;   call void @llvm.spv.assign.ptr.type.p0(ptr %p, metadata i32 poison, i32 0)
;   call void @llvm.spv.assign.ptr.type.p0(ptr %holder, metadata ptr poison, i32 0)
;   call void @llvm.spv.assign.ptr.type.p0(ptr null, metadata i8 poison, i32 0)
;   store i32 0, ptr %p, align 4
;   %1 = call ptr @llvm.spv.ptrcast.p0.p0(ptr %p, metadata i8 poison, i32 0)
;   call void @llvm.spv.assign.ptr.type.p0(ptr %1, metadata i8 poison, i32 0)
;   store ptr %1, ptr %holder, align 8
;   %2 = call ptr @llvm.spv.ptrcast.p0.p0(ptr null, metadata i32 poison, i32 0)
;   call void @llvm.spv.assign.ptr.type.p0(ptr %2, metadata i32 poison, i32 0)
;   %3 = icmp eq ptr %p, %2
;   call void @llvm.spv.assign.type.i1(i1 %3, metadata i1 poison)
;   %4 = call ptr @llvm.spv.ptrcast.p0.p0(ptr %p, metadata ptr poison, i32 0)
;   call void @llvm.spv.assign.ptr.type.p0(ptr %4, metadata ptr poison, i32 0)
;   %5 = select i1 %3, ptr %holder, ptr %4
;   call void @llvm.spv.assign.ptr.type.p0(ptr %5, metadata ptr poison, i32 0)
;   %6 = call ptr @llvm.spv.ptrcast.p0.p0(ptr %5, metadata i8 poison, i32 0)
;   call void @llvm.spv.assign.ptr.type.p0(ptr %6, metadata i8 poison, i32 0)
;   ret ptr %6
; }
; define spir_func float @arguments(ptr %p) {
;   call void @llvm.spv.assign.ptr.type.p0(ptr %p, metadata ptr poison, i32 0)
;   %1 = call ptr @llvm.spv.alloca.p0(i8 8)
;   call void @llvm.spv.assign.ptr.type.p0(ptr %1, metadata i64 poison, i32 0)
;   %2 = call ptr @llvm.spv.ptrcast.p0.p0(ptr %1, metadata float poison, i32 0)
;   call void @llvm.spv.assign.ptr.type.p0(ptr %2, metadata float poison, i32 0)
;   %3 = call spir_func float @_Z6sincosfPf(float 1.000000e+00, ptr %2)
;   call void @llvm.spv.assign.type.f32(float %3, metadata float poison)
;   %4 = call ptr @llvm.spv.ptrcast.p0.p0(ptr %1, metadata i32 poison, i32 0)
;   call void @llvm.spv.assign.ptr.type.p0(ptr %4, metadata i32 poison, i32 0)
;   %5 = call spir_func ptr @stored_compared_and_returned(ptr %4, ptr %p)
;   call void @llvm.spv.assign.ptr.type.p0(ptr %5, metadata i8 poison, i32 0)
;   ret float %3
; }
; declare void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1), metadata, i32)
; declare ptr addrspace(1) @llvm.spv.gep.p1.p1(i1, ptr addrspace(1), ...)
; declare ptr addrspace(1) @llvm.spv.ptrcast.p1.p1(ptr addrspace(1), metadata, i32)
; declare void @llvm.spv.assign.type.i32(i32, metadata)
; declare void @llvm.spv.assign.ptr.type.p0(ptr, metadata, i32)
; declare ptr @llvm.spv.ptrcast.p0.p0(ptr, metadata, i32)
; declare void @llvm.spv.assign.type.i1(i1, metadata)
; declare ptr @llvm.spv.alloca.p0(i8)
; declare void @llvm.spv.assign.type.f32(float, metadata)
