source_filename = "a \22quoted\22 name.cl"
target triple = "spir64"

%"struct.with space" = type <{ i8, %0 }>
%0 = type { i8 }
%hidden = type opaque

$shared = comdat any

$group = comdat nodeduplicate

@early = internal global ptr getelementptr inbounds nuw (i8, ptr @text, i64 2)
@text = private unnamed_addr constant [4 x i8] c"a\0A\FF\00", align 1
@0 = internal addrspace(3) global %"struct.with space" <{ i8 1, %0 { i8 2 } }>, section "data", !note !0
@outside = external dso_local local_unnamed_addr global %hidden
@shared = linkonce_odr hidden thread_local(initialexec) externally_initialized global i64 add (i64 ptrtoint (ptr @work to i64), i64 1), comdat
@halves = weak constant [2 x half] [half 0xH0001, half 0xH7E00], comdat($group)
@empty = common global {} zeroinitializer

define weak_odr protected spir_kernel void @work(ptr noalias byval(%0) align 8 captures(none) %a, ptr captures(address, ret: address, provenance) dereferenceable(16) %b, ptr initializes((0, 4), (8, 12)) %c) unnamed_addr #0 section "code" align 16 !note !1 {
  %n = call range(i32 -1, 4) i32 @count(float nofpclass(nan ninf) 1.000000e+00) #3, !note !0
  ret void
}

declare !note !1 noundef i32 @count(float) #1

declare amdgpu_gfx ptr @make(i32 signext, i32) #2

attributes #0 = { convergent nounwind memory(read, argmem: readwrite, errnomem: write, target_mem1: none) alignstack=8 uwtable(sync) "key"="a\5Cb" "flag" }
attributes #1 = { memory(none) vscale_range(1,2) }
attributes #2 = { allockind("alloc,zeroed") allocsize(0,1) uwtable }
attributes #3 = { memory(argmem: read) }

!odd\20name = !{!0, !1}

!0 = distinct !{!0, null, !"text", i1 true, ptr @work}
!1 = !{}
