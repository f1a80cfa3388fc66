// Counts the brightness of pixels: first in each work-group, then in one table for the image.
typedef struct {
    uchar4 colour;
    float weight;
} Pixel;

__constant float4 kLuma = (float4)(0.2126f, 0.7152f, 0.0722f, 0.0f);

__kernel void histogram(__global const Pixel *pixels, uint count, __global uint *totals) {
    __local uint bins[256];
    for (size_t bin = get_local_id(0); bin < 256; bin += get_local_size(0))
        bins[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (size_t i = get_global_id(0); i < count; i += get_global_size(0)) {
        float luma = dot(convert_float4(pixels[i].colour), kLuma) * pixels[i].weight;
        atomic_inc(&bins[convert_uchar_sat(luma)]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (size_t bin = get_local_id(0); bin < 256; bin += get_local_size(0))
        atomic_add(&totals[bin], bins[bin]);
}
