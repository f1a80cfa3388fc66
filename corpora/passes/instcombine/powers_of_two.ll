; passes: instcombine

target triple = "dxil-ms-dx"

define i32 @product(i32 %x) {
  %r = mul nsw i32 %x, 8
  ret i32 %r
}

define i32 @quotient_and_remainder(i32 %x) {
  %q = udiv i32 %x, 16
  %m = urem i32 %x, 16
  %r = sub i32 %q, %m
  ret i32 %r
}

define i32 @quotient_by_a_shifted_one(i32 %x, i32 %n) {
  %amount = and i32 %n, 31
  %d = shl i32 1, %amount
  %r = udiv i32 %x, %d
  ret i32 %r
}

define i32 @signed_without_a_sign(i32 %x) {
  %natural = lshr i32 %x, 1
  %r = srem i32 %natural, 4
  ret i32 %r
}

define i32 @signed_without_a_remainder(i32 %x) {
  %whole = mul i32 %x, 12
  %r = sdiv exact i32 %whole, 4
  ret i32 %r
}

define i16 @at_minimum_precision(i16 %x) {
  %r = udiv i16 %x, 4
  ret i16 %r
}

define float @float_quotient(float %x) {
  %r = fdiv float %x, -4.0
  ret float %r
}

; -1 / 4 is 0, and -1 >> 2 is -1.
define i32 @keep_a_signed_quotient(i32 %x) {
  %q = sdiv i32 %x, 4
  %m = srem i32 %x, 4
  %r = sub i32 %q, %m
  ret i32 %r
}

define i32 @keep_other_numbers(i32 %x) {
  %q = udiv i32 %x, 12
  %r = mul i32 %q, 6
  ret i32 %r
}

define float @keep_an_inexact_reciprocal(float %x) {
  %r = fdiv fast float %x, 3.0
  ret float %r
}

; expected:
; define i32 @product(i32 %x) {
;   %r = shl nsw i32 %x, 3
;   ret i32 %r
; }
; define i32 @quotient_and_remainder(i32 %x) {
;   %q = lshr i32 %x, 4
;   %m = and i32 %x, 15
;   %r = sub i32 %q, %m
;   ret i32 %r
; }
; define i32 @quotient_by_a_shifted_one(i32 %x, i32 %n) {
;   %amount = and i32 %n, 31
;   %r = lshr i32 %x, %amount
;   ret i32 %r
; }
; define i32 @signed_without_a_sign(i32 %x) {
;   %natural = lshr i32 %x, 1
;   %r = and i32 %natural, 3
;   ret i32 %r
; }
; define i32 @signed_without_a_remainder(i32 %x) {
;   %whole = mul i32 %x, 12
;   %r = ashr exact i32 %whole, 2
;   ret i32 %r
; }
; define i16 @at_minimum_precision(i16 %x) {
;   %r = lshr i16 %x, 2
;   ret i16 %r
; }
; define float @float_quotient(float %x) {
;   %r = fmul float %x, -2.500000e-01
;   ret float %r
; }
