; passes: simplify-pointer-bitcast
; Without a data layout, only offsets that are the same on every target are spelled anew.
source_filename = "a"

define i64 @no_padding(i32 %i) {
  %slot = alloca { i32, i32, i64 }, align 8
  %p = getelementptr i64, ptr %slot, i32 1
  %x = load i64, ptr %p
  ret i64 %x
}

define i32 @keep_padding(i32 %i) {
  %slot = alloca { i32, i64 }, align 8
  %p = getelementptr i32, ptr %slot, i32 1
  %x = load i32, ptr %p
  ret i32 %x
}

define { i32, i64 } @same_type(ptr %p, i32 %i, i32 %j) {
  %a = getelementptr { i32, i64 }, ptr %p, i32 %i
  %b = getelementptr { i32, i64 }, ptr %a, i32 %j
  %x = load { i32, i64 }, ptr %b
  ret { i32, i64 } %x
}

define i32 @keep_pointers_as_words(ptr %p, i32 %i, i32 %j) {
  %a = getelementptr ptr, ptr %p, i32 %i
  %b = getelementptr i32, ptr %a, i32 %j
  %x = load i32, ptr %b
  ret i32 %x
}

; expected:
; define i64 @no_padding(i32 %i) {
;   %slot = alloca { i32, i32, i64 }, align 8
;   %1 = getelementptr { i32, i32, i64 }, ptr %slot, i32 0, i32 2
;   %x = load i64, ptr %1
;   ret i64 %x
; }
; define { i32, i64 } @same_type(ptr %p, i32 %i, i32 %j) {
;   %1 = sext i32 %j to i64
;   %2 = sext i32 %i to i64
;   %3 = add i64 %1, %2
;   %4 = getelementptr { i32, i64 }, ptr %p, i64 %3
;   %x = load { i32, i64 }, ptr %4
;   ret { i32, i64 } %x
; }
