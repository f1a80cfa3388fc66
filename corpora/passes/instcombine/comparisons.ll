; passes: instcombine

target triple = "dxil-ms-dx"

define i1 @constants() {
  %r = icmp slt i32 -1, 3
  ret i1 %r
}

define i1 @same_operands(i32 %x) {
  %r = icmp sge i32 %x, %x
  ret i1 %r
}

define i1 @keep_same_floats(float %f) {
  %r = fcmp oeq float %f, %f
  ret i1 %r
}

define i1 @decided_by_bits(i32 %x) {
  %a = and i32 %x, 15
  %r = icmp ult i32 %a, 16
  ret i1 %r
}

define i1 @keep_undecided(i32 %x) {
  %a = and i32 %x, 15
  %r = icmp ult i32 %a, 15
  ret i1 %r
}

define i1 @impossible_bit(i32 %x) {
  %a = shl i32 %x, 1
  %r = icmp eq i32 %a, 3
  ret i1 %r
}

define i1 @truth_test(i1 %c) {
  %r = icmp ne i1 %c, false
  ret i1 %r
}

define i1 @negated_comparison(float %f, float %g) {
  %a = fcmp olt float %f, %g
  %r = xor i1 %a, true
  ret i1 %r
}

define i1 @offset_equality(i32 %x) {
  %a = add i32 %x, 3
  %r = icmp eq i32 %a, 5
  ret i1 %r
}

define i1 @keep_offset_order(i32 %x) {
  %a = add i32 %x, 3
  %r = icmp ult i32 %a, 5
  ret i1 %r
}

define i1 @zero_difference(i32 %x, i32 %y) {
  %a = sub i32 %x, %y
  %r = icmp ne i32 %a, 0
  ret i1 %r
}

define i1 @keep_other_difference(i32 %x, i32 %y) {
  %a = sub i32 %x, %y
  %r = icmp ne i32 %a, 1
  ret i1 %r
}

define i1 @choice_of_constants(i1 %c) {
  %a = select i1 %c, float 1.0, float 0.0
  %r = fcmp ogt float %a, 0.5
  ret i1 %r
}

define i1 @keep_choice_of_a_variable(float %f, i1 %c) {
  %a = select i1 %c, float %f, float 0.0
  %r = fcmp ogt float %a, 0.5
  ret i1 %r
}

define i1 @negations(float %f) {
  %a = fsub float -0.0, %f
  %r = fcmp olt float %a, 2.0
  ret i1 %r
}

define i1 @phi_of_truths(i1 %c, i1 %d) {
entry:
  br i1 %c, label %then, label %join
then:
  %m = zext i1 %d to i32
  br label %join
join:
  %p = phi i32 [ 0, %entry ], [ %m, %then ]
  %r = icmp ne i32 %p, 0
  ret i1 %r
}

define i1 @keep_phi_of_numbers(i32 %x, i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %p = phi i32 [ 0, %entry ], [ %x, %then ]
  %r = icmp ne i32 %p, 0
  ret i1 %r
}

; expected:
; define i1 @constants() {
;   ret i1 true
; }
; define i1 @same_operands(i32 %x) {
;   ret i1 true
; }
; define i1 @decided_by_bits(i32 %x) {
;   ret i1 true
; }
; define i1 @impossible_bit(i32 %x) {
;   ret i1 false
; }
; define i1 @truth_test(i1 %c) {
;   ret i1 %c
; }
; define i1 @negated_comparison(float %f, float %g) {
;   %r = fcmp uge float %f, %g
;   ret i1 %r
; }
; define i1 @offset_equality(i32 %x) {
;   %r = icmp eq i32 %x, 2
;   ret i1 %r
; }
; define i1 @zero_difference(i32 %x, i32 %y) {
;   %r = icmp ne i32 %x, %y
;   ret i1 %r
; }
; define i1 @choice_of_constants(i1 %c) {
;   ret i1 %c
; }
; define i1 @negations(float %f) {
;   %r = fcmp ogt float %f, -2.000000e+00
;   ret i1 %r
; }
; define i1 @phi_of_truths(i1 %c, i1 %d) {
; entry:
;   br i1 %c, label %then, label %join
;
; then:
;   br label %join
;
; join:
;   %0 = phi i1 [ false, %entry ], [ %d, %then ]
;   ret i1 %0
; }
