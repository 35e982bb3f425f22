// One block of 64 threads adds up x. Each thread takes two elements at a time.
__kernel void sum(__global const float* x, __global float* total, int n) {
  __local float partial[64];
  const int t = get_local_id(0);

  float mine = 0.0f;
  for (int i = 2 * t; i < n; i += 128) mine += x[i] + x[i + 1];
  partial[t] = mine;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int stride = 32; stride > 0; stride /= 2) {
    if (t < stride) partial[t] += partial[t + stride];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (t == 0) *total = partial[0];
}
