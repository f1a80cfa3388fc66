; passes: default

; Intel's marker has elements of 864 bytes.
define void @keep_the_operand_of_intel(float %x) {
  %box = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 7, i1 false)
  %bits = bitcast float %x to i32
  call void @dx.op.rawBufferStore.i32(i32 140, %dx.types.Handle %box, i32 0, i32 76, i32 %bits, i32 undef, i32 undef, i32 undef, i8 1, i32 4)
  ret void
}

%Box = type { i32 }

!dx.resources = !{!0}
!0 = !{null, !1, null, null}
!1 = !{!2}
!2 = !{i32 0, %Box* undef, !"", i32 0, i32 7, i32 1, i32 12, i1 false, i1 false, i1 false, !3}
!3 = !{i32 1, i32 864}
