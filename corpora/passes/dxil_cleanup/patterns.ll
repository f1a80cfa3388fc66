; passes: dxil-cleanup

define i1 @tested_mask(i1 %c) {
  %m = sext i1 %c to i32
  %r = icmp ne i32 %m, 0
  ret i1 %r
}

define i1 @mask_tested_for_zero(i1 %c) {
  %m = sext i1 %c to i32
  %r = icmp eq i32 %m, 0
  ret i1 %r
}

define i32 @logic_on_masks(i1 %c, i1 %d) {
  %a = sext i1 %c to i32
  %b = sext i1 %d to i32
  %e = or i32 %a, %b
  %r = xor i32 %e, -1
  ret i32 %r
}

define float @masked_float(float %f, i1 %c) {
  %m = sext i1 %c to i32
  %a = bitcast float %f to i32
  %b = and i32 %m, %a
  %r = bitcast i32 %b to float
  ret float %r
}

define i32 @keep_mask_or_bits(i32 %x, i1 %c) {
  %m = sext i1 %c to i32
  %r = or i32 %m, %x
  ret i32 %r
}

define i32 @keep_wider_extension(i32 %x, i16 %s) {
  %m = sext i16 %s to i32
  %r = and i32 %m, %x
  ret i32 %r
}

define double @rejoined_double(double %w) {
  %p = call %dx.types.splitdouble @dx.op.splitDouble.f64(i32 102, double %w)
  %a = extractvalue %dx.types.splitdouble %p, 0
  %b = extractvalue %dx.types.splitdouble %p, 1
  %r = call double @dx.op.makeDouble.f64(i32 101, i32 %a, i32 %b)
  ret double %r
}

define double @keep_swapped_halves(double %w) {
  %p = call %dx.types.splitdouble @dx.op.splitDouble.f64(i32 102, double %w)
  %a = extractvalue %dx.types.splitdouble %p, 0
  %b = extractvalue %dx.types.splitdouble %p, 1
  %r = call double @dx.op.makeDouble.f64(i32 101, i32 %b, i32 %a)
  ret double %r
}

define i32 @half_of_a_new_double(i32 %x, i32 %y) {
  %e = call double @dx.op.makeDouble.f64(i32 101, i32 %x, i32 %y)
  %p = call %dx.types.splitdouble @dx.op.splitDouble.f64(i32 102, double %e)
  %r = extractvalue %dx.types.splitdouble %p, 1
  ret i32 %r
}

; expected:
; define i1 @tested_mask(i1 %c) {
;   ret i1 %c
; }
; define i1 @mask_tested_for_zero(i1 %c) {
;   %r = xor i1 %c, true
;   ret i1 %r
; }
; define i32 @logic_on_masks(i1 %c, i1 %d) {
;   %1 = or i1 %c, %d
;   %2 = xor i1 %1, true
;   %r = sext i1 %2 to i32
;   ret i32 %r
; }
; define float @masked_float(float %f, i1 %c) {
;   %b = select i1 %c, float %f, float 0.000000e+00
;   ret float %b
; }
; define double @rejoined_double(double %w) {
;   ret double %w
; }
; define i32 @half_of_a_new_double(i32 %x, i32 %y) {
;   ret i32 %y
; }
