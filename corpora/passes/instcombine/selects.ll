; passes: instcombine

define i32 @constant_condition(i32 %x, i32 %y) {
  %r = select i1 false, i32 %x, i32 %y
  ret i32 %r
}

define i32 @equal_arms(i32 %x, i1 %c) {
  %r = select i1 %c, i32 %x, i32 %x
  ret i32 %r
}

define i32 @negated_condition(i32 %x, i32 %y, i1 %c) {
  %a = xor i1 %c, true
  %r = select i1 %a, i32 %x, i32 %y
  ret i32 %r
}

define i32 @nested_on_one_condition(i32 %x, i32 %y, i1 %c) {
  %a = select i1 %c, i32 %x, i32 5
  %r = select i1 %c, i32 %a, i32 %y
  ret i32 %r
}

define i32 @keep_nested_on_two(i32 %x, i32 %y, i1 %c, i1 %d) {
  %a = select i1 %c, i32 %x, i32 5
  %r = select i1 %d, i32 %a, i32 %y
  ret i32 %r
}

define i32 @one_or_zero(i1 %c) {
  %r = select i1 %c, i32 1, i32 0
  ret i32 %r
}

define i32 @keep_two_or_zero(i1 %c) {
  %r = select i1 %c, i32 2, i32 0
  ret i32 %r
}

define float @operation_on_a_choice(i1 %c) {
  %a = zext i1 %c to i32
  %b = mul i32 %a, 3
  %r = uitofp i32 %b to float
  ret float %r
}

; A select passes on no poison from the arm that it does not take; `and` would.
define i1 @keep_logical_and(i1 %c, i1 %d) {
  %r = select i1 %c, i1 %d, i1 false
  ret i1 %r
}

define i32 @undefined_input(i32 %x, i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %r = phi i32 [ undef, %entry ], [ %x, %then ]
  ret i32 %r
}

define i32 @keep_undefined_input_of_later_value(i32 %x, i32 %y, i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  %a = add i32 %x, %y
  br label %join
join:
  %r = phi i32 [ undef, %entry ], [ %a, %then ]
  ret i32 %r
}

define i32 @cycle_of_phis(i32 %x, i1 %c) {
entry:
  br label %head
head:
  %p = phi i32 [ %x, %entry ], [ %q, %latch ]
  %i = phi i32 [ 0, %entry ], [ %j, %latch ]
  br i1 %c, label %then, label %latch
then:
  br label %latch
latch:
  %q = phi i32 [ %p, %head ], [ %p, %then ]
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 3
  br i1 %m, label %head, label %exit
exit:
  ret i32 %q
}

define i32 @repeated_phi(i32 %x, i32 %y, i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %p = phi i32 [ %x, %entry ], [ %y, %then ]
  %q = phi i32 [ %x, %entry ], [ %y, %then ]
  %r = mul i32 %p, %q
  ret i32 %r
}

define i32 @keep_crossed_phis(i32 %x, i32 %y, i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %p = phi i32 [ %x, %entry ], [ %y, %then ]
  %q = phi i32 [ %y, %entry ], [ %x, %then ]
  %r = mul i32 %p, %q
  ret i32 %r
}

; Code that never runs may use itself.
define i32 @keep_own_operand(i32 %x) {
entry:
  ret i32 %x
dead:
  %a = add i32 %a, 1
  %b = select i1 true, i32 %b, i32 %a
  call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 %b)
  br label %dead
}

; expected:
; define i32 @constant_condition(i32 %x, i32 %y) {
;   ret i32 %y
; }
; define i32 @equal_arms(i32 %x, i1 %c) {
;   ret i32 %x
; }
; define i32 @negated_condition(i32 %x, i32 %y, i1 %c) {
;   %r = select i1 %c, i32 %y, i32 %x
;   ret i32 %r
; }
; define i32 @nested_on_one_condition(i32 %x, i32 %y, i1 %c) {
;   %r = select i1 %c, i32 %x, i32 %y
;   ret i32 %r
; }
; define i32 @one_or_zero(i1 %c) {
;   %r = zext i1 %c to i32
;   ret i32 %r
; }
; define float @operation_on_a_choice(i1 %c) {
;   %r = select i1 %c, float 3.000000e+00, float 0.000000e+00
;   ret float %r
; }
; define i32 @undefined_input(i32 %x, i1 %c) {
; entry:
;   br i1 %c, label %then, label %join
;
; then:
;   br label %join
;
; join:
;   ret i32 %x
; }
; define i32 @cycle_of_phis(i32 %x, i1 %c) {
; entry:
;   br label %head
;
; head:
;   %i = phi i32 [ 0, %entry ], [ %j, %latch ]
;   br i1 %c, label %then, label %latch
;
; then:
;   br label %latch
;
; latch:
;   %j = add i32 %i, 1
;   %m = icmp ult i32 %j, 3
;   br i1 %m, label %head, label %exit
;
; exit:
;   ret i32 %x
; }
; define i32 @repeated_phi(i32 %x, i32 %y, i1 %c) {
; entry:
;   br i1 %c, label %then, label %join
;
; then:
;   br label %join
;
; join:
;   %p = phi i32 [ %x, %entry ], [ %y, %then ]
;   %r = mul i32 %p, %p
;   ret i32 %r
; }
