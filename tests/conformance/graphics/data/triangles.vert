// Two triangles that leave many quads partly covered. No edge meets the centre of a pixel or a sample.
//! --draw=vertices=4,topology=triangle_strip
layout(location = 0) out vec2 pixel;

const vec2 corners[4] = {{0.8125, 0.3125}, {15.6875, 1.1875}, {0.1875, 14.5625}, {14.3125, 15.9375}};

void main() {
  pixel = corners[gl_VertexIndex];
  gl_Position = vec4(pixel / 8 - 1, 0.5, 1);
}
