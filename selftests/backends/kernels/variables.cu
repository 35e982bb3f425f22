struct Job {
  const int* from;
  int scale;
};

__constant__ int weights[4] = {1, 1, 1, 1};
__constant__ Job job;
__device__ int totals[4] = {5, 5, 5, 5};
__device__ int* second = &totals[1];
__device__ int unused[4];
namespace left {
__device__ int bias, shared_name;
}
namespace right {
__device__ int shared_name;
}

__global__ void weigh(int* y) { y[threadIdx.x] = weights[threadIdx.x] + left::bias; }

__global__ void accumulate() { totals[threadIdx.x] += weights[threadIdx.x]; }

__global__ void assign() { totals[threadIdx.x] = threadIdx.x; }

__global__ void through_pointer() { *second = threadIdx.x + 9; }

__global__ void run_job(int* y) { y[threadIdx.x] = job.from[threadIdx.x] * job.scale; }
