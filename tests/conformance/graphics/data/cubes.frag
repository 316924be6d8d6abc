// Each quad looks at one face, away from its edges.
//! --image=0:0=format=r8g8b8a8_unorm,type=cube,size=16x16,levels=4 --sampler=0:0=filter=linear --tolerance=0.02
//! --image=0:1=format=r8g8b8a8_unorm,type=cube_array,size=4x4,layers=18 --sampler=0:1=filter=linear
layout(binding = 0) uniform samplerCube cube;
layout(binding = 1) uniform samplerCubeArray cubes;
layout(location = 0) in vec2 pixel;
layout(location = 0) out vec4 implicit;
layout(location = 1) out vec4 sloped;
layout(location = 2) out vec4 layered;

vec3 turn(vec3 v, int face) {
  v *= face % 2 == 0 ? 3 : -3;
  return face < 2 ? v.zxy : face < 4 ? v.xzy : v;
}

void main() {
  ivec2 quad = ivec2(gl_FragCoord.xy) / 2;
  int face = (quad.x + quad.y) % 6;
  vec3 direction = turn(vec3(pixel / 16 - 0.5, 1), face);
  implicit = texture(cube, direction, 2.0);
  sloped = textureGrad(cube, direction, turn(vec3((1 << quad.y % 3) / 8.0, 0, 0), face), vec3(0));
  layered = textureLod(cubes, vec4(direction, pixel.x / 4 - 0.9), 0);
}
