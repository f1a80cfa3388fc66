; passes: instcombine

define i32 @constants() {
  %a = add i32 3, 4
  %r = shl i32 %a, 2
  ret i32 %r
}

define i32 @keep_division_by_zero() {
  %r = urem i32 7, 0
  ret i32 %r
}

define i32 @keep_oversized_shift() {
  %r = shl i32 1, 32
  ret i32 %r
}

define i32 @identities(i32 %x) {
  %a = add i32 0, %x
  %b = mul i32 %a, 1
  %e = and i32 %b, -1
  %i = udiv i32 %e, 1
  %r = lshr i32 %i, 0
  ret i32 %r
}

define i32 @keep_zero_minus(i32 %x) {
  %r = sub i32 0, %x
  ret i32 %r
}

define i32 @absorbing(i32 %x, i32 %y) {
  %a = mul i32 %x, 0
  %b = or i32 %y, -1
  %e = urem i32 %x, 1
  %i = add i32 %a, %b
  %r = add i32 %i, %e
  ret i32 %r
}

define i32 @shifted_zero(i32 %x) {
  %r = shl i32 0, %x
  ret i32 %r
}

define i32 @offsets_lose_their_promise(i32 %x) {
  %a = add nsw i32 %x, 4
  %r = sub nsw i32 %a, 9
  ret i32 %r
}

define i32 @offset_from_constant(i32 %x) {
  %a = sub i32 10, %x
  %r = add i32 %a, 5
  ret i32 %r
}

define i32 @keep_offset_of_variable(i32 %x, i32 %y) {
  %a = add i32 %x, %y
  %r = add i32 %a, 5
  ret i32 %r
}

define i32 @scales(i32 %x) {
  %a = mul i32 %x, 3
  %r = shl i32 %a, 2
  ret i32 %r
}

define i32 @keep_scaled_sum(i32 %x) {
  %a = add i32 %x, 3
  %r = shl i32 %a, 2
  ret i32 %r
}

define i32 @right_then_left(i32 %x) {
  %a = lshr i32 %x, 2
  %r = shl i32 %a, 2
  ret i32 %r
}

define i32 @keep_right_then_further_left(i32 %x) {
  %a = lshr i32 %x, 2
  %r = shl i32 %a, 3
  ret i32 %r
}

define i32 @left_then_right(i32 %x) {
  %a = shl i32 %x, 4
  %r = lshr i32 %a, 4
  ret i32 %r
}

define i32 @keep_left_then_signed_right(i32 %x) {
  %a = shl i32 %x, 4
  %r = ashr i32 %a, 4
  ret i32 %r
}

define i32 @scale_without_overflow(i32 %x) {
  %a = and i32 %x, 3
  %b = shl i32 %a, 6
  %r = lshr i32 %b, 4
  ret i32 %r
}

define i32 @keep_scale_with_overflow(i32 %x) {
  %b = shl i32 %x, 6
  %r = lshr i32 %b, 4
  ret i32 %r
}

define i32 @two_right_shifts(i32 %x) {
  %a = ashr i32 %x, 3
  %r = ashr i32 %a, 4
  ret i32 %r
}

define i32 @keep_right_shifts_past_the_width(i32 %x) {
  %a = ashr i32 %x, 20
  %r = ashr i32 %a, 20
  ret i32 %r
}

define i32 @position_in_row(i32 %x) {
  %a = mul i32 %x, 48
  %b = add i32 %a, 24
  %r = lshr i32 %b, 4
  ret i32 %r
}

define i32 @keep_position_that_may_carry(i32 %x) {
  %a = mul i32 %x, 24
  %b = add i32 %a, 24
  %r = lshr i32 %b, 4
  ret i32 %r
}

define i32 @needless_mask(i32 %x) {
  %a = lshr i32 %x, 24
  %r = and i32 %a, 255
  ret i32 %r
}

define i32 @keep_needed_mask(i32 %x) {
  %a = lshr i32 %x, 23
  %r = and i32 %a, 255
  ret i32 %r
}

define i32 @keep_shift_mask(i32 %x, i32 %y) {
  %a = and i32 %y, 31
  %r = shl i32 %x, %a
  ret i32 %r
}

define i32 @two_masks(i32 %x) {
  %a = and i32 %x, 60
  %r = and i32 %a, 15
  ret i32 %r
}

define i32 @unpacked_half(i32 %x, i32 %y) {
  %a = shl i32 %y, 16
  %b = or i32 %x, %a
  %r = and i32 %b, 65535
  ret i32 %r
}

define i32 @keep_overlapping_halves(i32 %x, i32 %y) {
  %a = shl i32 %y, 15
  %b = or i32 %x, %a
  %r = and i32 %b, 65535
  ret i32 %r
}

define i32 @two_toggles(i32 %x) {
  %a = xor i32 %x, 5
  %r = xor i32 %a, 3
  ret i32 %r
}

define i32 @small_remainder(i32 %x) {
  %a = and i32 %x, 7
  %r = urem i32 %a, 8
  ret i32 %r
}

define i32 @keep_large_remainder(i32 %x) {
  %a = and i32 %x, 7
  %r = urem i32 %a, 7
  ret i32 %r
}

define i32 @same_operands(i32 %x) {
  %a = and i32 %x, %x
  %r = sub i32 %a, %x
  ret i32 %r
}

define i32 @added_and_taken_back(i32 %x, i32 %y) {
  %a = add i32 %x, %y
  %r = sub i32 %a, %x
  ret i32 %r
}

define i32 @taken_and_added_back(i32 %x, i32 %y) {
  %a = sub i32 %x, %y
  %r = add i32 %y, %a
  ret i32 %r
}

define i32 @keep_taken_twice(i32 %x, i32 %y) {
  %a = sub i32 %x, %y
  %r = sub i32 %a, %y
  ret i32 %r
}

define i32 @added_negation(i32 %x, i32 %y) {
  %a = sub i32 0, %y
  %r = add i32 %a, %x
  ret i32 %r
}

define i32 @absorption(i32 %x, i32 %y) {
  %a = or i32 %x, %y
  %r = and i32 %a, %x
  ret i32 %r
}

define i32 @keep_no_absorption(i32 %x, i32 %y) {
  %a = xor i32 %x, %y
  %r = and i32 %a, %x
  ret i32 %r
}

define i32 @multiply_add_by_one(i32 %x, i32 %y) {
  %r = call i32 @dx.op.tertiary.i32(i32 48, i32 %x, i32 1, i32 %y)
  ret i32 %r
}

define i32 @keep_multiply_add(i32 %x, i32 %y) {
  %r = call i32 @dx.op.tertiary.i32(i32 48, i32 %x, i32 2, i32 %y)
  ret i32 %r
}

define i32 @two_bounds(i32 %x) {
  %a = call i32 @dx.op.binary.i32(i32 38, i32 %x, i32 9)
  %r = call i32 @dx.op.binary.i32(i32 38, i32 %a, i32 4)
  ret i32 %r
}

define i32 @idle_bound(i32 %x) {
  %a = and i32 %x, 7
  %r = call i32 @dx.op.binary.i32(i32 40, i32 %a, i32 7)
  ret i32 %r
}

define i32 @keep_signed_bound(i32 %x) {
  %r = call i32 @dx.op.binary.i32(i32 37, i32 %x, i32 0)
  ret i32 %r
}

; expected:
; define i32 @constants() {
;   ret i32 28
; }
; define i32 @identities(i32 %x) {
;   ret i32 %x
; }
; define i32 @absorbing(i32 %x, i32 %y) {
;   ret i32 -1
; }
; define i32 @shifted_zero(i32 %x) {
;   ret i32 0
; }
; define i32 @offsets_lose_their_promise(i32 %x) {
;   %r = add i32 %x, -5
;   ret i32 %r
; }
; define i32 @offset_from_constant(i32 %x) {
;   %r = sub i32 15, %x
;   ret i32 %r
; }
; define i32 @scales(i32 %x) {
;   %r = mul i32 %x, 12
;   ret i32 %r
; }
; define i32 @right_then_left(i32 %x) {
;   %r = and i32 %x, -4
;   ret i32 %r
; }
; define i32 @left_then_right(i32 %x) {
;   %r = and i32 %x, 268435455
;   ret i32 %r
; }
; define i32 @scale_without_overflow(i32 %x) {
;   %a = and i32 %x, 3
;   %r = shl i32 %a, 2
;   ret i32 %r
; }
; define i32 @two_right_shifts(i32 %x) {
;   %r = ashr i32 %x, 7
;   ret i32 %r
; }
; define i32 @position_in_row(i32 %x) {
;   %a = mul i32 %x, 48
;   %1 = add i32 %a, 16
;   %r = lshr i32 %1, 4
;   ret i32 %r
; }
; define i32 @needless_mask(i32 %x) {
;   %a = lshr i32 %x, 24
;   ret i32 %a
; }
; define i32 @two_masks(i32 %x) {
;   %r = and i32 %x, 12
;   ret i32 %r
; }
; define i32 @unpacked_half(i32 %x, i32 %y) {
;   %r = and i32 %x, 65535
;   ret i32 %r
; }
; define i32 @two_toggles(i32 %x) {
;   %r = xor i32 %x, 6
;   ret i32 %r
; }
; define i32 @small_remainder(i32 %x) {
;   %a = and i32 %x, 7
;   ret i32 %a
; }
; define i32 @same_operands(i32 %x) {
;   ret i32 0
; }
; define i32 @added_and_taken_back(i32 %x, i32 %y) {
;   ret i32 %y
; }
; define i32 @taken_and_added_back(i32 %x, i32 %y) {
;   ret i32 %x
; }
; define i32 @added_negation(i32 %x, i32 %y) {
;   %r = sub i32 %x, %y
;   ret i32 %r
; }
; define i32 @absorption(i32 %x, i32 %y) {
;   ret i32 %x
; }
; define i32 @multiply_add_by_one(i32 %x, i32 %y) {
;   %r = add i32 %x, %y
;   ret i32 %r
; }
; define i32 @two_bounds(i32 %x) {
;   %r = call i32 @dx.op.binary.i32(i32 38, i32 %x, i32 4)  ; imin
;   ret i32 %r
; }
; define i32 @idle_bound(i32 %x) {
;   %a = and i32 %x, 7
;   ret i32 %a
; }
