; A hull shader with its patch-constant function. See pixel.ll for how to read these lines.
;
; breaks OutputControlPoint: %own = call float @dx.op.loadInput.f32(i32 4, => %own = call float @dx.op.loadOutputControlPoint.f32(i32 103, && declare float @dx.op.loadInput.f32(i32, i32, i32, i8, i32) => ; gone
; breaks SignatureIndex: (i32 106, i32 0, i32 1, => (i32 106, i32 0, i32 2,
; breaks UnwrittenOutput: (i32 106, i32 0, i32 0, => (i32 106, i32 1, i32 0, && (i32 106, i32 0, i32 1, => (i32 106, i32 1, i32 0,
; keeps UnwrittenOutput: call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 0, float %own) => ; gone && declare void @dx.op.storeOutput.f32(i32, i32, i32, i8, float) => ; gone
; keeps SignatureIndex: %point = => %past = call float @dx.op.loadPatchConstant.f32(i32 104, i32 0, i32 9, i8 0) | %point = && declare void => declare float @dx.op.loadPatchConstant.f32(i32, i32, i32, i8) | declare void

target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

define void @main() {
  %own = call float @dx.op.loadInput.f32(i32 4, i32 0, i32 0, i8 0, i32 0)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 0, float %own)
  ret void
}

define void @patch() {
  %point = call float @dx.op.loadOutputControlPoint.f32(i32 103, i32 0, i32 0, i8 0, i32 0)
  call void @dx.op.storePatchConstant.f32(i32 106, i32 0, i32 0, i8 0, float %point)
  call void @dx.op.storePatchConstant.f32(i32 106, i32 0, i32 1, i8 0, float %point)
  ret void
}

declare float @dx.op.loadInput.f32(i32, i32, i32, i8, i32)
declare float @dx.op.loadOutputControlPoint.f32(i32, i32, i32, i8, i32)
declare void @dx.op.storeOutput.f32(i32, i32, i32, i8, float)
declare void @dx.op.storePatchConstant.f32(i32, i32, i32, i8, float)

!dx.version = !{!0}
!dx.valver = !{!1}
!dx.shaderModel = !{!2}
!dx.entryPoints = !{!3}

!0 = !{i32 1, i32 0}
!1 = !{i32 1, i32 8}
!2 = !{!"hs", i32 6, i32 0}
!3 = !{void ()* @main, !"main", !4, null, !12}
!4 = !{!5, !5, !8}
!5 = !{!6}
!6 = !{i32 0, !"X", i8 9, i8 0, !7, i8 2, i32 1, i8 1, i32 0, i8 0, null}
!7 = !{i32 0}
!8 = !{!9, !11}
!9 = !{i32 0, !"SV_TessFactor", i8 9, i8 25, !10, i8 0, i32 2, i8 1, i32 0, i8 3, null}
!10 = !{i32 0, i32 1}
!11 = !{i32 1, !"K", i8 9, i8 0, !7, i8 0, i32 1, i8 1, i32 0, i8 0, null}
!12 = !{i32 3, !13}
!13 = !{void ()* @patch, i32 1, i32 1, i32 1, i32 1, i32 2, float 6.400000e+01}
