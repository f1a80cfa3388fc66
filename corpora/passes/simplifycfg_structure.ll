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
