#define BLOCK 256

// Each block of BLOCK threads writes the sum of its part of x.
__kernel void block_sums(__global const float* x, __global float* sums, int n) {
  __local float partial[BLOCK];
  const int t = get_local_id(0);
  const int i = get_global_id(0);

  partial[t] = i < n ? x[i] : 0.0f;
  for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t < stride) partial[t] += partial[t + stride];
  }
  if (t == 0) sums[get_group_id(0)] = partial[0];
}
