// NO_DOUBLES on a[67]: they have no 64-bit floats.
//! --tolerance=0.002 --color=4=format=r16g16b16a16_sint --color=5=format=r8g8b8a8_srgb
layout(location = 0) in vec4 curved;
layout(location = 1) noperspective in vec2 straight;
layout(location = 2) flat in ivec2 indices;
layout(location = 2, component = 3) flat in int beside;
#ifdef NO_DOUBLES
layout(location = 3) flat in uint64_t wide;
#define DIGITS float(uint(wide >> 28) % 1000)
#else
layout(location = 3) flat in double wide;
#define DIGITS fract(wide * 1e9lf)
#endif
layout(location = 4) in mat3x2 matrix;
layout(location = 0) out vec4 perspective;
layout(location = 1) out vec4 linear;
layout(location = 2) out vec4 fragment;
layout(location = 3) out vec4 indexed;
layout(location = 4) out ivec4 whole;
layout(location = 5) out highp vec4 encoded;

void main() {
  perspective = curved;
  linear = vec4(straight, gl_FrontFacing ? interpolateAtOffset(straight, vec2(0.25, -0.375)) : interpolateAtCentroid(straight));
  fragment = gl_FragCoord;
  indexed = vec4(matrix[int(gl_FragCoord.y) % 3], DIGITS, gl_FrontFacing);
  whole = ivec4(indices, beside, 0);
  encoded = curved / 2;
}
