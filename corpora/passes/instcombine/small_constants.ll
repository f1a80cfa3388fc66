; passes: instcombine

; Nothing here asks for native 16-bit types, so they are minimum precision.
target triple = "dxil-ms-dx"

define i1 @equal() {
  %r = icmp eq i16 4, 0
  ret i1 %r
}

define i1 @ordered() {
  %r = icmp ult i16 3, 200
  ret i1 %r
}

define i1 @floats() {
  %r = fcmp olt half 0xH3C00, 0xH4000
  ret i1 %r
}

define half @a_product_that_needs_no_rounding() {
  %r = fmul half 0xH4200, 0xH4000
  ret half %r
}

; At 32 bits this may be -1 or 65,535.
define i1 @keep_a_number_with_its_top_bit() {
  %r = icmp slt i16 -1, 3
  ret i1 %r
}

define half @keep_a_sum_that_is_rounded() {
  %r = fadd half 0xH6800, 0xH3800
  ret half %r
}

; expected:
; define i1 @equal() {
;   ret i1 false
; }
; define i1 @ordered() {
;   ret i1 true
; }
; define i1 @floats() {
;   ret i1 true
; }
; define half @a_product_that_needs_no_rounding() {
;   ret half 0xH4600
; }
