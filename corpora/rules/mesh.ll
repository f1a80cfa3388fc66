; See pixel.ll for how to read these lines.
;
; breaks MeshCounts: label %count, label %exit => label %count, label %write
; breaks MeshCounts: ret void => call void @dx.op.setMeshOutputCounts(i32 168, i32 0, i32 0) | ret void
; breaks MeshPayload: %is_first = => %one = call %Payload* @dx.op.getMeshPayload.Payload(i32 170) | %two = call %Payload* @dx.op.getMeshPayload.Payload(i32 170) | %is_first = && define void => %Payload = type { i32 } | declare %Payload* @dx.op.getMeshPayload.Payload(i32) | define void && i32 2, i32 0} => i32 2, i32 4}
; keeps MeshPayload: %is_first = => %one = call %Payload* @dx.op.getMeshPayload.Payload(i32 170) | %is_first = && define void => %Payload = type { i32 } | declare %Payload* @dx.op.getMeshPayload.Payload(i32) | define void && i32 2, i32 0} => i32 2, i32 4}

target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

define void @main() {
start:
  %group = call i32 @dx.op.groupId.i32(i32 94, i32 0)
  %is_first = icmp eq i32 %group, 0
  br i1 %is_first, label %count, label %exit

count:
  call void @dx.op.setMeshOutputCounts(i32 168, i32 3, i32 1)
  br label %write

write:
  call void @dx.op.emitIndices(i32 169, i32 0, i32 0, i32 1, i32 2)
  br label %exit

exit:
  ret void
}

declare i32 @dx.op.groupId.i32(i32, i32)
declare void @dx.op.setMeshOutputCounts(i32, i32, i32)
declare void @dx.op.emitIndices(i32, i32, i32, i32, i32)

!dx.version = !{!0}
!dx.valver = !{!1}
!dx.shaderModel = !{!2}
!dx.entryPoints = !{!3}

!0 = !{i32 1, i32 5}
!1 = !{i32 1, i32 8}
!2 = !{!"ms", i32 6, i32 5}
!3 = !{void ()* @main, !"main", null, null, !4}
!4 = !{i32 9, !5}
!5 = !{!6, i32 3, i32 1, i32 2, i32 0}
!6 = !{i32 1, i32 1, i32 1}
