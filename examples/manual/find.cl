// Gives the index of any positive element. The threads that have one race, and any may win.
__kernel void find_positive(__global const float* x, __global int* index) {
  const int i = get_global_id(0);
  if (x[i] > 0.0f) *index = i;
}
