// Not on gfx[67]: they have no 16-bit floats.
//! --image=0:0=format=r8g8b8a8_unorm,size=16x16,levels=3 --sampler=0:0=filter=linear --tolerance=0.02
//! --image=0:1=format=r16g16b16a16_sfloat,size=16x16
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1, rgba16f) uniform writeonly image2D written;
layout(location = 0) in vec2 pixel;
layout(location = 0) out vec4 sampled;
layout(location = 1) out vec4 sloped;
layout(location = 2) out vec4 fetched;

void main() {
  i16vec2 at = i16vec2(gl_FragCoord.xy);
  f16vec2 uv = f16vec2(at) * 0.0625hf + 0.015625hf;
  f16vec3 texel = f16vec3(texture(picture, uv, 1.0).xyw);
  sampled = vec4(texel * 0.5hf, textureLod(picture, uv, float(uv.x * 0.25hf + 2.0hf)).z);
  sloped.xy = textureGrad(picture, uv, f16vec2(float16_t(at.y / 8s + 1s) * 0.125hf, 0), vec2(0)).xy;
  sloped.zw = textureGrad(picture, pixel / 16, vec2(0), f16vec2(0, float16_t(at.x / 8s + 1s) * 0.125hf)).zw;
  f16vec4 exact = f16vec4(texelFetch(picture, at, 0));
  fetched = exact + exact;
  imageStore(written, at, exact.wzyx * texel.x);
}
