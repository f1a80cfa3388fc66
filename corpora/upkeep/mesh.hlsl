// profiles: ms_6_5 ms_6_6
#include "dead.hlsli"

struct Vertex { float4 at : SV_Position; };
groupshared float kept[3];
groupshared float dropped[32];

[numthreads(3, 1, 1)] [outputtopology("triangle")]
void main(uint n : SV_GroupIndex, uint3 group : SV_GroupID, out vertices Vertex corners[3], out indices uint3 faces[1]) {
    SetMeshOutputCounts(3, 1);
    kept[n] = group.x;
    if (never(group.y)) {
        dropped[n] = kept[0];
        kept[n] = dropped[group.z];
    }
    GroupMemoryBarrierWithGroupSync();
    corners[n].at = kept[2 - n];
    faces[0] = uint3(0, 1, 2);
}
