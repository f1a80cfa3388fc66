; passes: dxil-cleanup

target triple = "dxil-ms-dx"

; The validator checks the bounds of an instruction, but not of a constant expression.
@local = internal global [4 x float] undef

define float @gets_a_guard(i32 %x, float %f) {
  store float %f, float* getelementptr ([4 x float], [4 x float]* @local, i32 0, i32 7)
  %p = getelementptr [4 x float], [4 x float]* @local, i32 0, i32 %x
  %r = load float, float* %p
  ret float %r
}

; expected:
; define float @gets_a_guard(i32 %x, float %f) {
;   %1 = or i32 7, 0
;   %2 = alloca [4 x float]
;   %3 = getelementptr [4 x float], [4 x float]* %2, i32 0, i32 %1
;   store float %f, float* %3
;   %p = getelementptr [4 x float], [4 x float]* %2, i32 0, i32 %x
;   %r = load float, float* %p
;   ret float %r
; }
