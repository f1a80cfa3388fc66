; passes: simplifycfg

define i32 @constant_branch(i32 %x, i32 %y) {
entry:
  br i1 true, label %then, label %else
then:
  br label %join
else:
  br label %join
join:
  %r = phi i32 [ %x, %then ], [ %y, %else ]
  ret i32 %r
}

define i32 @constant_switch_with_repeated_edges(i32 %x, i32 %y) {
entry:
  switch i32 2, label %other [ i32 1, label %join i32 2, label %join ]
other:
  br label %join
join:
  %r = phi i32 [ %x, %entry ], [ %x, %entry ], [ %y, %other ]
  ret i32 %r
}

define i32 @case_that_is_the_default(i32 %x) {
entry:
  switch i32 %x, label %join [ i32 1, label %join i32 2, label %other ]
other:
  call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 1)
  br label %join
join:
  %r = phi i32 [ 0, %entry ], [ 0, %entry ], [ 1, %other ]
  ret i32 %r
}

define i32 @negated_condition(i1 %c) {
entry:
  %a = xor i1 %c, true
  br i1 %a, label %then, label %else
then:
  ret i32 1
else:
  ret i32 2
}

define i32 @chain(i32 %x) {
entry:
  br label %next
next:
  %p = phi i32 [ %x, %entry ]
  br label %last
last:
  %r = add i32 %p, 1
  ret i32 %r
}

define i32 @keep_empty_case(i32 %x) {
entry:
  switch i32 %x, label %other [ i32 1, label %one i32 2, label %two ]
one:
  br label %join
two:
  call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 1)
  br label %join
other:
  call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 2)
  br label %join
join:
  %r = phi i32 [ 1, %one ], [ 2, %two ], [ 3, %other ]
  ret i32 %r
}

define i32 @keep_empty_case_that_tells_edges_apart(i32 %x) {
entry:
  switch i32 %x, label %join [ i32 1, label %one i32 2, label %two ]
one:
  br label %join
two:
  call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 1)
  br label %join
join:
  %r = phi i32 [ 1, %one ], [ 2, %two ], [ 3, %entry ]
  ret i32 %r
}

define i32 @inner_join(i1 %c, i1 %d) {
entry:
  br i1 %c, label %inner, label %join
inner:
  br i1 %d, label %then, label %merge
then:
  call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 1)
  br label %merge
merge:
  %p = phi i32 [ 1, %inner ], [ 2, %then ]
  br label %join
join:
  %r = phi i32 [ 0, %entry ], [ %p, %merge ]
  ret i32 %r
}

define i32 @tiny_if(i32 %x, i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  %a = add i32 %x, 1
  br label %join
join:
  %r = phi i32 [ %x, %entry ], [ %a, %then ]
  ret i32 %r
}

define i32 @undefined_side(i32 %x, i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  %a = add i32 %x, 1
  br label %join
join:
  %r = phi i32 [ undef, %entry ], [ %a, %then ]
  ret i32 %r
}

define i32 @keep_hinted_if(i32 %x, i1 %c) {
entry:
  br i1 %c, label %then, label %join, !dx.controlflow.hints !0
then:
  %a = add i32 %x, 1
  br label %join
join:
  %r = phi i32 [ %x, %entry ], [ %a, %then ]
  ret i32 %r
}

define i32 @keep_guarded_division(i32 %x, i32 %y, i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  %a = udiv i32 %x, %y
  br label %join
join:
  %r = phi i32 [ %x, %entry ], [ %a, %then ]
  ret i32 %r
}

define float @keep_guarded_derivative(float %f, i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  %a = call float @dx.op.unary.f32(i32 83, float %f)
  br label %join
join:
  %r = phi float [ %f, %entry ], [ %a, %then ]
  ret float %r
}

define i32 @keep_choice_of_pointers(i1 %c) {
entry:
  %u = alloca i32
  %v = alloca i32
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %p = phi i32* [ %u, %entry ], [ %v, %then ]
  store i32 1, i32* %p
  ret i32 0
}

; The validator wants these, though they never run.
define void @keep_only_store_of_an_output() {
entry:
  br i1 false, label %then, label %exit
then:
  call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 1)
  br label %exit
exit:
  ret void
}

define void @second_store_of_an_output() {
entry:
  call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 0)
  br i1 false, label %then, label %exit
then:
  call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 1)
  br label %exit
exit:
  ret void
}

define void @keep_last_exit() {
entry:
  br label %head
head:
  call void @dx.op.barrier(i32 80, i32 9)
  br i1 true, label %head, label %exit
exit:
  ret void
}

; Folding this branch would take the sum out of the loop, where other lanes join it.
define i32 @keep_wave_operation_in_its_loop(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %latch ]
  %m = icmp eq i32 %i, %x
  br i1 %m, label %found, label %latch
found:
  %r = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 %i, i8 0, i8 1)
  br i1 true, label %exit, label %latch
latch:
  %j = add i32 %i, 1
  br label %head
exit:
  ret i32 %r
}

define i32 @loop_that_runs_once(i32 %x) {
entry:
  br label %head
head:
  %r = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 %x, i8 0, i8 1)
  br i1 false, label %head, label %exit
exit:
  ret i32 %r
}

!0 = distinct !{!0, !"dx.controlflow.hints", i32 1}

; expected:
; define i32 @constant_branch(i32 %x, i32 %y) {
; entry:
;   ret i32 %x
; }
; define i32 @constant_switch_with_repeated_edges(i32 %x, i32 %y) {
; entry:
;   ret i32 %x
; }
; define i32 @case_that_is_the_default(i32 %x) {
; entry:
;   switch i32 %x, label %join [
;     i32 2, label %other
;   ]
;
; other:
;   call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 1)
;   br label %join
;
; join:
;   %r = phi i32 [ 0, %entry ], [ 1, %other ]
;   ret i32 %r
; }
; define i32 @negated_condition(i1 %c) {
; entry:
;   %a = xor i1 %c, true
;   br i1 %c, label %else, label %then
;
; then:
;   ret i32 1
;
; else:
;   ret i32 2
; }
; define i32 @chain(i32 %x) {
; entry:
;   %r = add i32 %x, 1
;   ret i32 %r
; }
; define i32 @inner_join(i1 %c, i1 %d) {
; entry:
;   br i1 %c, label %inner, label %join
;
; inner:
;   br i1 %d, label %then, label %join
;
; then:
;   call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 1)
;   br label %join
;
; join:
;   %r = phi i32 [ 0, %entry ], [ 1, %inner ], [ 2, %then ]
;   ret i32 %r
; }
; define i32 @tiny_if(i32 %x, i1 %c) {
; entry:
;   %a = add i32 %x, 1
;   %0 = select i1 %c, i32 %a, i32 %x
;   ret i32 %0
; }
; define i32 @undefined_side(i32 %x, i1 %c) {
; entry:
;   %a = add i32 %x, 1
;   ret i32 %a
; }
; define void @second_store_of_an_output() {
; entry:
;   call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 0)
;   ret void
; }
; define i32 @loop_that_runs_once(i32 %x) {
; entry:
;   %r = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 %x, i8 0, i8 1)
;   ret i32 %r
; }
