// Each way to choose a level. The slopes lie along the axes, where all ways to measure them agree.
//! --image=0:0=format=r8g8b8a8_unorm,size=32x32,levels=6 --sampler=0:0=filter=linear --tolerance=0.02
//! --image=0:1=format=r16g16b16a16_sfloat,size=16x8,levels=3 --sampler=0:1=filter=linear,mipmap=linear,address=mirrored_repeat
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) uniform sampler2D blended;
layout(location = 0) in vec2 pixel;
layout(location = 0) out vec4 implicit;
layout(location = 1) out vec4 biased;
layout(location = 2) out vec4 explicit;
layout(location = 3) out vec4 sloped;
layout(location = 4) out vec4 moved;
layout(location = 5) out vec4 projected;

void main() {
  ivec2 quad = ivec2(gl_FragCoord.xy) / 2;
  vec2 uv = pixel / 16 + 0.013;
  implicit = texture(picture, uv * vec2(1 << quad.x % 3, 0.5));
  biased = texture(picture, uv, quad.y % 4 - 1);
  explicit = textureLod(blended, uv * 3 - 1, pixel.x / 8);
  sloped = vec4(textureGrad(picture, uv, vec2((1 << quad.x % 4) / 32.0, 0), vec2(0, 1.0 / 32)).yw,
                textureGradOffset(picture, uv, vec2(1.0 / 32, 0), vec2(0, (1 << quad.y % 4) / 32.0), ivec2(1, -2)).xz);
  moved = vec4(textureOffset(picture, uv, ivec2(-8, 7), 1.0).zw, textureLodOffset(picture, uv, 0, ivec2(3, 1)).xy);
  projected = vec4(textureProj(picture, vec3(uv * 5, 2.5)).x, textureProjLod(picture, vec4(uv, 9, pixel.y / 8 + 1), 2).yzw);
}
