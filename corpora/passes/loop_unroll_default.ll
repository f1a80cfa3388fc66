; passes: default
; The default pipeline unrolls only where the code does not grow.

define i32 @no_larger(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %s = phi i32 [ %x, %entry ], [ %t, %head ]
  %t = mul i32 %s, %x
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 7
  br i1 %m, label %head, label %exit
exit:
  ret i32 %t
}

define i32 @keep_larger(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %s = phi i32 [ %x, %entry ], [ %t, %head ]
  %t = mul i32 %s, %x
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 8
  br i1 %m, label %head, label %exit
exit:
  ret i32 %t
}

define i32 @folds_away(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %s = phi i32 [ 0, %entry ], [ %t, %head ]
  %t = add i32 %s, %i
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 10
  br i1 %m, label %head, label %exit
exit:
  ret i32 %t
}

define i32 @one_trip(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %s = phi i32 [ %x, %entry ], [ %t, %head ]
  %t = mul i32 %s, %x
  %j = add i32 %i, 1
  %m = icmp slt i32 %i, 0
  br i1 %m, label %head, label %exit
exit:
  ret i32 %t
}

; With constant indices, the array goes.
define i32 @fills_an_array(i32 %x) {
entry:
  %a = alloca [8 x i32]
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %p = getelementptr [8 x i32], [8 x i32]* %a, i32 0, i32 %i
  store i32 %x, i32* %p
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 8
  br i1 %m, label %head, label %exit
exit:
  %k = and i32 %x, 7
  %q = getelementptr [8 x i32], [8 x i32]* %a, i32 0, i32 2
  %r = load i32, i32* %q
  ret i32 %r
}

define i32 @keep_array_indexed_later(i32 %x) {
entry:
  %a = alloca [8 x i32]
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %p = getelementptr [8 x i32], [8 x i32]* %a, i32 0, i32 %i
  store i32 %x, i32* %p
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 8
  br i1 %m, label %head, label %exit
exit:
  %k = and i32 %x, 7
  %q = getelementptr [8 x i32], [8 x i32]* %a, i32 0, i32 %k
  %r = load i32, i32* %q
  ret i32 %r
}

; expected:
; define i32 @no_larger(i32 %x) {
; entry:
;   %t = mul i32 %x, %x
;   %0 = mul i32 %t, %x
;   %1 = mul i32 %0, %x
;   %2 = mul i32 %1, %x
;   %3 = mul i32 %2, %x
;   %4 = mul i32 %3, %x
;   %5 = mul i32 %4, %x
;   ret i32 %5
; }
; define i32 @folds_away(i32 %x) {
; entry:
;   ret i32 45
; }
; define i32 @one_trip(i32 %x) {
; entry:
;   %t = mul i32 %x, %x
;   ret i32 %t
; }
; define i32 @fills_an_array(i32 %x) {
; entry:
;   ret i32 %x
; }
