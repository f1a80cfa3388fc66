; passes: instcombine

source_filename = "intrinsics"

define i32 @bounds(i32 %x) {
  %a = call i32 @llvm.umax.i32(i32 %x, i32 %x)
  %b = call i32 @llvm.umin.i32(i32 %a, i32 9)
  %c = call i32 @llvm.umin.i32(i32 %b, i32 7)
  %small = icmp ult i32 %c, 8
  %r = select i1 %small, i32 %c, i32 0
  ret i32 %r
}

define float @magnitudes(float %x) {
  %n = fneg float %x
  %a = call float @llvm.fabs.f32(float %n)
  %r = call float @llvm.fabs.f32(float %a)
  ret float %r
}

define float @constants() {
  %r = call float @llvm.maxnum.f32(float 2.0, float 3.0)
  ret float %r
}

define i1 @overflow() {
  %sum = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 -1, i32 2)
  %r = extractvalue { i32, i1 } %sum, 1
  ret i1 %r
}

define float @zeros_that_are_ordered() {
  %r = call float @llvm.minimumnum.f32(float 0.0, float -0.0)
  ret float %r
}

define float @keep_a_choice_between_zeros() {
  %r = call float @llvm.maxnum.f32(float 0.0, float -0.0)
  ret float %r
}

define float @keep_an_approximation() {
  %r = call float @llvm.sin.f32(float 1.0)
  ret float %r
}

declare i32 @llvm.umax.i32(i32, i32)
declare i32 @llvm.umin.i32(i32, i32)
declare float @llvm.fabs.f32(float)
declare float @llvm.maxnum.f32(float, float)
declare float @llvm.minimumnum.f32(float, float)
declare float @llvm.sin.f32(float)
declare { i32, i1 } @llvm.uadd.with.overflow.i32(i32, i32)

; expected:
; define i32 @bounds(i32 %x) {
;   %c = call i32 @llvm.umin.i32(i32 %x, i32 7)
;   ret i32 %c
; }
; define float @magnitudes(float %x) {
;   %a = call float @llvm.fabs.f32(float %x)
;   ret float %a
; }
; define float @constants() {
;   ret float 3.000000e+00
; }
; define i1 @overflow() {
;   ret i1 true
; }
; define float @zeros_that_are_ordered() {
;   ret float -0.000000e+00
; }
