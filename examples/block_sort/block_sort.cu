#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_store.cuh>
#include <cuda/std/limits>

// Each block sorts its own tile of kThreads * kItems keys, and gives the place that each came from.
// The last tile may be short.
template <class Key, int kThreads, int kItems>
__global__ void block_sort(const Key* keys, Key* sorted, int* origins, int n) {
  using Load = cub::BlockLoad<Key, kThreads, kItems, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Sort = cub::BlockRadixSort<Key, kThreads, kItems, int>;
  __shared__ union {
    typename Load::TempStorage load;
    typename Sort::TempStorage sort;
  } shared;

  const int start = blockIdx.x * kThreads * kItems;
  const int count = min(n - start, kThreads * kItems);
  Key key[kItems];
  int origin[kItems];
  for (int i = 0; i < kItems; ++i) origin[i] = start + threadIdx.x * kItems + i;

  // Padding sorts last, as long as no key is infinite.
  Load(shared.load).Load(keys + start, key, count, cuda::std::numeric_limits<Key>::max());
  __syncthreads();  // The sort reuses the load's memory.
  Sort(shared.sort).SortBlockedToStriped(key, origin);

  cub::StoreDirectStriped<kThreads>(threadIdx.x, sorted + start, key, count);
  cub::StoreDirectStriped<kThreads>(threadIdx.x, origins + start, origin, count);
}
