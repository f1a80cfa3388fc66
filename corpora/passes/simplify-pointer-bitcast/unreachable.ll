; passes: simplify-pointer-bitcast
; Blocks that never run are simplified too, since the consumer still has to type them.
target datalayout = "e-p:32:32-i64:64-v96:128"

define i32 @chain(ptr %p) {
  ret i32 0
never:
  %a = getelementptr i32, ptr %p, i32 1
  %b = getelementptr i32, ptr %a, i32 1
  %x = load i32, ptr %b
  ret i32 %x
}

define float @out_of_order(ptr %p, float %f) {
  ret float 0.0
second:
  %c = getelementptr i8, ptr %b, i32 4
  %same = bitcast float %f to float
  store float %same, ptr %c
  ret float %f
first:
  %a = getelementptr float, ptr %p, i32 1
  %b = getelementptr float, ptr %a, i32 1
  br label %second
}

define i32 @keep_cycle(ptr %p) {
  ret i32 0
never:
  %a = getelementptr i32, ptr %b, i32 1
  %b = getelementptr i32, ptr %a, i32 1
  %x = load i32, ptr %b
  ret i32 %x
}

; expected:
; define i32 @chain(ptr %p) {
;   ret i32 0
;
; never:
;   %1 = getelementptr i32, ptr %p, i32 2
;   %x = load i32, ptr %1, align 4
;   ret i32 %x
; }
; define float @out_of_order(ptr %p, float %f) {
;   ret float 0.000000e+00
;
; second:
;   %1 = getelementptr float, ptr %p, i32 3
;   store float %f, ptr %1, align 4
;   ret float %f
;
; first:
;   br label %second
; }
