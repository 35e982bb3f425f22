#ifndef KC_TRACE
#include <kernelcheck/trace_point.h>
#endif

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

// The test defines T.
__kernel void cube(__global const T* x, __global T* y) {
  const int i = get_global_id(0);
  KC_TRACE("input", x[i]);
  y[i] = x[i] * x[i] * x[i];
}
