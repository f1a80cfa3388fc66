; passes: instcombine

@pointer = global ptr null

define i32 @poison_input(i32 %x, i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %r = phi i32 [ poison, %entry ], [ %x, %then ]
  ret i32 %r
}

; The argument may be poison, which `undef` may not become.
define i32 @keep_undefined_input(i32 %x, i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %r = phi i32 [ undef, %entry ], [ %x, %then ]
  ret i32 %r
}

define i32 @frozen_constant() {
  %r = freeze i32 3
  ret i32 %r
}

define i32 @keep_freeze(i32 %x) {
  %r = freeze i32 %x
  ret i32 %r
}

define float @double_negation(float %f) {
  %a = fneg float %f
  %r = fneg float %a
  ret float %r
}

define i32 @intrinsic() {
  %r = call i32 @llvm.smin.i32(i32 3, i32 -4)
  ret i32 %r
}

define i32 @inserted_member(i32 %x, i32 %y) {
  %a = insertvalue { i32, i32 } poison, i32 %x, 0
  %b = insertvalue { i32, i32 } %a, i32 %y, 1
  %r = extractvalue { i32, i32 } %b, 0
  ret i32 %r
}

define i32 @shuffled_lane(i32 %x) {
  %a = insertelement <2 x i32> poison, i32 %x, i32 0
  %b = shufflevector <2 x i32> %a, <2 x i32> poison, <2 x i32> zeroinitializer
  %r = extractelement <2 x i32> %b, i32 1
  ret i32 %r
}

define i32 @keep_lane_behind_unknown_insertion(i32 %x, i32 %y) {
  %a = insertelement <2 x i32> zeroinitializer, i32 %x, i32 %y
  %r = extractelement <2 x i32> %a, i32 1
  ret i32 %r
}

define i32 @keep_unoptimized(i32 %x) #0 {
  %r = add i32 %x, 0
  ret i32 %r
}

attributes #0 = { noinline optnone }

; expected:
; define i32 @poison_input(i32 %x, i1 %c) {
; entry:
;   br i1 %c, label %then, label %join
;
; then:
;   br label %join
;
; join:
;   ret i32 %x
; }
; define i32 @frozen_constant() {
;   ret i32 3
; }
; define float @double_negation(float %f) {
;   ret float %f
; }
; define i32 @intrinsic() {
;   ret i32 -4
; }
; define i32 @inserted_member(i32 %x, i32 %y) {
;   ret i32 %x
; }
; define i32 @shuffled_lane(i32 %x) {
;   ret i32 %x
; }
