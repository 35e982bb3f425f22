#ifndef SUFFIX
#define SUFFIX f
#define COLOR float4
#endif
#define JOIN(a, b) a##b
#define WITH_SUFFIX(name, suffix) JOIN(name, suffix)
#define READ WITH_SUFFIX(read_image, SUFFIX)
#define WRITE WITH_SUFFIX(write_image, SUFFIX)

const sampler_t kBorder = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

// Reads the first row, and the border after it.
kernel void load(read_only image2d_t image, global COLOR* colors) {
  const int x = get_global_id(0);
  colors[x] = READ(image, kBorder, (int2)(x, 0));
}

kernel void store(global const COLOR* colors, write_only image2d_t image) {
  const int x = get_global_id(0);
  WRITE(image, (int2)(x, 0), colors[x]);
}

kernel void sample(read_only image2d_t image, sampler_t sampler, global const float2* at,
                   global float* red) {
  red[get_global_id(0)] = READ(image, sampler, at[get_global_id(0)]).x;
}

kernel void fetch(read_only image2d_t image, sampler_t sampler, int2 at, global float* red) {
  *red = READ(image, sampler, at).x;
}

kernel void copy(read_only image2d_t from, write_only image2d_t to, int2 shift) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  const float4 color = read_imagef(from, at);
  write_imagef(to, at + shift, color);
}

kernel void describe(read_only image2d_t image, global int* facts) {
  facts[0] = get_image_width(image);
  facts[1] = get_image_height(image);
  vstore2(get_image_dim(image), 1, facts);
  facts[4] = get_image_channel_order(image) == CLK_BGRA;
  facts[5] = get_image_channel_data_type(image) == CLK_UNORM_INT8;
}

kernel void reverse(read_only image1d_buffer_t from, write_only image1d_t to) {
  const int x = get_global_id(0);
  write_imagef(to, get_image_width(to) - 1 - x, read_imagef(from, x));
}

kernel void sample_1d(read_only image1d_t image, sampler_t sampler, float at, global float* red) {
  *red = read_imagef(image, sampler, at).x;
}

kernel void unnormalized_repeat(read_only image2d_t image, global float4* color) {
  const sampler_t sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
  *color = read_imagef(image, sampler, (float2)0);
}

kernel void volume(read_only image3d_t image, global float4* color) {
  *color = read_imagef(image, (int4)0);
}
