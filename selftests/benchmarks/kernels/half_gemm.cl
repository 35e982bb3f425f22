#define TILE 16

// The product that examples/tensor_core_gemm makes, for devices that have no tensor cores. Takes
// blocks of TILE by TILE.
__kernel void gemm(__global const half* a, __global const half* b, __global float* c, int m, int n,
                   int k) {
  __local float a_tile[TILE][TILE];
  __local float b_tile[TILE][TILE];
  const int x = get_local_id(0);
  const int y = get_local_id(1);
  const int column = get_global_id(0);
  const int row = get_global_id(1);

  float sum = 0.0f;
  for (int start = 0; start < k; start += TILE) {
    a_tile[y][x] = row < m && start + x < k ? vload_half(row * k + start + x, a) : 0.0f;
    b_tile[y][x] = start + y < k && column < n ? vload_half((start + y) * n + column, b) : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < TILE; ++i) sum += a_tile[y][i] * b_tile[i][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < m && column < n) c[row * n + column] = sum;
}
