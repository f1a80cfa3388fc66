// Height fog, marched along the view ray. Its quality options are fields of a constant buffer, so it is compiled once:
//
//     dxc -T ps_6_0 fog.hlsl -Fo fog.dxil
//     shaderkiln specialize fog.dxil -o baked --sets fog.json
cbuffer Options : register(b0, space99)
{
    uint Steps;
    bool Shadows;
    bool Dither;
    float3 Tint;
};

cbuffer View : register(b0) { float3 Eye; float Density; float4x4 ToShadow; };
Texture2D Scene : register(t0);
Texture2D<float> ShadowMap : register(t1);
SamplerComparisonState Less : register(s0);

float4 main(float4 pixel : SV_Position, float3 world : WORLD) : SV_Target
{
    float start = Dither ? frac(dot(pixel.xy, float2(0.75, 0.4375))) : 0.5;
    float fog = 0;
    for (uint i = 0; i < Steps; i++)
    {
        float3 at = lerp(Eye, world, (i + start) / Steps);
        float lit = 1;
        if (Shadows)
        {
            float3 shadow = mul(ToShadow, float4(at, 1)).xyz;
            lit = ShadowMap.SampleCmpLevelZero(Less, shadow.xy, shadow.z);
        }
        fog += lit * exp2(-at.y) * Density;
    }
    return Scene.Load(int3(pixel.xy, 0)) + float4(Tint * fog, 0);
}
