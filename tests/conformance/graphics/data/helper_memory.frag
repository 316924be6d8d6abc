// A helper keeps its private memory, and gets through the loops that stand for float atomics and for a choice of buffer.
//! --buffer=0:0[0]=64 --buffer=0:0[1]=64 --floats=0:0[0] --floats=0:0[1] --image=0:1=format=r32_sfloat,size=4x4
layout(binding = 0) buffer Sums { float sums[]; } logs[2];
layout(binding = 1, r32f) uniform image2D totals;
layout(location = 0) in vec2 pixel;
layout(location = 0) out vec4 slopes;

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  if ((at.x + at.y) % 5 == 0) demote;
  float table[40];
  for (int i = 0; i < 40; ++i) table[(i + at.x) % 40] = i * at.y;
  atomicAdd(logs[nonuniformEXT(at.x % 2)].sums[at.y], at.x / 4.0);
  imageAtomicAdd(totals, at / 4, 0.5);
  table[at.y] += 3;
  float picked = table[at.x + at.y];
  slopes = vec4(dFdxFine(picked), dFdyFine(picked), dFdxFine(table[at.y]), picked);
}
