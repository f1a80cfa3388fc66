; passes: simplify-pointer-bitcast
; A constant expression becomes an instruction; for a phi, in the block that it comes from.
target datalayout = "e-p:32:32-i64:64"

@table = global [8 x i32] zeroinitializer

define i32 @expanded(i1 %c) {
entry:
  %first = load i32, ptr getelementptr (i8, ptr @table, i32 12)
  br i1 %c, label %exit, label %exit
exit:
  %p = phi ptr [ getelementptr (i32, ptr @table, i32 5), %entry ], [ getelementptr (i32, ptr @table, i32 5), %entry ]
  %second = load i32, ptr %p
  ret i32 %second
}

; expected:
; define i32 @expanded(i1 %c) {
; entry:
;   %0 = getelementptr [8 x i32], ptr @table, i32 0, i32 3
;   %first = load i32, ptr %0, align 4
;   %1 = getelementptr [8 x i32], ptr @table, i32 0, i32 5
;   br i1 %c, label %exit, label %exit
;
; exit:
;   %p = phi ptr [ %1, %entry ], [ %1, %entry ]
;   %second = load i32, ptr %p, align 4
;   ret i32 %second
; }
