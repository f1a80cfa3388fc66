; passes: dce

define void @derivative(float %f) {
  %a = call float @dx.op.unary.f32(i32 83, float %f)
  ret void
}

; Helper lanes live up to the last derivative, and here a wave operation counts them.
define i32 @keep_derivative_that_holds_helpers(float %f) #0 {
  %r = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 1, i8 0, i8 1)
  %a = call float @dx.op.unary.f32(i32 83, float %f)
  ret i32 %r
}

define void @keep_wave_operation_and_barrier(i32 %x) {
  %a = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 %x, i8 0, i8 1)
  call void @dx.op.barrier(i32 80, i32 9)
  ret void
}

define void @keep_code_after_discard(i32 %x) {
  call void @dx.op.discard(i32 82, i1 true)
  %a = add i32 %x, 1
  call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 %a)
  ret void
}

attributes #0 = { "waveops-include-helper-lanes" }

; expected:
; define void @derivative(float %f) {
;   ret void
; }
