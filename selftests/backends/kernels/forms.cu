// One kernel for each form of argument and launch. forms.cl has the same ones.

#include <cassert>

struct Mixed {
  signed char tag;
  double weight;
  short counts[3];
};

struct Job {
  int size;
  const int* from;
  int* to;
};

__global__ void add_one(const int* x, int* y, int x_stride, int y_stride) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i * y_stride] = x[i * x_stride] + 1;
}

__global__ void values(signed char a, unsigned short b, int c, long long d, float e, double f,
                       int4 g, Mixed h, double* y) {
  y[0] = a;
  y[1] = b;
  y[2] = c;
  y[3] = d;
  y[4] = e;
  y[5] = f;
  y[6] = g.w;
  y[7] = h.tag + h.weight + h.counts[2];
}

__global__ void is_null(const int* x, int* y) { *y = x == nullptr; }

__global__ void look_up(const int* __restrict__ table, int* y) {
  y[threadIdx.x] = table[3 - threadIdx.x];
}

__global__ void run_job(Job job) {
  for (int i = 0; i < job.size; ++i) job.to[i] = job.from[i] + 1;
}

__global__ void run_jobs(Job* jobs) {
  Job& job = jobs[threadIdx.x];
  for (int i = 0; i < job.size; ++i) job.to[i] = job.from[i] + 1;
  job.size = 0;
}

__global__ void gather(const int* const* rows, int* y) { y[threadIdx.x] = *rows[threadIdx.x]; }

__global__ void mirror(int* y, int last) {
  __shared__ int fixed[4];
  extern __shared__ int words[];
  const int t = threadIdx.x;
  fixed[t] = t;
  words[last - t] = 110 * t;
  __syncthreads();
  y[blockIdx.x * 4 + t] = fixed[3 - t] + words[last - (3 - t)];
}

__global__ void positions(int* y) {
  const int plane = blockIdx.z * blockDim.z + threadIdx.z;
  const int row = plane * gridDim.y * blockDim.y + blockIdx.y * blockDim.y + threadIdx.y;
  y[row * gridDim.x * blockDim.x + blockIdx.x * blockDim.x + threadIdx.x] =
      blockIdx.z * 100000 + blockIdx.y * 10000 + blockIdx.x * 1000 + threadIdx.z * 100 +
      threadIdx.y * 10 + threadIdx.x;
}

__global__ void block_shape(int* y) {
  if (blockIdx.x + blockIdx.y + blockIdx.z + threadIdx.x + threadIdx.y + threadIdx.z != 0) return;
  y[0] = blockDim.x;
  y[1] = blockDim.y;
  y[2] = blockDim.z;
}

__global__ void nothing() {}

// These have no twin.

__device__ int launches = 7;

__global__ void count_launches(int* y) { *y = ++launches; }

__global__ void require_positive(int n) { assert(n > 0); }
