#version 450
// Counts the steps that take each number to 1, halving it if even, and else tripling it and adding 1.
// Each lane leaves the loop at its own time.

layout(local_size_x = 64) in;
layout(push_constant) uniform Parameters { uint count; };
layout(binding = 0) readonly buffer Numbers { uint numbers[]; };
layout(binding = 1) writeonly buffer Steps { uint steps[]; };

void main() {
  uint index = gl_GlobalInvocationID.x;
  if (index >= count) return;

  uint taken = 0;
  for (uint n = numbers[index]; n > 1; ++taken) {
    n = (n & 1) == 0 ? n >> 1 : 3 * n + 1;
  }
  steps[index] = taken;
}
