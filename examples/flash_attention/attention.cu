#include <cuda_fp16.h>

constexpr int kHeadSize = 64;
constexpr int kLanes = 32;  // Also the number of keys in a tile.
constexpr int kPerLane = kHeadSize / kLanes;
constexpr int kWarps = 4;
constexpr unsigned kAllLanes = 0xffffffff;

template <class Combine>
__device__ float across_warp(float value, Combine combine) {
  for (int distance = kLanes / 2; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(kAllLanes, value, distance));
  }
  return value;
}

// out = softmax(q * transpose(k) / sqrt(kHeadSize)) * v, where each is n by kHeadSize. The scores
// are never stored: a warp takes one query through the tiles of keys, and rescales its sums
// whenever their maximum grows. Takes blocks of kLanes by kWarps.
__global__ void attention(const half* q, const half* k, const half* v, half* out, int n,
                          bool causal) {
  __shared__ float queries[kWarps][kHeadSize];
  __shared__ float keys[kLanes][kHeadSize + 1];  // The padding avoids bank conflicts.
  __shared__ float values[kLanes][kHeadSize];
  const int lane = threadIdx.x;
  const int warp = threadIdx.y;
  const int query = blockIdx.y * kWarps + warp;
  const int visible = causal ? min(query + 1, n) : n;
  const int visible_to_block = causal ? min((blockIdx.y + 1) * kWarps, n) : n;

  for (int d = lane; d < kHeadSize; d += kLanes) {
    queries[warp][d] = query < n ? float(q[query * kHeadSize + d]) * rsqrtf(kHeadSize) : 0.0f;
  }

  float highest = -INFINITY;
  float total = 0.0f;
  float sum[kPerLane] = {};
  for (int start = 0; start < visible_to_block; start += kLanes) {
    for (int row = warp; row < kLanes; row += kWarps) {
      const bool exists = start + row < n;
      for (int d = lane; d < kHeadSize; d += kLanes) {
        keys[row][d] = exists ? float(k[(start + row) * kHeadSize + d]) : 0.0f;
        values[row][d] = exists ? float(v[(start + row) * kHeadSize + d]) : 0.0f;
      }
    }
    __syncthreads();

    // Each lane scores one key.
    float score = 0.0f;
    for (int d = 0; d < kHeadSize; ++d) score += queries[warp][d] * keys[lane][d];
    if (start + lane >= visible) score = -INFINITY;

    const float previous = highest;
    highest = fmaxf(previous, across_warp(score, [](float a, float b) { return fmaxf(a, b); }));
    const float rescale = __expf(previous - highest);
    const float weight = __expf(score - highest);
    total = total * rescale + across_warp(weight, [](float a, float b) { return a + b; });

    // Each lane sums kPerLane columns of the values.
    for (float& each : sum) each *= rescale;
    for (int row = 0; row < kLanes; ++row) {
      const float row_weight = __shfl_sync(kAllLanes, weight, row);
      for (int i = 0; i < kPerLane; ++i) sum[i] += row_weight * values[row][i * kLanes + lane];
    }
    __syncthreads();
  }

  if (query >= n) return;
  for (int i = 0; i < kPerLane; ++i) out[query * kHeadSize + i * kLanes + lane] = sum[i] / total;
}
