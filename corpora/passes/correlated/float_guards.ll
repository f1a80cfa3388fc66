; passes: correlated-propagation+dce
; The guards that the DXBC converter puts on `ftoi` and `ftou`.

define i32 @saturated(float %y, i32 %n) {
  %s = call float @dx.op.unary.f32(i32 7, float %y)
  %t = fmul fast float %s, 255.0
  %x = call float @dx.op.unary.f32(i32 26, float %t)
  %raised = call float @dx.op.binary.f32(i32 35, float %x, float 0xC1E0000000000000), !dx.precise !0
  %int = fptosi float %raised to i32
  %over = fcmp oge float %x, 0x41E0000000000000
  %limited = select i1 %over, i32 2147483647, i32 %int
  %nan = fcmp uno float %x, %x
  %r = select i1 %nan, i32 0, i32 %limited
  ret i32 %r
}

define i32 @saturated_unsigned(float %y, i32 %n) {
  %s = call float @dx.op.unary.f32(i32 7, float %y)
  %x = call float @dx.op.tertiary.f32(i32 46, float %s, float 255.0, float 0.5)
  %raised = call float @dx.op.binary.f32(i32 35, float %x, float 0.0), !dx.precise !0
  %int = fptoui float %raised to i32
  %over = fcmp oge float %x, 0x41F0000000000000
  %limited = select i1 %over, i32 -1, i32 %int
  ret i32 %limited
}

define i32 @only_the_floor_stays(float %y, i32 %n) {
  %s = call float @dx.op.unary.f32(i32 7, float %y)
  %x = fsub float %s, 2.0
  %raised = call float @dx.op.binary.f32(i32 35, float %x, float 0.0), !dx.precise !0
  %int = fptoui float %raised to i32
  %over = fcmp oge float %x, 0x41F0000000000000
  %limited = select i1 %over, i32 -1, i32 %int
  ret i32 %limited
}

define i32 @only_the_ceiling_stays(float %y, i32 %n) {
  %x = uitofp i32 %n to float
  %raised = call float @dx.op.binary.f32(i32 35, float %x, float 0.0), !dx.precise !0
  %int = fptoui float %raised to i32
  %over = fcmp oge float %x, 0x41F0000000000000
  %limited = select i1 %over, i32 -1, i32 %int
  ret i32 %limited
}

define i32 @keep_unknown_factor(float %y, i32 %n) {
  %s = call float @dx.op.unary.f32(i32 7, float %y)
  %x = fmul float %s, %y
  %raised = call float @dx.op.binary.f32(i32 35, float %x, float 0xC1E0000000000000), !dx.precise !0
  %int = fptosi float %raised to i32
  %over = fcmp oge float %x, 0x41E0000000000000
  %limited = select i1 %over, i32 2147483647, i32 %int
  %nan = fcmp uno float %x, %x
  %r = select i1 %nan, i32 0, i32 %limited
  ret i32 %r
}

define i32 @small_integer(float %y, i32 %n) {
  %m = and i32 %n, 1023
  %f = sitofp i32 %m to float
  %x = fdiv float %f, -3.0
  %raised = call float @dx.op.binary.f32(i32 35, float %x, float 0xC1E0000000000000), !dx.precise !0
  %int = fptosi float %raised to i32
  %over = fcmp oge float %x, 0x41E0000000000000
  %limited = select i1 %over, i32 2147483647, i32 %int
  %nan = fcmp uno float %x, %x
  %r = select i1 %nan, i32 0, i32 %limited
  ret i32 %r
}

define i32 @keep_divisor_near_zero(float %y, i32 %n) {
  %s = call float @dx.op.unary.f32(i32 7, float %y)
  %x = fdiv float 1.0, %s
  %raised = call float @dx.op.binary.f32(i32 35, float %x, float 0xC1E0000000000000), !dx.precise !0
  %int = fptosi float %raised to i32
  %over = fcmp oge float %x, 0x41E0000000000000
  %limited = select i1 %over, i32 2147483647, i32 %int
  %nan = fcmp uno float %x, %x
  %r = select i1 %nan, i32 0, i32 %limited
  ret i32 %r
}

define i32 @clamped(float %y, i32 %n) {
  %a = call float @dx.op.binary.f32(i32 35, float %y, float -8.0), !dx.precise !0
  %x = call float @dx.op.binary.f32(i32 36, float %a, float 8.0), !dx.precise !0
  %raised = call float @dx.op.binary.f32(i32 35, float %x, float 0xC1E0000000000000), !dx.precise !0
  %int = fptosi float %raised to i32
  %over = fcmp oge float %x, 0x41E0000000000000
  %limited = select i1 %over, i32 2147483647, i32 %int
  %nan = fcmp uno float %x, %x
  %r = select i1 %nan, i32 0, i32 %limited
  ret i32 %r
}

; Unless it is precise, a driver may let NaN through a clamp.
define i32 @clamped_loosely(float %y, i32 %n) {
  %a = call float @dx.op.binary.f32(i32 35, float %y, float -8.0)
  %x = call float @dx.op.binary.f32(i32 36, float %a, float 8.0)
  %raised = call float @dx.op.binary.f32(i32 35, float %x, float 0xC1E0000000000000), !dx.precise !0
  %int = fptosi float %raised to i32
  %over = fcmp oge float %x, 0x41E0000000000000
  %limited = select i1 %over, i32 2147483647, i32 %int
  %nan = fcmp uno float %x, %x
  %r = select i1 %nan, i32 0, i32 %limited
  ret i32 %r
}

define i32 @keep_bounded_below(float %y, i32 %n) {
  %x = call float @dx.op.binary.f32(i32 35, float %y, float -8.0)
  %raised = call float @dx.op.binary.f32(i32 35, float %x, float 0xC1E0000000000000), !dx.precise !0
  %int = fptosi float %raised to i32
  %over = fcmp oge float %x, 0x41E0000000000000
  %limited = select i1 %over, i32 2147483647, i32 %int
  %nan = fcmp uno float %x, %x
  %r = select i1 %nan, i32 0, i32 %limited
  ret i32 %r
}

!0 = !{i32 1}

; expected:
; define i32 @saturated(float %y, i32 %n) {
;   %s = call float @dx.op.unary.f32(i32 7, float %y)  ; saturate
;   %t = fmul fast float %s, 2.550000e+02
;   %x = call float @dx.op.unary.f32(i32 26, float %t)  ; round_nearest
;   %int = fptosi float %x to i32
;   ret i32 %int
; }
; define i32 @saturated_unsigned(float %y, i32 %n) {
;   %s = call float @dx.op.unary.f32(i32 7, float %y)  ; saturate
;   %x = call float @dx.op.tertiary.f32(i32 46, float %s, float 2.550000e+02, float 5.000000e-01)  ; fmad
;   %int = fptoui float %x to i32
;   ret i32 %int
; }
; define i32 @only_the_floor_stays(float %y, i32 %n) {
;   %s = call float @dx.op.unary.f32(i32 7, float %y)  ; saturate
;   %x = fsub float %s, 2.000000e+00
;   %raised = call float @dx.op.binary.f32(i32 35, float %x, float 0.000000e+00), !dx.precise !0  ; fmax
;   %int = fptoui float %raised to i32
;   ret i32 %int
; }
; define i32 @only_the_ceiling_stays(float %y, i32 %n) {
;   %x = uitofp i32 %n to float
;   %int = fptoui float %x to i32
;   %over = fcmp oge float %x, 0x41F0000000000000
;   %limited = select i1 %over, i32 -1, i32 %int
;   ret i32 %limited
; }
; define i32 @small_integer(float %y, i32 %n) {
;   %m = and i32 %n, 1023
;   %f = sitofp i32 %m to float
;   %x = fdiv float %f, -3.000000e+00
;   %int = fptosi float %x to i32
;   ret i32 %int
; }
; define i32 @clamped(float %y, i32 %n) {
;   %a = call float @dx.op.binary.f32(i32 35, float %y, float -8.000000e+00), !dx.precise !0  ; fmax
;   %x = call float @dx.op.binary.f32(i32 36, float %a, float 8.000000e+00), !dx.precise !0  ; fmin
;   %int = fptosi float %x to i32
;   ret i32 %int
; }
; define i32 @clamped_loosely(float %y, i32 %n) {
;   %a = call float @dx.op.binary.f32(i32 35, float %y, float -8.000000e+00)  ; fmax
;   %x = call float @dx.op.binary.f32(i32 36, float %a, float 8.000000e+00)  ; fmin
;   %raised = call float @dx.op.binary.f32(i32 35, float %x, float 0xC1E0000000000000), !dx.precise !0  ; fmax
;   %int = fptosi float %raised to i32
;   %nan = fcmp uno float %x, %x
;   %r = select i1 %nan, i32 0, i32 %int
;   ret i32 %r
; }
