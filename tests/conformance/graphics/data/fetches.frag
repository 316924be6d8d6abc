// Fetches and queries.
//! --image=0:0=format=a2b10g10r10_unorm_pack32,size=20x17,levels=4 --sampler=0:0=mipmap=linear
//! --image=0:1=format=r16g16b16a16_sint,type=3d,size=4x8x2,levels=2
//! --image=0:2=format=r32g32_sfloat,type=buffer,size=300
//! --image=0:3=format=r8_unorm,type=cube_array,size=4x4,layers=18,levels=2
//! --image=0:4=format=r8g8b8a8_uint,type=1d_array,size=16,layers=5,levels=2 --tolerance=0.002
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) uniform isampler3D volume;
layout(binding = 2) uniform samplerBuffer table;
layout(binding = 3) uniform samplerCubeArray cubes;
layout(binding = 4) uniform usampler1DArray lines;
layout(location = 0) out vec4 plain;
layout(location = 1) out vec4 whole;
layout(location = 2) out vec4 listed;
layout(location = 3) out vec4 sizes;
layout(location = 4) out vec4 more_sizes;
layout(location = 5) out vec4 levels;

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  plain = texelFetchOffset(picture, at >> (at.x & 1) + 1, at.x & 1, ivec2(2, 0));
  whole = vec4(texelFetch(volume, ivec3(at % 2, at.y / 8), 0).xw, texelFetch(lines, ivec2(at.x / 2, at.y % 5), 1).yz);
  listed = texelFetch(table, at.y * 16 + at.x);
  sizes = vec4(textureSize(cubes, 1), textureSize(table));
  more_sizes = vec4(textureSize(lines, 1), textureSize(picture, 2).y, textureSize(volume, 1).z);
  levels = vec4(textureQueryLod(picture, gl_FragCoord.xy * vec2((1 << at.y / 2 % 6) / 20.0, 0)), textureQueryLevels(picture), 0);
}
