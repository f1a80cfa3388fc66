; A constant that has lost its users must not hold back the type of a register.
@r = internal global [4 x i32] undef
define float @read() {
  %element = getelementptr [4 x i32], [4 x i32]* @r, i32 0, i32 3
  %view = bitcast i32* %element to float*
  %dead = load float, float* %view
  %bits = load i32, i32* getelementptr ([4 x i32], [4 x i32]* @r, i32 0, i32 2)
  %float = bitcast i32 %bits to float
  ret float %float
}
define void @write() {
  store i32 1, i32* getelementptr ([4 x i32], [4 x i32]* @r, i32 0, i32 2)
  ret void
}
