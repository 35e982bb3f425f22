#include <cuda_fp16.h>
#include <mma.h>

namespace wmma = nvcuda::wmma;

constexpr int kFragment = 16;
constexpr int kTile = 2 * kFragment;

// Copies the tile at (top, left) of a row-major matrix, with zeros past its edges.
__device__ void load_tile(half (&tile)[kTile][kTile], const half* matrix, int rows, int columns,
                          int top, int left) {
  for (int i = threadIdx.x; i < kTile * kTile; i += blockDim.x) {
    const int row = top + i / kTile;
    const int column = left + i % kTile;
    tile[i / kTile][i % kTile] =
        row < rows && column < columns ? matrix[row * columns + column] : half(0.0f);
  }
}

// c = a * b, where a is m by k and b is k by n, all row-major. A block of four warps makes a tile
// of c, and each warp a quarter of that.
__global__ void gemm(const half* a, const half* b, float* c, int m, int n, int k) {
  __shared__ __align__(32) half a_tile[kTile][kTile];
  __shared__ __align__(32) half b_tile[kTile][kTile];
  __shared__ __align__(32) float c_tile[kTile][kTile];
  const int top = blockIdx.y * kTile;
  const int left = blockIdx.x * kTile;
  const int warp = threadIdx.x / warpSize;
  const int warp_top = warp / 2 * kFragment;
  const int warp_left = warp % 2 * kFragment;

  wmma::fragment<wmma::matrix_a, kFragment, kFragment, kFragment, half, wmma::row_major> a_part;
  wmma::fragment<wmma::matrix_b, kFragment, kFragment, kFragment, half, wmma::row_major> b_part;
  wmma::fragment<wmma::accumulator, kFragment, kFragment, kFragment, float> sum;
  wmma::fill_fragment(sum, 0.0f);

  for (int start = 0; start < k; start += kTile) {
    load_tile(a_tile, a, m, k, top, start);
    load_tile(b_tile, b, k, n, start, left);
    __syncthreads();
    for (int i = 0; i < kTile; i += kFragment) {
      wmma::load_matrix_sync(a_part, &a_tile[warp_top][i], kTile);
      wmma::load_matrix_sync(b_part, &b_tile[i][warp_left], kTile);
      wmma::mma_sync(sum, a_part, b_part, sum);
    }
    __syncthreads();
  }

  wmma::store_matrix_sync(&c_tile[warp_top][warp_left], sum, kTile, wmma::mem_row_major);
  __syncthreads();
  for (int i = threadIdx.x; i < kTile * kTile; i += blockDim.x) {
    const int row = top + i / kTile;
    const int column = left + i % kTile;
    if (row < m && column < n) c[row * n + column] = c_tile[i / kTile][i % kTile];
  }
}
