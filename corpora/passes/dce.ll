; passes: dce

define float @unused_result(float %x) {
  %sine = call float @dx.op.unary.f32(i32 13, float %x)
  %dead = fadd float %sine, %x
  ret float %x
}

define void @keep_store(%dx.types.Handle %buffer, i32 %x) {
  %y = add i32 %x, 1
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %buffer, i32 0, i32 undef, i32 %y, i32 %y, i32 %y, i32 %y, i8 15)
  ret void
}

; expected:
; define float @unused_result(float %x) {
;   ret float %x
; }
