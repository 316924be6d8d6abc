// Quads pick different images, and a function takes images and samplers.
//! --image=0:0[0]=format=r8g8b8a8_unorm,size=8x8 --image=0:0[1]=format=r32_sfloat,size=4x4
//! --image=0:0[2]=format=r8g8b8a8_snorm,size=32x32,levels=3
//! --sampler=0:1[0]=address=clamp_to_edge --sampler=0:1[1]=filter=linear --tolerance=0.03
layout(binding = 0) uniform texture2D pictures[3];
layout(binding = 1) uniform sampler samplers[2];
layout(location = 0) in vec2 pixel;
layout(location = 1) out vec4 by_quad;
layout(location = 0) out vec4 passed;

vec4 read(texture2D picture, sampler how, vec2 uv) { return texture(sampler2D(picture, how), uv); }

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  vec2 uv = pixel / 16 + 0.013;
  by_quad = texture(nonuniformEXT(sampler2D(pictures[nonuniformEXT(at.y / 2 % 3)], samplers[1])), uv);
  passed = read(pictures[2], samplers[1], uv * 2) + read(pictures[1], samplers[0], uv);
}
