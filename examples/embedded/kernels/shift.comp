#version 450
#extension GL_GOOGLE_include_directive : require
#include "step.h"

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { int x[]; };
layout(binding = 1) writeonly buffer Y { int y[]; };
layout(push_constant) uniform Arguments { int n; };

void main() {
  const int i = int(gl_GlobalInvocationID.x);
  if (i < n) y[i] = x[i] + STEP;
}
