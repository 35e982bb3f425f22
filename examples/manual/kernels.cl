// The kernels that the manual's snippets call. They are short, not fast.

__kernel void scale(float a, __global const float* x, __global float* y, int n) {
  const int i = get_global_id(0);
  if (i < n) y[i] = a * x[i];
}

__kernel void square(__global const float* x, __global float* y, int n) {
  const int i = get_global_id(0);
  if (i < n) y[i] = x[i] * x[i];
}

// For one thread.
__kernel void total(__global const float* x, __global float* sum, int n) {
  *sum = 0.0f;
  for (int i = 0; i < n; ++i) *sum += x[i];
}

__kernel void divide(__global const float* x, __global const float* by, __global float* y, int n) {
  const int i = get_global_id(0);
  if (i < n) y[i] = x[i] / *by;
}

// Copies the lower triangle of a, whose rows are n long, to c, whose rows are ldc apart.
__kernel void copy_lower(__global const float* a, __global float* c, int n, int ldc) {
  const int column = get_global_id(0);
  const int row = get_global_id(1);
  if (column <= row) c[row * ldc + column] = a[row * n + column];
}

// A thread for each row.
__kernel void row_max(__global const float* x, __global float* maxima, __global int* indices,
                      int columns) {
  const int row = get_global_id(0);
  x += row * columns;
  int best = 0;
  for (int i = 1; i < columns; ++i) best = x[i] > x[best] ? i : best;
  maxima[row] = x[best];
  indices[row] = best;
}

// For a softmax y of n elements, with a thread for each.
__kernel void softmax_backward(__global const float* y, __global const float* dy,
                               __global float* dx, int n) {
  float weighted = 0.0f;
  for (int j = 0; j < n; ++j) weighted += y[j] * dy[j];
  const int i = get_global_id(0);
  dx[i] = y[i] * (dy[i] - weighted);
}

// Writes each block's sum.
__kernel void reduce(__global const float* x, __global float* sums, __local float* tile) {
  tile[get_local_id(0)] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) != 0) return;
  float sum = 0.0f;
  for (int i = 0; i < get_local_size(0); ++i) sum += tile[i];
  sums[get_group_id(0)] = sum;
}

typedef struct {
  float scale;
  char quants[32];
} Q8;

__kernel void dequantize(__global const Q8* blocks, __global float* y) {
  const int i = get_global_id(0);
  y[i] = blocks[i / 32].scale * blocks[i / 32].quants[i % 32];
}

__kernel void negate(__global float* x) { x[get_local_id(0)] = -x[get_local_id(0)]; }
