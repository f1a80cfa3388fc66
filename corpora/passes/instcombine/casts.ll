; passes: instcombine

target triple = "dxil-ms-dx"

define float @constant() {
  %r = bitcast i32 2139095040 to float
  ret float %r
}

; A driver might quieten the signalling NaN that this would be.
define float @keep_an_integer_constant() {
  %r = bitcast i32 2139095041 to float
  ret float %r
}

define float @there_and_back(float %f) {
  %a = bitcast float %f to i32
  %r = bitcast i32 %a to float
  ret float %r
}

define i32 @widened_and_narrowed(i32 %x) {
  %a = sext i32 %x to i64
  %r = trunc i64 %a to i32
  ret i32 %r
}

define i64 @narrowed_and_widened(i32 %x) {
  %a = zext i32 %x to i64
  %b = mul i64 %a, %a
  %e = trunc i64 %b to i32
  %r = zext i32 %e to i64
  ret i64 %r
}

define float @float_there_and_back(float %f) {
  %a = fpext float %f to double
  %r = fptrunc double %a to float
  ret float %r
}

define double @keep_rounding_between(double %w) {
  %a = fptrunc double %w to float
  %r = fpext float %a to double
  ret double %r
}

define i32 @keep_conversions(i32 %x) {
  %a = uitofp i32 %x to float
  %r = fptoui float %a to i32
  ret i32 %r
}

; Under minimum precision, 16-bit values may be wider than they say.
define i16 @small_sum() {
  %r = add i16 100, 200
  ret i16 %r
}

define i16 @keep_sum_that_may_not_wrap() {
  %r = add i16 30000, 30000
  ret i16 %r
}

define i32 @keep_truncation_that_may_not_cut(i32 %x) {
  %a = trunc i32 %x to i16
  %r = zext i16 %a to i32
  ret i32 %r
}

define half @keep_half_sum() {
  %r = fadd half 0xH3C00, 0xH1000
  ret half %r
}

define i1 @keep_bound_of_min_precision(i16 %s) {
  %a = zext i16 %s to i32
  %r = icmp ult i32 %a, 65536
  ret i1 %r
}

; expected:
; define float @constant() {
;   ret float 0x7FF0000000000000
; }
; define float @there_and_back(float %f) {
;   ret float %f
; }
; define i32 @widened_and_narrowed(i32 %x) {
;   ret i32 %x
; }
; define i64 @narrowed_and_widened(i32 %x) {
;   %a = zext i32 %x to i64
;   %b = mul i64 %a, %a
;   %r = and i64 %b, 4294967295
;   ret i64 %r
; }
; define float @float_there_and_back(float %f) {
;   ret float %f
; }
; define i16 @small_sum() {
;   ret i16 300
; }
