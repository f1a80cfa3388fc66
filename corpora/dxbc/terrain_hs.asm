// input POSITION 0 F32 0.xyzw
// output POSITION 0 F32 0.xyzw
// patch SV_TessFactor 0 F32 0.x
// patch CENTER 0 F32 0.yzw
// patch SV_TessFactor 1 F32 1.x
// patch SV_TessFactor 2 F32 2.x
// patch SV_InsideTessFactor 0 F32 3.x
hs_5_0
hs_decls
dcl_input_control_point_count 3
dcl_output_control_point_count 3
dcl_tessellator_domain domain_tri
dcl_tessellator_partitioning fractional_odd
dcl_tessellator_output_primitive triangle_cw
dcl_hs_max_tessfactor 16.0
dcl_globalFlags refactoringAllowed
hs_fork_phase
dcl_hs_fork_phase_instance_count 3
dcl_input vForkInstanceID
dcl_input vicp[3][0].w
dcl_output_siv o0.x, finalTriUeq0EdgeTessFactor
dcl_output_siv o1.x, finalTriVeq0EdgeTessFactor
dcl_output_siv o2.x, finalTriWeq0EdgeTessFactor
dcl_temps 1
dcl_indexrange o0.x, 3
mov r0.x, vForkInstanceID
min o[r0.x + 0].x, vicp[r0.x + 0][0].w, l(16.0)
ret
hs_fork_phase
dcl_input vicp[3][0].xyz
dcl_output o0.yzw
dcl_temps 1
add r0.xyz, vicp[0][0].xyzx, vicp[1][0].xyzx
add r0.xyz, r0.xyzx, vicp[2][0].xyzx
div o0.yzw, r0.xxyz, l(3.0)
ret
hs_join_phase
dcl_input vpc0.x
dcl_input vpc1.x
dcl_output_siv o3.x, finalTriInsideTessFactor
max o3.x, vpc0.x, vpc1.x
ret
