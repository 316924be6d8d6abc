// Lanes meet in texels only where the order does not matter.
//! --image=0:0=format=r32_uint,size=4x8 --image=0:1=format=r32_sint,type=2d_array,size=8x8,layers=3
//! --image=0:2=format=r32_uint,type=buffer,size=72 --image=0:3=format=r32_sfloat,size=4x1 --buffer=0:4=512
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, r32ui) uniform uimage2D plane;
layout(binding = 1, r32i) uniform iimage2DArray planes;
layout(binding = 2, r32ui) uniform uimageBuffer table;
layout(binding = 3, r32f) uniform image2D sums;
layout(binding = 4) buffer Log { uvec2 old[]; };

void main() {
  ivec2 at = ivec2(gl_LocalInvocationID.xy);
  uint index = gl_LocalInvocationIndex, noise = index * 0x9e3779b9u;
  imageAtomicAdd(plane, ivec2(0, at.y), noise);
  imageAtomicMin(plane, ivec2(1, at.y), noise);
  imageAtomicXor(plane, ivec2(2, at.x), noise);
  imageAtomicOr(plane, ivec2(3, at.x), 1u << at.y);
  imageAtomicMax(planes, ivec3(at.x, 0, 0), int(noise));
  imageAtomicAnd(planes, ivec3(0, at.y, 1), ~(1 << at.x));
  old[index].x = imageAtomicExchange(planes, ivec3(at, 2), int(noise));
  uint seen = imageLoad(table, int(index)).x;
  old[index].y = imageAtomicCompSwap(table, int(index), seen + index % 2, index);
  imageAtomicAdd(table, 64 + at.x, index);
  imageAtomicAdd(sums, ivec2(at.x % 4, 0), at.y / 4.0);
}
