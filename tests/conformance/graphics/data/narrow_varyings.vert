// A vertex shader that reads an image.
//! --draw=vertices=4,topology=triangle_strip --image=0:0=format=r16g16b16a16_sfloat,size=4x4,levels=2
//! --vertex-buffer=1=stride=16 --attribute=2=buffer=1,format=r8g8b8a8_unorm,offset=5
#ifdef LAVAPIPE  // It cannot compile 16-bit varyings.
#define float16_t float
#define f16vec3 vec3
#define f16vec4 vec4
#define i16vec2 ivec2
#endif
layout(binding = 0) uniform sampler2D picture;
layout(location = 2) in f16vec3 bytes;
layout(location = 1) out Block { f16vec4 texel; flat i16vec2 whole; float16_t each[2]; } block;

const vec2 corners[4] = {{0.8125, 0.3125}, {15.6875, 1.1875}, {0.1875, 14.5625}, {14.3125, 15.9375}};

void main() {
  gl_Position = vec4(corners[gl_VertexIndex] / 8 - 1, 0.5, 1);
  block.texel = f16vec4(textureLod(picture, corners[gl_VertexIndex] / 16, gl_VertexIndex % 2));
  block.whole = i16vec2(-3 - gl_VertexIndex, textureSize(picture, 1).x);
  block.each[gl_VertexIndex % 2] = bytes.y;
  block.each[1 - gl_VertexIndex % 2] = bytes.z;
}
