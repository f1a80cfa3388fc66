; passes: simplify-pointer-bitcast
; Steps that an access only implies are spelled out.
target datalayout = "e-p:32:32-i64:64"

@rows = global [4 x [3 x float]] zeroinitializer

define float @first_element() {
  %x = load float, ptr @rows
  ret float %x
}

define float @flat_index_is_split(i32 %i) {
  %p = getelementptr float, ptr @rows, i32 %i
  %x = load float, ptr %p
  ret float %x
}

define void @store_of_another_type() {
  %slot = alloca [8 x i8]
  store i32 0, ptr %slot
  ret void
}

define i16 @narrower_load(ptr %base) {
  %p = getelementptr i32, ptr %base, i32 3
  %x = load i16, ptr %p
  ret i16 %x
}

define float @builtin_argument(float %angle) {
  %slot = alloca [2 x float]
  %sine = call float @_Z6sincosfPf(float %angle, ptr %slot)
  ret float %sine
}

define i32 @keep_callee(ptr %p) {
  %x = load i32, ptr %p
  ret i32 %x
}

define i32 @callee_parameter() {
  %slot = alloca { i32, float }
  %x = call i32 @keep_callee(ptr %slot)
  ret i32 %x
}

declare float @_Z6sincosfPf(float, ptr)

; expected:
; define float @first_element() {
;   %1 = getelementptr [4 x [3 x float]], ptr @rows, i32 0, i32 0, i32 0
;   %x = load float, ptr %1, align 4
;   ret float %x
; }
; define float @flat_index_is_split(i32 %i) {
;   %1 = udiv i32 %i, 3
;   %2 = urem i32 %i, 3
;   %3 = getelementptr [4 x [3 x float]], ptr @rows, i32 0, i32 %1, i32 %2
;   %x = load float, ptr %3, align 4
;   ret float %x
; }
; define void @store_of_another_type() {
;   %slot = alloca [8 x i8]
;   %1 = getelementptr i32, ptr %slot, i32 0
;   store i32 0, ptr %1, align 4
;   ret void
; }
; define i16 @narrower_load(ptr %base) {
;   %1 = getelementptr i16, ptr %base, i32 6
;   %x = load i16, ptr %1, align 2
;   ret i16 %x
; }
; define float @builtin_argument(float %angle) {
;   %slot = alloca [2 x float]
;   %1 = getelementptr [2 x float], ptr %slot, i32 0, i32 0
;   %sine = call float @_Z6sincosfPf(float %angle, ptr %1)
;   ret float %sine
; }
; define i32 @callee_parameter() {
;   %slot = alloca { i32, float }
;   %1 = getelementptr { i32, float }, ptr %slot, i32 0, i32 0
;   %x = call i32 @keep_callee(ptr %1)
;   ret i32 %x
; }
