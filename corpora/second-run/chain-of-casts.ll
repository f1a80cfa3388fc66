; Removing the phi leaves a cast of a cast, and the load must still get the type that its user wants.
%dx.types.Handle = type { i8* }
%dx.types.CBufRet.i32 = type { i32, i32, i32, i32 }
define i32 @f(%dx.types.Handle %constants) {
entry:
  %row = call %dx.types.CBufRet.i32 @dx.op.cbufferLoadLegacy.i32(i32 59, %dx.types.Handle %constants, i32 0)
  %word = extractvalue %dx.types.CBufRet.i32 %row, 2
  call void @dx.op.tempRegStore.i32(i32 1, i32 0, i32 %word)
  call void @dx.op.tempRegStore.f32(i32 1, i32 1, float 1.0)
  %float = call float @dx.op.tempRegLoad.f32(i32 0, i32 0)
  %always = fcmp ord float 0.5, 2.0
  br i1 %always, label %then, label %else
then:
  %again = call %dx.types.CBufRet.i32 @dx.op.cbufferLoadLegacy.i32(i32 59, %dx.types.Handle %constants, i32 1)
  call void @dx.op.tempRegStore.f32(i32 1, i32 1, float %float)
  br label %join
else:
  br label %join
join:
  %result = call i32 @dx.op.tempRegLoad.i32(i32 0, i32 1)
  ret i32 %result
}
