; passes: simplify-pointer-bitcast<untyped-pointers;spv-version=1.3>
; Global memory needs no types then; local memory still does before SPIR-V 1.4.
target datalayout = "e-p:32:32-i64:64"

define void @spaces(ptr addrspace(1) %global, ptr addrspace(3) %local) {
  %from = getelementptr i8, ptr addrspace(1) %global, i32 8
  %x = load float, ptr addrspace(1) %from
  %to = getelementptr i8, ptr addrspace(3) %local, i32 8
  store float %x, ptr addrspace(3) %to
  ret void
}

; expected:
; define void @spaces(ptr addrspace(1) %global, ptr addrspace(3) %local) {
;   %from = getelementptr i8, ptr addrspace(1) %global, i32 8
;   %x = load float, ptr addrspace(1) %from, align 4
;   %1 = getelementptr float, ptr addrspace(3) %local, i32 2
;   store float %x, ptr addrspace(3) %1, align 4
;   ret void
; }
