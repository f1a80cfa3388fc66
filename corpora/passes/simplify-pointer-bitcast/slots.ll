; passes: simplify-pointer-bitcast
; A slot that is indexed at less than the width of its scalars is retyped, and keeps its alignment.
target datalayout = "e-p:32:32-i64:64"

define i8 @bytes(i32 %i) {
  %slot = alloca [4 x i32], align 16
  %p = getelementptr i8, ptr %slot, i32 %i
  %x = load i8, ptr %p
  ret i8 %x
}

; expected:
; define i8 @bytes(i32 %i) {
;   %slot = alloca [16 x i8], align 16
;   %1 = getelementptr [16 x i8], ptr %slot, i32 0, i32 %i
;   %x = load i8, ptr %1, align 1
;   ret i8 %x
; }
