; A node that completes its record on either of two paths. See pixel.ll for how to read these lines.
;
; breaks CompletedRecord: br label %end => br label %second && label %first, label %second => label %first, label %end
; keeps CompletedRecord: br label %end => br label %second
; breaks CompletedRecord: br label %end => %late = call %Record addrspace(6)* @dx.op.getNodeRecordPtr.Record(i32 239, %dx.types.NodeRecordHandle %record, i32 0) | br label %end
; breaks UndefOperand: (i32 241, %dx.types.NodeRecordHandle %record) => (i32 241, %dx.types.NodeRecordHandle zeroinitializer)
; keeps AtomicPointer: %is_zero = => %old = atomicrmw add i32 addrspace(6)* %field, i32 1 seq_cst | %is_zero =

target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.NodeHandle = type { i8* }
%dx.types.NodeInfo = type { i32, i32 }
%dx.types.NodeRecordHandle = type { i8* }
%dx.types.NodeRecordInfo = type { i32, i32 }
%Record = type { i32 }

define void @main() {
start:
  %bare_output = call %dx.types.NodeHandle @dx.op.createNodeOutputHandle(i32 247, i32 0)
  %output = call %dx.types.NodeHandle @dx.op.annotateNodeHandle(i32 249, %dx.types.NodeHandle %bare_output, %dx.types.NodeInfo { i32 6, i32 4 })
  %bare_record = call %dx.types.NodeRecordHandle @dx.op.allocateNodeOutputRecords(i32 238, %dx.types.NodeHandle %output, i32 1, i1 true)
  %record = call %dx.types.NodeRecordHandle @dx.op.annotateNodeRecordHandle(i32 251, %dx.types.NodeRecordHandle %bare_record, %dx.types.NodeRecordInfo { i32 38, i32 4 })
  %address = call %Record addrspace(6)* @dx.op.getNodeRecordPtr.Record(i32 239, %dx.types.NodeRecordHandle %record, i32 0)
  %field = getelementptr %Record, %Record addrspace(6)* %address, i32 0, i32 0
  %n = load i32, i32 addrspace(6)* %field, align 4
  %is_zero = icmp eq i32 %n, 0
  br i1 %is_zero, label %first, label %second

first:
  call void @dx.op.outputComplete(i32 241, %dx.types.NodeRecordHandle %record)
  br label %end

second:
  call void @dx.op.outputComplete(i32 241, %dx.types.NodeRecordHandle %record)
  br label %end

end:
  ret void
}

declare %dx.types.NodeHandle @dx.op.createNodeOutputHandle(i32, i32)
declare %dx.types.NodeHandle @dx.op.annotateNodeHandle(i32, %dx.types.NodeHandle, %dx.types.NodeInfo)
declare %dx.types.NodeRecordHandle @dx.op.allocateNodeOutputRecords(i32, %dx.types.NodeHandle, i32, i1)
declare %dx.types.NodeRecordHandle @dx.op.annotateNodeRecordHandle(i32, %dx.types.NodeRecordHandle, %dx.types.NodeRecordInfo)
declare %Record addrspace(6)* @dx.op.getNodeRecordPtr.Record(i32, %dx.types.NodeRecordHandle, i32)
declare void @dx.op.outputComplete(i32, %dx.types.NodeRecordHandle)

!dx.version = !{!0}
!dx.valver = !{!0}
!dx.shaderModel = !{!1}
!dx.entryPoints = !{!2, !3}

!0 = !{i32 1, i32 8}
!1 = !{!"lib", i32 6, i32 8}
!2 = !{null, !"", null, null, null}
!3 = !{void ()* @main, !"main", null, null, !4}
!4 = !{i32 8, i32 15, i32 13, i32 3, i32 15, !5, i32 16, i32 -1, i32 21, !6, i32 4, !10, i32 5, !11}
!5 = !{!"main", i32 0}
!6 = !{!7}
!7 = !{i32 1, i32 6, i32 2, !8, i32 3, i32 1, i32 0, !9}
!8 = !{i32 0, i32 4, i32 2, i32 4}
!9 = !{!"next", i32 0}
!10 = !{i32 1, i32 1, i32 1}
!11 = !{i32 0}
