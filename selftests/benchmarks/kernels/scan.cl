#define BLOCK 256

// Each block of BLOCK threads writes the inclusive prefix sums of its part of x.
__kernel void scan(__global const int* x, __global int* y, int n) {
  __local int tile[BLOCK];
  const int t = get_local_id(0);
  const int i = get_global_id(0);

  int sum = i < n ? x[i] : 0;
  for (int distance = 1; distance < BLOCK; distance *= 2) {
    tile[t] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t >= distance) sum += tile[t - distance];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (i < n) y[i] = sum;
}
