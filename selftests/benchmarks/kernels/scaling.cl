// Writes every element of y, however many threads there are.
__kernel void strided(__global const float* x, __global float* y, int n) {
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) y[i] = 2.0f * x[i];
}

// Touches one element for each thread, however large the buffers are.
__kernel void sparse(__global const float* x, __global float* y, int n) {
  const int i = get_global_id(0) * (n / get_global_size(0));
  y[i] += x[i];
}

// Every thread of these three has the same bug.

__kernel void race(__global const float* x, __global float* y, int n) {
  const int i = get_global_id(0);
  y[i % (n / 2)] = x[i] + i;
}

__kernel void overrun(__global const float* x, __global float* y, int n) {
  const int i = get_global_id(0);
  y[i] = x[n + i];
}

__kernel void unset(__global const float* x, __global float* y, int n) {
  const int i = get_global_id(0);
  if (x[i] > 0.0f) y[i] = n;
}
