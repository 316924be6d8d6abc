// Not on a[67]: it has no 64-bit images.
//! --image=0:0=format=r64_uint,size=8x10
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, r64ui) uniform u64image2D plane;

void main() {
  ivec2 at = ivec2(gl_LocalInvocationID.xy);
  uint64_t texel = imageLoad(plane, at).x;
  imageAtomicMax(plane, ivec2(at.x, 8), texel);
  imageAtomicAdd(plane, ivec2(at.y, 9), texel);
  if (at.x % 2 == 0) {
    imageStore(plane, at, u64vec4(texel * 3));
  } else {
    imageAtomicCompSwap(plane, at, texel + at.y % 2, ~texel);
  }
}
