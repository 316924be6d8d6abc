//! --groups=2,1,1 --tolerance=0.002
//! --image=0:0=format=r8g8b8a8_unorm,size=16x8 --image=0:1=format=r16g16b16a16_sfloat,type=3d,size=4x4x8
//! --image=0:2=format=r32g32_uint,type=cube_array,size=4x4,layers=12 --image=0:3=format=r8g8b8a8_sint,type=1d_array,size=16,layers=8
//! --image=0:4=format=r32_sfloat,type=buffer,size=130 --image=0:5=format=r32_sint,type=1d,size=128
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) uniform image2D plane;
layout(binding = 1, rgba16f) uniform image3D volume;
layout(binding = 2, rg32ui) uniform uimageCubeArray cubes;
layout(binding = 3, rgba8i) uniform iimage1DArray lines;
layout(binding = 4, r32f) uniform imageBuffer table;
layout(binding = 5) uniform writeonly iimage1D line;

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  int index = at.y * 16 + at.x;
  ivec3 deep = ivec3(at.x % 4, at.x / 4, at.y);
  vec4 a = imageLoad(plane, at), b = imageLoad(volume, deep);
  imageStore(plane, at, b.yzwx);
  imageStore(volume, deep, a + imageLoad(table, index));
  imageStore(table, index, vec4(a.z + imageSize(table)));
  ivec4 bytes = imageLoad(lines, at);
  imageStore(lines, at, bytes.wxyz / 2);
  imageStore(cubes, deep + ivec3(0, 0, 4), imageLoad(cubes, deep + ivec3(0, 0, 4)).yxzw + imageSize(cubes).z);
  imageStore(line, index, ivec4(bytes.y + imageSize(lines).y * 1000 + imageSize(volume).z * 100000));
}
