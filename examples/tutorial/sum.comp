#version 450

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Total { float total[]; };
layout(push_constant) uniform Scalars { int n; };

shared float parts[64];

void main() {
  const uint t = gl_LocalInvocationID.x;
  parts[t] = 0.0;
  for (uint i = t; i < n; i += 64) parts[t] += x[i];
  for (uint stride = 32; stride > 0; stride /= 2) {
    barrier();
    if (t < stride) parts[t] += parts[t + stride];
  }
  if (t == 0) total[0] = parts[0];
}
