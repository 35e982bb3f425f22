// y = a * x, where a is in compressed sparse rows. Each thread takes a row.
__kernel void spmv(__global const int* starts, __global const int* columns,
                   __global const float* values, __global const float* x, __global float* y,
                   int rows) {
  const int row = get_global_id(0);
  if (row >= rows) return;

  float sum = 0.0f;
  for (int i = starts[row]; i < starts[row + 1]; ++i) sum += values[i] * x[columns[i]];
  y[row] = sum;
}
