// input POSITION 0 F32 0.xyz
// input TEXCOORD 0 F32 1.xy
// input BLENDINDICES 0 U32 2.xy
// input BLENDWEIGHT 0 F32 3.x
// output SV_Position 0 F32 0.xyzw
// output TEXCOORD 0 F32 1.xy
// output DEPTH 0 F32 1.z
vs_4_0
dcl_constantbuffer immediateIndexed, cb0[4]
dcl_constantbuffer dynamicIndexed, cb1[192]
dcl_input v0.xyz
dcl_input v1.xy
dcl_input v2.xy
dcl_input v3.x
dcl_output_siv o0.xyzw, position
dcl_output o1.xy
dcl_output o1.z
dcl_temps 4
mov r0.xyz, v0.xyzx
mov r0.w, l(1.0)
imul null, r1.xy, v2.xyxx, l(3, 3, 0, 0)
dp4 r2.x, cb1[r1.x + 0].xyzw, r0.xyzw
dp4 r2.y, cb1[r1.x + 1].xyzw, r0.xyzw
dp4 r2.z, cb1[r1.x + 2].xyzw, r0.xyzw
dp4 r3.x, cb1[r1.y + 0].xyzw, r0.xyzw
dp4 r3.y, cb1[r1.y + 1].xyzw, r0.xyzw
dp4 r3.z, cb1[r1.y + 2].xyzw, r0.xyzw
add r2.xyz, r2.xyzx, -r3.xyzx
mad r0.xyz, v3.xxxx, r2.xyzx, r3.xyzx
dp4 o0.x, cb0[0].xyzw, r0.xyzw
dp4 o0.y, cb0[1].xyzw, r0.xyzw
dp4 o0.z, cb0[2].xyzw, r0.xyzw
dp4 r0.x, cb0[3].xyzw, r0.xyzw
mov o0.w, r0.x
mov o1.xy, v1.xyxx
mov o1.z, r0.x
ret
