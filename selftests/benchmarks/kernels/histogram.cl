#define BINS 256

// Each block counts its share of the bytes in local memory, then adds its counts to the totals.
__kernel void histogram(__global const uchar* bytes, __global uint* totals, int n) {
  __local uint counts[BINS];
  const int t = get_local_id(0);

  for (int bin = t; bin < BINS; bin += get_local_size(0)) counts[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&counts[bytes[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int bin = t; bin < BINS; bin += get_local_size(0)) atomic_add(&totals[bin], counts[bin]);
}
