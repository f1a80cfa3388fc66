; See pixel.ll for how to read these lines.
;
; breaks VertexIndex: i8 0, i32 2) => i8 0, i32 3)
; breaks VertexIndex: i8 0, i32 2) => i8 0, i32 -1)
; breaks OutsideEntry: define void @main() { => define void @main() { | call void @read() | ret void | } | define internal void @read() {
; breaks OutsideEntry: ret void => call void @cut() | ret void | } | declare void @dx.op.cutStream(i32, i8) | define internal void @cut() { | call void @dx.op.cutStream(i32 98, i8 0) | ret void

target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

define void @main() {
  %last = call float @dx.op.loadInput.f32(i32 4, i32 0, i32 0, i8 0, i32 2)
  ret void
}

declare float @dx.op.loadInput.f32(i32, i32, i32, i8, i32)

!dx.version = !{!0}
!dx.valver = !{!1}
!dx.shaderModel = !{!2}
!dx.entryPoints = !{!3}

!0 = !{i32 1, i32 0}
!1 = !{i32 1, i32 8}
!2 = !{!"gs", i32 6, i32 0}
!3 = !{void ()* @main, !"main", !4, null, !8}
!4 = !{!5, null, null}
!5 = !{!6}
!6 = !{i32 0, !"X", i8 9, i8 0, !7, i8 2, i32 1, i8 1, i32 0, i8 0, null}
!7 = !{i32 0}
!8 = !{i32 1, !9}
!9 = !{i32 3, i32 1, i32 1, i32 1, i32 1}
