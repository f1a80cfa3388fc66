; passes: simplify-pointer-bitcast
; An address that builds on another is merged with it.
target datalayout = "e-p:32:32-i64:64"

%Item = type { i32, [3 x float], i16 }

define i32 @inbounds_needs_both(ptr %base, i32 %i, i32 %j) {
  %a = getelementptr inbounds i32, ptr %base, i32 %i
  %both = getelementptr inbounds i32, ptr %a, i32 %j
  %one = getelementptr i32, ptr %a, i32 1
  %x = load i32, ptr %both
  store i32 %x, ptr %one
  ret i32 %x
}

define i16 @field_by_bytes(ptr %base, i32 %i) {
  %item = getelementptr %Item, ptr %base, i32 %i
  %p = getelementptr i8, ptr %item, i32 16
  %x = load i16, ptr %p
  ret i16 %x
}

define i32 @other_type(ptr %base, i32 %i, i32 %j) {
  %a = getelementptr i32, ptr %base, i32 %i
  %b = getelementptr <2 x i32>, ptr %a, i32 %j
  %x = load i32, ptr %b
  ret i32 %x
}

define i8 @remainder_is_kept(ptr %base, i32 %i, i8 %j) {
  %a = getelementptr i32, ptr %base, i32 %i
  %b = getelementptr i8, ptr %a, i8 %j
  %x = load i8, ptr %b
  ret i8 %x
}

define float @index_is_carried(ptr %base, i32 %i, i32 %j) {
  %a = getelementptr [4 x float], ptr %base, i32 %i, i32 3
  %b = getelementptr float, ptr %a, i32 %j
  %x = load float, ptr %b
  ret float %x
}

; expected:
; define i32 @inbounds_needs_both(ptr %base, i32 %i, i32 %j) {
;   %1 = add i32 %j, %i
;   %2 = getelementptr inbounds i32, ptr %base, i32 %1
;   %3 = add i32 1, %i
;   %4 = getelementptr i32, ptr %base, i32 %3
;   %x = load i32, ptr %2, align 4
;   store i32 %x, ptr %4, align 4
;   ret i32 %x
; }
; define i16 @field_by_bytes(ptr %base, i32 %i) {
;   %1 = getelementptr %Item, ptr %base, i32 %i, i32 2
;   %x = load i16, ptr %1, align 2
;   ret i16 %x
; }
; define i32 @other_type(ptr %base, i32 %i, i32 %j) {
;   %1 = shl i32 %j, 1
;   %2 = add i32 %i, %1
;   %3 = getelementptr i32, ptr %base, i32 %2
;   %x = load i32, ptr %3, align 4
;   ret i32 %x
; }
; define i8 @remainder_is_kept(ptr %base, i32 %i, i8 %j) {
;   %1 = shl i32 %i, 2
;   %2 = sext i8 %j to i32
;   %3 = add i32 %1, %2
;   %4 = getelementptr i8, ptr %base, i32 %3
;   %x = load i8, ptr %4, align 1
;   ret i8 %x
; }
; define float @index_is_carried(ptr %base, i32 %i, i32 %j) {
;   %1 = shl i32 %i, 2
;   %2 = add i32 %1, %j
;   %3 = add i32 %2, 3
;   %4 = lshr i32 %3, 2
;   %5 = and i32 %3, 3
;   %6 = getelementptr [4 x float], ptr %base, i32 %4, i32 %5
;   %x = load float, ptr %6, align 4
;   ret float %x
; }
