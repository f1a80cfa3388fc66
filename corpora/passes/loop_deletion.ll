; passes: loop-deletion

define void @counted(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %j = add i32 %i, 1
  %m = icmp slt i32 %j, %n
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @counted_down_to_zero(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ %n, %entry ], [ %j, %head ]
  %j = add i32 %i, -1
  %m = icmp ne i32 %j, 0
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @wide_steps_to_a_constant(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ %x, %entry ], [ %j, %head ]
  %j = add i32 %i, 4
  %m = icmp ult i32 %j, 100
  br i1 %m, label %head, label %exit
exit:
  ret void
}

; These can step over their bound, or have none.
define void @keep_wide_steps_to_a_variable(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %j = add i32 %i, 4
  %m = icmp ult i32 %j, %n
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @keep_even_steps_to_an_odd_bound() {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %j = add i32 %i, 2
  %m = icmp ne i32 %j, 7
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @keep_inclusive_bound(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %j = add i32 %i, 1
  %m = icmp ule i32 %j, %n
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @keep_effect(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 %i)
  %j = add i32 %i, 1
  %m = icmp slt i32 %j, %n
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @keep_wave_operation(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %a = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 %i, i8 0, i8 1)
  %j = add i32 %i, 1
  %m = icmp slt i32 %j, %n
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define i32 @keep_result(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %j = add i32 %i, 1
  %m = icmp slt i32 %j, %n
  br i1 %m, label %head, label %exit
exit:
  ret i32 %j
}

define i32 @invariant_result(i32 %x, i32 %y, i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %a = mul i32 %x, %y
  %j = add i32 %i, 1
  %m = icmp slt i32 %j, %n
  br i1 %m, label %head, label %exit
exit:
  ret i32 %a
}

define void @keep_waiting() {
entry:
  %u.bound = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
  %u = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %u.bound, %dx.types.ResourceProperties { i32 4107, i32 0 })
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %a.all = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %u, i32 0, i32 undef)
  %a = extractvalue %dx.types.ResRet.i32 %a.all, 0
  %j = add i32 %i, 1
  %m = icmp eq i32 %a, 0
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define i32 @repeated_exit_edges(i32 %x, i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %latch ]
  switch i32 %i, label %latch [ i32 5, label %exit i32 7, label %exit ]
latch:
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, %n
  br i1 %m, label %head, label %exit
exit:
  %r = phi i32 [ %x, %head ], [ %x, %head ], [ %x, %latch ]
  ret i32 %r
}

define i32 @keep_exits_that_differ(i32 %x, i32 %y, i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %latch ]
  switch i32 %i, label %latch [ i32 5, label %exit ]
latch:
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, %n
  br i1 %m, label %head, label %exit
exit:
  %r = phi i32 [ %x, %head ], [ %y, %latch ]
  ret i32 %r
}

define void @two_in_a_row(i32 %n) {
entry:
  br label %first
first:
  %i = phi i32 [ 0, %entry ], [ %j, %first ]
  %j = add i32 %i, 1
  %a = icmp ult i32 %j, %n
  br i1 %a, label %first, label %second
second:
  %k = phi i32 [ 0, %first ], [ %l, %second ]
  %l = add i32 %k, 1
  %b = icmp ult i32 %l, %j
  br i1 %b, label %second, label %exit
exit:
  ret void
}

define void @nest() {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %j, %latch ]
  br label %inner
inner:
  %k = phi i32 [ 0, %outer ], [ %l, %inner ]
  %l = add i32 %k, 1
  %a = icmp ult i32 %l, %i
  br i1 %a, label %inner, label %latch
latch:
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 5
  br i1 %m, label %outer, label %exit
exit:
  ret void
}

; expected:
; define void @counted(i32 %n) {
; entry:
;   br label %head
;
; head:
;   br label %exit
;
; exit:
;   ret void
; }
; define void @counted_down_to_zero(i32 %n) {
; entry:
;   br label %head
;
; head:
;   br label %exit
;
; exit:
;   ret void
; }
; define void @wide_steps_to_a_constant(i32 %x) {
; entry:
;   br label %head
;
; head:
;   br label %exit
;
; exit:
;   ret void
; }
; define i32 @invariant_result(i32 %x, i32 %y, i32 %n) {
; entry:
;   br label %head
;
; head:
;   %a = mul i32 %x, %y
;   br label %exit
;
; exit:
;   ret i32 %a
; }
; define i32 @repeated_exit_edges(i32 %x, i32 %n) {
; entry:
;   br label %head
;
; head:
;   br label %exit
;
; exit:
;   %r = phi i32 [ %x, %head ]
;   ret i32 %r
; }
; define void @two_in_a_row(i32 %n) {
; entry:
;   br label %first
;
; first:
;   br label %second
;
; second:
;   br label %exit
;
; exit:
;   ret void
; }
; define void @nest() {
; entry:
;   br label %outer
;
; outer:
;   br label %exit
;
; exit:
;   ret void
; }
