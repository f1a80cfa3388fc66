; See pixel.ll for how to read these lines.
;
; breaks RootOffset: %hit, i32 8) => %hit, i32 6)
; breaks UndefOperand: %hit, i32 8) => undef, i32 8)
; breaks UndefOperand: i32 undef, i32 %word) => i32 undef, i32 3)
; keeps UndefOperand: i32 undef, i32 %word) => i32 undef, i32 0)

target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.HitObject = type { i8* }

define void @generate() {
  %hit = call %dx.types.HitObject @dx.op.hitObject_MakeNop(i32 266)
  %word = call i32 @dx.op.hitObject_LoadLocalRootTableConstant(i32 288, %dx.types.HitObject %hit, i32 8)
  call void @dx.op.maybeReorderThread(i32 268, %dx.types.HitObject %hit, i32 undef, i32 %word)
  ret void
}

declare %dx.types.HitObject @dx.op.hitObject_MakeNop(i32)
declare void @dx.op.maybeReorderThread(i32, %dx.types.HitObject, i32, i32)
declare i32 @dx.op.hitObject_LoadLocalRootTableConstant(i32, %dx.types.HitObject, i32)

!dx.version = !{!0}
!dx.valver = !{!0}
!dx.shaderModel = !{!1}
!dx.entryPoints = !{!2, !3}

!0 = !{i32 1, i32 9}
!1 = !{!"lib", i32 6, i32 9}
!2 = !{null, !"", null, null, null}
!3 = !{void ()* @generate, !"generate", null, null, !4}
!4 = !{i32 8, i32 7}
