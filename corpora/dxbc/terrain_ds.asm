// input POSITION 0 F32 0.xyzw
// output SV_Position 0 F32 0.xyzw
// patch SV_TessFactor 0 F32 0.x
// patch CENTER 0 F32 0.yzw
// patch SV_TessFactor 1 F32 1.x
// patch SV_TessFactor 2 F32 2.x
// patch SV_InsideTessFactor 0 F32 3.x
ds_5_0
dcl_input_control_point_count 3
dcl_tessellator_domain domain_tri
dcl_globalFlags refactoringAllowed
dcl_input vDomain.xyz
dcl_input vicp[3][0].xyz
dcl_input vpc0.yzw
dcl_output_siv o0.xyzw, position
dcl_temps 1
mul r0.xyz, vDomain.xxxx, vicp[0][0].xyzx
mad r0.xyz, vDomain.yyyy, vicp[1][0].xyzx, r0.xyzx
mad r0.xyz, vDomain.zzzz, vicp[2][0].xyzx, r0.xyzx
add o0.xyz, r0.xyzx, -vpc0.yzwy
mov o0.w, l(1.0)
ret
