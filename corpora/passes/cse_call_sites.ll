; passes: cse

source_filename = "call sites"

declare i32 @ballot(i1) nounwind willreturn memory(none)

define i32 @keep_convergent_calls(i1 %c, ptr %out) {
  %a = call i32 @ballot(i1 true) convergent
  store i32 %a, ptr %out
  br i1 %c, label %some, label %others
some:
  %b = call i32 @ballot(i1 true) convergent
  ret i32 %b
others:
  ret i32 0
}

define i32 @plain_calls(i1 %c, ptr %out) {
  %a = call i32 @ballot(i1 true)
  store i32 %a, ptr %out
  br i1 %c, label %some, label %others
some:
  %b = call i32 @ballot(i1 true)
  ret i32 %b
others:
  ret i32 0
}

define i32 @commuted_intrinsics(i32 %x, i32 %y) {
  %a = call i32 @llvm.umax.i32(i32 %x, i32 %y)
  %b = call i32 @llvm.umax.i32(i32 %y, i32 %x)
  %r = mul i32 %a, %b
  ret i32 %r
}

declare i32 @llvm.umax.i32(i32, i32)

; expected:
; define i32 @plain_calls(i1 %c, ptr %out) {
;   %a = call i32 @ballot(i1 true)
;   store i32 %a, ptr %out
;   br i1 %c, label %some, label %others
;
; some:
;   ret i32 %a
;
; others:
;   ret i32 0
; }
; define i32 @commuted_intrinsics(i32 %x, i32 %y) {
;   %a = call i32 @llvm.umax.i32(i32 %x, i32 %y)
;   %r = mul i32 %a, %a
;   ret i32 %r
; }
