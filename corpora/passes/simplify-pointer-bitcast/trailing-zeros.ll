; passes: simplify-pointer-bitcast
; Zero indices go when the user wants more.
target datalayout = "e-p:32:32-i64:64"

define <4 x float> @whole_vector(ptr %base, i32 %i) {
  %p = getelementptr <4 x float>, ptr %base, i32 %i, i32 0
  %x = load <4 x float>, ptr %p
  ret <4 x float> %x
}

; expected:
; define <4 x float> @whole_vector(ptr %base, i32 %i) {
;   %1 = getelementptr <4 x float>, ptr %base, i32 %i
;   %x = load <4 x float>, ptr %1, align 16
;   ret <4 x float> %x
; }
