; passes: instcombine
; The validator refuses these constants, so an instruction stays in between.
@table = internal constant [2 x i32] [i32 5, i32 6]

define i32 @divisor(i32 %x, i32 %y, i1 %c) {
entry:
  br i1 %c, label %then, label %exit
then:
  %z = sub i32 %y, %y
  %r = udiv i32 %x, %z
  ret i32 %r
exit:
  ret i32 0
}

define i32 @keep_guard(i32 %x) {
  %1 = or i32 0, 0
  %r = udiv i32 %x, %1
  ret i32 %r
}

define i32 @needless_guard(i32 %x) {
  %z = or i32 2, 0
  %r = udiv i32 %x, %z
  ret i32 %r
}

define i32 @index(i1 %c) {
entry:
  br i1 %c, label %then, label %exit
then:
  %i = add i32 1, 1
  %p = getelementptr [2 x i32], [2 x i32]* @table, i32 0, i32 %i
  %r = load i32, i32* %p
  ret i32 %r
exit:
  ret i32 0
}

define float @logarithm() {
  %a = bitcast i32 2139095040 to float
  %r = call float @dx.op.unary.f32(i32 23, float %a)
  ret float %r
}

; An `undef` that reached a store would mean that its slot is unused.
define void @undefined_value(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %p = phi i32 [ undef, %entry ], [ undef, %then ]
  %u.bound = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
  %u = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %u.bound, %dx.types.ResourceProperties { i32 4107, i32 0 })
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %u, i32 0, i32 undef, i32 %p, i32 undef, i32 undef, i32 undef, i8 1)
  ret void
}

; expected:
; define i32 @divisor(i32 %x, i32 %y, i1 %c) {
; entry:
;   %0 = or i32 0, 0
;   br i1 %c, label %then, label %exit
;
; then:
;   %r = udiv i32 %x, %0
;   ret i32 %r
;
; exit:
;   ret i32 0
; }
; define i32 @needless_guard(i32 %x) {
;   %r = lshr i32 %x, 1
;   ret i32 %r
; }
; define i32 @index(i1 %c) {
; entry:
;   %0 = or i32 2, 0
;   br i1 %c, label %then, label %exit
;
; then:
;   %p = getelementptr [2 x i32], [2 x i32]* @table, i32 0, i32 %0
;   %r = load i32, i32* %p
;   ret i32 %r
;
; exit:
;   ret i32 0
; }
; define float @logarithm() {
;   %1 = fadd float 0x7FF0000000000000, -0.000000e+00
;   %r = call float @dx.op.unary.f32(i32 23, float %1)  ; log
;   ret float %r
; }
; define void @undefined_value(i1 %c) {
; entry:
;   br i1 %c, label %then, label %join
;
; then:
;   br label %join
;
; join:
;   %u.bound = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
;   %u = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %u.bound, %dx.types.ResourceProperties { i32 4107, i32 0 })
;   call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %u, i32 0, i32 undef, i32 0, i32 undef, i32 undef, i32 undef, i8 1)
;   ret void
; }
