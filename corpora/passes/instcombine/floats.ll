; passes: instcombine

define float @constants() {
  %a = fadd float 1.5, 2.0
  %r = fdiv float %a, 4.0
  ret float %r
}

; A GPU's quotient and sine are approximate, and it may flush denormals.
define float @keep_inexact_quotient() {
  %r = fdiv fast float 1.0, 3.0
  ret float %r
}

define float @keep_sine() {
  %r = call float @dx.op.unary.f32(i32 13, float 1.0)
  ret float %r
}

define float @keep_denormal_result() {
  %r = fmul float 0x3810000000000000, 0.5
  ret float %r
}

define float @keep_rounded_conversion() {
  %r = uitofp i32 16777217 to float
  ret float %r
}

define float @exact_operation() {
  %r = call float @dx.op.unary.f32(i32 27, float 2.5)
  ret float %r
}

define float @times_one(float %f) {
  %r = fmul fast float %f, 1.0
  ret float %r
}

define float @keep_precise_times_one(float %f) {
  %r = fmul float %f, 1.0
  ret float %r
}

define float @keep_times_one_that_flushes(float %f) #0 {
  %r = fmul fast float %f, 1.0
  ret float %r
}

define float @plus_negative_zero(float %f) {
  %r = fadd fast float %f, -0.0
  ret float %r
}

define float @keep_plus_zero(float %f) {
  %r = fadd fast float %f, 0.0
  ret float %r
}

define float @square_plus_zero(float %f) {
  %a = fmul fast float %f, %f
  %r = fadd fast float 0.0, %a
  ret float %r
}

define float @keep_times_zero(float %f) {
  %r = fmul fast float %f, 0.0
  ret float %r
}

define float @keep_order_of_sums(float %f) {
  %a = fadd fast float %f, 1.0
  %r = fadd fast float %a, 2.0
  ret float %r
}

define float @double_negation(float %f) {
  %a = fsub fast float -0.0, %f
  %r = fmul fast float %a, -1.0
  ret float %r
}

define float @added_negation(float %f, float %g) {
  %a = fsub float -0.0, %g
  %r = fadd float %f, %a
  ret float %r
}

define float @keep_added_difference_from_zero(float %f, float %g) {
  %a = fsub float 0.0, %g
  %r = fadd float %f, %a
  ret float %r
}

define float @negation_times_constant(float %f) {
  %a = fsub float -0.0, %f
  %r = fmul float %a, 3.0
  ret float %r
}

define float @keep_negation_times_variable(float %f, float %g) {
  %a = fsub float -0.0, %f
  %r = fmul float %a, %g
  ret float %r
}

define float @magnitude_of_negation(float %f) {
  %a = fsub fast float -0.0, %f
  %r = call float @dx.op.unary.f32(i32 6, float %a)
  ret float %r
}

define float @saturated_twice(float %f) {
  %a = call float @dx.op.unary.f32(i32 7, float %f)
  %r = call float @dx.op.unary.f32(i32 7, float %a)
  ret float %r
}

define float @bound_of_saturated(float %f) {
  %a = call float @dx.op.unary.f32(i32 7, float %f)
  %r = call float @dx.op.binary.f32(i32 36, float %a, float 1.0)
  ret float %r
}

define float @clamp(float %f) {
  %a = call float @dx.op.binary.f32(i32 35, float %f, float 0.0)
  %r = call float @dx.op.binary.f32(i32 36, float %a, float 1.0)
  ret float %r
}

; In this order NaN gives one.
define float @keep_clamp_from_above(float %f) {
  %a = call float @dx.op.binary.f32(i32 36, float %f, float 1.0)
  %r = call float @dx.op.binary.f32(i32 35, float %a, float 0.0)
  ret float %r
}

define float @keep_precise_clamp(float %f) {
  %a = call float @dx.op.binary.f32(i32 35, float %f, float 0.0)
  %r = call float @dx.op.binary.f32(i32 36, float %a, float 1.0), !dx.precise !0
  ret float %r
}

define float @keep_multiply_add(float %f, float %g) {
  %r = call float @dx.op.tertiary.f32(i32 46, float %f, float 1.0, float %g)
  ret float %r
}

define float @low_half(i32 %x) {
  %a = and i32 %x, 65535
  %r = call float @dx.op.legacyF16ToF32(i32 131, i32 %a)
  ret float %r
}

define float @keep_low_byte(i32 %x) {
  %a = and i32 %x, 255
  %r = call float @dx.op.legacyF16ToF32(i32 131, i32 %a)
  ret float %r
}

define void @idle_discard() {
  call void @dx.op.discard(i32 82, i1 false)
  ret void
}

define void @keep_discard() {
  call void @dx.op.discard(i32 82, i1 true)
  ret void
}

attributes #0 = { "fp32-denorm-mode"="ftz" }
!0 = !{i32 1}

; expected:
; define float @constants() {
;   ret float 8.750000e-01
; }
; define float @exact_operation() {
;   ret float 2.000000e+00
; }
; define float @times_one(float %f) {
;   ret float %f
; }
; define float @plus_negative_zero(float %f) {
;   ret float %f
; }
; define float @square_plus_zero(float %f) {
;   %a = fmul fast float %f, %f
;   ret float %a
; }
; define float @double_negation(float %f) {
;   ret float %f
; }
; define float @added_negation(float %f, float %g) {
;   %r = fsub float %f, %g
;   ret float %r
; }
; define float @negation_times_constant(float %f) {
;   %r = fmul float %f, -3.000000e+00
;   ret float %r
; }
; define float @magnitude_of_negation(float %f) {
;   %r = call float @dx.op.unary.f32(i32 6, float %f)  ; fabs
;   ret float %r
; }
; define float @saturated_twice(float %f) {
;   %a = call float @dx.op.unary.f32(i32 7, float %f)  ; saturate
;   ret float %a
; }
; define float @bound_of_saturated(float %f) {
;   %a = call float @dx.op.unary.f32(i32 7, float %f)  ; saturate
;   ret float %a
; }
; define float @clamp(float %f) {
;   %r = call float @dx.op.unary.f32(i32 7, float %f)  ; saturate
;   ret float %r
; }
; define float @low_half(i32 %x) {
;   %r = call float @dx.op.legacyF16ToF32(i32 131, i32 %x)
;   ret float %r
; }
; define void @idle_discard() {
;   ret void
; }
