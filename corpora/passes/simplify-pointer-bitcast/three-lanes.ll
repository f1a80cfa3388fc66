; passes: simplify-pointer-bitcast
; A chain between two vector types stays if one of them has three lanes.
target datalayout = "e-p:32:32-i64:64-v96:128"

define <3 x float> @keep_four_to_three(ptr %p, i32 %i, i32 %j) {
  %a = getelementptr <4 x float>, ptr %p, i32 %i
  %b = getelementptr <3 x float>, ptr %a, i32 %j
  %x = load <3 x float>, ptr %b
  ret <3 x float> %x
}

define <2 x i32> @keep_three_to_two(ptr %p, i32 %i, i32 %j) {
  %a = getelementptr <3 x i32>, ptr %p, i32 %i
  %b = getelementptr <2 x i32>, ptr %a, i32 %j
  %x = load <2 x i32>, ptr %b
  ret <2 x i32> %x
}

define <2 x float> @four_to_two(ptr %p, i32 %i, i32 %j) {
  %a = getelementptr <4 x float>, ptr %p, i32 %i
  %b = getelementptr <2 x float>, ptr %a, i32 %j
  %x = load <2 x float>, ptr %b
  ret <2 x float> %x
}

define <3 x float> @three_to_three(ptr %p, i32 %i, i32 %j) {
  %a = getelementptr <3 x float>, ptr %p, i32 %i
  %b = getelementptr <3 x float>, ptr %a, i32 %j
  %x = load <3 x float>, ptr %b
  ret <3 x float> %x
}

define float @three_to_scalar(ptr %p, i32 %i, i32 %j) {
  %a = getelementptr <3 x float>, ptr %p, i32 %i
  %b = getelementptr float, ptr %a, i32 %j
  %x = load float, ptr %b
  ret float %x
}

; expected:
; define <2 x float> @four_to_two(ptr %p, i32 %i, i32 %j) {
;   %1 = shl i32 %i, 1
;   %2 = add i32 %1, %j
;   %3 = getelementptr <2 x float>, ptr %p, i32 %2
;   %x = load <2 x float>, ptr %3, align 8
;   ret <2 x float> %x
; }
; define <3 x float> @three_to_three(ptr %p, i32 %i, i32 %j) {
;   %1 = add i32 %j, %i
;   %2 = getelementptr <3 x float>, ptr %p, i32 %1
;   %x = load <3 x float>, ptr %2, align 16
;   ret <3 x float> %x
; }
; define float @three_to_scalar(ptr %p, i32 %i, i32 %j) {
;   %1 = shl i32 %i, 2
;   %2 = add i32 %1, %j
;   %3 = lshr i32 %2, 2
;   %4 = and i32 %2, 3
;   %5 = getelementptr <3 x float>, ptr %p, i32 %3, i32 %4
;   %x = load float, ptr %5, align 4
;   ret float %x
; }
