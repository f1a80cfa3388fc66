; passes: dxil-cleanup

define float @straight(float %f) {
  call void @dx.op.tempRegStore.f32(i32 1, i32 0, float %f)
  %a = call float @dx.op.tempRegLoad.f32(i32 0, i32 0)
  %b = fadd float %a, %a
  call void @dx.op.tempRegStore.f32(i32 1, i32 0, float %b)
  %r = call float @dx.op.tempRegLoad.f32(i32 0, i32 0)
  ret float %r
}

define i32 @other_type(float %f) {
  call void @dx.op.tempRegStore.f32(i32 1, i32 0, float %f)
  %a = call i32 @dx.op.tempRegLoad.i32(i32 0, i32 0)
  %b = call i32 @dx.op.tempRegLoad.i32(i32 0, i32 0)
  %r = add i32 %a, %b
  ret i32 %r
}

define float @halves_are_apart(float %f, half %h) {
  call void @dx.op.tempRegStore.f32(i32 1, i32 0, float %f)
  call void @dx.op.tempRegStore.f16(i32 1, i32 0, half %h)
  %r = call float @dx.op.tempRegLoad.f32(i32 0, i32 0)
  ret float %r
}

define i32 @never_written(i32 %x) {
  %a = call i32 @dx.op.tempRegLoad.i32(i32 0, i32 7)
  %r = add i32 %a, %x
  ret i32 %r
}

define float @constants_are_free(float %f, i1 %c) {
entry:
  call void @dx.op.tempRegStore.i32(i32 1, i32 0, i32 1065353216)
  br i1 %c, label %then, label %join
then:
  call void @dx.op.tempRegStore.f32(i32 1, i32 0, float %f)
  br label %join
join:
  %r = call float @dx.op.tempRegLoad.f32(i32 0, i32 0)
  ret float %r
}

define float @majority(i32 %x, i32 %n, float %f, float %g) {
entry:
  call void @dx.op.tempRegStore.i32(i32 1, i32 0, i32 %x)
  switch i32 %n, label %join [ i32 1, label %one i32 2, label %two ]
one:
  call void @dx.op.tempRegStore.f32(i32 1, i32 0, float %f)
  br label %join
two:
  call void @dx.op.tempRegStore.f32(i32 1, i32 0, float %g)
  br label %join
join:
  %r = call float @dx.op.tempRegLoad.f32(i32 0, i32 0)
  ret float %r
}

define float @cast_leaves_the_loop(i32 %x, float %f) {
entry:
  call void @dx.op.tempRegStore.i32(i32 1, i32 0, i32 %x)
  call void @dx.op.tempRegStore.i32(i32 1, i32 1, i32 0)
  br label %head
head:
  %a = call float @dx.op.tempRegLoad.f32(i32 0, i32 0)
  %b = fmul float %a, %f
  call void @dx.op.tempRegStore.f32(i32 1, i32 0, float %b)
  %i = call i32 @dx.op.tempRegLoad.i32(i32 0, i32 1)
  %j = add i32 %i, 1
  call void @dx.op.tempRegStore.i32(i32 1, i32 1, i32 %j)
  %m = icmp ult i32 %j, 3
  br i1 %m, label %head, label %exit
exit:
  %r = call float @dx.op.tempRegLoad.f32(i32 0, i32 0)
  ret float %r
}

define float @select_of_floats(float %f, float %g, i1 %c) {
  call void @dx.op.tempRegStore.f32(i32 1, i32 0, float %f)
  call void @dx.op.tempRegStore.f32(i32 1, i32 1, float %g)
  %a = call i32 @dx.op.tempRegLoad.i32(i32 0, i32 0)
  %b = call i32 @dx.op.tempRegLoad.i32(i32 0, i32 1)
  %e = select i1 %c, i32 %a, i32 %b
  call void @dx.op.tempRegStore.i32(i32 1, i32 0, i32 %e)
  %r = call float @dx.op.tempRegLoad.f32(i32 0, i32 0)
  ret float %r
}

define i32 @keep_without_registers(i32 %x) {
  %r = add i32 %x, 0
  ret i32 %r
}

; expected:
; define float @straight(float %f) {
;   %b = fadd float %f, %f
;   ret float %b
; }
; define i32 @other_type(float %f) {
;   %1 = bitcast float %f to i32
;   %r = add i32 %1, %1
;   ret i32 %r
; }
; define float @halves_are_apart(float %f, half %h) {
;   ret float %f
; }
; define i32 @never_written(i32 %x) {
;   %r = add i32 0, %x
;   ret i32 %r
; }
; define float @constants_are_free(float %f, i1 %c) {
; entry:
;   br i1 %c, label %then, label %join
;
; then:
;   br label %join
;
; join:
;   %0 = phi float [ 1.000000e+00, %entry ], [ %f, %then ]
;   ret float %0
; }
; define float @majority(i32 %x, i32 %n, float %f, float %g) {
; entry:
;   %0 = bitcast i32 %x to float
;   switch i32 %n, label %join [
;     i32 1, label %one
;     i32 2, label %two
;   ]
;
; one:
;   br label %join
;
; two:
;   br label %join
;
; join:
;   %1 = phi float [ %0, %entry ], [ %f, %one ], [ %g, %two ]
;   ret float %1
; }
; define float @cast_leaves_the_loop(i32 %x, float %f) {
; entry:
;   %0 = bitcast i32 %x to float
;   br label %head
;
; head:
;   %1 = phi float [ %0, %entry ], [ %b, %head ]
;   %2 = phi i32 [ 0, %entry ], [ %j, %head ]
;   %b = fmul float %1, %f
;   %j = add i32 %2, 1
;   %m = icmp ult i32 %j, 3
;   br i1 %m, label %head, label %exit
;
; exit:
;   ret float %b
; }
; define float @select_of_floats(float %f, float %g, i1 %c) {
;   %e = select i1 %c, float %f, float %g
;   ret float %e
; }
