; passes: dxil-cleanup

target triple = "dxil-ms-dx"

; With a stack slot, the address would become an instruction, where the validator refuses an `i8`.
@local = internal global [4 x float] undef

define float @keep_global(i32 %x, float %f) {
  store float %f, float* getelementptr ([4 x float], [4 x float]* @local, i8 0, i32 1)
  %p = getelementptr [4 x float], [4 x float]* @local, i32 0, i32 %x
  %r = load float, float* %p
  ret float %r
}
