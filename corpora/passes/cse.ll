; passes: cse

@shared = addrspace(3) global i32 undef

define i32 @commuted(i32 %x, i32 %y) {
  %a = add nsw i32 %x, %y
  %b = add i32 %y, %x
  %r = mul i32 %a, %b
  ret i32 %r
}

define i32 @keep_swapped_difference(i32 %x, i32 %y) {
  %a = sub i32 %x, %y
  %b = sub i32 %y, %x
  %r = mul i32 %a, %b
  ret i32 %r
}

define i32 @deep_member({ i32, { i32, i32 } } %whole) {
  %a = extractvalue { i32, { i32, i32 } } %whole, 1, 0
  %b = extractvalue { i32, { i32, i32 } } %whole, 1, 0
  %r = mul i32 %a, %b
  ret i32 %r
}

define i32 @keep_other_deep_member({ i32, { i32, i32 } } %whole) {
  %a = extractvalue { i32, { i32, i32 } } %whole, 1, 0
  %b = extractvalue { i32, { i32, i32 } } %whole, 1, 1
  %r = mul i32 %a, %b
  ret i32 %r
}

define i1 @swapped_comparison(i32 %x, i32 %y) {
  %a = icmp slt i32 %x, %y
  %b = icmp sgt i32 %y, %x
  %r = and i1 %a, %b
  ret i1 %r
}

define i32 @keep_in_other_branch(i32 %x, i32 %y, i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  %a = mul i32 %x, %y
  ret i32 %a
else:
  %b = mul i32 %x, %y
  ret i32 %b
}

define float @precise_wins(float %f, float %g) {
  %a = fmul fast float %f, %g
  %b = fmul float %f, %g
  %e = call float @dx.op.unary.f32(i32 13, float %a)
  %i = call float @dx.op.unary.f32(i32 13, float %b), !dx.precise !0
  %r = fadd float %e, %i
  ret float %r
}

define void @read_only_across_a_store(i32 %x) {
  %t.bound = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 0 }, i32 0, i1 false)
  %t = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %t.bound, %dx.types.ResourceProperties { i32 11, i32 0 })
  %u.bound = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
  %u = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %u.bound, %dx.types.ResourceProperties { i32 4107, i32 0 })
  %a.all = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %t, i32 %x, i32 undef)
  %a = extractvalue %dx.types.ResRet.i32 %a.all, 0
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %u, i32 0, i32 undef, i32 %a, i32 undef, i32 undef, i32 undef, i8 1)
  call void @dx.op.barrier(i32 80, i32 9)
  %b.all = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %t, i32 %x, i32 undef)
  %b = extractvalue %dx.types.ResRet.i32 %b.all, 0
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %u, i32 4, i32 undef, i32 %b, i32 undef, i32 undef, i32 undef, i8 1)
  ret void
}

define i32 @writable_with_nothing_between(i32 %x) {
  %u.bound = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
  %u = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %u.bound, %dx.types.ResourceProperties { i32 4107, i32 0 })
  %a.all = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %u, i32 %x, i32 undef)
  %a = extractvalue %dx.types.ResRet.i32 %a.all, 0
  %b.all = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %u, i32 %x, i32 undef)
  %b = extractvalue %dx.types.ResRet.i32 %b.all, 0
  %r = add i32 %a, %b
  ret i32 %r
}

define i32 @keep_writable_across_a_store(i32 %x, i32 %y) {
  %u.bound = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
  %u = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %u.bound, %dx.types.ResourceProperties { i32 4107, i32 0 })
  %a.all = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %u, i32 %x, i32 undef)
  %a = extractvalue %dx.types.ResRet.i32 %a.all, 0
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %u, i32 %y, i32 undef, i32 7, i32 undef, i32 undef, i32 undef, i8 1)
  %b.all = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %u, i32 %x, i32 undef)
  %b = extractvalue %dx.types.ResRet.i32 %b.all, 0
  %r = add i32 %a, %b
  ret i32 %r
}

define i32 @keep_writable_across_a_branch_that_stores(i32 %x, i32 %y, i1 %c) {
entry:
  %u.bound = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
  %u = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %u.bound, %dx.types.ResourceProperties { i32 4107, i32 0 })
  %a.all = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %u, i32 %x, i32 undef)
  %a = extractvalue %dx.types.ResRet.i32 %a.all, 0
  br i1 %c, label %then, label %join
then:
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %u, i32 %y, i32 undef, i32 7, i32 undef, i32 undef, i32 undef, i8 1)
  br label %join
join:
  %b.all = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %u, i32 %x, i32 undef)
  %b = extractvalue %dx.types.ResRet.i32 %b.all, 0
  %r = add i32 %a, %b
  ret i32 %r
}

define i32 @keep_polling(i32 %x) {
entry:
  %u.bound = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
  %u = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %u.bound, %dx.types.ResourceProperties { i32 4107, i32 0 })
  %a.all = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %u, i32 %x, i32 undef)
  %a = extractvalue %dx.types.ResRet.i32 %a.all, 0
  br label %head
head:
  %b.all = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %u, i32 %x, i32 undef)
  %b = extractvalue %dx.types.ResRet.i32 %b.all, 0
  %m = icmp eq i32 %a, %b
  br i1 %m, label %head, label %exit
exit:
  ret i32 %b
}

define i32 @keep_groupshared_across_a_barrier() {
  %a = load i32, i32 addrspace(3)* @shared
  call void @dx.op.barrier(i32 80, i32 9)
  %b = load i32, i32 addrspace(3)* @shared
  %r = add i32 %a, %b
  ret i32 %r
}

define i32 @keep_groupshared_store_to_load(i32 %x) {
  store i32 %x, i32 addrspace(3)* @shared
  %r = load i32, i32 addrspace(3)* @shared
  ret i32 %r
}

define i32 @private_store_to_load(i32 %x, i32 %y) {
  %v = alloca [4 x i32]
  %p = getelementptr [4 x i32], [4 x i32]* %v, i32 0, i32 %x
  store i32 %y, i32* %p
  call void @dx.op.barrier(i32 80, i32 9)
  %r = load i32, i32* %p
  ret i32 %r
}

define i32 @keep_private_store_behind_another(i32 %x, i32 %y) {
  %v = alloca [4 x i32]
  %p = getelementptr [4 x i32], [4 x i32]* %v, i32 0, i32 %x
  %q = getelementptr [4 x i32], [4 x i32]* %v, i32 0, i32 %y
  store i32 1, i32* %p
  store i32 2, i32* %q
  %r = load i32, i32* %p
  ret i32 %r
}

define float @derivative_in_one_block(float %f) {
  %a = call float @dx.op.unary.f32(i32 83, float %f)
  %b = call float @dx.op.unary.f32(i32 83, float %f)
  %r = fadd float %a, %b
  ret float %r
}

define float @keep_derivative_across_a_discard(float %f, i1 %c) {
  %a = call float @dx.op.unary.f32(i32 83, float %f)
  call void @dx.op.discard(i32 82, i1 %c)
  %b = call float @dx.op.unary.f32(i32 83, float %f)
  %r = fadd float %a, %b
  ret float %r
}

define float @keep_derivative_in_a_branch(float %f, i1 %c) {
entry:
  %a = call float @dx.op.unary.f32(i32 83, float %f)
  br i1 %c, label %then, label %exit
then:
  %b = call float @dx.op.unary.f32(i32 83, float %f)
  ret float %b
exit:
  ret float %a
}

define i32 @keep_wave_operations(i32 %x) {
  %a = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 %x, i8 0, i8 1)
  %b = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 %x, i8 0, i8 1)
  %r = add i32 %a, %b
  ret i32 %r
}

define i1 @keep_helper_test_across_a_discard(i1 %c) {
  %a = call i1 @dx.op.isHelperLane.i1(i32 221)
  call void @dx.op.discard(i32 82, i1 %c)
  %b = call i1 @dx.op.isHelperLane.i1(i32 221)
  %r = xor i1 %a, %b
  ret i1 %r
}

define i32 @keep_lane_index_across_a_call() {
  %a = call i32 @dx.op.waveGetLaneIndex(i32 111)
  call void @other()
  %b = call i32 @dx.op.waveGetLaneIndex(i32 111)
  %r = add i32 %a, %b
  ret i32 %r
}

define i32 @keep_ray_queries() {
  %q = call i32 @dx.op.allocateRayQuery(i32 178, i32 0)
  %p = call i32 @dx.op.allocateRayQuery(i32 178, i32 0)
  %a = call i32 @dx.op.rayQuery_StateScalar.i32(i32 184, i32 %q)
  %m = call i1 @dx.op.rayQuery_Proceed.i1(i32 180, i32 %q)
  %b = call i32 @dx.op.rayQuery_StateScalar.i32(i32 184, i32 %q)
  %r = add i32 %a, %b
  ret i32 %r
}

define void @keep_non_uniform_handle(i32 %x) {
  %a = call %dx.types.Handle @dx.op.createHandleFromHeap(i32 218, i32 %x, i1 false, i1 false)
  %b = call %dx.types.Handle @dx.op.createHandleFromHeap(i32 218, i32 %x, i1 false, i1 true)
  ret void
}

; One producer declares atomics `readnone`.
define void @keep_atomics() {
  %u.bound = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
  %u = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %u.bound, %dx.types.ResourceProperties { i32 4107, i32 0 })
  %a = call i32 @dx.op.atomicBinOp.i32(i32 78, %dx.types.Handle %u, i32 0, i32 0, i32 undef, i32 undef, i32 1)
  %b = call i32 @dx.op.atomicBinOp.i32(i32 78, %dx.types.Handle %u, i32 0, i32 0, i32 undef, i32 undef, i32 1)
  ret void
}

declare i32 @dx.op.atomicBinOp.i32(i32, %dx.types.Handle, i32, i32, i32, i32, i32) nounwind readnone
declare void @other() nounwind readnone
!0 = !{i32 1}
!dx.shaderModel = !{!90}
!90 = !{!"lib", i32 6, i32 6}

; expected:
; define i32 @commuted(i32 %x, i32 %y) {
;   %a = add i32 %x, %y
;   %r = mul i32 %a, %a
;   ret i32 %r
; }
; define i32 @deep_member({ i32, { i32, i32 } } %whole) {
;   %a = extractvalue { i32, { i32, i32 } } %whole, 1, 0
;   %r = mul i32 %a, %a
;   ret i32 %r
; }
; define i1 @swapped_comparison(i32 %x, i32 %y) {
;   %a = icmp slt i32 %x, %y
;   %r = and i1 %a, %a
;   ret i1 %r
; }
; define float @precise_wins(float %f, float %g) {
;   %a = fmul float %f, %g
;   %e = call float @dx.op.unary.f32(i32 13, float %a), !dx.precise !1  ; sin
;   %r = fadd float %e, %e
;   ret float %r
; }
; define void @read_only_across_a_store(i32 %x) {
;   %t.bound = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 0 }, i32 0, i1 false)
;   %t = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %t.bound, %dx.types.ResourceProperties { i32 11, i32 0 })
;   %u.bound = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
;   %u = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %u.bound, %dx.types.ResourceProperties { i32 4107, i32 0 })
;   %a.all = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %t, i32 %x, i32 undef)
;   %a = extractvalue %dx.types.ResRet.i32 %a.all, 0
;   call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %u, i32 0, i32 undef, i32 %a, i32 undef, i32 undef, i32 undef, i8 1)
;   call void @dx.op.barrier(i32 80, i32 9)
;   call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %u, i32 4, i32 undef, i32 %a, i32 undef, i32 undef, i32 undef, i8 1)
;   ret void
; }
; define i32 @writable_with_nothing_between(i32 %x) {
;   %u.bound = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
;   %u = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %u.bound, %dx.types.ResourceProperties { i32 4107, i32 0 })
;   %a.all = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %u, i32 %x, i32 undef)
;   %a = extractvalue %dx.types.ResRet.i32 %a.all, 0
;   %r = add i32 %a, %a
;   ret i32 %r
; }
; define i32 @private_store_to_load(i32 %x, i32 %y) {
;   %v = alloca [4 x i32]
;   %p = getelementptr [4 x i32], [4 x i32]* %v, i32 0, i32 %x
;   store i32 %y, i32* %p
;   call void @dx.op.barrier(i32 80, i32 9)
;   ret i32 %y
; }
; define float @derivative_in_one_block(float %f) {
;   %a = call float @dx.op.unary.f32(i32 83, float %f)  ; deriv_coarse_x
;   %r = fadd float %a, %a
;   ret float %r
; }
