//! --image=0:0=format=r8g8b8a8_unorm,size=8x8,levels=2 --sampler=0:0=address_u=clamp_to_edge
//! --image=0:1=format=r8g8b8a8_sint,type=2d_array,size=8x4,layers=2
//! --image=0:2=format=r8g8b8a8_uint,type=cube,size=8x8
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) uniform isampler2DArray integers;
layout(binding = 2) uniform usamplerCube cube;
layout(location = 0) in vec2 pixel;
layout(location = 0) out vec4 channels;
layout(location = 1) out vec4 moved;
layout(location = 2) out vec4 scattered;
layout(location = 3) out vec4 whole;
layout(location = 4) out vec4 of_cube;

void main() {
  vec2 uv = pixel / 16 + 0.013;
  channels = textureGather(picture, uv) + 2 * textureGather(picture, uv, 3);
  moved = textureGatherOffset(picture, uv, ivec2(gl_FragCoord.yx) - 8, 1);
  const ivec2 offsets[4] = {{1, 2}, {-3, 0}, {0, 5}, {-8, 7}};
  scattered = textureGatherOffsets(picture, uv, offsets, 2);
  whole = textureGather(integers, vec3(uv, pixel.x / 14), 1);
  of_cube = textureGather(cube, vec3(1, uv - 0.5), 2);
}
