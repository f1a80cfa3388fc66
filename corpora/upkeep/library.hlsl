// profiles: lib_6_3 lib_6_5 lib_6_6 lib_6_8
#include "dead.hlsli"

struct Payload { float4 color; };

RaytracingAccelerationStructure scene;
Texture2D<float4> only_in_dead_code;
Buffer<float4> dead_grid[2][3], dead_unbounded[] : register(t0, space1);
Buffer<float4> shared_table;
RWBuffer<float4> output;

RaytracingShaderConfig sizes = {16, 8};
RaytracingPipelineConfig depth = {1};
TriangleHitGroup group = {"", "hit"};
LocalRootSignature local = {"SRV(t9)"};
SubobjectToExportsAssociation association = {"local", "hit;miss"};

float4 dropped_import(float4 x);
float4 kept_import(float4 x);

export float4 helper(uint n) {
    float4 sum = kept_import(output[n]);
    if (never(n)) {
        sum += dropped_import(sum) + shared_table[n] + WaveActiveSum(sum) + DispatchRaysIndex().x;
        sum.x = float(double(sum.x) / double(sum.y));
    }
    return sum;
}

[shader("closesthit")]
void hit(inout Payload payload, BuiltInTriangleIntersectionAttributes attributes) {
    payload.color = shared_table[PrimitiveIndex()];
    if (never(InstanceID())) {
        payload.color += only_in_dead_code[uint2(0, 0)] + dead_grid[1][InstanceID()][0] + dead_unbounded[7][0];
#if __SHADER_TARGET_MINOR >= 5
        payload.color.x += GeometryIndex();
#endif
    }
}

[shader("miss")]
void miss(inout Payload payload) { payload.color = helper(DispatchRaysIndex().y); }

[shader("raygeneration")]
void generate() {
    Payload payload = {shared_table[0]};
    RayDesc ray = {payload.color.xyz, 0, float3(0, 0, 1), 100};
    TraceRay(scene, 0, 0xff, 0, 1, 0, ray, payload);
    output[DispatchRaysIndex().x] = payload.color;
}

#if __SHADER_TARGET_MINOR >= 8
struct Record { uint n; };
groupshared uint dropped[16];

[Shader("node")] [NodeLaunch("broadcasting")] [NodeDispatchGrid(1, 2, 3)] [NumThreads(4, 1, 1)]
void first(DispatchNodeInputRecord<Record> input, [MaxRecords(4)] NodeOutput<Record> second) {
    uint n = input.Get().n;
    if (never(n)) {
        dropped[n] = output[n].x;
        Barrier(GROUP_SHARED_MEMORY, GROUP_SYNC | GROUP_SCOPE);
        n = dropped[3];
    }
    ThreadNodeOutputRecords<Record> records = second.GetThreadNodeOutputRecords(1);
    records.Get().n = n;
    records.OutputComplete();
}

[Shader("node")] [NodeLaunch("thread")]
void second(ThreadNodeInputRecord<Record> input) { output[input.Get().n] = 1; }
#endif
