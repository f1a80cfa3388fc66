; passes: simplify-pointer-bitcast
; A bitcast to the same type goes, and two in a row become one.
target datalayout = "e-p:32:32-i64:64"

define <2 x i16> @folded(float %x, ptr %p) {
  %same = bitcast ptr %p to ptr
  store float %x, ptr %same
  %word = bitcast float %x to i32
  %halves = bitcast i32 %word to <2 x i16>
  ret <2 x i16> %halves
}

; expected:
; define <2 x i16> @folded(float %x, ptr %p) {
;   store float %x, ptr %p, align 4
;   %halves = bitcast float %x to <2 x i16>
;   ret <2 x i16> %halves
; }
