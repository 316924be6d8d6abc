// A vertex shader that samples with gradients.
//! --draw=vertices=4,topology=triangle_strip,first_vertex=3,first_instance=2
//! --image=0:0=format=r8g8b8a8_unorm,size=16x16,levels=4
layout(binding = 0) uniform sampler2D levels;
layout(location = 0) out vec2 pixel;
layout(location = 1) out vec4 from_vertex;

const vec2 corners[4] = {{0.8125, 0.3125}, {15.6875, 1.1875}, {0.1875, 14.5625}, {14.3125, 15.9375}};

void main() {
  int vertex = gl_VertexIndex - 3;
  pixel = corners[vertex];
  gl_Position = vec4(pixel / 8 - 1, 0.5, 1);
  from_vertex = textureGrad(levels, pixel / 16, vec2((1 << vertex) / 16.0, 0), vec2(0)) + gl_InstanceIndex;
}
