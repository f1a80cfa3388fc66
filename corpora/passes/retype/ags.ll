; passes: default

; The marker of AGS has a register space of its own.
define void @keep_stores_beside_ags(float %x) {
  %box = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 7, i1 false)
  %bits = bitcast float %x to i32
  call void @dx.op.rawBufferStore.i32(i32 140, %dx.types.Handle %box, i32 0, i32 undef, i32 %bits, i32 undef, i32 undef, i32 undef, i8 1, i32 4)
  ret void
}

%Box = type { i32 }

!dx.resources = !{!0}
!0 = !{null, !1, null, null}
!1 = !{!2}
!2 = !{i32 0, %Box* undef, !"", i32 2147420894, i32 7, i32 1, i32 11, i1 false, i1 false, i1 false, !3}
!3 = !{}
