// input POSITION 0 F32 0.xyzw
// output SV_Position 0 F32 0.xyzw
// output TEXCOORD 0 F32 1.xy
// output SV_RenderTargetArrayIndex 0 U32 2.x
gs_5_0
dcl_globalFlags refactoringAllowed
dcl_input v[1][0].xyzw
dcl_input vGSInstanceID
dcl_temps 2
dcl_indexableTemp 0, 2, 1
dcl_gsinstances 2
dcl_inputprimitive point
dcl_stream m0
dcl_outputtopology trianglestrip
dcl_output_siv o0.xyzw, position
dcl_output o1.xy
dcl_output_siv o2.x, rendertarget_array_index
dcl_maxout 4
mov x0[0].x, -v[0][0].w
mov x0[1].x, v[0][0].w
mov r0.x, l(0)
loop
  ubfe r0.yz, l(0, 1, 1, 0), l(0, 0, 1, 0), r0.xxxx
  mov r1.x, x0[r0.y + 0].x
  mov r1.y, x0[r0.z + 0].x
  add o0.xy, v[0][0].xyxx, r1.xyxx
  mov o0.z, v[0][0].z
  mov o0.w, l(1.0)
  utof o1.xy, r0.yzyy
  mov o2.x, vGSInstanceID
  emit_stream m0
  iadd r0.x, r0.x, l(1)
  ult r0.y, r0.x, l(4)
  breakc_z r0.y
endloop
cut_stream m0
ret
