cs_5_1
dcl_globalFlags refactoringAllowed
dcl_constantbuffer immediateIndexed, cb0[0][0], 1, 0
dcl_resource texture2d, t0[0][4294967295], float, 1
dcl_uav_raw u0[0][0], 0
dcl_uav_structured u1[1][1], 8, 0
dcl_input vThreadIDInGroupFlattened
dcl_input vThreadID.xy
dcl_temps 2
dcl_tgsm_structured g0, 4, 64
dcl_thread_group 8, 8, 1
store_structured g0.x, vThreadIDInGroupFlattened, l(0), l(0)
sync_g_t
mov r0.xy, vThreadID.xyxx
mov r0.zw, l(0, 0, 0, 0)
mov r1.x, cb0[0][0].x
ld r0.xyz, r0.xyzw, t0[r1.x + 0].xyzw
dp3_sat r0.x, r0.xyzx, l(0.25, 0.625, 0.125, 0)
mul r0.x, r0.x, l(63.0)
ftou r0.x, r0.x
mov r0.y, l(0)
atomic_iadd g0, r0.xyxx, l(1)
ieq r0.x, r0.x, l(63)
callc_nz r0.x, label0
sync_g_t
ld_structured r0.x, vThreadIDInGroupFlattened, l(0), g0.xxxx
retc_z r0.x
ishl r0.y, vThreadIDInGroupFlattened, l(2)
atomic_iadd u0[0], r0.y, r0.x
ret
label label0
imm_atomic_alloc r1.x, u1[1]
store_structured u1[1].xy, r1.x, l(0), vThreadID.xyxx
ret
