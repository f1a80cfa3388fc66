; passes: spirv-emit-intrinsics
; What the back end cannot select becomes plain instructions. A memset of constants stays.
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

define spir_func i32 @swapped(i32 %x) {
  %1 = call i32 @llvm.bswap.i32(i32 %x)
  ret i32 %1
}

define spir_func <2 x i16> @funnel(<2 x i16> %a, <2 x i16> %b, <2 x i16> %n) {
  %1 = call <2 x i16> @llvm.fshl.v2i16(<2 x i16> %a, <2 x i16> %b, <2 x i16> %n)
  ret <2 x i16> %1
}

define spir_func i1 @hints_and_booleans(i1 %a, i1 %b) {
  call void @llvm.assume(i1 true)
  %1 = call i1 @llvm.expect.i1(i1 %a, i1 true)
  %2 = icmp slt i1 %1, %b
  %3 = icmp ne i1 %2, %b
  ret i1 %3
}

define spir_func i1 @overflows(i32 %a, <2 x i32> %v) {
  %1 = call i32 @llvm.vector.reduce.smax.v2i32(<2 x i32> %v)
  %2 = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %a, i32 %1)
  %3 = extractvalue { i32, i1 } %2, 1
  ret i1 %3
}

define spir_func i1 @reduced_booleans(<2 x i1> %v) {
  %1 = call i1 @llvm.vector.reduce.umax.v2i1(<2 x i1> %v)
  %2 = call i1 @llvm.vector.reduce.smax.v2i1(<2 x i1> %v)
  %3 = icmp ne i1 %1, %2
  ret i1 %3
}

define spir_func void @fill(i8 %byte, i64 %len) {
  %1 = alloca [8 x i8]
  %2 = and i64 %len, 7
  call void @llvm.memset.p0.i64(ptr %1, i8 0, i64 8, i1 false)
  call void @llvm.memset.p0.i64(ptr %1, i8 %byte, i64 %2, i1 false)
  ret void
}

declare i32 @llvm.bswap.i32(i32)
declare <2 x i16> @llvm.fshl.v2i16(<2 x i16>, <2 x i16>, <2 x i16>)
declare void @llvm.assume(i1)
declare i1 @llvm.expect.i1(i1, i1)
declare i32 @llvm.vector.reduce.smax.v2i32(<2 x i32>)
declare i1 @llvm.vector.reduce.umax.v2i1(<2 x i1>)
declare i1 @llvm.vector.reduce.smax.v2i1(<2 x i1>)
declare { i32, i1 } @llvm.sadd.with.overflow.i32(i32, i32)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; expected:
; define spir_func i32 @swapped(i32 %x) {
;   %1 = shl i32 %x, 24
;   call void @llvm.spv.assign.type.i32(i32 %1, metadata i32 poison)
;   %2 = shl i32 %x, 8
;   call void @llvm.spv.assign.type.i32(i32 %2, metadata i32 poison)
;   %3 = and i32 %2, 16711680
;   call void @llvm.spv.assign.type.i32(i32 %3, metadata i32 poison)
;   %4 = or i32 %1, %3
;   call void @llvm.spv.assign.type.i32(i32 %4, metadata i32 poison)
;   %5 = lshr i32 %x, 8
;   call void @llvm.spv.assign.type.i32(i32 %5, metadata i32 poison)
;   %6 = and i32 %5, 65280
;   call void @llvm.spv.assign.type.i32(i32 %6, metadata i32 poison)
;   %7 = or i32 %4, %6
;   call void @llvm.spv.assign.type.i32(i32 %7, metadata i32 poison)
;   %8 = lshr i32 %x, 24
;   call void @llvm.spv.assign.type.i32(i32 %8, metadata i32 poison)
;   %9 = or i32 %7, %8
;   call void @llvm.spv.assign.type.i32(i32 %9, metadata i32 poison)
;   ret i32 %9
; }
; define spir_func <2 x i16> @funnel(<2 x i16> %a, <2 x i16> %b, <2 x i16> %n) {
;   %1 = urem <2 x i16> %n, splat (i16 16)
;   call void @llvm.spv.assign.type.v2i16(<2 x i16> %1, metadata <2 x i16> poison)
;   %2 = sub <2 x i16> splat (i16 15), %1
;   call void @llvm.spv.assign.type.v2i16(<2 x i16> %2, metadata <2 x i16> poison)
;   %3 = lshr <2 x i16> %b, splat (i16 1)
;   call void @llvm.spv.assign.type.v2i16(<2 x i16> %3, metadata <2 x i16> poison)
;   %4 = shl <2 x i16> %a, %1
;   call void @llvm.spv.assign.type.v2i16(<2 x i16> %4, metadata <2 x i16> poison)
;   %5 = lshr <2 x i16> %3, %2
;   call void @llvm.spv.assign.type.v2i16(<2 x i16> %5, metadata <2 x i16> poison)
;   %6 = or <2 x i16> %4, %5
;   call void @llvm.spv.assign.type.v2i16(<2 x i16> %6, metadata <2 x i16> poison)
;   ret <2 x i16> %6
; }
; define spir_func i1 @hints_and_booleans(i1 %a, i1 %b) {
;   %1 = xor i1 %b, true
;   call void @llvm.spv.assign.type.i1(i1 %1, metadata i1 poison)
;   %2 = and i1 %1, %a
;   call void @llvm.spv.assign.type.i1(i1 %2, metadata i1 poison)
;   %3 = icmp ne i1 %2, %b
;   call void @llvm.spv.assign.type.i1(i1 %3, metadata i1 poison)
;   ret i1 %3
; }
; define spir_func i1 @overflows(i32 %a, <2 x i32> %v) {
;   %1 = call i32 @llvm.spv.undef()
;   call void @llvm.spv.assign.type.i32(i32 %1, metadata { i32, i1 } poison)
;   %2 = call i32 @llvm.spv.extractelt.i32.v2i32.i32(<2 x i32> %v, i32 0)
;   call void @llvm.spv.assign.type.i32(i32 %2, metadata i32 poison)
;   %3 = call i32 @llvm.spv.extractelt.i32.v2i32.i32(<2 x i32> %v, i32 1)
;   call void @llvm.spv.assign.type.i32(i32 %3, metadata i32 poison)
;   %4 = icmp sgt i32 %3, %2
;   call void @llvm.spv.assign.type.i1(i1 %4, metadata i1 poison)
;   %5 = select i1 %4, i32 %3, i32 %2
;   call void @llvm.spv.assign.type.i32(i32 %5, metadata i32 poison)
;   %6 = add i32 %a, %5
;   call void @llvm.spv.assign.type.i32(i32 %6, metadata i32 poison)
;   %7 = icmp slt i32 %5, 0
;   call void @llvm.spv.assign.type.i1(i1 %7, metadata i1 poison)
;   %8 = icmp slt i32 %6, %a
;   call void @llvm.spv.assign.type.i1(i1 %8, metadata i1 poison)
;   %9 = xor i1 %7, %8
;   call void @llvm.spv.assign.type.i1(i1 %9, metadata i1 poison)
;   %10 = call i32 (i32, i32, ...) @llvm.spv.insertv.i32(i32 %1, i32 %6, i32 0)
;   call void @llvm.spv.assign.type.i32(i32 %10, metadata { i32, i1 } poison)
;   %11 = call i32 (i32, i1, ...) @llvm.spv.insertv.i1(i32 %10, i1 %9, i32 1)
;   call void @llvm.spv.assign.type.i32(i32 %11, metadata { i32, i1 } poison)
;   %12 = call i1 (i32, ...) @llvm.spv.extractv.i1(i32 %11, i32 1)
;   call void @llvm.spv.assign.type.i1(i1 %12, metadata i1 poison)
;   ret i1 %12
; }
; define spir_func i1 @reduced_booleans(<2 x i1> %v) {
;   %1 = call i1 @llvm.spv.extractelt.i1.v2i1.i32(<2 x i1> %v, i32 0)
;   call void @llvm.spv.assign.type.i1(i1 %1, metadata i1 poison)
;   %2 = call i1 @llvm.spv.extractelt.i1.v2i1.i32(<2 x i1> %v, i32 1)
;   call void @llvm.spv.assign.type.i1(i1 %2, metadata i1 poison)
;   %3 = or i1 %1, %2
;   call void @llvm.spv.assign.type.i1(i1 %3, metadata i1 poison)
;   %4 = call i1 @llvm.spv.extractelt.i1.v2i1.i32(<2 x i1> %v, i32 0)
;   call void @llvm.spv.assign.type.i1(i1 %4, metadata i1 poison)
;   %5 = call i1 @llvm.spv.extractelt.i1.v2i1.i32(<2 x i1> %v, i32 1)
;   call void @llvm.spv.assign.type.i1(i1 %5, metadata i1 poison)
;   %6 = and i1 %4, %5
;   call void @llvm.spv.assign.type.i1(i1 %6, metadata i1 poison)
;   %7 = icmp ne i1 %3, %6
;   call void @llvm.spv.assign.type.i1(i1 %7, metadata i1 poison)
;   ret i1 %7
; }
; define spir_func void @fill(i8 %byte, i64 %len) {
;   %1 = call ptr @llvm.spv.alloca.p0(i8 1)
;   call void @llvm.spv.assign.ptr.type.p0(ptr %1, metadata [8 x i8] poison, i32 0)
;   %2 = and i64 %len, 7
;   call void @llvm.spv.assign.type.i64(i64 %2, metadata i64 poison)
;   call void @llvm.memset.p0.i64(ptr %1, i8 0, i64 8, i1 false)
;   %3 = call ptr @llvm.spv.ptrcast.p0.p0(ptr %1, metadata i8 poison, i32 0)
;   call void @llvm.spv.assign.ptr.type.p0(ptr %3, metadata i8 poison, i32 0)
;   call spir_func void @spirv.memset.0(ptr %3, i8 %byte, i64 %2)
;   ret void
; }
; define internal spir_func void @spirv.memset.0(ptr %0, i8 %1, i64 %2) {
;   call void @llvm.spv.assign.ptr.type.p0(ptr %0, metadata i8 poison, i32 0)
;   br label %4
;
; 4:
;   %5 = phi i64 [ 0, %3 ], [ %9, %7 ]
;   call void @llvm.spv.assign.type.i64(i64 %5, metadata i64 poison)
;   %6 = icmp ult i64 %5, %2
;   call void @llvm.spv.assign.type.i1(i1 %6, metadata i1 poison)
;   br i1 %6, label %7, label %10
;
; 7:
;   %8 = call ptr (i1, ptr, ...) @llvm.spv.gep.p0.p0(i1 false, ptr %0, i64 %5)
;   call void @llvm.spv.assign.ptr.type.p0(ptr %8, metadata i8 poison, i32 0)
;   store i8 %1, ptr %8, align 1
;   %9 = add i64 %5, 1
;   call void @llvm.spv.assign.type.i64(i64 %9, metadata i64 poison)
;   br label %4
;
; 10:
;   ret void
; }
; declare void @llvm.spv.assign.type.i32(i32, metadata)
; declare void @llvm.spv.assign.type.v2i16(<2 x i16>, metadata)
; declare void @llvm.spv.assign.type.i1(i1, metadata)
; declare i32 @llvm.spv.extractelt.i32.v2i32.i32(<2 x i32>, i32)
; declare i32 @llvm.spv.undef()
; declare i32 @llvm.spv.insertv.i32(i32, i32, ...)
; declare i32 @llvm.spv.insertv.i1(i32, i1, ...)
; declare i1 @llvm.spv.extractv.i1(i32, ...)
; declare i1 @llvm.spv.extractelt.i1.v2i1.i32(<2 x i1>, i32)
; declare ptr @llvm.spv.alloca.p0(i8)
; declare void @llvm.spv.assign.ptr.type.p0(ptr, metadata, i32)
; declare void @llvm.spv.assign.type.i64(i64, metadata)
; declare ptr @llvm.spv.ptrcast.p0.p0(ptr, metadata, i32)
; declare ptr @llvm.spv.gep.p0.p0(i1, ptr, ...)
