"""The pieces of HLSL that `generate_hlsl.py` puts together.

Every function has the variables `uint id, u, v` and `float f`. In a template, a word in angle quotes is filled in:

    «u» «f» «b»   an expression of type uint, float or bool
    «k»           a uint that turns out to be a constant, and may well be outside any range
    «zero»        a uint that turns out to be zero; DXC does not find out for «hidden»
    «i»           an index: such a constant, or a variable
    «body»        statements
    «a¦b¦c»       one of these
"""

from typing import NamedTuple

GRAPHICS = {"ps", "vs", "gs", "hs", "patch", "ds"}
GROUPS = {"cs", "ms", "as", "group_node"}
QUADS = {"ps", "export"}
TRACERS = {"raygeneration", "closesthit", "miss"}
HITS = {"anyhit", "closesthit", "intersection"}
LIBRARY_ONLY = TRACERS | HITS | {"callable", "export", "group_node", "thread_node"}
ALL = GRAPHICS | GROUPS | LIBRARY_ONLY

# Each of these is zero. DXC sees that for the first kind, at least at -O3, and then refuses what follows from it.
PLAIN_ZEROS = ["((u << 4) & 3)", "(v ^ v)", "(u % 4 / 4)", "zero"]
HIDDEN_ZEROS = [
    "(min(id, 3u) >> 2)",
    "(min(id, 1u) > 1 ? 1u : 0u)",
    "(max(id, 9u) < 9 ? v : 0u)",
    "(countbits(id) > 32 ? 1u : 0u)",
    "(min(id, 7u) / 8)",
]

# Each is declared if its name is used. A declaration comes after those that it uses.
DECLARATIONS = {
    "zero": "static uint zero = 0;",
    "Row": "struct Row { uint4 a[3]; float b; };",
    "Payload": "struct Payload { uint n; float x[2]; };",
    "Record": "struct Record { uint n; float x[2]; };",
    "sink": "«¦globallycoherent» RWByteAddressBuffer sink;",
    "raw": "ByteAddressBuffer raw;",
    "typed": "Buffer<float4> typed;",
    "typed_out": "RWBuffer<float4> typed_out;",
    "counters": "RWBuffer<uint> counters;",
    "wide_out": "RWTexture2D<uint64_t> wide_out;",
    "rows": "StructuredBuffer<Row> rows;",
    "rows_out": "RWStructuredBuffer<Row> rows_out;",
    "appended": "AppendStructuredBuffer<uint> appended;",
    "ordered": "RasterizerOrderedBuffer<uint> ordered;",
    "image": "Texture2D<float4> image;",
    "images": "Texture2D<float4> images[3];",
    "bindless": "Texture2D<float4> bindless[] : register(t0, space1);",
    "sinks": "RWByteAddressBuffer sinks[«2¦10»];",
    "cube": "TextureCube<float> cube;",
    "layers": "Texture2DArray<float> layers;",
    "samples": "Texture2DMS<float> samples;",
    "samples_out": "RWTexture2DMS<float> samples_out;",
    "image_out": "RWTexture2D<«float¦float2»> image_out;",
    "feedback": "FeedbackTexture2D<SAMPLER_FEEDBACK_MIN_MIP> feedback;",
    "smooth": "SamplerState smooth;",
    "shadow": "SamplerComparisonState shadow;",
    "scene": "RaytracingAccelerationStructure scene;",
    "constants": "«cbuffer¦cbuffer¦tbuffer» Constants { uint4 constants[3]; };",
    "buffers": "ConstantBuffer<Row> buffers[2];",
    "table": "static const float table[4] = {1, 2.5, -3, 4};",
    "scratch": "static uint scratch[3];",
    "grid": "static float grid[2][2];",
    "cells": "groupshared uint cells[4];",
    "lone": "groupshared float lone;",
    "shared_rows": "groupshared Row shared_rows[2];",
    "wide_cell": "groupshared uint64_t wide_cell;",
    "imported": "uint imported(uint n, inout float x);",
    "helper": "[noinline] uint helper(uint n, inout float x) { x += n; return n * 3; }",
}


class Statement(NamedTuple):
    text: str
    model: int = 0
    """It needs at least shader model 6.`model`."""
    stages: set[str] = ALL


# Constants that the validator refuses, and code on which shader flags, PSV0 or RDAT depend.
STATEMENTS = [
    Statement("u = «u»;"),
    Statement("v += «u»;"),
    Statement("f = «f»;"),
    Statement("u = v «/¦%» «k»;"),
    Statement("v = (int)u / (int)«k»;"),
    Statement("f += «log2¦asin¦acos»(asfloat(«0x7f800000¦0xff800000¦0x3f000000» + «k»));"),
    Statement("f += «ddx¦ddy_fine¦fwidth»(«b» ? asfloat(0x7f800000) : f);", 0, QUADS),
    Statement("f += ddx(«f»);", 6, GROUPS),
    Statement("{ uint w; if («b») w = «u»; if («b») «u += w¦sink.Store(v, w)¦v = u / w»; }"),
    Statement("{ float2 w; if («b») w = f; f += image.SampleLevel(smooth, w, 0).x; }"),
    Statement("{ float w[3]; w[«i»] = f; w[«i»] = «f»; f = w[«i»]; }"),
    Statement("{ uint w[2] = {u, v}; w[«i»] += asuint(f); f = asfloat(w[«i»]); }"),
    Statement("{ Row w = rows[u]; v += w.a[«i»][«i»]; }"),
    Statement("{ float2x2 w = float2x2(f, 1, u, v); f = w[«i»][«i»]; }"),
    Statement("f += table[«i»];"),
    Statement("scratch[«i»] = u; v += scratch[«i»];"),
    Statement("grid[«i»][«i»] += f; f = grid[«i»][1];"),
    Statement("{ precise float w = f * «f» + 1; f = mad(w, f, 2); }"),
    Statement("f = (float)((double)f «*¦+¦/» «u»);"),
    Statement("f = (float)fma((double)f, asdouble(u, «k»), 1.0l);"),
    Statement("{ uint64_t w = ((uint64_t)u << 32 | «u») «*¦+¦>>» v; u = (uint)(w >> «0¦7¦32»); }"),
    Statement("f += (min16float)f * (min16float)«f»;"),
    Statement("u += (min16uint)v + (min16uint)«u»;"),
    Statement("f += f16tof32(f32tof16(«f»));"),
    Statement("u += msad4(u, uint2(v, «u»), 0).x;"),
    Statement("u += dot4add_u8packed(u, «u», v);", 4),
    Statement("u += unpack_u8u32((uint8_t4_packed)«u»).y;", 6),
    Statement("u += constants[«i»].«x¦w»;"),
    Statement("u += buffers[«i»].a[«i»].y;"),
    Statement("v += raw.Load«¦2»(«u» * 4).x;"),
    Statement("f += (float)raw.Load<«double¦uint64_t¦half»>(«u» * 8);", 3),
    Statement("f += «typed¦typed_out»[«u»].«x¦z»;"),
    Statement("«typed_out[u]¦image_out[uint2(u, v)]¦rows_out[v].b» = «f»;"),
    Statement("f += image_out[uint2(«u», v)].x;"),
    Statement("rows_out[u].a[«i»] = «u»;"),
    Statement("sink.Store2(«u», uint2(u, asuint(f)));"),
    Statement("sinks[«i»].Store(u, v);"),
    Statement("appended.Append(«u»);"),
    Statement("u += rows_out.IncrementCounter();"),
    Statement("ordered[u] += v;", 0, {"ps"}),
    Statement("InterlockedAdd(counters[«u»], v, u);"),
    Statement("Interlocked«Max¦Or»(wide_out[uint2(u, v)], (uint64_t)«u»);", 6),
    Statement("«sink¦sinks[1]».InterlockedAdd64(8, (uint64_t)«u»);", 6),
    Statement("{ uint w, h, n; image.GetDimensions(«k», w, h, n); u += «b» ? w : «h¦n»; }"),
    Statement("{ uint w, h; if («b») image.GetDimensions(w, h); else cube.GetDimensions(w, h); v += w; }"),
    Statement("f += «image¦images[«i»]¦bindless[NonUniformResourceIndex(«i»)]».Load(int3(u, v, 0)).x;"),
    Statement("f += image.«SampleLevel(smooth, f, 0¦Load(int3(u, v, 0)», int2(«k», 1)).y;", 7),
    Statement("f += image.SampleGrad(smooth, f, 1, 1, int2(1, -2), «f»).y;"),
    Statement("f += image.GatherRed(smooth, f, int2(«k», 1)).y;"),
    Statement("f += «cube¦layers».SampleLevel(smooth, «f», 0);"),
    Statement("f += samples.Load(uint2(u, v), «i»);"),
    Statement("samples_out.sample[«i»][uint2(u, v)] = f;", 7),
    Statement("{ uint s; f += image.Load(int3(u, v, 0), 0, s).x; if («b») v += CheckAccessFullyMapped(s); }"),
    Statement("f += image.Sample(smooth, «f»«¦, 0, «f»»).x;", 0, QUADS),
    Statement("f += image.SampleBias(smooth, f, «-17.0¦0.0¦15.0» + «k»).x;", 0, QUADS),
    Statement("f += layers.«SampleCmp(shadow, f, 1)¦CalculateLevelOfDetail(smooth, f)»;", 0, QUADS),
    Statement("f += layers.SampleCmpLevel(shadow, f, 1, «f»);", 7),
    Statement("f += layers.SampleCmpGrad(shadow, f, 1, 1, «f»);", 8),
    Statement("f += layers.SampleCmpBias(shadow, f, 1, 15.0 + «k»);", 8, QUADS),
    Statement("feedback.WriteSamplerFeedbackLevel(image, smooth, f, «f»);", 5),
    Statement("{ RWBuffer<«uint¦uint2»> w = ResourceDescriptorHeap[«i»]; w[u] += v; }", 6),
    Statement("{ RWByteAddressBuffer w = ResourceDescriptorHeap[«i»]; w.InterlockedOr64(0, (uint64_t)u); }", 6),
    Statement("{ SamplerState w = SamplerDescriptorHeap[«i»]; f += image.SampleLevel(w, f, 0).x; }", 6),
    Statement("u += «WaveActiveSum¦WaveReadLaneFirst¦WavePrefixSum»(«u»);"),
    Statement("v += «WaveGetLaneIndex()¦WaveGetLaneCount()¦WaveActiveBallot(«b»).x¦WaveIsFirstLane()»;"),
    Statement("v += WaveMatch(«u»).x;", 5),
    Statement("f += QuadReadLaneAt(f, «k» & 3);", 0, {"ps", "cs"}),
    Statement("v += QuadAny(«b»);", 0, {"ps"}),
    Statement("v += IsHelperLane();"),
    Statement("«discard¦clip(«f»)»;", 0, {"ps"}),
    Statement("v += GetRenderTargetSampleCount();", 0, {"ps"}),
    Statement("cells[«i»] = u; v += cells[«i»];", 0, GROUPS),
    Statement("if («b») cells[«i»] = u; else lone = f;", 0, GROUPS),
    Statement("f += «b» ? lone : shared_rows[«i»].b;", 0, GROUPS),
    Statement("InterlockedAdd(«cells[«i»]¦shared_rows[«i»].a[1].x», v, u);", 0, GROUPS),
    Statement("InterlockedAdd(wide_cell, (uint64_t)u);", 6, GROUPS),
    Statement("«Group¦All¦Device»MemoryBarrier«¦WithGroupSync»();", 0, GROUPS | {"export"}),
    Statement("DeviceMemoryBarrier();"),
    Statement("Barrier(«UAV_MEMORY¦sink», DEVICE_SCOPE);", 8),
    Statement(
        "{ RayQuery<0> q; RayDesc r = {f.xxx, 0, float3(0, 1, 0), «f»}; q.TraceRayInline(scene, «k», 255, r);"
        " «if¦while» (q.Proceed()) { «body» } f += q.CommittedObjectToWorld3x4()[«i»][1]; }",
        5,
    ),
    Statement("{ vector<float, 6> w = raw.Load<vector<float, 6> >(«u») * f; f = sin(w)[«i»]; }", 9),
    Statement("{ vector<uint, 5> w = u; w[«i»] = v; sink.Store<vector<uint, 5> >(0, w / «k»); }", 9),
    Statement("u += helper(«u», f);"),
    Statement("u += imported(«u», f);", 3, LIBRARY_ONLY),
    Statement("«IgnoreHit¦AcceptHitAndEndSearch»();", 3, {"anyhit"}),
    Statement("if («b») «IgnoreHit¦AcceptHitAndEndSearch»();", 3, {"anyhit"}),
    Statement("f += «ObjectToWorld3x4()[«i»][1]¦WorldRayOrigin()[«i»]¦RayTCurrent()»;", 3, HITS),
    Statement("u += GeometryIndex();", 5, HITS),
    Statement("{ Record w = {u, f, f}; v += ReportHit(«f», «k», w); }", 3, {"intersection"}),
    Statement("{ Payload w = {u, f, f}; CallShader(«k», w); f = w.x[«i»]; }", 3, TRACERS | {"callable"}),
    Statement(
        "{ Payload w = {u, f, f}; RayDesc r = {f.xxx, 0, f.xxx, 9}; TraceRay(scene, «k», 255, 0, 1, 0, r, w);"
        " u += w.n; }",
        3,
        TRACERS | {"export"},
    ),
    Statement(
        "{ dx::HitObject h; if («b») { RayDesc r = {f.xxx, 0, f.xxx, 9}; h = dx::HitObject::MakeMiss(0, «u», r); }"
        " dx::MaybeReorderThread(h«¦, u, «k»»); v += h.LoadLocalRootTableConstant(«k»); }",
        9,
        {"raygeneration"},
    ),
    Statement(
        "{ ThreadNodeOutputRecords<Record> r = next.GetThreadNodeOutputRecords(1); r.Get().x[«i»] = f;"
        " «r.OutputComplete();¦if («b») r.OutputComplete(); if («b») r.OutputComplete();"
        "¦if («b») r.OutputComplete(); else { r.Get().n = u; r.OutputComplete(); }"
        "¦if («b») r.OutputComplete(); if («b») r.Get().n = v;» }",
        8,
        {"thread_node", "group_node"},
    ),
    Statement(
        "{ GroupNodeOutputRecords<Record> r = next.GetGroupNodeOutputRecords(2); r[«i»].n = u; r.OutputComplete(); }",
        8,
        {"group_node"},
    ),
    Statement("u += «next.IsValid()¦GetRemainingRecursionLevels()»;", 8, {"thread_node", "group_node"}),
]

CONTROL = [
    "«¦¦[branch]¦[flatten]» if («b») { «body» }",
    "«¦¦[branch]» if («b») { «body» } else { «body» }",
    "«¦¦[loop]» for (uint n = 0; n < «k»; n++) { «body» }",
    "«¦¦[loop]» for (uint n = 0; n < v; n++) { if («b») «break¦continue»; «body» }",
    "if («b») { «¦[loop]» do { «body» } while («v++ < 9¦«zero» != 0¦«hidden» == 0»); }",
    "if (id == 77 + v) { while (true) { «body» if («hidden» != 0) break; } }",
    "«¦¦[forcecase]¦[branch]» switch («u») { case 0: «body» break; case 1: case 4: «body» break; default: v++; }",
]


class Stage(NamedTuple):
    """A function. `NAME` is its name, and `STAGE` the attribute that makes it an entry point in a library."""

    profile: str
    """What its profiles start with; "lib" if it stands only in libraries."""
    model: int
    attribute: str
    text: str


START = "const uint id = u; uint v = u + 1; float f = u;"
VERTEX = "struct NAME_vertex { float4 p : SV_Position; float a[2] : A; };"
FACTORS = "struct NAME_factors { float e[3] : SV_TessFactor; float i : SV_InsideTessFactor; float k[2] : K; };"
RAY_BODY = f"{{ uint u = p.n; {START} «body» p.x[«i»] = f; p.n = u + v; «body» }}"
SINK_BODY = f"{START} «body» sink.Store2(u, uint2(v, asuint(f)));"
NODE_OUTPUT = "[MaxRecords(4)] [AllowSparseNodes] NodeOutput<Record> next"

STAGES = {
    "ps": Stage(
        "ps",
        0,
        "pixel",
        f"STAGE float4 NAME(uint u : U, float a[2] : A, out float d : «SV_Depth¦SV_Target1»«¦, VIEW») : SV_Target"
        f" {{ {START} if («b») f += «a[«i»]¦EvaluateAttributeCentroid(a[1])»; USE_VIEW «body»"
        f" «d = f;¦if («b») d = f;» return float4(f, u, v, 1); }}",
    ),
    "vs": Stage(
        "vs",
        0,
        "vertex",
        f"{VERTEX} STAGE NAME_vertex NAME(uint u : SV_VertexID, float a[2] : A«¦, VIEW») {{ {START} f += a[«i»];"
        f" USE_VIEW «body» NAME_vertex o; «¦if («b»)» o.p = f; o.a[0] = v; o.a[«i»] = u; return o; }}",
    ),
    "gs": Stage(
        "gs",
        0,
        "geometry",
        f"{VERTEX} STAGE [maxvertexcount(3)] void NAME(triangle NAME_vertex t[3], uint u : SV_PrimitiveID,"
        f" inout TriangleStream<NAME_vertex> s«¦, VIEW») {{ {START} f += t[«i»].a[«i»]; USE_VIEW «body»"
        f" NAME_vertex o = t[«i»]; o.a[1] = f + u + v; «¦if («b»)» s.Append(o); if («b») s.RestartStrip(); }}",
    ),
    "hs": Stage(
        "hs",
        0,
        "hull",
        f"{VERTEX} {FACTORS} NAME_factors NAME_patch(«Input¦Input¦Output»Patch<NAME_vertex, 3> t, "
        f"uint u : SV_PrimitiveID) {{ {START} f += t[«i»].a[«i»]; «patch_body» NAME_factors o = {{f, u, v, 1, 2, 3}};"
        f" o.«e¦k»[«i»] = 2;"
        f' return o; }} STAGE [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")]'
        f' [outputcontrolpoints(3)] [patchconstantfunc("NAME_patch")] NAME_vertex NAME(InputPatch<NAME_vertex, 3> t,'
        f" uint u : SV_OutputControlPointID) {{ {START} «body» NAME_vertex o = t[«i»];"
        f" o.a[0] = f + u + v; return o; }}",
    ),
    "ds": Stage(
        "ds",
        0,
        "domain",
        f'{VERTEX} {FACTORS} STAGE [domain("tri")] float4 NAME(NAME_factors k, OutputPatch<NAME_vertex, 3> t,'
        f" float3 at : SV_DomainLocation, uint u : SV_PrimitiveID«¦, VIEW») : SV_Position {{ {START}"
        f" f += k.«e¦k»[«i»] + t[«i»].a[«i»] + at[«i»]; USE_VIEW «body» return float4(f, u, v, 1); }}",
    ),
    "cs": Stage(
        "cs", 0, "compute", f"STAGE [numthreads(8, «1¦2», 1)] void NAME(uint u : SV_GroupIndex) {{ {SINK_BODY} }}"
    ),
    "ms": Stage(
        "ms",
        5,
        "mesh",
        f'{VERTEX} struct NAME_face {{ uint n : N; }}; STAGE [numthreads(4, 1, 1)] [outputtopology("triangle")]'
        f" void NAME(uint u : SV_GroupIndex, in payload Record p, out vertices NAME_vertex o[3],"
        f" out indices uint3 t[1], out primitives NAME_face faces[1]«¦, VIEW») {{ {START} if («b») f += p.x[«i»];"
        f" «¦if («b») return;» SetMeshOutputCounts(3, «k»); USE_VIEW «body» «¦if («b»)» o[u].p = f;"
        f" o[«i»].a[«i»] = v; if («b») t[«i»] = u; faces[0].n = v; }}",
    ),
    "as": Stage(
        "as",
        5,
        "amplification",
        f"groupshared Record NAME_shared; STAGE [numthreads(4, 1, 1)] void NAME(uint u : SV_GroupIndex) {{ {START}"
        f" «body» Record p = {{u, f, f}}; p.x[«i»] = v; if («b») NAME_shared = p;"
        f" DispatchMesh(«u», 1, 1, «p¦NAME_shared»); }}",
    ),
    "export": Stage("lib", 3, "", f"export float NAME(uint u) {{ {START} «body» return f + u + v; }}"),
    "raygeneration": Stage(
        "lib", 3, "raygeneration", f"STAGE void NAME() {{ uint u = DispatchRaysIndex().x; {SINK_BODY} }}"
    ),
    "intersection": Stage("lib", 3, "intersection", f"STAGE void NAME() {{ uint u = PrimitiveIndex(); {SINK_BODY} }}"),
    "anyhit": Stage("lib", 3, "anyhit", f"STAGE void NAME(inout Payload p, Record hit) {RAY_BODY}"),
    "closesthit": Stage("lib", 3, "closesthit", f"STAGE void NAME(inout Payload p, Record hit) {RAY_BODY}"),
    "miss": Stage("lib", 3, "miss", f"STAGE void NAME(inout Payload p) {RAY_BODY}"),
    "callable": Stage("lib", 3, "callable", f"STAGE void NAME(inout Payload p) {RAY_BODY}"),
    "thread_node": Stage(
        "lib",
        8,
        "node",
        f'STAGE [NodeLaunch("thread")] void NAME(«¦RW»ThreadNodeInputRecord<Record> given, {NODE_OUTPUT})'
        f" {{ uint u = given.Get().n; {SINK_BODY} }}",
    ),
    "group_node": Stage(
        "lib",
        8,
        "node",
        f'STAGE [numthreads(4, 1, 1)] «[NodeLaunch("broadcasting")] [NodeDispatchGrid(2, 1, 1)]'
        f' void NAME(DispatchNodeInputRecord<Record> given¦[NodeLaunch("coalescing")]'
        f" void NAME([MaxRecords(2)] GroupNodeInputRecords<Record> given», uint lane : SV_GroupIndex, {NODE_OUTPUT})"
        f" {{ uint u = lane + given.Get().n; {SINK_BODY} }}",
    ),
}

SUBOBJECTS = [
    "RaytracingShaderConfig sizes = {16, 16};",
    "RaytracingPipelineConfig1 depth = {2, RAYTRACING_PIPELINE_FLAG_SKIP_TRIANGLES};",
    'GlobalRootSignature root = {"UAV(u0)"};',
]
