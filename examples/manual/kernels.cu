// The CUDA kernels that the manual's snippets call. They are short, not fast.

// Writes each block's sum.
__global__ void reduce(const float* x, float* sums) {
  extern __shared__ float tile[];
  tile[threadIdx.x] = x[blockIdx.x * blockDim.x + threadIdx.x];
  __syncthreads();
  if (threadIdx.x != 0) return;
  float sum = 0.0f;
  for (int i = 0; i < blockDim.x; ++i) sum += tile[i];
  sums[blockIdx.x] = sum;
}

struct Params {
  const float* x;
  float* rows[2];
  int n;
};

__global__ void copy_to_rows(Params params) {
  for (float* row : params.rows) {
    if (row != nullptr && threadIdx.x < params.n) row[threadIdx.x] = params.x[threadIdx.x];
  }
}

struct Node {
  const Node* next;
};

// Writes the list's length to the first element of each tensor of the batch.
__global__ void count_nodes(const Node* node, float* const* batch) {
  float length = 0.0f;
  for (; node != nullptr; node = node->next) ++length;
  *batch[threadIdx.x] = length;
}

__constant__ float edges[3];
__device__ float gain;
namespace stats {
__device__ int counts[4];
}

__global__ void histogram(const float* x, int n) {
  if (threadIdx.x >= n) return;
  int bin = 0;
  while (bin < 3 && gain * x[threadIdx.x] >= edges[bin]) ++bin;
  atomicAdd(&stats::counts[bin], 1);
}

namespace ops {
template <class T>
__global__ void negate(T* x) {
  x[threadIdx.x] = -x[threadIdx.x];
}
}  // namespace ops
