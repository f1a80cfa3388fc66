// profiles: cs_6_0 cs_6_6 cs_6_8
#include "dead.hlsli"

RWStructuredBuffer<uint64_t> totals;
RWBuffer<uint> results;
groupshared uint kept[8];
groupshared uint dropped[64];
static const uint primes[4] = {2, 3, 5, 7};

[numthreads(8, 1, 1)]
void main(uint n : SV_GroupIndex) {
    kept[n] = results[n];
    if (never(results[0])) {
        dropped[n] = primes[n % 4];
        results[n] = dropped[5];
#if __SHADER_TARGET_MINOR >= 6
        RWByteAddressBuffer any = ResourceDescriptorHeap[n];
        any.InterlockedAdd64(0, n);
        InterlockedAdd(totals[0], n);
#endif
    }
    GroupMemoryBarrierWithGroupSync();
    results[n] = kept[7 - n];
}
