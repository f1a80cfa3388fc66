; passes: default
; The placeholders of -Od go first. Loads that are used, or volatile, are none.

@dx.nothing.a = internal constant [1 x i32] zeroinitializer
@shared = addrspace(3) global i32 undef

define i32 @placeholders(i1 %c, i32 %x) {
entry:
  %0 = load i32, i32* getelementptr inbounds ([1 x i32], [1 x i32]* @dx.nothing.a, i32 0, i32 0)
  br i1 %c, label %then, label %join
then:
  %1 = load i32, i32* getelementptr inbounds ([1 x i32], [1 x i32]* @dx.nothing.a, i32 0, i32 0)
  br label %join
join:
  ret i32 %x
}

define i32 @keep_used_and_volatile() {
  %ignored = load volatile i32, i32 addrspace(3)* @shared
  %used = load i32, i32 addrspace(3)* @shared
  ret i32 %used
}

!dx.version = !{!0}
!dx.shaderModel = !{!1}
!dx.entryPoints = !{!2}
!0 = !{i32 1, i32 3}
!1 = !{!"lib", i32 6, i32 3}
!2 = !{null, !"", null, null, !3}
!3 = !{i32 0, i64 1}

; expected:
; define i32 @placeholders(i1 %c, i32 %x) {
; entry:
;   ret i32 %x
; }
; !2 = !{null, !"", null, null, null}
