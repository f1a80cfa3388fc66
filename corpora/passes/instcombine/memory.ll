; passes: instcombine

target triple = "dxil-ms-dx"

@table = internal constant [2 x i32] [i32 5, i32 6]
@variable = internal global [2 x i32] [i32 5, i32 6]
@dx.nothing.a = internal constant [1 x i32] zeroinitializer
@dx.break.cond = internal constant [1 x i32] zeroinitializer

define i32 @constant_element() {
  %p = getelementptr [2 x i32], [2 x i32]* @table, i32 0, i32 1
  %r = load i32, i32* %p
  ret i32 %r
}

define i32 @keep_variable_index(i32 %x) {
  %p = getelementptr [2 x i32], [2 x i32]* @table, i32 0, i32 %x
  %r = load i32, i32* %p
  ret i32 %r
}

define i32 @constant_address_of_a_variable(i32 %x) {
  %p = getelementptr [2 x i32], [2 x i32]* @variable, i32 0, i32 1
  store i32 %x, i32* %p
  %r = load i32, i32* %p
  ret i32 %r
}

define i32 @keep_volatile() {
  %r = load volatile i32, i32* getelementptr ([2 x i32], [2 x i32]* @table, i32 0, i32 1)
  ret i32 %r
}

define void @placeholder_of_unoptimized_code() {
  %a = load i32, i32* getelementptr ([1 x i32], [1 x i32]* @dx.nothing.a, i32 0, i32 0)
  ret void
}

define i32 @keep_break_condition() {
  %r = load i32, i32* getelementptr ([1 x i32], [1 x i32]* @dx.break.cond, i32 0, i32 0)
  ret i32 %r
}

; expected:
; define i32 @constant_element() {
;   ret i32 6
; }
; define i32 @constant_address_of_a_variable(i32 %x) {
;   store i32 %x, i32* getelementptr ([2 x i32], [2 x i32]* @variable, i32 0, i32 1)
;   %r = load i32, i32* getelementptr ([2 x i32], [2 x i32]* @variable, i32 0, i32 1)
;   ret i32 %r
; }
; define void @placeholder_of_unoptimized_code() {
;   ret void
; }
