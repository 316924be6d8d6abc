//! --draw=vertices=6,first_vertex=2,instances=2,first_instance=1
//! --vertex-buffer=0=stride=24 --attribute=0=buffer=0,format=r32g32b32_sfloat,offset=4
//! --attribute=1=buffer=0,format=r8g8b8a8_unorm,offset=18 --attribute=3=buffer=0,format=r16g16_snorm
layout(location = 0) in vec4 three;
layout(location = 1) in vec4 bytes;
layout(location = 3) in vec2 shorts;
layout(location = 0) out vec4 curved;
layout(location = 1) noperspective out vec2 straight;
layout(location = 2) flat out ivec2 indices;
layout(location = 2, component = 3) flat out int beside;
#ifdef NO_DOUBLES
layout(location = 3) flat out uint64_t wide;
#define WIDE_ONE 0x123456789abcdeful
#else
layout(location = 3) flat out double wide;
#define WIDE_ONE 1.0lf
#endif
layout(location = 4) out mat3x2 matrix;
out float gl_ClipDistance[1];

// The second triangle faces the other way.
const vec2 corners[6] = {{0.3125, 0.1875}, {7.6875, 0.8125}, {0.8125, 15.3125}, {7.8125, 1.6875}, {1.6875, 15.8125}, {7.5625, 15.1875}};

void main() {
  int vertex = gl_VertexIndex - 2;
  vec2 pixel = corners[vertex] + vec2(8 * (gl_InstanceIndex - 1), 0);
  gl_Position = vec4(pixel / 8 - 1, three.x, 1) * (1 << vertex % 3);
  gl_ClipDistance[0] = (14 - pixel.y) * gl_Position.w;
  curved = three + bytes;
  straight = shorts;
  indices = ivec2(gl_VertexIndex, gl_InstanceIndex);
  beside = -vertex;
  wide = WIDE_ONE / (3 + vertex);
  for (int i = 0; i < 3; ++i) matrix[(i + vertex) % 3] = bytes.zy * i;
}
