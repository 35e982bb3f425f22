constexpr int kBlock = 256;
constexpr int kWarps = kBlock / 32;

// Lane 0 gets the sum.
__device__ float warp_sum(float value) {
  for (int offset = 16; offset > 0; offset /= 2) value += __shfl_down_sync(~0u, value, offset);
  return value;
}

// Each block of kBlock threads writes the sum of its part of x.
__global__ void block_sums(const float* x, float* sums, int n) {
  __shared__ float partial[kWarps];
  const int t = threadIdx.x;
  const int i = blockIdx.x * kBlock + t;

  float sum = warp_sum(i < n ? x[i] : 0.0f);
  if (t % 32 == 0) partial[t / 32] = sum;
  __syncthreads();
  if (t < 32) {
    sum = warp_sum(t < kWarps ? partial[t] : 0.0f);
    if (t == 0) sums[blockIdx.x] = sum;
  }
}
