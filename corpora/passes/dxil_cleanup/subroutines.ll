; passes: dxil-cleanup
; r0 passes in and out, r1 is kept from one call to the next, and r2 is each function's own.
define internal void @count() {
entry:
  %a = call i32 @dx.op.tempRegLoad.i32(i32 0, i32 0)
  %b = icmp eq i32 %a, 0
  br i1 %b, label %first, label %again
first:
  call void @dx.op.tempRegStore.i32(i32 1, i32 1, i32 10)
  br label %again
again:
  %k = call i32 @dx.op.tempRegLoad.i32(i32 0, i32 1)
  %l = add i32 %k, 1
  call void @dx.op.tempRegStore.i32(i32 1, i32 1, i32 %l)
  call void @dx.op.tempRegStore.i32(i32 1, i32 2, i32 %l)
  %e = call i32 @dx.op.tempRegLoad.i32(i32 0, i32 2)
  call void @dx.op.tempRegStore.i32(i32 1, i32 0, i32 %e)
  ret void
}

define i32 @main() {
  call void @dx.op.tempRegStore.i32(i32 1, i32 2, i32 0)
  %z = call i32 @dx.op.tempRegLoad.i32(i32 0, i32 2)
  call void @dx.op.tempRegStore.i32(i32 1, i32 0, i32 %z)
  call void @count()
  call void @count()
  %r = call i32 @dx.op.tempRegLoad.i32(i32 0, i32 0)
  ret i32 %r
}

; expected:
; @dx.v32.r0 = internal global i32 undef
; @dx.v32.r1 = internal global i32 undef
; define internal void @count() {
; entry:
;   %a = load i32, i32* @dx.v32.r0
;   %b = icmp eq i32 %a, 0
;   br i1 %b, label %first, label %again
;
; first:
;   store i32 10, i32* @dx.v32.r1
;   br label %again
;
; again:
;   %k = load i32, i32* @dx.v32.r1
;   %l = add i32 %k, 1
;   store i32 %l, i32* @dx.v32.r1
;   store i32 %l, i32* @dx.v32.r0
;   ret void
; }
; define i32 @main() {
;   store i32 0, i32* @dx.v32.r0
;   call void @count()
;   call void @count()
;   %r = load i32, i32* @dx.v32.r0
;   ret i32 %r
; }
