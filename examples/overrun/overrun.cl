// Wrong on purpose: thread n writes one element past the end of y. A GPU pads its allocations, so
// there this usually goes unnoticed, and the answer is right.
__kernel void fill(float value, __global float* y, int n) {
  const int i = get_global_id(0);
  if (i <= n) y[i] = value;
}
