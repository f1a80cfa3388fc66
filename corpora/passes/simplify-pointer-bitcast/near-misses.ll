; passes: simplify-pointer-bitcast
; None of these may change.
target datalayout = "e-p:32:32-i64:64"

define i32 @keep_one_bitcast(float %x) {
  %word = bitcast float %x to i32
  ret i32 %word
}

define float @keep_offset_does_not_divide(ptr %base) {
  %p = getelementptr inbounds i8, ptr %base, i32 6
  %x = load float, ptr %p
  ret float %x
}

define float @keep_too_few_factors(ptr %base, i32 %i) {
  %bytes = shl i32 %i, 1
  %p = getelementptr inbounds i8, ptr %base, i32 %bytes
  %x = load float, ptr %p
  ret float %x
}

define <4 x float> @keep_last_index_is_not_zero(ptr %base, i32 %i) {
  %p = getelementptr inbounds <4 x float>, ptr %base, i32 %i, i32 1
  %x = load <4 x float>, ptr %p
  ret <4 x float> %x
}

define i8 @keep_steps_out_of_a_field(ptr %base, i32 %i) {
  %field = getelementptr { i32, i8, i8 }, ptr %base, i32 0, i32 1
  %p = getelementptr i8, ptr %field, i32 %i
  %x = load i8, ptr %p
  ret i8 %x
}

define i32 @keep_slot_at_its_own_width(i32 %i) {
  %slot = alloca [4 x i32]
  %p = getelementptr inbounds [4 x i32], ptr %slot, i32 0, i32 %i
  %x = load i32, ptr %p
  ret i32 %x
}

define void @keep_one_step_around_the_phi_does_not_divide(ptr %base, i32 %i, i1 %c) {
entry:
  %start = getelementptr inbounds i8, ptr %base, i32 %i
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %loop ]
  %x = load float, ptr %p
  %next = getelementptr inbounds i8, ptr %p, i32 4
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

define <2 x ptr> @keep_vector_of_pointers(<2 x ptr> %bases) {
  %a = getelementptr i32, <2 x ptr> %bases, i32 1
  %b = getelementptr i32, <2 x ptr> %a, i32 1
  ret <2 x ptr> %b
}
