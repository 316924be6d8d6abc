//! --draw=vertices=4,topology=triangle_fan
layout(location = 0) out vec2 pixel;

const vec3 corners[4] = {{0.8125, 0.3125, 0.11}, {15.6875, 1.1875, 0.93}, {14.3125, 15.9375, 0.23}, {0.1875, 14.5625, 0.41}};

void main() {
  pixel = corners[gl_VertexIndex].xy;
  gl_Position = vec4(pixel / 8 - 1, corners[gl_VertexIndex].z, 1);
}
