// Derivatives inside flow that whole quads take, and of values that come out of flow that parts their lanes.
// NO_QUAD_SWAPS on a6[35]: their fragments do not know their lanes.
//! --image=0:0=format=r8g8b8a8_unorm,size=32x32,levels=4 --sampler=0:0=filter=linear --tolerance=0.02
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) in vec2 pixel;
layout(location = 0) out vec4 plain;
layout(location = 1) out vec4 inside;
layout(location = 2) out vec4 after;
layout(location = 3) out vec4 dependent;

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy), quad = at / 2;
  float product = pixel.x * pixel.y;
  plain = vec4(dFdxFine(product), dFdyFine(product), fwidth(3 * pixel.x - 2 * pixel.y), dFdyCoarse(pixel.y * pixel.y));

  inside = vec4(0);
  if ((quad.x + quad.y) % 3 == 0) {
    inside.x = dFdxFine(product * quad.y);
  } else {
    for (int i = 0; i < quad.x; ++i) {
      if (i == quad.y) break;
      inside.y += dFdyFine(product + i * pixel.y);
      inside.zw += texture(picture, pixel / 16 * (1 << i % 3) + 0.013).xy / 8;
    }
  }

  float sum = 0;
  int trips = at.x % 4 + at.y % 3;
#ifdef LAVAPIPE  // It ends a loop once only helpers are left in it.
  for (int i = 0; i < 5; ++i) {
#else
  for (int i = 0; i < trips; ++i) {
#endif
    if (i == at.y % 4 || i >= trips) continue;
    sum += i + pixel.y;
  }
  if (at.x % 2 == at.y % 2) sum = -sum * texelFetch(picture, at / 4, 3).w;
  after = vec4(dFdxFine(sum), dFdyFine(sum), 0, 0);
#ifndef NO_QUAD_SWAPS
  after.zw = vec2(subgroupQuadSwapDiagonal(sum), subgroupQuadBroadcast(sum, 1));
#endif

  // A helper must fetch too, or its neighbours' slopes are wrong.
  vec4 fetched = texelFetch(picture, at, 0);
  dependent = vec4(dFdxFine(fetched.xy), dFdyFine(texture(picture, pixel / 16 + 0.013).zw) / 2);
}
