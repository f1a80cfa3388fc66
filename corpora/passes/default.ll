; passes: default

@dx.break.cond = internal constant [1 x i32] zeroinitializer

define i32 @one_pass_feeds_the_next(i32 %x, i32 %y, i32 %n) {
entry:
  %v = alloca [2 x i32]
  %k = add i32 0, 1
  %p = getelementptr [2 x i32], [2 x i32]* %v, i32 0, i32 %k
  store i32 %x, i32* %p
  %a = icmp ult i32 %x, 4
  br i1 %a, label %head, label %exit
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %j = add i32 %i, 1
  %b = icmp ult i32 %j, %n
  br i1 %b, label %head, label %done
done:
  %e = load i32, i32* %p
  %m = icmp ult i32 %e, 9
  %r = select i1 %m, i32 %y, i32 0
  ret i32 %r
exit:
  ret i32 %y
}

; The branch that is always taken keeps the sum inside the loop.
define i32 @keep_break(i32 %x) {
entry:
  %z = load i32, i32* getelementptr ([1 x i32], [1 x i32]* @dx.break.cond, i32 0, i32 0)
  %always = icmp eq i32 %z, 0
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %latch ]
  %m = icmp eq i32 %i, %x
  br i1 %m, label %found, label %latch
found:
  %r = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 %i, i8 0, i8 1)
  br i1 %always, label %exit, label %latch
latch:
  %j = add i32 %i, 1
  br label %head
exit:
  ret i32 %r
}

define float @keep_derivative_above_its_branch(float %f, float %g, i1 %c) {
entry:
  %a = call float @dx.op.unary.f32(i32 83, float %f)
  br i1 %c, label %then, label %exit
then:
  ret float %a
exit:
  ret float %g
}

; No rule brings in a wider type, or one of LLVM's intrinsics.
define i32 @keep_rotation(i32 %x) {
  %a = shl i32 %x, 8
  %b = lshr i32 %x, 24
  %r = or i32 %a, %b
  ret i32 %r
}

; expected:
; define i32 @one_pass_feeds_the_next(i32 %x, i32 %y, i32 %n) {
; entry:
;   %a = icmp ult i32 %x, 4
;   br i1 %a, label %head, label %exit
;
; head:
;   ret i32 %y
;
; exit:
;   ret i32 %y
; }
