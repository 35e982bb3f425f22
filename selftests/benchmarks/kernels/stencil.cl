// One step of heat diffusion on an n by n grid, whose edges stay as they are.
__kernel void stencil(__global const float* in, __global float* out, int n, float rate) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x >= n || y >= n) return;

  const int i = y * n + x;
  float value = in[i];
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1) {
    value += rate * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] - 4.0f * value);
  }
  out[i] = value;
}
