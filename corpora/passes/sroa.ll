; passes: sroa

target triple = "dxil-ms-dx"

target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"

define i32 @constant_indices(i32 %x, i32 %y) {
  %v = alloca [2 x i32]
  %p = getelementptr [2 x i32], [2 x i32]* %v, i32 0, i32 0
  %q = getelementptr [2 x i32], [2 x i32]* %v, i32 0, i32 1
  store i32 %x, i32* %p
  store i32 %y, i32* %q
  %r = load i32, i32* %p
  ret i32 %r
}

define i32 @keep_variable_index(i32 %x, i32 %y) {
  %v = alloca [2 x i32]
  %p = getelementptr [2 x i32], [2 x i32]* %v, i32 0, i32 0
  %q = getelementptr [2 x i32], [2 x i32]* %v, i32 0, i32 %y
  store i32 %x, i32* %p
  %r = load i32, i32* %q
  ret i32 %r
}

define void @never_read(i32 %x, i32 %y) {
  %v = alloca [2 x i32]
  %q = getelementptr [2 x i32], [2 x i32]* %v, i32 0, i32 %y
  store i32 %x, i32* %q
  ret void
}

define i32 @read_as_another_type(float %f) {
  %v = alloca float
  store float %f, float* %v
  %p = bitcast float* %v to i32*
  %r = load i32, i32* %p
  ret i32 %r
}

define double @keep_overlapping_view(float %f, float %g) {
  %v = alloca [2 x float]
  %p = getelementptr [2 x float], [2 x float]* %v, i32 0, i32 0
  %q = getelementptr [2 x float], [2 x float]* %v, i32 0, i32 1
  store float %f, float* %p
  store float %g, float* %q
  %e = bitcast float* %p to double*
  %r = load double, double* %e
  ret double %r
}

; Minimum-precision elements lie four bytes apart.
define half @min_precision(half %h) {
  %v = alloca [2 x half]
  %p = getelementptr [2 x half], [2 x half]* %v, i32 0, i32 0
  %q = getelementptr [2 x half], [2 x half]* %v, i32 0, i32 1
  store half %h, half* %q
  store half 0xH3C00, half* %p
  %r = load half, half* %q
  ret half %r
}

define i32 @table(i32 %x) {
  %v = alloca [2 x i32]
  %p = getelementptr [2 x i32], [2 x i32]* %v, i32 0, i32 0
  %q = getelementptr [2 x i32], [2 x i32]* %v, i32 0, i32 1
  store i32 5, i32* %p
  store i32 6, i32* %q
  %e = getelementptr [2 x i32], [2 x i32]* %v, i32 0, i32 %x
  %r = load i32, i32* %e
  ret i32 %r
}

define i32 @keep_table_that_changes(i32 %x) {
  %v = alloca [1 x i32]
  %p = getelementptr [1 x i32], [1 x i32]* %v, i32 0, i32 0
  store i32 5, i32* %p
  %e = getelementptr [1 x i32], [1 x i32]* %v, i32 0, i32 %x
  %r = load i32, i32* %e
  store i32 6, i32* %p
  ret i32 %r
}

; expected:
; @table.8 = internal unnamed_addr constant [2 x i32] [i32 5, i32 6]
; define i32 @constant_indices(i32 %x, i32 %y) {
;   ret i32 %x
; }
; define void @never_read(i32 %x, i32 %y) {
;   ret void
; }
; define i32 @read_as_another_type(float %f) {
;   %r = bitcast float %f to i32
;   ret i32 %r
; }
; define half @min_precision(half %h) {
;   ret half %h
; }
; define i32 @table(i32 %x) {
;   %p = getelementptr [2 x i32], [2 x i32]* @table.8, i32 0, i32 0
;   %q = getelementptr [2 x i32], [2 x i32]* @table.8, i32 0, i32 1
;   %e = getelementptr [2 x i32], [2 x i32]* @table.8, i32 0, i32 %x
;   %r = load i32, i32* %e
;   ret i32 %r
; }
