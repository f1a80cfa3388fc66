; passes: spirv-emit-intrinsics
; A function initializes the variables that it names. The last one takes those that none does.
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

@count = addrspace(1) global i32 7
@bytes = addrspace(1) global [2 x i8] c"ab"
@view = addrspace(1) global ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @bytes, i64 1)
@shared = internal addrspace(3) global i32 undef
@unused = addrspace(2) constant float 1.0
@unused_without_value = internal addrspace(3) global i32 undef

define spir_func i8 @first() {
  %1 = load ptr addrspace(1), ptr addrspace(1) @view
  %2 = load i8, ptr addrspace(1) %1
  ret i8 %2
}

define spir_kernel void @last() {
  %1 = load i32, ptr addrspace(1) @count
  store i32 %1, ptr addrspace(3) @shared
  ret void
}

; expected:
; define spir_func i8 @first() {
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @bytes, i64 1), metadata i8 poison, i32 1)
;   call void @llvm.spv.init.global.p1.p1(ptr addrspace(1) @view, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @bytes, i64 1))
;   %1 = call i32 (...) @llvm.spv.const.composite.i32(i8 97, i8 98)
;   %2 = call i32 @llvm.spv.track.constant.i32.i32(i32 %1, metadata [2 x i8] c"ab")
;   call void @llvm.spv.assign.type.i32(i32 %2, metadata [2 x i8] poison)
;   call void @llvm.spv.init.global.p1.i32(ptr addrspace(1) @bytes, i32 %2)
;   %3 = load ptr addrspace(1), ptr addrspace(1) @view, align 8
;   call void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1) %3, metadata i8 poison, i32 1)
;   %4 = load i8, ptr addrspace(1) %3, align 1
;   call void @llvm.spv.assign.type.i8(i8 %4, metadata i8 poison)
;   ret i8 %4
; }
; define spir_kernel void @last() {
;   call void @llvm.spv.init.global.p1.i32(ptr addrspace(1) @count, i32 7)
;   call void @llvm.spv.init.global.p2.f32(ptr addrspace(2) @unused, float 1.000000e+00)
;   call void @llvm.spv.unref.global.p3(ptr addrspace(3) @unused_without_value)
;   %1 = load i32, ptr addrspace(1) @count, align 4
;   call void @llvm.spv.assign.type.i32(i32 %1, metadata i32 poison)
;   store i32 %1, ptr addrspace(3) @shared, align 4
;   ret void
; }
; declare void @llvm.spv.assign.ptr.type.p1(ptr addrspace(1), metadata, i32)
; declare void @llvm.spv.assign.type.i8(i8, metadata)
; declare void @llvm.spv.init.global.p1.p1(ptr addrspace(1), ptr addrspace(1))
; declare i32 @llvm.spv.const.composite.i32(...)
; declare i32 @llvm.spv.track.constant.i32.i32(i32, metadata)
; declare void @llvm.spv.assign.type.i32(i32, metadata)
; declare void @llvm.spv.init.global.p1.i32(ptr addrspace(1), i32)
; declare void @llvm.spv.init.global.p2.f32(ptr addrspace(2), float)
; declare void @llvm.spv.unref.global.p3(ptr addrspace(3))
