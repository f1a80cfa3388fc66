; passes: simplify-pointer-bitcast
; A slot of structs is retyped only for an address that leads to none of its scalars.
target datalayout = "e-p:32:32-i64:64-v96:128"

define i8 @any_byte(i32 %i) {
  %slot = alloca { float, float }, align 8
  %p = getelementptr i8, ptr %slot, i32 %i
  %x = load i8, ptr %p
  ret i8 %x
}

define i16 @inside_a_field(i32 %i) {
  %slot = alloca { [2 x i32] }, align 8
  %p = getelementptr i16, ptr %slot, i32 1
  %x = load i16, ptr %p
  ret i16 %x
}

define i8 @at_a_field(i32 %i) {
  %slot = alloca { i32, i8, i8 }, align 8
  %p = getelementptr i8, ptr %slot, i32 5
  %x = load i8, ptr %p
  ret i8 %x
}

define float @keep_steps_from_the_first_field(i32 %i) {
  %slot = alloca { float, float }, align 8
  %p = getelementptr float, ptr %slot, i32 %i
  %x = load float, ptr %p
  ret float %x
}

; expected:
; define i8 @any_byte(i32 %i) {
;   %slot = alloca [8 x i8], align 8
;   %1 = getelementptr [8 x i8], ptr %slot, i32 0, i32 %i
;   %x = load i8, ptr %1, align 1
;   ret i8 %x
; }
; define i16 @inside_a_field(i32 %i) {
;   %slot = alloca [4 x i16], align 8
;   %1 = getelementptr [4 x i16], ptr %slot, i32 0, i32 1
;   %x = load i16, ptr %1, align 2
;   ret i16 %x
; }
; define i8 @at_a_field(i32 %i) {
;   %slot = alloca { i32, i8, i8 }, align 8
;   %1 = getelementptr { i32, i8, i8 }, ptr %slot, i32 0, i32 2
;   %x = load i8, ptr %1, align 1
;   ret i8 %x
; }
