; passes: correlated-propagation

define void @main() {
  %i = call i32 @dx.op.threadIdInGroup.i32(i32 95, i32 0)
  %a = icmp ult i32 %i, 8
  %b = icmp ult i32 %i, 7
  %r = select i1 %a, i1 %b, i1 false
  %e = zext i1 %r to i32
  %u.bound = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
  %u = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %u.bound, %dx.types.ResourceProperties { i32 4107, i32 0 })
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %u, i32 %i, i32 undef, i32 %e, i32 undef, i32 undef, i32 undef, i8 1)
  ret void
}

!dx.shaderModel = !{!0}
!dx.entryPoints = !{!1}
!0 = !{!"cs", i32 6, i32 6}
!1 = !{void ()* @main, !"main", null, null, !2}
!2 = !{i32 4, !3}
!3 = !{i32 8, i32 1, i32 1}

; expected:
; define void @main() {
;   %i = call i32 @dx.op.threadIdInGroup.i32(i32 95, i32 0)
;   %b = icmp ult i32 %i, 7
;   %e = zext i1 %b to i32
;   %u.bound = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
;   %u = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %u.bound, %dx.types.ResourceProperties { i32 4107, i32 0 })
;   call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %u, i32 %i, i32 undef, i32 %e, i32 undef, i32 undef, i32 undef, i8 1)
;   ret void
; }
