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
  %m = icmp ult i32 %j, 6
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
  %m = icmp ult i32 %j, 7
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

