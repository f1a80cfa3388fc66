; passes: simplify-pointer-bitcast
; The addresses around a phi take one type.
target datalayout = "e-p:32:32-i64:64"

@buffer = global [16 x float] zeroinitializer

define void @widened(i1 %c) {
entry:
  br label %loop
loop:
  %p = phi ptr [ @buffer, %entry ], [ %next, %loop ]
  store float 0.0, ptr %p
  %next = getelementptr i8, ptr %p, i32 8
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

define i8 @narrowed(ptr %a, ptr %b, i32 %i, i1 %c) {
entry:
  %word = getelementptr i32, ptr %a, i32 %i
  br i1 %c, label %other, label %exit
other:
  %byte = getelementptr i8, ptr %b, i32 %i
  br label %exit
exit:
  %p = phi ptr [ %word, %entry ], [ %byte, %other ]
  %x = load i8, ptr %p
  ret i8 %x
}

; expected:
; define void @widened(i1 %c) {
; entry:
;   %0 = getelementptr [16 x float], ptr @buffer, i32 0, i32 0
;   br label %loop
;
; loop:
;   %p = phi ptr [ %0, %entry ], [ %1, %loop ]
;   store float 0.000000e+00, ptr %p, align 4
;   %1 = getelementptr float, ptr %p, i32 2
;   br i1 %c, label %loop, label %exit
;
; exit:
;   ret void
; }
; define i8 @narrowed(ptr %a, ptr %b, i32 %i, i1 %c) {
; entry:
;   %0 = shl i32 %i, 2
;   %1 = getelementptr i8, ptr %a, i32 %0
;   br i1 %c, label %other, label %exit
;
; other:
;   %byte = getelementptr i8, ptr %b, i32 %i
;   br label %exit
;
; exit:
;   %p = phi ptr [ %1, %entry ], [ %byte, %other ]
;   %x = load i8, ptr %p, align 1
;   ret i8 %x
; }
