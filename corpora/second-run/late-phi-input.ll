; A phi must see what its back edge becomes.
define i32 @f(i32 %limit) {
entry:
  br label %head
head:
  %last = phi i32 [ undef, %entry ], [ %folded, %step ]
  %count = phi i32 [ 0, %entry ], [ %next, %step ]
  %is_done = icmp uge i32 %count, %limit
  br i1 %is_done, label %exit, label %step
step:
  %folded = add i32 2, 3
  %next = add i32 %count, 1
  br label %head
exit:
  ret i32 %last
}
