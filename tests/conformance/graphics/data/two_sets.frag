// A sampler from another set than its image, more descriptors than four bits can number, and queries of either image.
//! --image=0:1=format=r8g8b8a8_unorm,size=8x8 --image=0:2[0]=format=r8g8b8a8_unorm,size=8x4,levels=3
//! --image=0:2[1]=format=r8g8b8a8_unorm,size=4x4,levels=2
//! --sampler=1:0=address=mirrored_repeat --sampler=0:3[14]=address=clamp_to_edge --tolerance=0.02
layout(binding = 1) uniform texture2D picture;
layout(binding = 2) uniform texture2D pictures[2];
layout(binding = 3) uniform sampler samplers[15];
layout(set = 1, binding = 0) uniform sampler mirrored;
layout(location = 0) in vec2 pixel;
layout(location = 1) in vec4 from_vertex;
layout(location = 0) out vec4 across;
layout(location = 1) out vec4 chosen;
layout(location = 2) out vec4 passed;

#define CHOSEN nonuniformEXT(sampler2D(pictures[nonuniformEXT(int(gl_FragCoord.x) % 2)], mirrored))

void main() {
  vec2 uv = pixel / 8 - 0.513;
  across = texture(sampler2D(picture, mirrored), uv) + 2 * texture(sampler2D(picture, samplers[14]), uv);
  chosen = vec4(textureLod(CHOSEN, uv, 0).y, texelFetch(CHOSEN, ivec2(pixel / 8), 1).z, textureSize(CHOSEN, 1).x,
                textureQueryLevels(CHOSEN));
  passed = from_vertex;
}
