; passes: dxil-cleanup

@local = internal global [4 x float] undef
@filled = internal global [2 x float] [float 1.0, float 2.0]
@passed = internal global [4 x float] undef

define float @becomes_a_slot(i32 %x, float %f) {
  store float %f, float* getelementptr ([4 x float], [4 x float]* @local, i32 0, i32 1)
  %p = getelementptr [4 x float], [4 x float]* @local, i32 0, i32 %x
  %r = load float, float* %p
  ret float %r
}

define float @keep_initializer(i32 %x, float %f) {
  store float %f, float* getelementptr ([2 x float], [2 x float]* @filled, i32 0, i32 1)
  %p = getelementptr [2 x float], [2 x float]* @filled, i32 0, i32 %x
  %r = load float, float* %p
  ret float %r
}

define internal void @fill(i32 %x) {
  %a = bitcast i32 %x to float
  store float %a, float* getelementptr ([4 x float], [4 x float]* @passed, i32 0, i32 1)
  ret void
}

define i32 @stays_global_as_integers(i32 %x) {
  call void @fill(i32 %x)
  %p = getelementptr [4 x float], [4 x float]* @passed, i32 0, i32 1
  %a = load float, float* %p
  %r = bitcast float %a to i32
  ret i32 %r
}

define half @min_precision(half %h) {
  %v = alloca [8 x float]
  %p = getelementptr [8 x float], [8 x float]* %v, i32 0, i32 0
  call void @dx.op.minPrecXRegStore.f16(i32 3, float* %p, i32 1, i8 2, half %h)
  %r = call half @dx.op.minPrecXRegLoad.f16(i32 2, float* %p, i32 1, i8 2)
  ret half %r
}

; expected:
; @passed = internal global [4 x i32] undef
; define float @becomes_a_slot(i32 %x, float %f) {
;   %1 = alloca [4 x float]
;   %2 = getelementptr [4 x float], [4 x float]* %1, i32 0, i32 1
;   store float %f, float* %2
;   %p = getelementptr [4 x float], [4 x float]* %1, i32 0, i32 %x
;   %r = load float, float* %p
;   ret float %r
; }
; define internal void @fill(i32 %x) {
;   store i32 %x, i32* getelementptr ([4 x i32], [4 x i32]* @passed, i32 0, i32 1)
;   ret void
; }
; define i32 @stays_global_as_integers(i32 %x) {
;   call void @fill(i32 %x)
;   %p = getelementptr [4 x i32], [4 x i32]* @passed, i32 0, i32 1
;   %1 = load i32, i32* %p
;   ret i32 %1
; }
; define half @min_precision(half %h) {
;   %1 = call i16 @dx.op.bitcastF16toI16(i32 125, half %h)
;   %v = alloca [8 x i32]
;   %p = getelementptr [8 x i32], [8 x i32]* %v, i32 0, i32 0
;   %2 = mul i32 1, 4
;   %3 = add i32 %2, 2
;   %4 = getelementptr i32, i32* %p, i32 %3
;   %5 = zext i16 %1 to i32
;   store i32 %5, i32* %4
;   %6 = mul i32 1, 4
;   %7 = add i32 %6, 2
;   %8 = getelementptr i32, i32* %p, i32 %7
;   %9 = load i32, i32* %8
;   %10 = trunc i32 %9 to i16
;   %11 = call half @dx.op.bitcastI16toF16(i32 124, i16 %10)
;   ret half %11
; }
