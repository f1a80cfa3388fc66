// input SV_Position 0 F32 0.xyzw
// input TEXCOORD 0 F32 1.xy
// input DEPTH 0 F32 1.z
// output SV_Target 0 F32 0.xyzw
// output SV_Depth 0 F32
ps_5_0
dcl_globalFlags refactoringAllowed, enableMinimumPrecision
dcl_data immediateConstantBuffer, -1.0, 0, 0.25, 0, 0, 0, 0.5, 0, 1.0, 0, 0.25, 0
dcl_constantbuffer immediateIndexed, cb0[2]
dcl_sampler mode_default, s0
dcl_sampler mode_comparison, s1
dcl_resource texture2d, t0, float
dcl_resource texture2darray, t1, float
dcl_resource texture2dms, samples(4), t2, float
dcl_input_ps_siv linear_noperspective, v0.xy, position
dcl_input_ps linear, v1.xy
dcl_input_ps linear, v1.z
dcl_output o0.xyzw
dcl_output oDepth
dcl_temps 4
resinfo_rcpFloat r0.xy, l(0), t0.xyzw
mov r1.xyzw, l(0, 0, 0, 0)
mov r0.z, l(0)
loop
  ige r0.w, r0.z, l(3)
  breakc_nz r0.w
  mad r2.xy, icb[r0.z + 0].xyxx, r0.xyxx, v1.xyxx
  sample_l r2.xyzw, r2.xyxx, t0.xyzw, s0, l(0)
  mad r1.xyzw, r2.xyzw, icb[r0.z + 0].zzzz, r1.xyzw
  iadd r0.z, r0.z, l(1)
endloop
lt r0.x, r1.w, cb0[0].x
discard_nz r0.x
if_nz cb0[1].x
  mov r2.xy, v1.xyxx
  utof r2.z, cb0[1].y
  sample_c_lz [offset(1,-1,0)] r0.x, r2.xyzx, t1.xxxx, s1, v1.z
else
  ftoi r2.xy, v0.xyxx
  ldms r0.x, r2.xyxx, t2.xyzw, l(0)
endif
mul_sat r3.xyz {min16f}, r1.xyzx, r0.xxxx
mov o0.xyz, r3.xyzx {min16f}
and o0.w, cb0[1].z, l(1.0)
mad [precise(x)] oDepth, |v1.z|, cb0[0].y, cb0[0].z
ret
