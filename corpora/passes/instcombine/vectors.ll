; passes: instcombine

source_filename = "vectors"

define <2 x i32> @identities(<2 x i32> %x) {
  %a = add <2 x i32> %x, zeroinitializer
  %b = and <2 x i32> %a, <i32 -1, i32 -1>
  %c = mul <2 x i32> %b, <i32 4, i32 4>
  %r = shl <2 x i32> %c, <i32 1, i32 1>
  ret <2 x i32> %r
}

define <2 x i32> @nothing_left(<2 x i32> %x) {
  %r = xor <2 x i32> %x, %x
  ret <2 x i32> %r
}

define <2 x float> @float_identity(<2 x float> %x) {
  %r = fmul <2 x float> %x, <float 1.0, float 1.0>
  ret <2 x float> %r
}

define <2 x float> @constants() {
  %a = insertelement <2 x i32> poison, i32 3, i32 0
  %b = shufflevector <2 x i32> %a, <2 x i32> poison, <2 x i32> zeroinitializer
  %c = add <2 x i32> %b, <i32 1, i32 2>
  %d = call <2 x i32> @llvm.umin.v2i32(<2 x i32> %c, <2 x i32> <i32 9, i32 2>)
  %less = icmp ult <2 x i32> %d, <i32 3, i32 3>
  %e = uitofp <2 x i32> %d to <2 x float>
  %f = fneg <2 x float> %e
  %r = select <2 x i1> %less, <2 x float> %e, <2 x float> %f
  ret <2 x float> %r
}

define <2 x i32> @a_shuffle_that_moves_nothing(<2 x i32> %x, <2 x i32> %y) {
  %r = shufflevector <2 x i32> %x, <2 x i32> %y, <2 x i32> <i32 0, i32 1>
  ret <2 x i32> %r
}

define <2 x i32> @keep_lanes_that_differ(<2 x i32> %x, <2 x i32> %y) {
  %a = add <2 x i32> %x, <i32 0, i32 1>
  %r = shufflevector <2 x i32> %a, <2 x i32> %y, <2 x i32> <i32 0, i32 3>
  ret <2 x i32> %r
}

define <2 x i32> @keep_a_division_by_zero_in_one_lane() {
  %r = udiv <2 x i32> <i32 6, i32 6>, <i32 3, i32 0>
  ret <2 x i32> %r
}

; -0.0 + 0.0 is 0.0.
define <2 x float> @keep_adding_zero(<2 x float> %x) {
  %r = fadd <2 x float> %x, zeroinitializer
  ret <2 x float> %r
}

declare <2 x i32> @llvm.umin.v2i32(<2 x i32>, <2 x i32>)

; expected:
; define <2 x i32> @identities(<2 x i32> %x) {
;   %r = shl <2 x i32> %x, <i32 3, i32 3>
;   ret <2 x i32> %r
; }
; define <2 x i32> @nothing_left(<2 x i32> %x) {
;   ret <2 x i32> zeroinitializer
; }
; define <2 x float> @float_identity(<2 x float> %x) {
;   ret <2 x float> %x
; }
; define <2 x float> @constants() {
;   ret <2 x float> <float -4.000000e+00, float 2.000000e+00>
; }
; define <2 x i32> @a_shuffle_that_moves_nothing(<2 x i32> %x, <2 x i32> %y) {
;   ret <2 x i32> %x
; }
