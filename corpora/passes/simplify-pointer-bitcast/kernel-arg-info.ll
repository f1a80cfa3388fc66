; passes: simplify-pointer-bitcast<cl-kernel-arg-info>
; An argument that no user gives a type takes that of the source.
target datalayout = "e-p:32:32-i64:64"

define spir_kernel void @typed(ptr addrspace(1) %base) !kernel_arg_type !0 {
  %p = getelementptr i8, ptr addrspace(1) %base, i32 20
  call void @unknown(ptr addrspace(1) %p)
  ret void
}

declare void @unknown(ptr addrspace(1))

!0 = !{!"uchar4*"}

; expected:
; define spir_kernel void @typed(ptr addrspace(1) %base) !kernel_arg_type !0 {
;   %1 = getelementptr <4 x i8>, ptr addrspace(1) %base, i32 5, i32 0
;   call void @unknown(ptr addrspace(1) %1)
;   ret void
; }
