#version 450

layout(local_size_x = 64) in;
layout(constant_id = 0) const uint TILE = 1;
layout(constant_id = 3) const bool FROM_ONE = false;
layout(binding = 0) writeonly buffer Ids { uint ids[]; };

void main() { ids[gl_GlobalInvocationID.x] = gl_GlobalInvocationID.x / TILE + uint(FROM_ONE); }
