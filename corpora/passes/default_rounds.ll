; passes: default

target triple = "dxil-ms-dx"

@x = internal global [4 x i32] undef

; The array is private to this function only after a round, and that round's guard must not keep it from being split.
define i32 @main(i32 %a) {
  %zero = and i32 %a, 0
  %one = add i32 %zero, 1
  %p = getelementptr i32, i32* getelementptr ([4 x i32], [4 x i32]* @x, i32 0, i32 0), i32 %one
  store i32 %a, i32* %p
  store i32 7, i32* getelementptr ([4 x i32], [4 x i32]* @x, i32 0, i32 0)
  %r = load i32, i32* %p
  ret i32 %r
}

define void @other() {
  br i1 false, label %never, label %exit
never:
  store i32 1, i32* getelementptr ([4 x i32], [4 x i32]* @x, i32 0, i32 0)
  br label %exit
exit:
  ret void
}

; expected:
; define i32 @main(i32 %a) {
;   ret i32 %a
; }
; define void @other() {
;   ret void
; }
