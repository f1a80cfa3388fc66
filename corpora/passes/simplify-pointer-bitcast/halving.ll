; passes: simplify-pointer-bitcast
; An integer that does not divide its offset is halved until it does.
target datalayout = "e-p:32:32-i64:64-i128:128"

define i128 @to_i64(ptr %p) {
  %a = getelementptr i8, ptr %p, i32 8
  %x = load i128, ptr %a
  ret i128 %x
}

define i128 @to_i32(ptr %p) {
  %a = getelementptr i8, ptr %p, i32 12
  %x = load i128, ptr %a
  ret i128 %x
}

define i256 @to_i128(ptr %p) {
  %a = getelementptr i8, ptr %p, i32 48
  %x = load i256, ptr %a
  ret i256 %x
}

define i128 @keep_odd_offset(ptr %p) {
  %a = getelementptr i8, ptr %p, i32 9
  %x = load i128, ptr %a
  ret i128 %x
}

define <2 x i64> @keep_vector(ptr %p) {
  %a = getelementptr i8, ptr %p, i32 8
  %x = load <2 x i64>, ptr %a
  ret <2 x i64> %x
}

; expected:
; define i128 @to_i64(ptr %p) {
;   %1 = getelementptr i64, ptr %p, i32 1
;   %x = load i128, ptr %1, align 16
;   ret i128 %x
; }
; define i128 @to_i32(ptr %p) {
;   %1 = getelementptr i32, ptr %p, i32 3
;   %x = load i128, ptr %1, align 16
;   ret i128 %x
; }
; define i256 @to_i128(ptr %p) {
;   %1 = getelementptr i128, ptr %p, i32 3
;   %x = load i256, ptr %1, align 16
;   ret i256 %x
; }
