typedef struct { float4 weight; int bins[3]; } Params;
enum Mode { PLAIN, WEIGHTED = -2 };
constant short steps[4] = {1, 2, 4, 8};

kernel void histogram(global const float4 *in, global int *out, Params params, enum Mode mode) {
    local int counts[16];
    size_t id = get_local_id(0);
    counts[id & 15] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    float4 value = mode == WEIGHTED ? -in[id].wzyx * params.weight : in[id];
    for (int i = 0; i < params.bins[id % 3]; i++)
        atomic_add(&counts[(int)value.x & 15], steps[i & 3]);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = counts[1];
}
