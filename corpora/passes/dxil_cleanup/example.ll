; passes: dxil-cleanup

; The example in docs/passes.md.
define float @masked(i1 %c, float %x, float %y) {
entry:
  call void @dx.op.tempRegStore.f32(i32 1, i32 0, float %x)
  br i1 %c, label %then, label %join
then:
  %less = fcmp olt float %x, %y
  %mask = sext i1 %less to i32
  %bits = call i32 @dx.op.tempRegLoad.i32(i32 0, i32 0)
  %kept = and i32 %mask, %bits
  call void @dx.op.tempRegStore.i32(i32 1, i32 0, i32 %kept)
  br label %join
join:
  %r = call float @dx.op.tempRegLoad.f32(i32 0, i32 0)
  ret float %r
}

; expected:
; define float @masked(i1 %c, float %x, float %y) {
; entry:
;   br i1 %c, label %then, label %join
;
; then:
;   %less = fcmp olt float %x, %y
;   %kept = select i1 %less, float %x, float 0.000000e+00
;   br label %join
;
; join:
;   %0 = phi float [ %x, %entry ], [ %kept, %then ]
;   ret float %0
; }
