; passes: default

; As floats, 3 would be a denormal and 0xffa00001 a signalling NaN.
define void @keep_integer_constants(%dx.types.Handle %h, float %x) {
  %bits = bitcast float %x to i32
  call void @dx.op.rawBufferStore.i32(i32 140, %dx.types.Handle %h, i32 0, i32 undef, i32 %bits, i32 3, i32 -6291455, i32 undef, i8 7, i32 4)
  ret void
}

define void @constants_that_are_plain_floats(%dx.types.Handle %h, float %x) {
  %bits = bitcast float %x to i32
  call void @dx.op.rawBufferStore.i32(i32 140, %dx.types.Handle %h, i32 0, i32 undef, i32 %bits, i32 0, i32 1065353216, i32 undef, i8 7, i32 4)
  ret void
}

define float @keep_a_cast_to_a_denormal() {
  %f = bitcast i32 3 to float
  ret float %f
}

define float @keep_a_cast_of_a_mask(i1 %c) {
  %mask = sext i1 %c to i32
  %f = bitcast i32 %mask to float
  ret float %f
}

; The register is first used as a float, and floats are in the majority.
define float @a_register_that_holds_an_id(i1 %c, float %x) {
  call void @dx.op.tempRegStore.f32(i32 1, i32 0, float %x)
  br i1 %c, label %id, label %join
id:
  call void @dx.op.tempRegStore.i32(i32 1, i32 0, i32 7)
  call void @dx.op.barrier(i32 80, i32 2)
  br label %join
join:
  %held = call float @dx.op.tempRegLoad.f32(i32 0, i32 0)
  ret float %held
}

define void @keep_an_id_from_flushing(%dx.types.Handle %h, i1 %c, float %x) #0 {
  %loaded = call %dx.types.ResRet.i32 @dx.op.rawBufferLoad.i32(i32 139, %dx.types.Handle %h, i32 0, i32 undef, i8 1, i32 4)
  %id = extractvalue %dx.types.ResRet.i32 %loaded, 0
  %bits = bitcast float %x to i32
  %either = select i1 %c, i32 %id, i32 %bits
  call void @dx.op.rawBufferStore.i32(i32 140, %dx.types.Handle %h, i32 4, i32 undef, i32 %either, i32 undef, i32 undef, i32 undef, i8 1, i32 4)
  ret void
}

define i32 @a_float_may_become_an_integer_under_flushing(i1 %c, i32 %a, i32 %b) #0 {
  %x = bitcast i32 %a to float
  %y = bitcast i32 %b to float
  %either = select i1 %c, float %x, float %y
  %bits = bitcast float %either to i32
  ret i32 %bits
}

define i32 @a_register_of_both_types_under_flushing(i1 %c, float %x, i32 %id) #0 {
  call void @dx.op.tempRegStore.f32(i32 1, i32 0, float %x)
  br i1 %c, label %other, label %join
other:
  call void @dx.op.tempRegStore.i32(i32 1, i32 0, i32 %id)
  call void @dx.op.barrier(i32 80, i32 2)
  br label %join
join:
  %held = call float @dx.op.tempRegLoad.f32(i32 0, i32 0)
  %twice = fadd float %held, %held
  %whole = fptoui float %twice to i32
  ret i32 %whole
}

; saturate(-0) may be -0.
define float @keep_the_magnitude_of_a_saturated_value(float %x) {
  %s = call float @dx.op.unary.f32(i32 7, float %x)
  %a = call float @dx.op.unary.f32(i32 6, float %s)
  ret float %a
}

attributes #0 = { "fp32-denorm-mode"="ftz" }

; expected:
; define void @constants_that_are_plain_floats(%dx.types.Handle %h, float %x) {
;   call void @dx.op.rawBufferStore.f32(i32 140, %dx.types.Handle %h, i32 0, i32 undef, float %x, float 0.000000e+00, float 1.000000e+00, float undef, i8 7, i32 4)
;   ret void
; }
; define float @a_register_that_holds_an_id(i1 %c, float %x) {
;   %1 = bitcast float %x to i32
;   br i1 %c, label %id, label %join
;
; id:
;   call void @dx.op.barrier(i32 80, i32 2)
;   br label %join
;
; join:
;   %2 = phi i32 [ %1, %0 ], [ 7, %id ]
;   %3 = bitcast i32 %2 to float
;   ret float %3
; }
; define i32 @a_float_may_become_an_integer_under_flushing(i1 %c, i32 %a, i32 %b) #0 {
;   %either = select i1 %c, i32 %a, i32 %b
;   ret i32 %either
; }
; define i32 @a_register_of_both_types_under_flushing(i1 %c, float %x, i32 %id) #0 {
;   %1 = bitcast float %x to i32
;   br i1 %c, label %other, label %join
;
; other:
;   call void @dx.op.barrier(i32 80, i32 2)
;   br label %join
;
; join:
;   %2 = phi i32 [ %1, %0 ], [ %id, %other ]
;   %held = bitcast i32 %2 to float
;   %twice = fadd float %held, %held
;   %whole = fptoui float %twice to i32
;   ret i32 %whole
; }
