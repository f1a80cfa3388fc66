; passes: loop-deletion
; Each way to prove that a loop ends, and beside it a loop that need not.

@shared = addrspace(3) global i32 0

define void @nsw_step(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %j = add nsw i32 %i, 2
  %m = icmp slt i32 %j, %n
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @nsw_inclusive(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %j = add nsw i32 %i, -1
  %m = icmp sge i32 %j, %n
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @keep_nsw_no_step(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %j = add nsw i32 %i, 0
  %m = icmp slt i32 %j, %n
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @nsw_variable_step(i32 %n) {
entry:
  %b = or i32 %n, 1
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %j = add nsw i32 %i, %b
  %m = icmp slt i32 %j, 100
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @keep_nsw_step_that_may_be_zero(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %j = add nsw i32 %i, %n
  %m = icmp slt i32 %j, 100
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @nsw_square(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %j = add nsw i32 %i, 1
  %q = mul nsw i32 %j, %j
  %m = icmp sle i32 %q, %n
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @nsw_doubling(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 1, %entry ], [ %j, %head ]
  %j = shl nsw i32 %i, 1
  %m = icmp slt i32 %j, %n
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @keep_nsw_doubling_zero(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ %n, %entry ], [ %j, %head ]
  %j = shl nsw i32 %i, 1
  %m = icmp slt i32 %j, %n
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @doubling(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 1, %entry ], [ %j, %head ]
  %j = shl i32 %i, 1
  %m = icmp ult i32 %j, 64
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @keep_doubling_to_a_variable(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 1, %entry ], [ %j, %head ]
  %j = shl i32 %i, 1
  %m = icmp ult i32 %j, %n
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @halving(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ %n, %entry ], [ %j, %head ]
  %j = lshr i32 %i, 1
  %m = icmp ne i32 %j, 0
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @keep_halving_a_negative(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ %n, %entry ], [ %j, %head ]
  %j = ashr i32 %i, 1
  %m = icmp ne i32 %j, 0
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @clearing_bits(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ %n, %entry ], [ %j, %head ]
  %k = add i32 %i, -1
  %j = and i32 %k, %i
  %m = icmp ne i32 %j, 0
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @keep_clearing_no_bits(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ %n, %entry ], [ %j, %head ]
  %k = add i32 %i, 1
  %j = and i32 %k, %i
  %m = icmp ne i32 %j, 0
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @float_counter(i32 %n) {
entry:
  br label %head
head:
  %i = phi float [ 0.0, %entry ], [ %j, %head ]
  %j = fadd fast float %i, 1.0
  %m = fcmp fast olt float %j, 8.0
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @keep_float_that_stalls(i32 %n) {
entry:
  br label %head
head:
  %i = phi float [ 0.0, %entry ], [ %j, %head ]
  %j = fadd float %i, 1.0
  %m = fcmp olt float %j, 33554432.0
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @switch_exit(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ %n, %entry ], [ %j, %head ]
  %j = add i32 %i, 1
  switch i32 %j, label %head [ i32 9, label %exit ]
exit:
  ret void
}

define void @keep_switch_stepped_over(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %j = add i32 %i, 2
  switch i32 %j, label %head [ i32 9, label %exit ]
exit:
  ret void
}

define void @two_counters(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %k = phi i32 [ 1000000, %entry ], [ %l, %head ]
  %l = add i32 %k, -1
  %j = add i32 %i, 1
  %m = icmp ne i32 %j, %l
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @keep_counters_that_pass(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %k = phi i32 [ 11, %entry ], [ %l, %head ]
  %l = add i32 %k, -1
  %j = add i32 %i, 1
  %m = icmp ne i32 %j, %l
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @counters_that_cross(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %k = phi i32 [ %n, %entry ], [ %l, %head ]
  %l = add i32 %k, -1
  %j = add i32 %i, 1
  %m = icmp slt i32 %j, %l
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @scaled_test(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %j = add i32 %i, 1
  %s = shl i32 %j, 2
  %m = icmp ult i32 %s, 1000000
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @keep_scaled_past_the_bound(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %j = add i32 %i, 1
  %s = shl i32 %j, 2
  %m = icmp ult i32 %s, -1
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @small_bound(i32 %n) {
entry:
  %b = and i32 %n, 255
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %j = add i32 %i, 4
  %m = icmp ule i32 %j, %b
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define void @keep_large_bound(i32 %n) {
entry:
  %b = or i32 %n, 255
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %j = add i32 %i, 4
  %m = icmp ule i32 %j, %b
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define i32 @invariant_division(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %d = udiv i32 7, %n
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 8
  br i1 %m, label %head, label %exit
exit:
  ret i32 %d
}

define i32 @keep_variant_division(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %d = udiv i32 %i, %n
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 8
  br i1 %m, label %head, label %exit
exit:
  ret i32 %d
}

define void @keep_bounded_wait(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %j = add i32 %i, 1
  %v = load i32, i32 addrspace(3)* @shared
  %a = icmp eq i32 %v, 0
  %b = icmp ult i32 %j, 100
  %m = and i1 %a, %b
  br i1 %m, label %head, label %exit
exit:
  ret void
}

define i32 @exits_through_empty_blocks(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %latch ]
  %a = icmp eq i32 %i, %x
  br i1 %a, label %early, label %latch
latch:
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 9
  br i1 %m, label %head, label %late
early:
  br label %exit
late:
  br label %exit
exit:
  %r = phi i32 [ 1, %early ], [ 1, %late ]
  ret i32 %r
}

define i32 @keep_exits_that_choose(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %latch ]
  %a = icmp eq i32 %i, %x
  br i1 %a, label %early, label %latch
latch:
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 9
  br i1 %m, label %head, label %late
early:
  br label %exit
late:
  br label %exit
exit:
  %r = phi i32 [ 1, %early ], [ 2, %late ]
  ret i32 %r
}

define void @beside_irreducible_and_dead_code(i32 %x, i1 %c) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ], [ %x, %dead ]
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 9
  br i1 %m, label %head, label %exit
dead:
  %d = add i32 %j, 1
  br label %head
exit:
  br i1 %c, label %one, label %two
one:
  br i1 %c, label %out, label %two
two:
  br i1 %c, label %one, label %out
out:
  ret void
}

define void @keep_irreducible_inside(i1 %c, i1 %d) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %latch ]
  br i1 %c, label %one, label %two
one:
  br i1 %c, label %latch, label %two
two:
  br i1 %d, label %one, label %latch
latch:
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 9
  br i1 %m, label %head, label %exit
exit:
  ret void
}

; expected:
; define void @nsw_step(i32 %n) {
; entry:
;   br label %head
;
; head:
;   br label %exit
;
; exit:
;   ret void
; }
; define void @nsw_inclusive(i32 %n) {
; entry:
;   br label %head
;
; head:
;   br label %exit
;
; exit:
;   ret void
; }
; define void @nsw_variable_step(i32 %n) {
; entry:
;   %b = or i32 %n, 1
;   br label %head
;
; head:
;   br label %exit
;
; exit:
;   ret void
; }
; define void @nsw_square(i32 %n) {
; entry:
;   br label %head
;
; head:
;   br label %exit
;
; exit:
;   ret void
; }
; define void @nsw_doubling(i32 %n) {
; entry:
;   br label %head
;
; head:
;   br label %exit
;
; exit:
;   ret void
; }
; define void @doubling(i32 %n) {
; entry:
;   br label %head
;
; head:
;   br label %exit
;
; exit:
;   ret void
; }
; define void @halving(i32 %n) {
; entry:
;   br label %head
;
; head:
;   br label %exit
;
; exit:
;   ret void
; }
; define void @clearing_bits(i32 %n) {
; entry:
;   br label %head
;
; head:
;   br label %exit
;
; exit:
;   ret void
; }
; define void @float_counter(i32 %n) {
; entry:
;   br label %head
;
; head:
;   br label %exit
;
; exit:
;   ret void
; }
; define void @switch_exit(i32 %n) {
; entry:
;   br label %head
;
; head:
;   br label %exit
;
; exit:
;   ret void
; }
; define void @two_counters(i32 %n) {
; entry:
;   br label %head
;
; head:
;   br label %exit
;
; exit:
;   ret void
; }
; define void @counters_that_cross(i32 %n) {
; entry:
;   br label %head
;
; head:
;   br label %exit
;
; exit:
;   ret void
; }
; define void @scaled_test(i32 %n) {
; entry:
;   br label %head
;
; head:
;   br label %exit
;
; exit:
;   ret void
; }
; define void @small_bound(i32 %n) {
; entry:
;   %b = and i32 %n, 255
;   br label %head
;
; head:
;   br label %exit
;
; exit:
;   ret void
; }
; define i32 @invariant_division(i32 %n) {
; entry:
;   br label %head
;
; head:
;   %d = udiv i32 7, %n
;   br label %exit
;
; exit:
;   ret i32 %d
; }
; define i32 @exits_through_empty_blocks(i32 %x) {
; entry:
;   br label %head
;
; head:
;   br label %early
;
; early:
;   br label %exit
;
; exit:
;   %r = phi i32 [ 1, %early ]
;   ret i32 %r
; }
; define void @beside_irreducible_and_dead_code(i32 %x, i1 %c) {
; entry:
;   br label %head
;
; head:
;   br label %exit
;
; exit:
;   br i1 %c, label %one, label %two
;
; one:
;   br i1 %c, label %out, label %two
;
; two:
;   br i1 %c, label %one, label %out
;
; out:
;   ret void
; }
