; passes: spirv-emit-intrinsics
; A switch and an unreachable get their calls. Blocks come in dominance order, and those that never run go.
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

define spir_func i32 @choose(i32 %k) {
entry:
  br label %first
second:
  %0 = phi i32 [ 1, %first ], [ 1, %first ], [ 2, %dead ]
  ret i32 %0
dead:
  br label %second
first:
  switch i32 %k, label %never [ i32 0, label %second
                                i32 5, label %second ]
never:
  unreachable
}

; expected:
; define spir_func i32 @choose(i32 %k) {
; entry:
;   br label %first
;
; first:
;   call void (i32, ...) @llvm.spv.switch.i32(i32 %k, ptr blockaddress(@choose, %never), i32 0, ptr blockaddress(@choose, %second), i32 5, ptr blockaddress(@choose, %second))
;   indirectbr ptr null, [label %never, label %second, label %second]
;
; never:
;   call void @llvm.spv.unreachable()
;   unreachable
;
; second:
;   %0 = phi i32 [ 1, %first ], [ 1, %first ]
;   call void @llvm.spv.assign.type.i32(i32 %0, metadata i32 poison)
;   ret i32 %0
; }
; declare void @llvm.spv.switch.i32(i32, ...)
; declare void @llvm.spv.unreachable()
; declare void @llvm.spv.assign.type.i32(i32, metadata)
