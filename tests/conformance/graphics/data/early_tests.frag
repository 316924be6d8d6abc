// What fails the depth test does not run, and what is discarded has still written its depth.
//! --depth=clear=0.5,compare=less_or_equal --buffer=0:0=1024 --draw=vertices=3,first_vertex=1
layout(early_fragment_tests) in;
layout(binding = 0) buffer Log { uint visits[]; };
layout(location = 0) in vec2 pixel;
layout(location = 0) out vec4 color;

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  atomicAdd(visits[at.y * 16 + at.x], 1);
  if (at.x % 3 == 0) discard;
  color = vec4(pixel, gl_FragCoord.zw);
}
