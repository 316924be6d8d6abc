// A discard after which nothing needs guarding.
//! --image=0:0=format=r8g8b8a8_unorm,size=16x16
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) in vec2 pixel;
layout(location = 0) out vec4 color;

void main() {
  vec4 texel = texture(picture, pixel / 16);
  if (texel.a < 0.4 || pixel.y > 8 && pixel.x > 8) discard;
  color = texel * textureLod(picture, texel.xy + 0.001, 0);
}
