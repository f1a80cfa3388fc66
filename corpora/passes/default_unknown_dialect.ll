; passes: default

; Nothing says that this is DXIL, where each call of an entry point would find the variable undefined.
@last = internal global i32 undef

define i32 @keep_state_between_calls(i32 %x) {
  %old = load i32, i32* @last
  store i32 %x, i32* @last
  ret i32 %old
}

define i32 @what_holds_in_any_dialect(i32 %x) {
  %same = add i32 %x, 0
  ret i32 %same
}

; expected:
; define i32 @what_holds_in_any_dialect(i32 %x) {
;   ret i32 %x
; }
