; passes: spirv-emit-intrinsics
; cmpxchg takes SPIR-V's scope and orderings. An atomic builtin is called from a wrapper, one for equal constants.
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

define spir_kernel void @atomics(ptr addrspace(1) %p, i32 %x) {
  %1 = cmpxchg ptr addrspace(1) %p, i32 %x, i32 2 syncscope("workgroup") acq_rel acquire
  %2 = extractvalue { i32, i1 } %1, 0
  %3 = atomicrmw add ptr addrspace(1) %p, i32 %2 seq_cst
  %4 = call spir_func i32 @_Z14atomic_cmpxchgPU3AS1Vjjj(ptr addrspace(1) %p, i32 0, i32 %3)
  %5 = call spir_func i32 @_Z14atomic_cmpxchgPU3AS1Vjjj(ptr addrspace(1) %p, i32 0, i32 %4)
  ret void
}

declare spir_func i32 @_Z14atomic_cmpxchgPU3AS1Vjjj(ptr addrspace(1), i32, i32)

; expected:
; define spir_kernel void @atomics(ptr addrspace(1) %p, i32 %x) {
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) %p, metadata i32 poison, i32 1)
;   %1 = call i32 (ptr addrspace(1), ...) @llvm.spv.cmpxchg.p1(ptr addrspace(1) %p, i32 %x, i32 2, i32 2, i32 8, i32 2)
;   call void @llvm.spv.assign.type.i32(i32 %1, metadata { i32, i1 } poison)
;   %2 = call i32 (i32, ...) @llvm.spv.extractv.i32(i32 %1, i32 0)
;   call void @llvm.spv.assign.type.i32(i32 %2, metadata i32 poison)
;   %3 = atomicrmw add ptr addrspace(1) %p, i32 %2 seq_cst
;   call void @llvm.spv.assign.type.i32(i32 %3, metadata i32 poison)
;   %4 = call spir_func i32 @spirv.call.0(ptr addrspace(1) %p, i32 %3)
;   call void @llvm.spv.assign.type.i32(i32 %4, metadata i32 poison)
;   %5 = call spir_func i32 @spirv.call.0(ptr addrspace(1) %p, i32 %4)
;   call void @llvm.spv.assign.type.i32(i32 %5, metadata i32 poison)
;   ret void
; }
; define internal spir_func i32 @spirv.call.0(ptr addrspace(1) %0, i32 %1) {
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) %0, metadata i32 poison, i32 1)
;   %3 = call spir_func i32 @_Z14atomic_cmpxchgPU3AS1Vjjj(ptr addrspace(1) %0, i32 0, i32 %1)
;   call void @llvm.spv.assign.type.i32(i32 %3, metadata i32 poison)
;   ret i32 %3
; }
; declare void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1), metadata, i32)
; declare i32 @llvm.spv.cmpxchg.p1(ptr addrspace(1), ...)
; declare void @llvm.spv.assign.type.i32(i32, metadata)
; declare i32 @llvm.spv.extractv.i32(i32, ...)
