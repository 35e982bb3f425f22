#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/barrier>

namespace cg = cooperative_groups;

// Each thread gives the sum of its tile's inputs so far, plus 1000 times the sum of them all.
template <int kWidth>
__device__ void tile_sums(const int* x, int* y) {
  const auto tile = cg::tiled_partition<kWidth>(cg::this_thread_block());
  const int value = x[threadIdx.x];
  y[threadIdx.x] = cg::inclusive_scan(tile, value);
  y[threadIdx.x] += 1000 * cg::reduce(tile, value, cg::plus<int>());
}
__global__ void tiles_of_8(const int* x, int* y) { tile_sums<8>(x, y); }
__global__ void tiles_of_64(const int* x, int* y) { tile_sums<64>(x, y); }

__global__ void reverse_in_tile(const int* x, int* y, bool synchronized) {
  __shared__ int staged[128];
  const cg::thread_block block = cg::this_thread_block();
  const auto whole = cg::tiled_partition<128>(block);
  const auto half = cg::tiled_partition<64>(block);
  staged[threadIdx.x] = x[threadIdx.x];
  synchronized ? whole.sync() : half.sync();
  y[threadIdx.x] = staged[127 - threadIdx.x];
}

// The lanes that have an odd input reserve their places with one atomic between them.
__global__ void keep_odd(const int* x, int* y, int* count) {
  const int value = x[threadIdx.x];
  if (value % 2 == 0) return;
  const cg::coalesced_group group = cg::coalesced_threads();
  int start;
  if (group.thread_rank() == 0) start = atomicAdd(count, group.size());
  y[group.shfl(start, 0) + group.thread_rank()] = value;
}

__global__ void reverse_by_copy(const int* x, int* y, bool synchronized) {
  __shared__ int staged[128];
  const cg::thread_block block = cg::this_thread_block();
  cg::memcpy_async(block, staged, x, cuda::aligned_size_t<4>(sizeof(staged)));
  if (synchronized) cg::wait(block);
  y[threadIdx.x] = staged[127 - threadIdx.x];
}

__global__ void reverse_in_grid(const int* x, int* y, bool synchronized) {
  const cg::grid_group grid = cg::this_grid();
  const int i = grid.thread_rank();
  y[i] = x[i];
  grid.sync();
  const int opposite = y[grid.size() - 1 - i];
  if (synchronized) grid.sync();
  y[i] = opposite;
}
