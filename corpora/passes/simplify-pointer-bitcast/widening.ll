; passes: simplify-pointer-bitcast
; Bytes are counted in the type that is accessed, when the offset divides.
target datalayout = "e-p:32:32-i64:64"

define float @constant(ptr %base) {
  %p = getelementptr inbounds i8, ptr %base, i32 -12
  %x = load float, ptr %p
  ret float %x
}

define float @shifted(ptr %base, i32 %i) {
  %bytes = shl i32 %i, 3
  %p = getelementptr i8, ptr %base, i32 %bytes
  %x = load float, ptr %p
  ret float %x
}

define i64 @half_the_width(ptr %base) {
  %p = getelementptr i8, ptr %base, i32 36
  %x = load i64, ptr %p
  ret i64 %x
}

; expected:
; define float @constant(ptr %base) {
;   %1 = getelementptr float, ptr %base, i32 -3
;   %x = load float, ptr %1, align 4
;   ret float %x
; }
; define float @shifted(ptr %base, i32 %i) {
;   %bytes = shl i32 %i, 3
;   %1 = lshr i32 %bytes, 2
;   %2 = getelementptr float, ptr %base, i32 %1
;   %x = load float, ptr %2, align 4
;   ret float %x
; }
; define i64 @half_the_width(ptr %base) {
;   %1 = getelementptr i32, ptr %base, i32 9
;   %x = load i64, ptr %1, align 8
;   ret i64 %x
; }
