; A library with an array of constant buffers. See pixel.ll for how to read these lines.
;
; breaks ConstantBufferRow: %handle, i32 3) => %handle, i32 4)
; keeps ConstantBufferRow: %handle, i32 3) => %handle, i32 %n)
; breaks OutOfBounds: @buffers, i32 0, i32 %n => @buffers, i32 0, i32 2
; breaks ResourceUse: %handle = => %either = select i1 true, %Rows %buffer, %Rows %buffer | %handle =
; breaks ResourceUse: %buffer = => %either = select i1 true, %Rows* %address, %Rows* %address | %buffer =
; breaks Handle: (i32 160, %Rows %buffer) => (i32 160, %Rows zeroinitializer)
; breaks UnusedGlobal: @buffers = => @dx.ishelper = global i32 0 | @buffers =
; keeps UnusedGlobal: @buffers = => @dx.ishelper = global i32 0 | @buffers = && %row = => %helps = load i32, i32* @dx.ishelper | %row =
; breaks ExternalGlobal: @buffers = => @other = global i32 0 | @buffers = && %row = => %helps = load i32, i32* @other | %row =

target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.CBufRet.i32 = type { i32, i32, i32, i32 }
%Rows = type { [4 x <4 x i32>] }

@buffers = external constant [2 x %Rows]

define i32 @read(i32 %n) {
  %address = getelementptr [2 x %Rows], [2 x %Rows]* @buffers, i32 0, i32 %n
  %buffer = load %Rows, %Rows* %address
  %handle = call %dx.types.Handle @dx.op.createHandleForLib.Rows(i32 160, %Rows %buffer)
  %row = call %dx.types.CBufRet.i32 @dx.op.cbufferLoadLegacy.i32(i32 59, %dx.types.Handle %handle, i32 3)
  %word = extractvalue %dx.types.CBufRet.i32 %row, 0
  ret i32 %word
}

declare %dx.types.Handle @dx.op.createHandleForLib.Rows(i32, %Rows)
declare %dx.types.CBufRet.i32 @dx.op.cbufferLoadLegacy.i32(i32, %dx.types.Handle, i32)

!dx.version = !{!0}
!dx.valver = !{!1}
!dx.shaderModel = !{!2}
!dx.resources = !{!3}
!dx.entryPoints = !{!6}

!0 = !{i32 1, i32 3}
!1 = !{i32 1, i32 8}
!2 = !{!"lib", i32 6, i32 3}
!3 = !{null, null, !4, null}
!4 = !{!5}
!5 = !{i32 0, [2 x %Rows]* @buffers, !"buffers", i32 0, i32 0, i32 2, i32 64, null}
!6 = !{null, !"", null, !3, null}
