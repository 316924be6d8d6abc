//! --image=0:0=format=r8g8b8a8_unorm,type=1d,size=16,levels=3 --sampler=0:0=filter=linear,address=clamp_to_border,border=opaque_white
//! --image=0:1=format=r8g8b8a8_snorm,type=1d_array,size=8,layers=3,levels=2 --sampler=0:1=filter=linear
//! --image=0:2=format=r8g8b8a8_srgb,type=2d_array,size=8x4,layers=5,swizzle=b1ra --sampler=0:2=address=clamp_to_edge
//! --image=0:3=format=r32g32_sfloat,type=3d,size=8x4x4,levels=2 --sampler=0:3=filter=linear,address_w=clamp_to_edge
//! --tolerance=0.03
layout(binding = 0) uniform sampler1D line;
layout(binding = 1) uniform sampler1DArray lines;
layout(binding = 2) uniform sampler2DArray planes;
layout(binding = 3) uniform sampler3D volume;
layout(location = 0) in vec2 pixel;
layout(location = 0) out vec4 of_line;
layout(location = 1) out vec4 of_lines;
layout(location = 2) out vec4 of_planes;
layout(location = 3) out vec4 of_volume;

void main() {
  vec2 uv = pixel / 16 + 0.013;
  of_line = vec4(textureOffset(line, uv.x * 2 - 0.5, 2).xy, textureGrad(line, uv.y, 0.25, 0).zw);
  of_lines = vec4(texture(lines, vec2(uv.x, pixel.y / 4 - 0.7)).xy, textureLodOffset(lines, vec2(uv.y, 1), 1, -1).zw);
  // The layer is rounded to even and clamped.
  of_planes = texture(planes, vec3(uv, floor(gl_FragCoord.y) / 2 - 1));
  of_volume.xy = textureOffset(volume, vec3(uv, uv.x * 1.5 - 0.2), ivec3(1, -1, 1)).xy;
  of_volume.zw = textureGrad(volume, uv.yxy, vec3(0, 0, 0.5), vec3(0)).xy;
}
