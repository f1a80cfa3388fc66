; passes: loop-unroll<budget=40>

@dx.break.cond = internal constant [1 x i32] zeroinitializer

define i32 @counted(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %s = phi i32 [ %x, %entry ], [ %t, %head ]
  %t = mul i32 %s, %x
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 3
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
  %m = icmp ult i32 %j, 1
  br i1 %m, label %head, label %exit
exit:
  ret i32 %t
}

define i32 @halving(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 4, %entry ], [ %j, %head ]
  %s = phi i32 [ %x, %entry ], [ %t, %head ]
  %u = xor i32 %s, %i
  %t = mul i32 %u, %x
  %j = lshr i32 %i, 1
  %m = icmp ne i32 %j, 0
  br i1 %m, label %head, label %exit
exit:
  ret i32 %t
}

define i32 @keep_unknown_count(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %s = phi i32 [ %x, %entry ], [ %t, %head ]
  %t = mul i32 %s, %x
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, %x
  br i1 %m, label %head, label %exit
exit:
  ret i32 %t
}

define i32 @keep_over_budget(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %s = phi i32 [ %x, %entry ], [ %t, %head ]
  %t = mul i32 %s, %x
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 60
  br i1 %m, label %head, label %exit
exit:
  ret i32 %t
}

define i32 @keep_four_billion(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %s = phi i32 [ %x, %entry ], [ %t, %head ]
  %t = mul i32 %s, %x
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, -1
  br i1 %m, label %head, label %exit
exit:
  ret i32 %t
}

define i32 @keep_loop_attribute(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %s = phi i32 [ %x, %entry ], [ %t, %head ]
  %t = mul i32 %s, %x
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 3
  br i1 %m, label %head, label %exit, !llvm.loop !0
exit:
  ret i32 %t
}

define i32 @barrier_and_wave(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %s = phi i32 [ %x, %entry ], [ %t, %head ]
  call void @dx.op.barrier(i32 80, i32 9)
  %t = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 %s, i8 0, i8 1)
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 2
  br i1 %m, label %head, label %exit
exit:
  ret i32 %t
}

define i32 @keep_noduplicate(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %s = phi i32 [ %x, %entry ], [ %t, %head ]
  %t = call i32 @once(i32 %s)
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 2
  br i1 %m, label %head, label %exit
exit:
  ret i32 %t
}

define i32 @keep_mesh_counts(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %s = phi i32 [ %x, %entry ], [ %t, %head ]
  call void @dx.op.setMeshOutputCounts(i32 168, i32 3, i32 1)
  %t = mul i32 %s, %x
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 2
  br i1 %m, label %head, label %exit
exit:
  ret i32 %t
}

define float @float_counter_tested_first(float %x) {
entry:
  br label %head
head:
  %f = phi float [ 0.0, %entry ], [ %g, %body ]
  %s = phi float [ %x, %entry ], [ %t, %body ]
  %m = fcmp fast olt float %f, 1.0
  br i1 %m, label %body, label %exit
body:
  %t = fmul float %s, %x
  %g = fadd fast float %f, 0.5
  br label %head
exit:
  ret float %s
}

define i32 @switch_exit(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %s = phi i32 [ %x, %entry ], [ %t, %head ]
  %t = mul i32 %s, %x
  %j = add i32 %i, 1
  switch i32 %j, label %head [ i32 2, label %exit i32 5, label %exit ]
exit:
  %r = phi i32 [ %t, %head ], [ %t, %head ]
  ret i32 %r
}

define i32 @two_latches(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %odd ], [ %k, %even ]
  %s = phi i32 [ %x, %entry ], [ %t, %odd ], [ %u, %even ]
  %m = icmp ult i32 %i, 2
  br i1 %m, label %body, label %exit
body:
  %c = icmp ult i32 %s, 9
  br i1 %c, label %odd, label %even
odd:
  %t = mul i32 %s, 3
  %j = add i32 %i, 1
  br label %head
even:
  %u = lshr i32 %s, 1
  %k = add i32 %i, 1
  br label %head
exit:
  ret i32 %s
}

define i32 @nested_break(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %latch ]
  %s = phi i32 [ %x, %entry ], [ %t, %latch ]
  %a = icmp ugt i32 %s, 4
  br i1 %a, label %inner, label %latch
inner:
  %b = icmp eq i32 %s, 9
  br i1 %b, label %exit, label %latch
latch:
  %t = mul i32 %s, %x
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 2
  br i1 %m, label %head, label %exit
exit:
  ret i32 %s
}

; Only the loop says that lanes meet again at the latch.
define i32 @keep_wave_after_nested_break(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %latch ]
  %s = phi i32 [ %x, %entry ], [ %t, %latch ]
  %a = icmp ugt i32 %s, 4
  br i1 %a, label %inner, label %latch
inner:
  %b = icmp eq i32 %s, 9
  br i1 %b, label %exit, label %latch
latch:
  %t = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 %s, i8 0, i8 1)
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 2
  br i1 %m, label %head, label %exit
exit:
  ret i32 %s
}

; Each iteration gets its own copy of the block before the `break`.
define i32 @wave_before_kept_break(i32 %x) {
entry:
  %zero = load i32, i32* getelementptr inbounds ([1 x i32], [1 x i32]* @dx.break.cond, i32 0, i32 0)
  %always = icmp eq i32 %zero, 0
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %latch ]
  %s = phi i32 [ %x, %entry ], [ %t, %latch ]
  %a = icmp ugt i32 %s, 4
  br i1 %a, label %break, label %latch
break:
  %w = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 %s, i8 0, i8 1)
  call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 %w)
  br i1 %always, label %exit, label %latch
latch:
  %t = mul i32 %s, %x
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 2
  br i1 %m, label %head, label %exit
exit:
  ret i32 %s
}

define i32 @side_exit(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %latch ]
  %s = phi i32 [ %x, %entry ], [ %t, %latch ]
  %a = icmp ugt i32 %s, 4
  br i1 %a, label %side, label %latch
latch:
  %t = mul i32 %s, %x
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 2
  br i1 %m, label %head, label %exit
side:
  call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 %s)
  br label %exit
exit:
  ret i32 %s
}

; The copies would share `side`.
define i32 @keep_wave_in_side_exit(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %latch ]
  %s = phi i32 [ %x, %entry ], [ %t, %latch ]
  %a = icmp ugt i32 %s, 4
  br i1 %a, label %side, label %latch
latch:
  %t = mul i32 %s, %x
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 2
  br i1 %m, label %head, label %exit
side:
  %w = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 %s, i8 0, i8 1)
  call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 %w)
  br label %exit
exit:
  ret i32 %s
}

define i32 @keep_early_return(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %latch ]
  %s = phi i32 [ %x, %entry ], [ %t, %latch ]
  %a = icmp ugt i32 %s, 4
  br i1 %a, label %side, label %latch
latch:
  %t = mul i32 %s, %x
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 2
  br i1 %m, label %head, label %exit
side:
  ret i32 0
exit:
  ret i32 %s
}

define i1 @struct_from_one_exit(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %latch ]
  %pair = call %dx.types.i32c @dx.op.binaryWithCarryOrBorrow.i32(i32 44, i32 %x, i32 %i)
  %sum = extractvalue %dx.types.i32c %pair, 0
  call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 %sum)
  br label %latch
latch:
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 2
  br i1 %m, label %head, label %exit
exit:
  %r = extractvalue %dx.types.i32c %pair, 1
  ret i1 %r
}

define i1 @keep_struct_from_two_exits(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %latch ]
  %pair = call %dx.types.i32c @dx.op.binaryWithCarryOrBorrow.i32(i32 44, i32 %x, i32 %i)
  %sum = extractvalue %dx.types.i32c %pair, 0
  call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 %sum)
  %a = icmp eq i32 %sum, 7
  br i1 %a, label %exit, label %latch
latch:
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 2
  br i1 %m, label %head, label %exit
exit:
  %r = extractvalue %dx.types.i32c %pair, 1
  ret i1 %r
}

; The inner count is known once the outer loop is unrolled.
define i32 @triangle(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 1, %entry ], [ %j, %latch ]
  %s = phi i32 [ %x, %entry ], [ %t, %latch ]
  br label %inner
inner:
  %k = phi i32 [ 0, %head ], [ %l, %inner ]
  %u = phi i32 [ %s, %head ], [ %t, %inner ]
  %t = mul i32 %u, %x
  %l = add i32 %k, 1
  %a = icmp ult i32 %l, %i
  br i1 %a, label %inner, label %latch
latch:
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 3
  br i1 %m, label %head, label %exit
exit:
  ret i32 %t
}

define i32 @around_a_loop_attribute(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 1, %entry ], [ %j, %latch ]
  %s = phi i32 [ %x, %entry ], [ %t, %latch ]
  br label %inner
inner:
  %k = phi i32 [ 0, %head ], [ %l, %inner ]
  %u = phi i32 [ %s, %head ], [ %t, %inner ]
  %t = mul i32 %u, %x
  %l = add i32 %k, 1
  %a = icmp ult i32 %l, 4
  br i1 %a, label %inner, label %latch, !llvm.loop !0
latch:
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 3
  br i1 %m, label %head, label %exit
exit:
  ret i32 %t
}

define i32 @two_in_a_row(i32 %x) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %head ]
  %s = phi i32 [ %x, %entry ], [ %t, %head ]
  %t = mul i32 %s, %x
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 2
  br i1 %m, label %head, label %second
second:
  %k = phi i32 [ 0, %head ], [ %l, %second ]
  %u = phi i32 [ %s, %head ], [ %v, %second ]
  %v = mul i32 %u, %t
  %l = add i32 %k, 1
  %a = icmp ult i32 %l, 2
  br i1 %a, label %second, label %exit
exit:
  ret i32 %v
}

define i32 @keep_loop_that_a_return_skips(i32 %x) {
entry:
  br label %search
search:
  %k = phi i32 [ 0, %entry ], [ %l, %next ]
  %found = icmp eq i32 %k, %x
  br i1 %found, label %end, label %next
next:
  %l = add i32 %k, 1
  %more = icmp ult i32 %l, 100
  br i1 %more, label %search, label %head
head:
  %i = phi i32 [ 0, %next ], [ %j, %head ]
  %s = phi i32 [ %x, %next ], [ %t, %head ]
  %t = mul i32 %s, %x
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, 2
  br i1 %m, label %head, label %end
end:
  %r = phi i32 [ %k, %search ], [ %t, %head ]
  ret i32 %r
}

declare i32 @once(i32) noduplicate

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}

; expected:
; define i32 @counted(i32 %x) {
; entry:
;   %t = mul i32 %x, %x
;   %0 = mul i32 %t, %x
;   %1 = mul i32 %0, %x
;   ret i32 %1
; }
; define i32 @one_trip(i32 %x) {
; entry:
;   %t = mul i32 %x, %x
;   ret i32 %t
; }
; define i32 @halving(i32 %x) {
; entry:
;   %u = xor i32 %x, 4
;   %t = mul i32 %u, %x
;   %0 = xor i32 %t, 2
;   %1 = mul i32 %0, %x
;   %2 = xor i32 %1, 1
;   %3 = mul i32 %2, %x
;   ret i32 %3
; }
; define i32 @barrier_and_wave(i32 %x) {
; entry:
;   call void @dx.op.barrier(i32 80, i32 9)
;   %t = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 %x, i8 0, i8 1)
;   call void @dx.op.barrier(i32 80, i32 9)
;   %0 = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 %t, i8 0, i8 1)
;   ret i32 %0
; }
; define float @float_counter_tested_first(float %x) {
; entry:
;   %t = fmul float %x, %x
;   %0 = fmul float %t, %x
;   ret float %0
; }
; define i32 @switch_exit(i32 %x) {
; entry:
;   %t = mul i32 %x, %x
;   %0 = mul i32 %t, %x
;   ret i32 %0
; }
; define i32 @two_latches(i32 %x) {
; entry:
;   %c = icmp ult i32 %x, 9
;   %t = mul i32 %x, 3
;   %u = lshr i32 %x, 1
;   %0 = select i1 %c, i32 %t, i32 %u
;   %1 = icmp ult i32 %0, 9
;   %2 = mul i32 %0, 3
;   %3 = lshr i32 %0, 1
;   %4 = select i1 %1, i32 %2, i32 %3
;   ret i32 %4
; }
; define i32 @nested_break(i32 %x) {
; entry:
;   %a = icmp ugt i32 %x, 4
;   br i1 %a, label %inner, label %latch
;
; inner:
;   %b = icmp eq i32 %x, 9
;   br i1 %b, label %exit, label %latch
;
; latch:
;   %t = mul i32 %x, %x
;   br label %exit
;
; exit:
;   %0 = phi i32 [ %x, %inner ], [ %t, %latch ]
;   ret i32 %0
; }
; define i32 @wave_before_kept_break(i32 %x) {
; entry:
;   %zero = load i32, i32* getelementptr inbounds ([1 x i32], [1 x i32]* @dx.break.cond, i32 0, i32 0)
;   %always = icmp eq i32 %zero, 0
;   %a = icmp ugt i32 %x, 4
;   br i1 %a, label %break, label %latch
;
; break:
;   %w = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 %x, i8 0, i8 1)
;   call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 %w)
;   br i1 %always, label %exit, label %latch
;
; latch:
;   %t = mul i32 %x, %x
;   %0 = icmp ugt i32 %t, 4
;   br i1 %0, label %1, label %exit
;
; ; <label>:1
;   %2 = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 %t, i8 0, i8 1)
;   call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 %2)
;   br label %exit
;
; exit:
;   %3 = phi i32 [ %x, %break ], [ %t, %1 ], [ %t, %latch ]
;   ret i32 %3
; }
; define i32 @side_exit(i32 %x) {
; entry:
;   %a = icmp ugt i32 %x, 4
;   br i1 %a, label %side, label %latch
;
; latch:
;   %t = mul i32 %x, %x
;   %0 = icmp ugt i32 %t, 4
;   br i1 %0, label %side, label %exit
;
; side:
;   %1 = phi i32 [ %x, %entry ], [ %t, %latch ]
;   call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 %1)
;   br label %exit
;
; exit:
;   %2 = phi i32 [ %1, %side ], [ %t, %latch ]
;   ret i32 %2
; }
; define i1 @struct_from_one_exit(i32 %x) {
; entry:
;   %pair = call %dx.types.i32c @dx.op.binaryWithCarryOrBorrow.i32(i32 44, i32 %x, i32 0)  ; uaddc
;   %sum = extractvalue %dx.types.i32c %pair, 0
;   call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 %sum)
;   %0 = call %dx.types.i32c @dx.op.binaryWithCarryOrBorrow.i32(i32 44, i32 %x, i32 1)  ; uaddc
;   %1 = extractvalue %dx.types.i32c %0, 0
;   call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 %1)
;   %r = extractvalue %dx.types.i32c %0, 1
;   ret i1 %r
; }
; define i32 @triangle(i32 %x) {
; entry:
;   %t = mul i32 %x, %x
;   %0 = mul i32 %t, %x
;   %1 = mul i32 %0, %x
;   ret i32 %1
; }
; define i32 @around_a_loop_attribute(i32 %x) {
; entry:
;   br label %inner
;
; inner:
;   %k = phi i32 [ 0, %entry ], [ %l, %inner ]
;   %u = phi i32 [ %x, %entry ], [ %t, %inner ]
;   %t = mul i32 %u, %x
;   %l = add i32 %k, 1
;   %a = icmp ult i32 %l, 4
;   br i1 %a, label %inner, label %latch, !llvm.loop !0
;
; latch:
;   br label %0
;
; ; <label>:0
;   %1 = phi i32 [ 0, %latch ], [ %4, %0 ]
;   %2 = phi i32 [ %t, %latch ], [ %3, %0 ]
;   %3 = mul i32 %2, %x
;   %4 = add i32 %1, 1
;   %5 = icmp ult i32 %4, 4
;   br i1 %5, label %0, label %6, !llvm.loop !0
;
; ; <label>:6
;   ret i32 %3
; }
; define i32 @two_in_a_row(i32 %x) {
; entry:
;   %t = mul i32 %x, %x
;   %0 = mul i32 %t, %x
;   %v = mul i32 %t, %0
;   %1 = mul i32 %v, %0
;   ret i32 %1
; }
