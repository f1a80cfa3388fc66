; See pixel.ll for how to read these lines.
;
; breaks GroupsharedPointer: %cell = getelementptr => %cell = select i1 %is_first, i32 addrspace(3)* %own, i32 addrspace(3)* %own | %own2 = getelementptr
; breaks DispatchMesh: label %write, label %dispatch => label %write, label %exit
; breaks DispatchMesh: ret void => call void @dx.op.dispatchMesh.Payload(i32 173, i32 2, i32 1, i32 1, %Payload* %payload) | ret void

target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%Payload = type { i32 }

@shared = addrspace(3) global [4 x i32] undef, align 4

define void @main() {
start:
  %payload = alloca %Payload
  %id = call i32 @dx.op.flattenedThreadIdInGroup.i32(i32 96)
  %is_first = icmp eq i32 %id, 0
  %own = getelementptr [4 x i32], [4 x i32] addrspace(3)* @shared, i32 0, i32 %id
  br i1 %is_first, label %write, label %dispatch

write:
  %cell = getelementptr [4 x i32], [4 x i32] addrspace(3)* @shared, i32 0, i32 %id
  store i32 1, i32 addrspace(3)* %cell
  br label %dispatch

dispatch:
  call void @dx.op.dispatchMesh.Payload(i32 173, i32 1, i32 1, i32 1, %Payload* %payload)
  br label %exit

exit:
  ret void
}

declare i32 @dx.op.flattenedThreadIdInGroup.i32(i32)
declare void @dx.op.dispatchMesh.Payload(i32, i32, i32, i32, %Payload*)

!dx.version = !{!0}
!dx.valver = !{!1}
!dx.shaderModel = !{!2}
!dx.entryPoints = !{!3}

!0 = !{i32 1, i32 5}
!1 = !{i32 1, i32 8}
!2 = !{!"as", i32 6, i32 5}
!3 = !{void ()* @main, !"main", null, null, !4}
!4 = !{i32 10, !5}
!5 = !{!6, i32 4}
!6 = !{i32 4, i32 1, i32 1}
