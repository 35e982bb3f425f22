// At a pixel's corner, a linear filter gives the mean of the four pixels that meet there.
__kernel void blur(read_only image2d_t from, write_only image2d_t to, sampler_t sampler) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(to, at, read_imagef(from, sampler, convert_float2(at)));
}
