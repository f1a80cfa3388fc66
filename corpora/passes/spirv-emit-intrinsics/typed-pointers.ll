; passes: spirv-emit-intrinsics
; A module with typed pointers gets opaque ones. There, only a builtin's name says that a pointer is an image.
target triple = "spirv64-unknown-unknown"

%Node = type { i32, %Node addrspace(1)* }
%opencl.image2d_ro_t = type opaque

@count = addrspace(1) global i8 0
@where = addrspace(1) global i8 addrspace(1)* @count

define spir_kernel void @old(%Node addrspace(1)* %node, %opencl.image2d_ro_t addrspace(1)* %image) {
  %1 = getelementptr %Node, %Node addrspace(1)* %node, i64 0, i32 1
  %2 = load %Node addrspace(1)*, %Node addrspace(1)* addrspace(1)* %1, align 8
  %3 = bitcast %Node addrspace(1)* %2 to i32 addrspace(1)*
  %4 = call spir_func i32 @_Z15get_image_width14ocl_image2d_ro(%opencl.image2d_ro_t addrspace(1)* %image)
  store i32 %4, i32 addrspace(1)* %3, align 4
  store i8 1, i8 addrspace(1)* @count, align 1
  ret void
}

declare spir_func i32 @_Z15get_image_width14ocl_image2d_ro(%opencl.image2d_ro_t addrspace(1)*)

; expected:
; %Node = type { i32, ptr addrspace(1) }
; @where = addrspace(1) global ptr addrspace(1) @count
; define spir_kernel void @old(ptr addrspace(1) %node, ptr addrspace(1) %image) {
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) %node, metadata %Node poison, i32 1)
;   call void @llvm.spv.assign.type.p1(ptr addrspace(1) %image, metadata target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) poison)
;   call void @llvm.spv.init.global.p1.i8(ptr addrspace(1) @count, i8 0)
;   call void @llvm.spv.init.global.p1.p1(ptr addrspace(1) @where, ptr addrspace(1) @count)
;   %1 = call ptr addrspace(1) (i1, ptr addrspace(1), ...) @llvm.spv.gep.p1.p1(i1 false, ptr addrspace(1) %node, i64 0, i32 1)
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) %1, metadata ptr addrspace(1) poison, i32 1)
;   %2 = load ptr addrspace(1), ptr addrspace(1) %1, align 8
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) %2, metadata i8 poison, i32 1)
;   %3 = call spir_func i32 @_Z15get_image_width14ocl_image2d_ro(ptr addrspace(1) %image)
;   call void @llvm.spv.assign.type.i32(i32 %3, metadata i32 poison)
;   %4 = call ptr addrspace(1) @llvm.spv.ptrcast.p1.p1(ptr addrspace(1) %2, metadata i32 poison, i32 1)
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) %4, metadata i32 poison, i32 1)
;   store i32 %3, ptr addrspace(1) %4, align 4
;   store i8 1, ptr addrspace(1) @count, align 1
;   ret void
; }
; declare spir_func i32 @_Z15get_image_width14ocl_image2d_ro(ptr addrspace(1))
; declare void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1), metadata, i32)
; declare void @llvm.spv.assign.type.p1(ptr addrspace(1), metadata)
; declare ptr addrspace(1) @llvm.spv.gep.p1.p1(i1, ptr addrspace(1), ...)
; declare void @llvm.spv.assign.type.i32(i32, metadata)
; declare ptr addrspace(1) @llvm.spv.ptrcast.p1.p1(ptr addrspace(1), metadata, i32)
; declare void @llvm.spv.init.global.p1.i8(ptr addrspace(1), i8)
; declare void @llvm.spv.init.global.p1.p1(ptr addrspace(1), ptr addrspace(1))
