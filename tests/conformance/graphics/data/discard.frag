// A lane that is discarded stops: it stores nothing more, and leaves loops that would not end.
//! --buffer=0:0=1040 --depth=clear=0.75
layout(binding = 0) buffer Log { uint early; uint late; uint unused[2]; uint steps[]; };
layout(location = 0) in vec2 pixel;
layout(location = 0) out vec4 color;

void test(bool fails) {
  if (fails) discard;
}

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  int index = at.y * 16 + at.x;
  color = vec4(pixel, 0, 1);
  atomicAdd(early, 1);
  steps[index] = 1;
  // Whole waves go, and single lanes.
  test(at.y < 8 && at.x < 8 || index % 7 == 0);
  steps[index] = 2;
  for (int i = at.x; i != at.y; ++i) {
    if (i > 20) discard;
    if (i % 5 == 0) test(at.y % 4 == 1);
    color.z += i;
    steps[index] += 16;
  }
  atomicAdd(late, 1);
  gl_FragDepth = at.y == 12 ? 0.875 : pixel.x / 32;
}
