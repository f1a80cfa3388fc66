; passes: correlated-propagation

@dx.break.cond = internal constant [1 x i32] zeroinitializer
@place = global i32 0

define i32 @select_on_tested_condition(i32 %x, i32 %y, i1 %c) {
entry:
  br i1 %c, label %then, label %exit
then:
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
exit:
  ret i32 0
}

define i32 @keep_select_after_the_join(i32 %x, i32 %y, i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

define i1 @implied_comparison(i32 %x) {
entry:
  %a = icmp slt i32 %x, 4
  br i1 %a, label %then, label %exit
then:
  %r = icmp slt i32 %x, 5
  ret i1 %r
exit:
  ret i1 false
}

define i1 @keep_other_signedness(i32 %x) {
entry:
  %a = icmp slt i32 %x, 4
  br i1 %a, label %then, label %exit
then:
  %r = icmp ult i32 %x, 5
  ret i1 %r
exit:
  ret i1 false
}

define i1 @range_check(i32 %x, i1 %c) {
entry:
  %o = add i32 %x, -8
  %a = icmp ult i32 %o, 8
  %b = and i1 %a, %c
  br i1 %b, label %then, label %exit
then:
  %m = mul i32 %x, 2
  %r = icmp ugt i32 %m, 15
  ret i1 %r
exit:
  ret i1 false
}

define i1 @keep_either_condition(i32 %x, i1 %c) {
entry:
  %a = icmp ult i32 %x, 8
  %b = or i1 %a, %c
  br i1 %b, label %then, label %exit
then:
  %r = icmp ult i32 %x, 9
  ret i1 %r
exit:
  ret i1 false
}

define i32 @constant_on_edge(i32 %x) {
entry:
  %a = icmp eq i32 %x, 3
  br i1 %a, label %join, label %other
other:
  br label %join
join:
  %r = phi i32 [ %x, %entry ], [ 3, %other ]
  ret i32 %r
}

define i32 @arm_on_edge(i32 %x, i32 %y, i1 %c) {
entry:
  %a = select i1 %c, i32 %x, i32 %y
  br i1 %c, label %join, label %other
other:
  br label %join
join:
  %r = phi i32 [ %a, %entry ], [ 0, %other ]
  ret i32 %r
}

define i32 @ruled_out_arm(i32 %x, i1 %c) {
entry:
  %a = select i1 %c, i32 %x, i32 0
  %z = icmp eq i32 %a, 0
  br i1 %z, label %other, label %join
other:
  br label %join
join:
  %r = phi i32 [ %a, %entry ], [ 1, %other ]
  ret i32 %r
}

define i1 @same_answer_on_all_edges(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %p = phi float [ 1.0, %entry ], [ 2.0, %then ]
  %r = fcmp ogt float %p, 0.0
  ret i1 %r
}

define i1 @keep_different_answers(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %p = phi float [ -1.0, %entry ], [ 2.0, %then ]
  %r = fcmp ogt float %p, 0.0
  ret i1 %r
}

define i1 @cases_around_a_gap(i32 %x) {
entry:
  switch i32 %x, label %exit [ i32 1, label %join i32 9, label %other ]
other:
  br label %join
join:
  %r = icmp eq i32 %x, 5
  ret i1 %r
exit:
  ret i1 true
}

define i32 @impossible_cases(i32 %x) {
entry:
  %a = and i32 %x, 3
  switch i32 %a, label %other [ i32 1, label %join i32 7, label %join i32 9, label %join ]
other:
  br label %join
join:
  %r = phi i32 [ 1, %entry ], [ 1, %entry ], [ 1, %entry ], [ 2, %other ]
  ret i32 %r
}

define i32 @forced_case(i32 %x) {
entry:
  %a = icmp eq i32 %x, 2
  br i1 %a, label %then, label %other
then:
  switch i32 %x, label %other [ i32 1, label %other i32 2, label %two ]
two:
  ret i32 2
other:
  ret i32 0
}

define i32 @keep_possible_cases(i32 %x) {
entry:
  %a = and i32 %x, 3
  switch i32 %a, label %other [ i32 1, label %one i32 3, label %one ]
one:
  ret i32 1
other:
  ret i32 0
}

define i32 @known_pointer(i1 %c) {
entry:
  %v = alloca i32
  %p = select i1 %c, i32* %v, i32* @place
  %a = icmp eq i32* %p, @place
  br i1 %a, label %then, label %exit
then:
  %r = load i32, i32* %p
  ret i32 %r
exit:
  ret i32 0
}

define i1 @counter() {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %r = icmp ult i32 %i, 8
  %j = add i32 %i, 1
  %m = icmp slt i32 %j, 8
  br i1 %m, label %head, label %exit
exit:
  ret i1 %r
}

; What a test says of this round's value says nothing of the next round's.
define i1 @keep_across_iterations() {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %latch ]
  %r = icmp ult i32 %i, 4
  br i1 %r, label %latch, label %exit
latch:
  %j = add i32 %i, 3
  br label %head
exit:
  ret i1 %r
}

; Equal floats may be zeros of either sign, and a lane's value is not the wave's.
define float @keep_equal_float(float %f) {
entry:
  %a = fcmp oeq float %f, 0.0
  br i1 %a, label %join, label %other
other:
  br label %join
join:
  %r = phi float [ %f, %entry ], [ 1.0, %other ]
  ret float %r
}

define i32 @keep_uniform_value(i32 %x) {
entry:
  %u = call i32 @dx.op.waveReadLaneFirst.i32(i32 118, i32 %x)
  %a = icmp eq i32 %u, %x
  br i1 %a, label %join, label %other
other:
  br label %join
join:
  %r = phi i32 [ %u, %entry ], [ 0, %other ]
  ret i32 %r
}

define i32 @keep_second_break() {
entry:
  %z = load i32, i32* getelementptr ([1 x i32], [1 x i32]* @dx.break.cond, i32 0, i32 0)
  %always = icmp eq i32 %z, 0
  br i1 %always, label %then, label %exit
then:
  br i1 %always, label %inner, label %exit
inner:
  ret i32 1
exit:
  ret i32 0
}

; expected:
; define i32 @select_on_tested_condition(i32 %x, i32 %y, i1 %c) {
; entry:
;   br i1 %c, label %then, label %exit
;
; then:
;   ret i32 %x
;
; exit:
;   ret i32 0
; }
; define i1 @implied_comparison(i32 %x) {
; entry:
;   %a = icmp slt i32 %x, 4
;   br i1 %a, label %then, label %exit
;
; then:
;   ret i1 true
;
; exit:
;   ret i1 false
; }
; define i1 @range_check(i32 %x, i1 %c) {
; entry:
;   %o = add i32 %x, -8
;   %a = icmp ult i32 %o, 8
;   %b = and i1 %a, %c
;   br i1 %b, label %then, label %exit
;
; then:
;   %m = mul i32 %x, 2
;   ret i1 true
;
; exit:
;   ret i1 false
; }
; define i32 @constant_on_edge(i32 %x) {
; entry:
;   %a = icmp eq i32 %x, 3
;   br i1 %a, label %join, label %other
;
; other:
;   br label %join
;
; join:
;   ret i32 3
; }
; define i32 @arm_on_edge(i32 %x, i32 %y, i1 %c) {
; entry:
;   %a = select i1 %c, i32 %x, i32 %y
;   br i1 %c, label %join, label %other
;
; other:
;   br label %join
;
; join:
;   %r = phi i32 [ %x, %entry ], [ 0, %other ]
;   ret i32 %r
; }
; define i32 @ruled_out_arm(i32 %x, i1 %c) {
; entry:
;   %a = select i1 %c, i32 %x, i32 0
;   %z = icmp eq i32 %a, 0
;   br i1 %z, label %other, label %join
;
; other:
;   br label %join
;
; join:
;   %r = phi i32 [ %x, %entry ], [ 1, %other ]
;   ret i32 %r
; }
; define i1 @same_answer_on_all_edges(i1 %c) {
; entry:
;   br i1 %c, label %then, label %join
;
; then:
;   br label %join
;
; join:
;   %p = phi float [ 1.000000e+00, %entry ], [ 2.000000e+00, %then ]
;   ret i1 true
; }
; define i1 @cases_around_a_gap(i32 %x) {
; entry:
;   switch i32 %x, label %exit [
;     i32 1, label %join
;     i32 9, label %other
;   ]
;
; other:
;   br label %join
;
; join:
;   ret i1 false
;
; exit:
;   ret i1 true
; }
; define i32 @impossible_cases(i32 %x) {
; entry:
;   %a = and i32 %x, 3
;   switch i32 %a, label %other [
;     i32 1, label %join
;   ]
;
; other:
;   br label %join
;
; join:
;   %r = phi i32 [ 1, %entry ], [ 2, %other ]
;   ret i32 %r
; }
; define i32 @forced_case(i32 %x) {
; entry:
;   %a = icmp eq i32 %x, 2
;   br i1 %a, label %then, label %other
;
; then:
;   br label %two
;
; two:
;   ret i32 2
;
; other:
;   ret i32 0
; }
; define i32 @known_pointer(i1 %c) {
; entry:
;   %v = alloca i32
;   %p = select i1 %c, i32* %v, i32* @place
;   %a = icmp eq i32* %p, @place
;   br i1 %a, label %then, label %exit
;
; then:
;   %r = load i32, i32* @place
;   ret i32 %r
;
; exit:
;   ret i32 0
; }
; define i1 @counter() {
; entry:
;   br label %head
;
; head:
;   %i = phi i32 [ 0, %entry ], [ %j, %head ]
;   %j = add i32 %i, 1
;   %m = icmp slt i32 %j, 8
;   br i1 %m, label %head, label %exit
;
; exit:
;   ret i1 true
; }
