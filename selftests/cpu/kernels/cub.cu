// Each kernel takes one block of kThreads, and as many inputs and outputs times kItems.
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

constexpr int kThreads = 128;
constexpr int kItems = 2;

struct Items {
  __device__ explicit Items(const int* x) { cub::LoadDirectBlocked(threadIdx.x, x, values); }
  __device__ void store(int* y) { cub::StoreDirectBlocked(threadIdx.x, y, values); }
  int values[kItems];
};

template <cub::BlockScanAlgorithm kAlgorithm>
__device__ void scan(const int* x, int* y) {
  using Scan = cub::BlockScan<int, kThreads, kAlgorithm>;
  __shared__ typename Scan::TempStorage storage;
  Items items(x);
  Scan(storage).InclusiveSum(items.values, items.values);
  items.store(y);
}
__global__ void scan_by_raking(const int* x, int* y) { scan<cub::BLOCK_SCAN_RAKING>(x, y); }
__global__ void scan_by_warps(const int* x, int* y) { scan<cub::BLOCK_SCAN_WARP_SCANS>(x, y); }

// Only the first `count` threads have a value, so the others' part of the storage is never written.
template <cub::BlockReduceAlgorithm kAlgorithm>
__device__ void sum(const int* x, int* y, int count) {
  using Reduce = cub::BlockReduce<int, kThreads, kAlgorithm>;
  __shared__ typename Reduce::TempStorage storage;
  const int total = Reduce(storage).Sum(x[threadIdx.x], count);
  if (threadIdx.x == 0) *y = total;
}
__global__ void sum_by_raking(const int* x, int* y, int count) {
  sum<cub::BLOCK_REDUCE_RAKING>(x, y, count);
}
__global__ void sum_by_warps(const int* x, int* y, int count) {
  sum<cub::BLOCK_REDUCE_WARP_REDUCTIONS>(x, y, count);
}

// The merge reads one key past each run, and then drops it.
__global__ void merge_sort(const int* x, int* y) {
  using Sort = cub::BlockMergeSort<int, kThreads, kItems>;
  __shared__ Sort::TempStorage storage;
  Items items(x);
  Sort(storage).Sort(items.values, [](int a, int b) { return a < b; });
  items.store(y);
}

__global__ void histogram(const int* x, int* y) {
  using Histogram = cub::BlockHistogram<int, kThreads, kItems, 100, cub::BLOCK_HISTO_SORT>;
  __shared__ Histogram::TempStorage storage;
  Items items(x);
  Histogram(storage).Histogram(items.values, y);
}

// Each group of 8 lanes gives the sums so far. A width of 7 goes through shared memory.
__global__ void warp_primitives(const int* x, int* prefixes, int* sum_of_seven) {
  using Scan = cub::WarpScan<int, 8>;
  using Reduce = cub::WarpReduce<int, 7>;
  __shared__ Scan::TempStorage scans[kThreads / 8];
  __shared__ Reduce::TempStorage reduction;
  Scan(scans[threadIdx.x / 8]).InclusiveSum(x[threadIdx.x], prefixes[threadIdx.x]);
  if (threadIdx.x >= 7) return;
  const int total = Reduce(reduction).Sum(x[threadIdx.x]);
  if (threadIdx.x == 0) *sum_of_seven = total;
}

__global__ void reuse_storage(const int* x, int* y, bool with_barrier) {
  using Scan = cub::BlockScan<int, kThreads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage storage;
  Items items(x);
  Scan(storage).InclusiveSum(items.values, items.values);
  if (with_barrier) __syncthreads();
  Scan(storage).InclusiveSum(items.values, items.values);
  items.store(y);
}
