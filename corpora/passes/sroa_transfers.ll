; passes: sroa+instcombine

target triple = "spirv64-unknown-unknown"

%pair = type { i8, float }

@weights = private constant [3 x float] [float 1.0, float 2.0, float 4.0]

define i32 @filled(i32 %x) {
  %a = alloca [4 x i32]
  call void @llvm.memset.p0.i64(ptr %a, i8 1, i64 16, i1 false)
  %second = getelementptr [4 x i32], ptr %a, i32 0, i32 1
  store i32 %x, ptr %second
  %last = getelementptr [4 x i32], ptr %a, i32 0, i32 3
  %v = load i32, ptr %last
  %w = load i32, ptr %second
  %r = sub i32 %v, %w
  ret i32 %r
}

define float @copied_from_a_constant() {
  %a = alloca [3 x float]
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr @weights, i64 12, i1 false)
  %last = getelementptr [3 x float], ptr %a, i32 0, i32 2
  %r = load float, ptr %last
  ret float %r
}

; The padding is copied too.
define void @copied_in_across_and_out(ptr %from, ptr %to, float %x) {
  %a = alloca %pair
  %b = alloca %pair
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %a, ptr align 4 %from, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 8, i1 false)
  %field = getelementptr %pair, ptr %b, i32 0, i32 1
  store float %x, ptr %field
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %to, ptr %b, i64 8, i1 false)
  ret void
}

define i32 @keep_a_slot_that_is_indexed(i32 %i) {
  %a = alloca [4 x i32]
  call void @llvm.memset.p0.i64(ptr %a, i8 0, i64 16, i1 false)
  %at = and i32 %i, 3
  %p = getelementptr [4 x i32], ptr %a, i32 0, i32 %at
  %r = load i32, ptr %p
  ret i32 %r
}

define i32 @keep_a_fill_that_ends_inside_a_word(i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %a
  call void @llvm.memset.p0.i64(ptr %a, i8 0, i64 2, i1 false)
  %r = load i32, ptr %a
  ret i32 %r
}

define i32 @keep_a_volatile_copy(ptr %from) {
  %a = alloca i32
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %from, i64 4, i1 true)
  %r = load i32, ptr %a
  ret i32 %r
}

define void @keep_a_long_copy(ptr %from, ptr %to) {
  %a = alloca [64 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %from, i64 256, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %a, i64 256, i1 false)
  ret void
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

; expected:
; define i32 @filled(i32 %x) {
;   %r = sub i32 16843009, %x
;   ret i32 %r
; }
; define float @copied_from_a_constant() {
;   ret float 4.000000e+00
; }
; define void @copied_in_across_and_out(ptr %from, ptr %to, float %x) {
;   %1 = load i8, ptr %from, align 4
;   %2 = getelementptr i8, ptr %from, i32 1
;   %3 = load i8, ptr %2, align 1
;   %4 = getelementptr i8, ptr %from, i32 2
;   %5 = load i16, ptr %4, align 2
;   store i8 %1, ptr %to, align 4
;   %6 = getelementptr i8, ptr %to, i32 1
;   store i8 %3, ptr %6, align 1
;   %7 = getelementptr i8, ptr %to, i32 2
;   store i16 %5, ptr %7, align 2
;   %8 = getelementptr i8, ptr %to, i32 4
;   store float %x, ptr %8, align 4
;   ret void
; }
