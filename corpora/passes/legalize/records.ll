; passes: default

%dx.types.NodeRecordHandle = type { i8* }
%dx.types.NodeRecordInfo = type { i32, i32 }

; Once the first branch is folded, the first completion dominates the second.
define void @completed_before_a_use(%dx.types.NodeRecordHandle %raw, i32 %n, i1 %never) {
  %record = call %dx.types.NodeRecordHandle @dx.op.annotateNodeRecordHandle(i32 251, %dx.types.NodeRecordHandle %raw, %dx.types.NodeRecordInfo { i32 38, i32 4 })
  %low = and i32 %n, 3
  %always = icmp ult i32 %low, 7
  br i1 %always, label %first, label %join
first:
  call void @dx.op.outputComplete(i32 241, %dx.types.NodeRecordHandle %record)
  br label %join
join:
  br i1 %never, label %second, label %end
second:
  call void @dx.op.outputComplete(i32 241, %dx.types.NodeRecordHandle %record)
  br label %end
end:
  ret void
}

define void @completed_last(%dx.types.NodeRecordHandle %raw) {
  %record = call %dx.types.NodeRecordHandle @dx.op.annotateNodeRecordHandle(i32 251, %dx.types.NodeRecordHandle %raw, %dx.types.NodeRecordInfo { i32 38, i32 4 })
  call void @dx.op.barrierByNodeRecordHandle(i32 246, %dx.types.NodeRecordHandle %record, i32 2)
  %again = call %dx.types.NodeRecordHandle @dx.op.annotateNodeRecordHandle(i32 251, %dx.types.NodeRecordHandle %raw, %dx.types.NodeRecordInfo { i32 38, i32 4 })
  call void @dx.op.outputComplete(i32 241, %dx.types.NodeRecordHandle %again)
  ret void
}

declare %dx.types.NodeRecordHandle @dx.op.annotateNodeRecordHandle(i32, %dx.types.NodeRecordHandle, %dx.types.NodeRecordInfo)
declare void @dx.op.outputComplete(i32, %dx.types.NodeRecordHandle)
declare void @dx.op.barrierByNodeRecordHandle(i32, %dx.types.NodeRecordHandle, i32)

; expected:
; define void @completed_before_a_use(%dx.types.NodeRecordHandle %raw, i32 %n, i1 %never) {
;   %record = call %dx.types.NodeRecordHandle @dx.op.annotateNodeRecordHandle(i32 251, %dx.types.NodeRecordHandle %raw, %dx.types.NodeRecordInfo { i32 38, i32 4 })
;   %1 = call %dx.types.NodeRecordHandle @dx.op.annotateNodeRecordHandle(i32 251, %dx.types.NodeRecordHandle %raw, %dx.types.NodeRecordInfo { i32 38, i32 4 })
;   call void @dx.op.outputComplete(i32 241, %dx.types.NodeRecordHandle %1)
;   br i1 %never, label %second, label %end
;
; second:
;   call void @dx.op.outputComplete(i32 241, %dx.types.NodeRecordHandle %record)
;   br label %end
;
; end:
;   ret void
; }
; define void @completed_last(%dx.types.NodeRecordHandle %raw) {
;   %record = call %dx.types.NodeRecordHandle @dx.op.annotateNodeRecordHandle(i32 251, %dx.types.NodeRecordHandle %raw, %dx.types.NodeRecordInfo { i32 38, i32 4 })
;   call void @dx.op.barrierByNodeRecordHandle(i32 246, %dx.types.NodeRecordHandle %record, i32 2)
;   call void @dx.op.outputComplete(i32 241, %dx.types.NodeRecordHandle %record)
;   ret void
; }
