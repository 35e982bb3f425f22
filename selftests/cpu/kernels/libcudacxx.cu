#include <cooperative_groups.h>

#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/semaphore>

#pragma nv_diag_suppress static_var_with_dynamic_init

template <class T>
using Atomic = cuda::atomic_ref<T, cuda::thread_scope_device>;

// Each block waits for the sum of those before it. The flags start as zeros.
__global__ void chain(const int* x, int* y, int* flags, bool synchronized) {
  const int i = blockIdx.x;
  int before = 0;
  if (i > 0) {
    Atomic<int>(flags[i - 1]).wait(0, cuda::memory_order_acquire);
    before = y[i - 1];
  }
  y[i] = before + x[i];
  Atomic<int>(flags[i]).store(
      1, synchronized ? cuda::memory_order_release : cuda::memory_order_relaxed);
}

__device__ cuda::binary_semaphore<cuda::thread_scope_device> lock{1};

// A short is updated by compare-and-swap on the word that it shares with its neighbour.
__global__ void count(int* locked, short* halves) {
  __shared__ cuda::atomic<short, cuda::thread_scope_block> pair[2];
  if (threadIdx.x < 2) pair[threadIdx.x].store(0, cuda::memory_order_relaxed);
  __syncthreads();
  pair[threadIdx.x % 2].fetch_add(1, cuda::memory_order_relaxed);
  lock.acquire();
  ++*locked;
  lock.release();
  __syncthreads();
  if (threadIdx.x < 2) halves[2 * blockIdx.x + threadIdx.x] = pair[threadIdx.x];
}

__global__ void reverse_by_barrier(const int* x, int* y, bool synchronized) {
  __shared__ int staged[128];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  cuda::memcpy_async(&staged[threadIdx.x], &x[threadIdx.x], cuda::aligned_size_t<4>(4), barrier);
  auto token = barrier.arrive();
  if (synchronized) barrier.wait(cuda::std::move(token));
  y[threadIdx.x] = staged[127 - threadIdx.x];
}

__global__ void reverse_by_pipeline(const int* x, int* y, bool synchronized) {
  __shared__ int staged[128];
  auto pipeline = cuda::make_pipeline();
  pipeline.producer_acquire();
  cuda::memcpy_async(&staged[threadIdx.x], &x[threadIdx.x], cuda::aligned_size_t<4>(4), pipeline);
  pipeline.producer_commit();
  if (synchronized) pipeline.consumer_wait();
  __syncthreads();
  y[threadIdx.x] = staged[127 - threadIdx.x];
}

__global__ void reverse_by_block_pipeline(const int* x, int* y, bool synchronized) {
  __shared__ int staged[128];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  const auto block = cooperative_groups::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  pipeline.producer_acquire();
  cuda::memcpy_async(block, staged, x, sizeof(staged), pipeline);
  pipeline.producer_commit();
  if (synchronized) pipeline.consumer_wait();
  y[threadIdx.x] = staged[127 - threadIdx.x];
  pipeline.consumer_release();
}
