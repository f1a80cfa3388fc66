; passes: dxil-loop-deletion<NoSink=1>

target triple = "dxil-ms-dx"
; The first loop's result only goes, by way of a product, into the bound of the second.
define void @one_exposes_the_next(i32 %n) {
entry:
  br label %first
first:
  %i = phi i32 [ 0, %entry ], [ %j, %first ]
  %j = add i32 %i, 1
  %a = icmp ult i32 %j, %n
  br i1 %a, label %first, label %between
between:
  %e = mul i32 %j, 3
  br label %second
second:
  %k = phi i32 [ 0, %between ], [ %l, %second ]
  %l = add i32 %k, 1
  %b = icmp ult i32 %l, %e
  br i1 %b, label %second, label %exit
exit:
  ret void
}

define i32 @keep_without_a_dead_loop(i32 %x) {
  %r = add i32 %x, 0
  ret i32 %r
}

; expected:
; define void @one_exposes_the_next(i32 %n) {
; entry:
;   ret void
; }
