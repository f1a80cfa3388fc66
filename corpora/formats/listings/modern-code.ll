target datalayout = "e-i64:64-A5-G1"
target triple = "spirv64"

%pair = type { i32, [2 x float] }

define spir_func i32 @integers(i32 %a, i8 %b, i24 %c) {
  %sum = add nuw nsw i32 %a, -7
  %half = lshr exact i32 %sum, 1
  %both = or disjoint i32 %half, -2147483648
  %wide = zext nneg i8 %b to i32
  %low = trunc nuw nsw i32 %wide to i16
  %odd = sub i24 %c, -1
  %less = icmp samesign ult i32 %both, %wide
  %frozen = freeze i1 %less
  %pick = select i1 %frozen, i32 poison, i32 undef
  %huge = zext i32 %pick to i128
  %none = icmp eq i128 %huge, 0
  ret i32 %pick
}

define <2 x float> @floats(<2 x float> %v, half %h, bfloat %b, double %d) {
  %minus = fneg nnan <2 x float> %v
  %all = fmul fast <2 x float> %minus, splat (float 5.000000e-01)
  %some = fadd reassoc ninf nsz arcp contract afn <2 x float> %all, <float 0x3FB99999A0000000, float -0.000000e+00>
  %nan = insertelement <2 x float> %some, float 0x7FF4000000000000, i64 1
  %four = shufflevector <2 x float> %nan, <2 x float> zeroinitializer, <4 x i32> <i32 0, i32 poison, i32 3, i32 1>
  %one = extractelement <4 x float> %four, i32 2
  %h2 = fadd half %h, 0xH3C00
  %b2 = fadd bfloat %b, 0xR3F80
  %d2 = fdiv double %d, 4.940656e-324
  %short = fptrunc contract double %d2 to float
  %test = fcmp nnan uge float %short, 0xFFF0000000000000
  %chosen = select nsz i1 %test, float %one, float %short
  %root = tail call afn float @root(float %chosen)
  ret <2 x float> %nan
}

declare float @root(float)

declare void @print(ptr, ...)

define void @memory(ptr addrspace(1) %p, i64 %n, ptr %callee) {
  %slot = alloca %pair, align 4, addrspace(5)
  %many = alloca i8, i64 %n, align 4294967296, addrspace(5)
  %a = getelementptr inbounds nuw %pair, ptr addrspace(1) %p, i64 %n, i32 1, i32 1
  %b = getelementptr nusw i8, ptr addrspace(1) %a, i64 -4
  %lanes = getelementptr i8, ptr addrspace(1) %b, <2 x i64> <i64 0, i64 8>
  %whole = load volatile %pair, ptr addrspace(5) %slot, align 4
  %part = extractvalue %pair %whole, 1, 0
  %again = insertvalue %pair %whole, float %part, 1, 1
  %seen = load atomic i32, ptr addrspace(1) %p syncscope("workgroup") acquire, align 4
  store atomic volatile i32 %seen, ptr addrspace(1) %p syncscope("singlethread") release, align 8
  %old = atomicrmw volatile fmaximum ptr addrspace(1) %a, float 1.000000e+00 monotonic, align 16
  %swap = cmpxchg weak ptr addrspace(1) %p, i32 0, i32 %seen acq_rel monotonic, align 4
  fence syncscope("device") seq_cst
  %generic = addrspacecast ptr addrspace(1) %p to ptr addrspace(4)
  notail call void (ptr, ...) @print(ptr null, i32 %seen, ptr addrspace(4) %generic)
  call fastcc void %callee(ptr addrspace(1) noundef align 4 %p)
  ret void
}

define i32 @flow(i32 %0, target("spirv.Image", void, 1, 0) %"an image") {
  br label %4

2:
  %3 = add i32 %5, 1
  switch i32 %3, label %4 [
    i32 1, label %"9lives"
    i32 2, label %"9lives"
  ]

4:
  %5 = phi i32 [ %0, %1 ], [ %3, %2 ]
  call void (ptr, ...) @print(ptr blockaddress(@flow, %2))
  indirectbr ptr undef, [label %2, label %cold]

"9lives":
  ret i32 %5

cold:
  unreachable
}
