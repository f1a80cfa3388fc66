// Every kind of field. Each probe stores one scalar as a word, at four times its number, so a test can see what was
// baked. The stores from 64 on depend on the thread. The builds beside this file are named after their profiles.
// That for cs_6_2 has -Od, and that for cs_6_9 has -enable-16bit-types.
#if __HLSL_ENABLE_16_BIT
#define SHORT_FLOAT float16_t
#define SHORT_UINT uint16_t
#else
#define SHORT_FLOAT min16float
#define SHORT_UINT min16uint
#endif

struct Light { float3 color; uint kind; bool on; };
struct Mode { uint low : 4; int middle : 7; uint high : 21; };
struct Draw { uint count; uint kind; };

cbuffer Options : register(b1, space2)
{
    int signed_;
    SHORT_FLOAT short_float;
    SHORT_UINT short_uint;
    double precise_;
    int64_t wide;
    bool2 pair;
    column_major float3x2 by_columns;
    row_major float3x2 by_rows;
    Light lights[3];
    float grid[2][3];
    double3x3 large;
    float2x2 turns[2];
    Mode mode;
    uint pick;
    uint divisor;
    float weights[4];
    uint after;
};
ConstantBuffer<Draw> Root : register(b0);
ConstantBuffer<Draw> Draws[3] : register(b4);
RWByteAddressBuffer Out : register(u0);

#define PROBE(number, value) Out.Store(4 * number, value)

[shader("compute")]
[numthreads(8, 1, 1)]
void main(uint thread : SV_DispatchThreadID)
{
    PROBE(0, signed_);
    PROBE(1, asuint((float)short_float));
    PROBE(2, (uint)short_uint);
    PROBE(3, asuint((float)precise_));
    PROBE(4, (uint)(wide >> 32));
    PROBE(5, (uint)pair.y);
    PROBE(6, asuint(by_columns[2][0]));
    PROBE(7, asuint(by_rows[2][0]));
    PROBE(8, asuint(lights[2].color.y));
    PROBE(9, lights[2].kind);
    PROBE(10, asuint(grid[1][1]));
    PROBE(11, asuint((float)large[2][1]));
    PROBE(12, asuint(turns[1][0][1]));
    PROBE(13, mode.middle);
    PROBE(14, lights[pick].kind);
    PROBE(15, Root.count);
    PROBE(16, Draws[1].kind);
    PROBE(17, Draws[pick].count);

    PROBE(64, asuint(weights[thread & 3]));
    PROBE(65, asuint(grid[1][thread]));
    PROBE(66, lights[2 - (thread & 1)].kind);
    PROBE(67, thread / divisor + after + mode.high);
    for (uint i = 0; i < Root.count; i++)
        PROBE(68, asuint(weights[i]));
}
