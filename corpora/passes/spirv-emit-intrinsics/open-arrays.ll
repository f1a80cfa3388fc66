; passes: spirv-emit-intrinsics
; SPIR-V for OpenCL has no array of open length, so an address steps over one in bytes.
target triple = "spirv64-unknown-unknown"

define spir_kernel void @flexible(ptr addrspace(1) %p, i8 %i) {
  %1 = getelementptr { i32, [0 x [2 x float]] }, ptr addrspace(1) %p, i8 %i, i32 1, i64 3, i64 1
  store float 1.0, ptr addrspace(1) %1, align 4
  ret void
}

; expected:
; define spir_kernel void @flexible(ptr addrspace(1) %p, i8 %i) {
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) %p, metadata [4 x i8] poison, i32 1)
;   %1 = call ptr addrspace(1) (i1, ptr addrspace(1), ...) @llvm.spv.gep.p1.p1(i1 false, ptr addrspace(1) %p, i8 %i)
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) %1, metadata [4 x i8] poison, i32 1)
;   %2 = call ptr addrspace(1) @llvm.spv.ptrcast.p1.p1(ptr addrspace(1) %1, metadata i8 poison, i32 1)
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) %2, metadata i8 poison, i32 1)
;   %3 = call ptr addrspace(1) (i1, ptr addrspace(1), ...) @llvm.spv.gep.p1.p1(i1 false, ptr addrspace(1) %2, i64 4)
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) %3, metadata i8 poison, i32 1)
;   %4 = call ptr addrspace(1) @llvm.spv.ptrcast.p1.p1(ptr addrspace(1) %3, metadata [2 x float] poison, i32 1)
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) %4, metadata [2 x float] poison, i32 1)
;   %5 = call ptr addrspace(1) (i1, ptr addrspace(1), ...) @llvm.spv.gep.p1.p1(i1 false, ptr addrspace(1) %4, i64 3, i64 1)
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) %5, metadata float poison, i32 1)
;   store float 1.000000e+00, ptr addrspace(1) %5, align 4
;   ret void
; }
; declare void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1), metadata, i32)
; declare ptr addrspace(1) @llvm.spv.gep.p1.p1(i1, ptr addrspace(1), ...)
; declare ptr addrspace(1) @llvm.spv.ptrcast.p1.p1(ptr addrspace(1), metadata, i32)
