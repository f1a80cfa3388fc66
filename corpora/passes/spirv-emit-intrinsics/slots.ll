; passes: spirv-emit-intrinsics
; A slot keeps its size and its alignment, also one that the intrinsic cannot hold.
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

define spir_kernel void @slots() {
  %1 = alloca i32, align 16
  %2 = alloca i32, i32 3, align 4
  %3 = alloca i32, align 256
  call void @llvm.lifetime.start.p0(ptr %1)
  store i32 0, ptr %1
  store i32 0, ptr %2
  store i32 0, ptr %3, align 256
  call void @llvm.lifetime.end.p0(ptr %1)
  ret void
}

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

; expected:
; define spir_kernel void @slots() {
;   %1 = call ptr @llvm.spv.alloca.p0(i8 16)
;   call void @llvm.spv.assign.ptr.type.p0(ptr %1, metadata i32 poison, i32 0)
;   %2 = call ptr @llvm.spv.alloca.p0(i8 4)
;   call void @llvm.spv.assign.ptr.type.p0(ptr %2, metadata [3 x i32] poison, i32 0)
;   %3 = call ptr @llvm.spv.alloca.p0(i8 64)
;   call void @llvm.spv.assign.ptr.type.p0(ptr %3, metadata [260 x i8] poison, i32 0)
;   %4 = ptrtoint ptr %3 to i64
;   call void @llvm.spv.assign.type.i64(i64 %4, metadata i64 poison)
;   %5 = sub i64 0, %4
;   call void @llvm.spv.assign.type.i64(i64 %5, metadata i64 poison)
;   %6 = and i64 %5, 255
;   call void @llvm.spv.assign.type.i64(i64 %6, metadata i64 poison)
;   %7 = call ptr @llvm.spv.ptrcast.p0.p0(ptr %3, metadata i8 poison, i32 0)
;   call void @llvm.spv.assign.ptr.type.p0(ptr %7, metadata i8 poison, i32 0)
;   %8 = call ptr (i1, ptr, ...) @llvm.spv.gep.p0.p0(i1 false, ptr %7, i64 %6)
;   call void @llvm.spv.assign.ptr.type.p0(ptr %8, metadata i8 poison, i32 0)
;   store i32 0, ptr %1, align 4
;   %9 = call ptr @llvm.spv.ptrcast.p0.p0(ptr %2, metadata i32 poison, i32 0)
;   call void @llvm.spv.assign.ptr.type.p0(ptr %9, metadata i32 poison, i32 0)
;   store i32 0, ptr %9, align 4
;   %10 = call ptr @llvm.spv.ptrcast.p0.p0(ptr %8, metadata i32 poison, i32 0)
;   call void @llvm.spv.assign.ptr.type.p0(ptr %10, metadata i32 poison, i32 0)
;   store i32 0, ptr %10, align 256
;   ret void
; }
; declare ptr @llvm.spv.alloca.p0(i8)
; declare void @llvm.spv.assign.ptr.type.p0(ptr, metadata, i32)
; declare void @llvm.spv.assign.type.i64(i64, metadata)
; declare ptr @llvm.spv.ptrcast.p0.p0(ptr, metadata, i32)
; declare ptr @llvm.spv.gep.p0.p0(i1, ptr, ...)
