#include "step.h"

__kernel void shift(__global const int* x, __global int* y, int n) {
  const int i = get_global_id(0);
  if (i < n) y[i] = x[i] + STEP;
}
