; A compute shader as an unoptimizing compiler leaves it. It stands for:
;
;   ByteAddressBuffer pixels : register(t0);
;   RWByteAddressBuffer luminance : register(u0);
;
;   [numthreads(64, 1, 1)]
;   void main(uint id : SV_DispatchThreadID, uint lane : SV_GroupThreadID) {
;       float weights[3] = { 0.25, 0.625, 0.125 };
;       uint steps = 0;
;       for (uint i = 0; i < 16; i++) steps += i;       // never used
;       float3 color = asfloat(pixels.Load3(id * 16));
;       float sum = color.r * weights[0] + color.g * weights[1] + color.b * weights[2];
;       if (lane < 64) luminance.Store(id * 4, asuint(sum));      // always true
;   }

target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResRet.i32 = type { i32, i32, i32, i32, i32 }
%struct.ByteAddressBuffer = type { i32 }
%struct.RWByteAddressBuffer = type { i32 }

define void @main() {
entry:
  %weights = alloca [3 x float], align 4
  %steps = alloca i32, align 4
  %i = alloca i32, align 4
  %pixels = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 0, i32 0, i32 0, i1 false)
  %luminance = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
  %id = call i32 @dx.op.threadId.i32(i32 93, i32 0)
  %lane = call i32 @dx.op.threadIdInGroup.i32(i32 95, i32 0)
  %weights.r = getelementptr inbounds [3 x float], [3 x float]* %weights, i32 0, i32 0
  %weights.g = getelementptr inbounds [3 x float], [3 x float]* %weights, i32 0, i32 1
  %weights.b = getelementptr inbounds [3 x float], [3 x float]* %weights, i32 0, i32 2
  store float 2.500000e-01, float* %weights.r, align 4
  store float 6.250000e-01, float* %weights.g, align 4
  store float 1.250000e-01, float* %weights.b, align 4
  store i32 0, i32* %steps, align 4
  store i32 0, i32* %i, align 4
  br label %for.test

for.test:
  %count = load i32, i32* %i, align 4
  %more = icmp ult i32 %count, 16
  br i1 %more, label %for.body, label %for.end

for.body:
  %steps.old = load i32, i32* %steps, align 4
  %steps.new = add i32 %steps.old, %count
  store i32 %steps.new, i32* %steps, align 4
  %next = add i32 %count, 1
  store i32 %next, i32* %i, align 4
  br label %for.test

for.end:
  %source = mul i32 %id, 16
  %color = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %pixels, i32 %source, i32 undef)
  %r.bits = extractvalue %dx.types.ResRet.i32 %color, 0
  %g.bits = extractvalue %dx.types.ResRet.i32 %color, 1
  %b.bits = extractvalue %dx.types.ResRet.i32 %color, 2
  %r = bitcast i32 %r.bits to float
  %g = bitcast i32 %g.bits to float
  %b = bitcast i32 %b.bits to float
  %r.weight = load float, float* %weights.r, align 4
  %g.weight = load float, float* %weights.g, align 4
  %b.weight = load float, float* %weights.b, align 4
  %r.part = fmul fast float %r, %r.weight
  %g.part = fmul fast float %g, %g.weight
  %b.part = fmul fast float %b, %b.weight
  %two.parts = fadd fast float %r.part, %g.part
  %sum = fadd fast float %two.parts, %b.part
  %in.group = icmp ult i32 %lane, 64
  br i1 %in.group, label %if.then, label %if.end

if.then:
  %target = mul i32 %id, 4
  %sum.bits = bitcast float %sum to i32
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %luminance, i32 %target, i32 undef, i32 %sum.bits, i32 undef, i32 undef, i32 undef, i8 1)
  br label %if.end

if.end:
  ret void
}

declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1) #0
declare %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32, %dx.types.Handle, i32, i32) #0
declare i32 @dx.op.threadId.i32(i32, i32) #1
declare i32 @dx.op.threadIdInGroup.i32(i32, i32) #1
declare void @dx.op.bufferStore.i32(i32, %dx.types.Handle, i32, i32, i32, i32, i32, i32, i8) #2

attributes #0 = { nounwind readonly }
attributes #1 = { nounwind readnone }
attributes #2 = { nounwind }

!dx.version = !{!0}
!dx.valver = !{!1}
!dx.shaderModel = !{!2}
!dx.resources = !{!3}
!dx.entryPoints = !{!8}

!0 = !{i32 1, i32 0}
!1 = !{i32 1, i32 6}
!2 = !{!"cs", i32 6, i32 0}
!3 = !{!4, !6, null, null}
!4 = !{!5}
!5 = !{i32 0, %struct.ByteAddressBuffer* undef, !"", i32 0, i32 0, i32 1, i32 11, i32 0, null}
!6 = !{!7}
!7 = !{i32 0, %struct.RWByteAddressBuffer* undef, !"", i32 0, i32 0, i32 1, i32 11, i1 false, i1 false, i1 false, null}
!8 = !{void ()* @main, !"main", null, !3, !9}
!9 = !{i32 0, i64 16, i32 4, !10}
!10 = !{i32 64, i32 1, i32 1}
