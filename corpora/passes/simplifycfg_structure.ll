; passes: simplifycfg

; The empty blocks that a structurizer relies on stay.
define void @keep_a_preheader_a_latch_and_an_exit(i1 %enters, i1 %again, i1 %skips) {
entry:
  br i1 %enters, label %preheader, label %end
preheader:
  br label %header
header:
  call void @dx.op.barrier(i32 80, i32 2)
  br i1 %skips, label %latch, label %body
body:
  call void @dx.op.barrier(i32 80, i32 2)
  br i1 %again, label %latch, label %exit
latch:
  br label %header
exit:
  br label %end
end:
  ret void
}

define void @keep_the_merge_of_a_switch(i32 %x, i1 %c) {
entry:
  br i1 %c, label %choose, label %end
choose:
  switch i32 %x, label %merge [ i32 0, label %zero ]
zero:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %merge
merge:
  br label %end
end:
  ret void
}

define void @the_merge_of_an_if(i1 %inner, i1 %outer) {
entry:
  br i1 %outer, label %choose, label %end
choose:
  br i1 %inner, label %then, label %merge
then:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %merge
merge:
  br label %end
end:
  ret void
}

define void @keep_the_merge_of_a_loop(i1 %enters, i1 %breaks, i1 %again) {
entry:
  br i1 %enters, label %header, label %end
header:
  call void @dx.op.barrier(i32 80, i32 2)
  br i1 %breaks, label %broken, label %latch
broken:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %merge
latch:
  br i1 %again, label %header, label %done
done:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %merge
merge:
  br label %end
end:
  ret void
}

define void @the_merge_of_no_loop(i1 %enters, i1 %breaks, i1 %again) {
entry:
  br i1 %enters, label %header, label %end
header:
  call void @dx.op.barrier(i32 80, i32 2)
  br i1 %breaks, label %broken, label %latch
broken:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %merge
latch:
  br i1 %again, label %other, label %done
done:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %merge
other:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %merge
merge:
  br label %end
end:
  ret void
}

; Where the cases of a switch meet in two places, no edge changes.
define void @keep_all_around_a_return_in_a_switch(i32 %x, i1 %c) {
entry:
  switch i32 %x, label %merge [ i32 0, label %zero i32 1, label %one ]
zero:
  br i1 true, label %tiny, label %dead
dead:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %merge
tiny:
  br i1 %c, label %then, label %chain
then:
  br label %chain
chain:
  br label %last
last:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %merge
one:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %end
merge:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %end
end:
  ret void
}

define void @a_switch_that_only_breaks(i32 %x, i1 %c) {
entry:
  switch i32 %x, label %merge [ i32 0, label %zero i32 1, label %one ]
zero:
  br i1 true, label %tiny, label %dead
dead:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %merge
tiny:
  br i1 %c, label %then, label %chain
then:
  br label %chain
chain:
  br label %last
last:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %merge
one:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %merge
merge:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %end
end:
  ret void
}

define void @a_return_in_a_switch_that_is_decided(i32 %x, i1 %c) {
entry:
  switch i32 0, label %merge [ i32 0, label %zero i32 1, label %one ]
zero:
  br i1 true, label %tiny, label %dead
dead:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %merge
tiny:
  br i1 %c, label %then, label %chain
then:
  br label %chain
chain:
  br label %last
last:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %merge
one:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %end
merge:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %end
end:
  ret void
}

define void @keep_a_branch_past_a_return_in_a_switch(i32 %x) {
entry:
  br i1 true, label %choose, label %after
choose:
  switch i32 %x, label %after [ i32 0, label %zero i32 1, label %one ]
zero:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %after
one:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %end
after:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %end
end:
  ret void
}

define void @a_branch_past_a_switch_that_only_breaks(i32 %x) {
entry:
  br i1 true, label %choose, label %after
choose:
  switch i32 %x, label %after [ i32 0, label %zero i32 1, label %one ]
zero:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %after
one:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %after
after:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %end
end:
  ret void
}

define void @what_is_outside_a_continue_in_a_switch(i32 %x, i1 %again) {
entry:
  br i1 false, label %dead, label %preheader
dead:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %preheader
preheader:
  br label %header
header:
  switch i32 %x, label %merge [ i32 0, label %zero i32 1, label %one ]
zero:
  br i1 true, label %merge, label %one
one:
  br label %latch
merge:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %latch
latch:
  br i1 %again, label %header, label %end
end:
  ret void
}

; The validator wants a way out of each loop, so one constant branch stays. It does not hold up the other.
define void @one_of_two_constant_branches() {
entry:
  br i1 false, label %dead, label %header
dead:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %header
header:
  call void @dx.op.barrier(i32 80, i32 2)
  br i1 true, label %header, label %end
end:
  ret void
}

; A loop that a `return` in an earlier loop jumps past keeps its header apart from its latch. After a `break` they merge.
define void @a_loop_after_a_return_in_a_loop(i1 %leaves, i1 %again) {
entry:
  br label %first
first:
  br i1 %leaves, label %exit, label %first_latch
exit:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %end
first_latch:
  br i1 %again, label %first, label %between
between:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %merge
merge:
  br label %second
second:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %second_latch
second_latch:
  br i1 %again, label %second, label %end
end:
  ret void
}

define void @a_loop_after_a_break(i1 %leaves, i1 %again) {
entry:
  br label %first
first:
  br i1 %leaves, label %exit, label %first_latch
exit:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %merge
first_latch:
  br i1 %again, label %first, label %between
between:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %merge
merge:
  br label %second
second:
  call void @dx.op.barrier(i32 80, i32 2)
  br label %second_latch
second_latch:
  br i1 %again, label %second, label %end
end:
  ret void
}

; expected:
; define void @the_merge_of_an_if(i1 %inner, i1 %outer) {
; entry:
;   br i1 %outer, label %choose, label %end
;
; choose:
;   br i1 %inner, label %then, label %end
;
; then:
;   call void @dx.op.barrier(i32 80, i32 2)
;   br label %end
;
; end:
;   ret void
; }
; define void @the_merge_of_no_loop(i1 %enters, i1 %breaks, i1 %again) {
; entry:
;   br i1 %enters, label %header, label %end
;
; header:
;   call void @dx.op.barrier(i32 80, i32 2)
;   br i1 %breaks, label %broken, label %latch
;
; broken:
;   call void @dx.op.barrier(i32 80, i32 2)
;   br label %end
;
; latch:
;   br i1 %again, label %other, label %done
;
; done:
;   call void @dx.op.barrier(i32 80, i32 2)
;   br label %end
;
; other:
;   call void @dx.op.barrier(i32 80, i32 2)
;   br label %end
;
; end:
;   ret void
; }
; define void @a_switch_that_only_breaks(i32 %x, i1 %c) {
; entry:
;   switch i32 %x, label %merge [
;     i32 0, label %zero
;     i32 1, label %one
;   ]
;
; zero:
;   call void @dx.op.barrier(i32 80, i32 2)
;   br label %merge
;
; one:
;   call void @dx.op.barrier(i32 80, i32 2)
;   br label %merge
;
; merge:
;   call void @dx.op.barrier(i32 80, i32 2)
;   ret void
; }
; define void @a_return_in_a_switch_that_is_decided(i32 %x, i1 %c) {
; entry:
;   call void @dx.op.barrier(i32 80, i32 2)
;   call void @dx.op.barrier(i32 80, i32 2)
;   ret void
; }
; define void @a_branch_past_a_switch_that_only_breaks(i32 %x) {
; entry:
;   switch i32 %x, label %after [
;     i32 0, label %zero
;     i32 1, label %one
;   ]
;
; zero:
;   call void @dx.op.barrier(i32 80, i32 2)
;   br label %after
;
; one:
;   call void @dx.op.barrier(i32 80, i32 2)
;   br label %after
;
; after:
;   call void @dx.op.barrier(i32 80, i32 2)
;   ret void
; }
; define void @what_is_outside_a_continue_in_a_switch(i32 %x, i1 %again) {
; entry:
;   br label %header
;
; header:
;   switch i32 %x, label %merge [
;     i32 0, label %zero
;     i32 1, label %one
;   ]
;
; zero:
;   br i1 true, label %merge, label %one
;
; one:
;   br label %latch
;
; merge:
;   call void @dx.op.barrier(i32 80, i32 2)
;   br label %latch
;
; latch:
;   br i1 %again, label %header, label %end
;
; end:
;   ret void
; }
; define void @one_of_two_constant_branches() {
; entry:
;   br label %header
;
; header:
;   call void @dx.op.barrier(i32 80, i32 2)
;   br i1 true, label %header, label %end
;
; end:
;   ret void
; }
; define void @a_loop_after_a_return_in_a_loop(i1 %leaves, i1 %again) {
; entry:
;   br label %first
;
; first:
;   br i1 %leaves, label %exit, label %first_latch
;
; exit:
;   call void @dx.op.barrier(i32 80, i32 2)
;   br label %end
;
; first_latch:
;   br i1 %again, label %first, label %between
;
; between:
;   call void @dx.op.barrier(i32 80, i32 2)
;   br label %second
;
; second:
;   call void @dx.op.barrier(i32 80, i32 2)
;   br label %second_latch
;
; second_latch:
;   br i1 %again, label %second, label %end
;
; end:
;   ret void
; }
; define void @a_loop_after_a_break(i1 %leaves, i1 %again) {
; entry:
;   br label %first
;
; first:
;   br i1 %leaves, label %exit, label %first_latch
;
; exit:
;   call void @dx.op.barrier(i32 80, i32 2)
;   br label %merge
;
; first_latch:
;   br i1 %again, label %first, label %between
;
; between:
;   call void @dx.op.barrier(i32 80, i32 2)
;   br label %merge
;
; merge:
;   br label %second
;
; second:
;   call void @dx.op.barrier(i32 80, i32 2)
;   br i1 %again, label %second, label %end
;
; end:
;   ret void
; }
