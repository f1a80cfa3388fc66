// profiles: ps_6_1 ps_6_6 ps_6_7 ps_6_8
#include "dead.hlsli"

Texture2D<float4> picture;
RWTexture2D<float4> canvas : register(u1);
SamplerState smooth;
SamplerComparisonState shadow;

float4 main(float4 at : SV_Position, uint n : N, uint view : SV_ViewID) : SV_Target {
    float4 color = picture.Sample(smooth, at.xy);
#if __SHADER_TARGET_MINOR >= 8
    color.x += picture.SampleCmpBias(shadow, at.xy, at.z, 1);
#endif
    if (never(n)) {
        uint status;
        color += picture.Sample(smooth, at.yx, 0, at.z, status) + canvas[uint2(n, view)];
        color.x += CheckAccessFullyMapped(status) ? WaveActiveSum(at.x) : float(double(at.y) / double(at.z));
        color.y += min16float(at.x) * min16float(at.y) + uint((uint64_t(n) * n) >> 33);
#if __SHADER_TARGET_MINOR >= 7
        color += picture.SampleLevel(smooth, at.xy, 0, int2(n, n));
#endif
    }
    return color;
}
