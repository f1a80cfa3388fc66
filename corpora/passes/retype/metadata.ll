; passes: default

source_filename = "metadata"

define float @a_range_goes_with_its_type(i32 %i, i32 %j, float %x) {
  %a = alloca [4 x i32]
  %p = getelementptr [4 x i32], ptr %a, i32 0, i32 %i
  %b = bitcast float %x to i32
  store i32 %b, ptr %p, !nontemporal !1
  %q = getelementptr [4 x i32], ptr %a, i32 0, i32 %j
  %v = load i32, ptr %q, !range !0
  %r = bitcast i32 %v to float
  ret float %r
}

define i32 @keep_a_range_on_an_integer(ptr %p) {
  %v = load i32, ptr %p, !range !0
  ret i32 %v
}

!0 = !{i32 0, i32 2139095040}
!1 = !{i32 1}

; expected:
; define float @a_range_goes_with_its_type(i32 %i, i32 %j, float %x) {
;   %a = alloca [4 x float]
;   %p = getelementptr [4 x float], ptr %a, i32 0, i32 %i
;   store float %x, ptr %p, !nontemporal !0
;   %q = getelementptr [4 x float], ptr %a, i32 0, i32 %j
;   %v = load float, ptr %q
;   ret float %v
; }
