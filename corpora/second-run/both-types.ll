; A register that is read as both types must not change its type back and forth.
@r = internal global [4 x i32] undef
define i32 @read() {
  %bits = load i32, i32* getelementptr ([4 x i32], [4 x i32]* @r, i32 0, i32 2)
  %float = bitcast i32 %bits to float
  %is_small = fcmp olt float %float, 1.0
  %result = sdiv i32 %bits, 3
  %chosen = select i1 %is_small, i32 %result, i32 7
  ret i32 %chosen
}
define void @write() {
  store i32 1, i32* getelementptr ([4 x i32], [4 x i32]* @r, i32 0, i32 2)
  ret void
}
