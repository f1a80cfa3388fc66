; A shader that the validator accepts. Each "breaks" line edits it so that it breaks one rule, and each "keeps" line
; is a near miss that is still valid.
; "old => new" replaces text, " && " joins edits, and " | " in the new text starts a line.
;
; breaks NamedMetadata: !dx.valver = => !marker = !{!0} | !dx.valver =
; breaks UnusedGlobal: @table = => @spare = internal global i32 0 | @table =
; breaks UnusedGlobal: %log = call float @dx.op.unary.f32(i32 23, float %x) => %log = fadd float %x, %x
; breaks Instruction: %third = => fence seq_cst | %third =
; breaks Instruction: ret void => unreachable
; breaks Instruction: %third = => %lane = extractelement <2 x i32> <i32 1, i32 2>, i32 %n | %third =
; breaks ExternalCall: %third = => call void @other() | %third = && attributes #0 => declare void @other() | attributes #0
; breaks Attachment: udiv i32 %n, 3 => udiv i32 %n, 3, !note !0
; breaks Hint: udiv i32 %n, 3 => udiv i32 %n, 3, !dx.controlflow.hints !20
; breaks Hint: !"dx.controlflow.hints", i32 1} => !"dx.controlflow.hints", i32 5}
; breaks IntegerWidth: %third = => %byte = trunc i32 %n to i8 | %third =
; breaks IntegerWidth: %x = => %odd = alloca i24 | %x =
; breaks IntegerWidth: %third = => %wide = zext i8 3 to i32 | %third =
; breaks MemoryType: %x = => %grid = alloca [2 x [2 x float]] | %x =
; breaks UndefOperand: udiv i32 %n, 3 => udiv i32 undef, 3
; breaks UndefOperand: br i1 %mapped, => br i1 undef,
; breaks DivisionByZero: udiv i32 %n, 3 => udiv i32 %n, 0
; breaks OutOfBounds: @table, i32 0, i32 3 => @table, i32 0, i32 4
; breaks OutOfBounds: %entry = => %past = getelementptr float, float* %at, i32 1 | %entry =
; breaks PointerCast: %entry = => %first = bitcast [4 x float]* @table to i32* | %entry =
; breaks Irreducible: br i1 %mapped, label %head, label %exit => br i1 %mapped, label %head, label %latch && %next = add i32 %i, 1 => %next = add i32 %n, 1
; breaks EndlessLoop: br i1 %more, label %head, label %exit => br label %head
; breaks Declaration: @dx.op.unary.f32(i32 23, => @dx.op.unary.f32(i32 35,
; breaks Overload: %third = => %sine = call i32 @dx.op.unary.i32(i32 13, i32 %n) | %third = && attributes #0 => declare i32 @dx.op.unary.i32(i32, i32) | attributes #0
; breaks Profile: %third = => %id = call i32 @dx.op.threadId.i32(i32 93, i32 0) | %third = && attributes #0 => declare i32 @dx.op.threadId.i32(i32, i32) | attributes #0
; breaks Immediate: (i32 5, i32 0, i32 0, i8 0, => (i32 5, i32 %n, i32 0, i8 0,
; breaks Handle: %row = => %same = select i1 true, %dx.types.Handle %constants, %dx.types.Handle %constants | %row = && %constants, i32 1) => %same, i32 1)
; breaks HandleIndex: (i32 57, i8 0, i32 0, i32 0, => (i32 57, i8 0, i32 0, i32 1,
; breaks HandleIndex: (i32 57, i8 0, i32 0, => (i32 57, i8 0, i32 1,
; breaks ConstantBufferRow: %constants, i32 1) => %constants, i32 2)
; breaks Coordinates: float %x, float %log, float undef, => float %x, float undef, float undef,
; breaks Coordinates: float %x, float %log, float undef, => float %x, float %log, float %x,
; breaks Coordinates: %buffer, i32 %third, i32 undef, => %buffer, i32 %third, i32 0,
; breaks TexelOffset: i32 7, i32 -8, => i32 8, i32 -8,
; breaks TexelOffset: i32 7, i32 -8, => i32 7, i32 %n,
; breaks StoreMask: i32 %n, i32 %n, i32 undef, i32 undef, i8 3 => i32 %n, i32 undef, i32 undef, i32 undef, i8 3
; breaks StoreMask: i32 %n, i32 %n, i32 undef, i32 undef, i8 3 => i32 %n, i32 %n, i32 0, i32 undef, i8 3
; breaks Bias: float -1.600000e+01 => float 1.600000e+01
; breaks Infinity: (i32 23, float %x) => (i32 23, float 0x7FF0000000000000)
; breaks Status: (i32 71, i32 %status) => (i32 71, i32 %n)
; breaks SignatureIndex: (i32 4, i32 0, i32 0, => (i32 4, i32 0, i32 1,
; breaks SignatureIndex: (i32 4, i32 0, => (i32 4, i32 1,
; breaks UnwrittenOutput: (i32 5, i32 1, => (i32 5, i32 0,
; keeps UnusedGlobal: @table = => @spare = private global i32 0 | @table =
; breaks UnusedGlobal: @table = => @spare = internal global i32 0 | @table = && !dx.valver = => !llvm.module.flags = !{!23} | !dx.valver = && !22 = => !23 = !{i32 1, !"spare", i32* @spare} | !22 =
; breaks ExternalGlobal: @table = internal => @table = private
; breaks MemoryType: @table = => @grid = internal global [2 x [2 x i32]] zeroinitializer | @table = && %third = => %cell = load i32, i32* getelementptr ([2 x [2 x i32]], [2 x [2 x i32]]* @grid, i32 0, i32 1, i32 1) | %third =
; breaks MemoryType: %x = => %rows = alloca [2 x %dx.types.CBufRet.i32] | %x =
; breaks MemoryType: %x = => %wrapped = alloca %Constants | %x =
; keeps MemoryType: %x = => %wrapped = alloca %Grid | %x = && %Texture = => %Grid = type { [2 x [2 x float]] } | %Texture =
; breaks ExtractValue: %third = => %one = extractvalue [2 x i32] [i32 1, i32 2], 1 | %third =
; keeps ExtractValue: extractvalue %dx.types.CBufRet.i32 %row, => extractvalue %dx.types.CBufRet.i32 { i32 1, i32 2, i32 3, i32 4 },
; keeps UndefOperand: %third = => call void @own(i32 undef) | %third = && attributes #0 => define internal void @own(i32 %a) { | ret void | } | attributes #0
; keeps UndefOperand: phi i32 [ 0, => phi i32 [ undef,
; keeps DivisionByZero: udiv i32 %n, 3 => urem i32 %n, 0
; breaks PointerCast: %entry = => %far = addrspacecast float* %at to float addrspace(1)* | %entry =
; breaks AtomicPointer: %x = => %own = alloca i32 | %old = atomicrmw add i32* %own, i32 1 seq_cst | %x =
; breaks Attachment: @table, i32 0, i32 3 => @table, i32 0, i32 3, !dx.nonuniform !23 && !22 = => !23 = !{i32 1} | !22 =
; breaks Attachment: br i1 %more, label %head, label %exit => br i1 %more, label %head, label %exit, !llvm.loop !23 && !22 = => !23 = distinct !{!24} | !24 = distinct !{!24} | !22 =
; keeps Attachment: br i1 %more, label %head, label %exit => br i1 %more, label %head, label %exit, !llvm.loop !23 && !22 = => !23 = distinct !{!23} | !22 =
; breaks Hint: !"dx.controlflow.hints", i32 1} => !"dx.controlflow.hints", i32 1, i32 2}
; breaks Precise: %third = => %narrow = fptrunc float %x to half | %sum = fadd half %narrow, %narrow, !dx.precise !23 | %third = && i64 4112} => i64 4144} | !23 = !{i32 1}
; keeps Precise: %third = => %narrow = fptrunc float %x to half | %sum = fadd half %narrow, %narrow | %third = && i64 4112} => i64 4144} | !23 = !{i32 1}
; breaks HandleIndex: %third = => %again = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 0, i32 0, i32 %n, i1 false) | %third =
; breaks ResourceKind: (i32 69, %dx.types.Handle %buffer, => (i32 69, %dx.types.Handle %texture,
; breaks ResourceKind: (i32 61, %dx.types.Handle %texture, => (i32 61, %dx.types.Handle %buffer,
; breaks StoreMask: i32 %n, i32 %n, i32 undef, i32 undef, i8 3 => i32 undef, i32 %n, i32 undef, i32 undef, i8 2
; breaks Coordinates: (i32 4, i32 0, i32 0, i8 0, i32 undef) => (i32 4, i32 0, i32 0, i8 0, i32 0)
; breaks Coordinates: %red = => %four = call %dx.types.ResRet.f32 @dx.op.textureGather.f32(i32 73, %dx.types.Handle %texture, %dx.types.Handle %sampler, float %x, float %x, float undef, float undef, i32 %n, i32 undef, i32 0) | %red = && attributes #0 => declare %dx.types.ResRet.f32 @dx.op.textureGather.f32(i32, %dx.types.Handle, %dx.types.Handle, float, float, float, float, i32, i32, i32) | attributes #0
; keeps Coordinates: %red = => %four = call %dx.types.ResRet.f32 @dx.op.textureGather.f32(i32 73, %dx.types.Handle %texture, %dx.types.Handle %sampler, float %x, float %x, float undef, float undef, i32 %n, i32 20, i32 0) | %red = && attributes #0 => declare %dx.types.ResRet.f32 @dx.op.textureGather.f32(i32, %dx.types.Handle, %dx.types.Handle, float, float, float, float, i32, i32, i32) | attributes #0
; breaks Coordinates: %red = => %level = call float @dx.op.calculateLOD.f32(i32 81, %dx.types.Handle %texture, %dx.types.Handle %sampler, float %x, float %x, float %x, i1 true) | %red = && attributes #0 => declare float @dx.op.calculateLOD.f32(i32, %dx.types.Handle, %dx.types.Handle, float, float, float, i1) | attributes #0
; keeps Coordinates: %red = => %level = call float @dx.op.calculateLOD.f32(i32 81, %dx.types.Handle %texture, %dx.types.Handle %sampler, float %x, float %x, float undef, i1 true) | %red = && attributes #0 => declare float @dx.op.calculateLOD.f32(i32, %dx.types.Handle, %dx.types.Handle, float, float, float, i1) | attributes #0
; breaks Coordinates: %third = => %size = call %dx.types.Dimensions @dx.op.getDimensions(i32 72, %dx.types.Handle %buffer, i32 0) | %width = extractvalue %dx.types.Dimensions %size, 0 | %third = && %Texture = => %dx.types.Dimensions = type { i32, i32, i32, i32 } | %Texture = && attributes #0 => declare %dx.types.Dimensions @dx.op.getDimensions(i32, %dx.types.Handle, i32) | attributes #0
; breaks Dimensions: %third = => %size = call %dx.types.Dimensions @dx.op.getDimensions(i32 72, %dx.types.Handle %texture, i32 0) | %depth = extractvalue %dx.types.Dimensions %size, 2 | %third = && %Texture = => %dx.types.Dimensions = type { i32, i32, i32, i32 } | %Texture = && attributes #0 => declare %dx.types.Dimensions @dx.op.getDimensions(i32, %dx.types.Handle, i32) | attributes #0
; breaks Dimensions: %third = => %size = call %dx.types.Dimensions @dx.op.getDimensions(i32 72, %dx.types.Handle %texture, i32 0) | %same = select i1 true, %dx.types.Dimensions %size, %dx.types.Dimensions %size | %third = && %Texture = => %dx.types.Dimensions = type { i32, i32, i32, i32 } | %Texture = && attributes #0 => declare %dx.types.Dimensions @dx.op.getDimensions(i32, %dx.types.Handle, i32) | attributes #0
; keeps Dimensions: %third = => %size = call %dx.types.Dimensions @dx.op.getDimensions(i32 72, %dx.types.Handle %texture, i32 0) | %levels = extractvalue %dx.types.Dimensions %size, 3 | %third = && %Texture = => %dx.types.Dimensions = type { i32, i32, i32, i32 } | %Texture = && attributes #0 => declare %dx.types.Dimensions @dx.op.getDimensions(i32, %dx.types.Handle, i32) | attributes #0

target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.CBufRet.i32 = type { i32, i32, i32, i32 }
%dx.types.ResRet.f32 = type { float, float, float, float, i32 }
%Texture = type { <4 x float> }
%Buffer = type { i32 }
%Constants = type { <4 x i32>, <4 x i32> }
%Sampler = type { i32 }

@table = internal constant [4 x float] [float 1.000000e+00, float 2.000000e+00, float 3.000000e+00, float 4.000000e+00]

define void @main() {
start:
  %x = call float @dx.op.loadInput.f32(i32 4, i32 0, i32 0, i8 0, i32 undef)
  %texture = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 0, i32 0, i32 0, i1 false)
  %buffer = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 1, i1 false)
  %constants = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 2, i32 0, i32 0, i1 false)
  %sampler = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 3, i32 0, i32 0, i1 false)
  %row = call %dx.types.CBufRet.i32 @dx.op.cbufferLoadLegacy.i32(i32 59, %dx.types.Handle %constants, i32 1)
  %n = extractvalue %dx.types.CBufRet.i32 %row, 0
  %third = udiv i32 %n, 3
  %at = getelementptr [4 x float], [4 x float]* @table, i32 0, i32 3
  %entry = load float, float* %at
  %log = call float @dx.op.unary.f32(i32 23, float %x)
  %texel = call %dx.types.ResRet.f32 @dx.op.sampleBias.f32(i32 61, %dx.types.Handle %texture, %dx.types.Handle %sampler, float %x, float %log, float undef, float undef, i32 7, i32 -8, i32 undef, float -1.600000e+01, float undef)
  %red = extractvalue %dx.types.ResRet.f32 %texel, 0
  %status = extractvalue %dx.types.ResRet.f32 %texel, 4
  %mapped = call i1 @dx.op.checkAccessFullyMapped.i32(i32 71, i32 %status)
  br i1 %mapped, label %head, label %exit, !dx.controlflow.hints !20

head:
  %i = phi i32 [ 0, %start ], [ %next, %latch ]
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %buffer, i32 %third, i32 undef, i32 %n, i32 %n, i32 undef, i32 undef, i8 3)
  br label %latch

latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %head, label %exit

exit:
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 0, float %red)
  call void @dx.op.storeOutput.f32(i32 5, i32 1, i32 0, i8 0, float %entry)
  ret void
}

declare float @dx.op.loadInput.f32(i32, i32, i32, i8, i32) #0
declare void @dx.op.storeOutput.f32(i32, i32, i32, i8, float) #0
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1) #0
declare %dx.types.CBufRet.i32 @dx.op.cbufferLoadLegacy.i32(i32, %dx.types.Handle, i32) #0
declare float @dx.op.unary.f32(i32, float) #0
declare %dx.types.ResRet.f32 @dx.op.sampleBias.f32(i32, %dx.types.Handle, %dx.types.Handle, float, float, float, float, i32, i32, i32, float, float) #0
declare i1 @dx.op.checkAccessFullyMapped.i32(i32, i32) #0
declare void @dx.op.bufferStore.i32(i32, %dx.types.Handle, i32, i32, i32, i32, i32, i32, i8) #0

attributes #0 = { nounwind }

!dx.version = !{!0}
!dx.valver = !{!1}
!dx.shaderModel = !{!2}
!dx.resources = !{!3}
!dx.entryPoints = !{!12}

!0 = !{i32 1, i32 0}
!1 = !{i32 1, i32 8}
!2 = !{!"ps", i32 6, i32 0}
!3 = !{!4, !6, !8, !10}
!4 = !{!5}
!5 = !{i32 0, %Texture* undef, !"", i32 0, i32 0, i32 1, i32 2, i32 0, !21}
!6 = !{!7}
!7 = !{i32 0, %Buffer* undef, !"", i32 0, i32 1, i32 1, i32 11, i1 false, i1 false, i1 false, null}
!8 = !{!9}
!9 = !{i32 0, %Constants* undef, !"", i32 0, i32 0, i32 1, i32 32, null}
!10 = !{!11}
!11 = !{i32 0, %Sampler* undef, !"", i32 0, i32 0, i32 1, i32 0, null}
!12 = !{void ()* @main, !"main", !13, !3, !22}
!13 = !{!14, !16, null}
!14 = !{!15}
!15 = !{i32 0, !"X", i8 9, i8 0, !19, i8 2, i32 1, i8 1, i32 0, i8 0, null}
!16 = !{!17, !18}
!17 = !{i32 0, !"SV_Target", i8 9, i8 16, !19, i8 0, i32 1, i8 1, i32 0, i8 0, null}
!18 = !{i32 1, !"SV_Depth", i8 9, i8 17, !19, i8 0, i32 1, i8 1, i32 -1, i8 -1, null}
!19 = !{i32 0}
!20 = distinct !{!20, !"dx.controlflow.hints", i32 1}
!21 = !{i32 0, i32 9}
!22 = !{i32 0, i64 4112}
