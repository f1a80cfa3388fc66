; passes: dxil-cleanup

@bytes = addrspace(3) global [16 x i8] undef

define float @constant_buffer() {
  %t.bound = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 2 }, i32 0, i1 false)
  %t = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %t.bound, %dx.types.ResourceProperties { i32 13, i32 64 })
  %a.all = call %dx.types.CBufRet.i32 @dx.op.cbufferLoadLegacy.i32(i32 59, %dx.types.Handle %t, i32 1)
  %a = extractvalue %dx.types.CBufRet.i32 %a.all, 0
  %r = bitcast i32 %a to float
  ret float %r
}

define void @raw_buffers(i32 %x, float %f) {
  %t.bound = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 0 }, i32 0, i1 false)
  %t = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %t.bound, %dx.types.ResourceProperties { i32 11, i32 0 })
  %u.bound = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
  %u = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %u.bound, %dx.types.ResourceProperties { i32 4107, i32 0 })
  %a.all = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %t, i32 %x, i32 undef)
  %a = extractvalue %dx.types.ResRet.i32 %a.all, 0
  %b = bitcast i32 %a to float
  %e = fadd float %b, %f
  %i = bitcast float %e to i32
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %u, i32 %x, i32 undef, i32 %i, i32 undef, i32 undef, i32 undef, i8 1)
  ret void
}

define i32 @keep_typed_buffer(i32 %x) {
  %t.bound = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 0 }, i32 0, i1 false)
  %t = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %t.bound, %dx.types.ResourceProperties { i32 10, i32 1033 })
  %a.all = call %dx.types.ResRet.f32 @dx.op.bufferLoad.f32(i32 68, %dx.types.Handle %t, i32 %x, i32 undef)
  %a = extractvalue %dx.types.ResRet.f32 %a.all, 0
  %r = bitcast float %a to i32
  ret i32 %r
}

define void @keep_output(float %f) {
  %a = bitcast float %f to i32
  call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 %a)
  ret void
}

define i32 @local_array(i32 %x, i32 %y, i32 %n) {
  %v = alloca [4 x float]
  %p = getelementptr [4 x float], [4 x float]* %v, i32 0, i32 %x
  %a = bitcast i32 %y to float
  store float %a, float* %p
  %q = getelementptr [4 x float], [4 x float]* %v, i32 0, i32 %n
  %b = load float, float* %q
  %r = bitcast float %b to i32
  ret i32 %r
}

define i32 @keep_array_that_escapes(i32 %x) {
  %v = alloca [4 x float]
  %p = getelementptr [4 x float], [4 x float]* %v, i32 0, i32 %x
  call void @other(float* %p)
  %b = load float, float* %p
  %r = bitcast float %b to i32
  ret i32 %r
}

define float @groupshared_view(i32 %x) {
  %p = getelementptr [16 x i8], [16 x i8] addrspace(3)* @bytes, i32 0, i32 %x
  %q = bitcast i8 addrspace(3)* %p to i32 addrspace(3)*
  %a = load i32, i32 addrspace(3)* %q
  %r = bitcast i32 %a to float
  ret float %r
}

declare void @other(float*)
!dx.shaderModel = !{!90}
!90 = !{!"lib", i32 6, i32 6}

; expected:
; define float @constant_buffer() {
;   %t.bound = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 2 }, i32 0, i1 false)
;   %t = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %t.bound, %dx.types.ResourceProperties { i32 13, i32 64 })
;   %a.all = call %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32 59, %dx.types.Handle %t, i32 1)
;   %a = extractvalue %dx.types.CBufRet.f32 %a.all, 0
;   ret float %a
; }
; define void @raw_buffers(i32 %x, float %f) {
;   %t.bound = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 0 }, i32 0, i1 false)
;   %t = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %t.bound, %dx.types.ResourceProperties { i32 11, i32 0 })
;   %u.bound = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
;   %u = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %u.bound, %dx.types.ResourceProperties { i32 4107, i32 0 })
;   %a.all = call %dx.types.ResRet.f32 @dx.op.bufferLoad.f32(i32 68, %dx.types.Handle %t, i32 %x, i32 undef)
;   %a = extractvalue %dx.types.ResRet.f32 %a.all, 0
;   %e = fadd float %a, %f
;   call void @dx.op.bufferStore.f32(i32 69, %dx.types.Handle %u, i32 %x, i32 undef, float %e, float undef, float undef, float undef, i8 1)
;   ret void
; }
; define i32 @local_array(i32 %x, i32 %y, i32 %n) {
;   %v = alloca [4 x i32]
;   %p = getelementptr [4 x i32], [4 x i32]* %v, i32 0, i32 %x
;   store i32 %y, i32* %p
;   %q = getelementptr [4 x i32], [4 x i32]* %v, i32 0, i32 %n
;   %b = load i32, i32* %q
;   ret i32 %b
; }
; define float @groupshared_view(i32 %x) {
;   %p = getelementptr [16 x i8], [16 x i8] addrspace(3)* @bytes, i32 0, i32 %x
;   %q = bitcast i8 addrspace(3)* %p to float addrspace(3)*
;   %a = load float, float addrspace(3)* %q
;   ret float %a
; }
