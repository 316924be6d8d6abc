// Helpers, from the start or by demotion, compute for their quad but write nothing.
// NO_QUAD_SWAPS on a6[35]: their fragments do not know their lanes.
//! --buffer=0:0=1040 --image=0:1=format=r32_uint,size=16x16 --image=0:2=format=r32_uint,size=4x4
layout(binding = 0) buffer Log { uint before; uint after; uint unused[2]; uint marks[]; };
layout(binding = 1, r32ui) uniform writeonly uimage2D written;
layout(binding = 2, r32ui) uniform uimage2D counts;
layout(location = 0) in vec2 pixel;
layout(location = 0) out vec4 slopes;
layout(location = 1) out vec4 neighbours;

#ifdef NO_QUAD_SWAPS
#define subgroupQuadSwapHorizontal dFdxFine
#define subgroupQuadSwapVertical dFdyFine
#define subgroupQuadSwapDiagonal(x) dFdxFine(dFdyFine(x))
#endif

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  neighbours.x = subgroupQuadSwapHorizontal(float(helperInvocationEXT()));
  atomicAdd(before, 1);
  slopes.x = dFdxFine(pixel.x * pixel.y);
  if ((at.x + 2 * at.y) % 3 == 0 || at.y / 2 == 3) demote;
  marks[at.y * 16 + at.x] = 1 + at.x;
  float sum = 0;
  for (int i = 0; i < 3 + at.y / 2; ++i) {
    if (i == 4 && at.x % 4 == 1) demote;
    sum += dFdyFine(pixel.y * pixel.x * i) / 16;
    imageAtomicAdd(counts, at / 4, 1);
  }
  imageStore(written, at, uvec4(at.y));
  atomicAdd(after, 1);
  slopes.yzw = vec3(sum, dFdxFine(sum), dFdyFine(sum + pixel.y));
  float is_helper = float(helperInvocationEXT());
  neighbours.yzw = vec3(subgroupQuadSwapVertical(is_helper), subgroupQuadSwapDiagonal(is_helper), is_helper);
}
