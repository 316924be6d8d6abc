//! --image=0:0=format=d32_sfloat,size=8x8,levels=3 --sampler=0:0=filter=linear,compare=less --tolerance=0.02
//! --image=0:1=format=d32_sfloat,type=2d_array,size=4x4,layers=3 --sampler=0:1=compare=greater_or_equal
//! --image=0:2=format=d32_sfloat,type=cube_array,size=4x4,layers=12 --sampler=0:2=compare=greater
layout(binding = 0) uniform sampler2DShadow plane;
layout(binding = 1) uniform sampler2DArrayShadow planes;
layout(binding = 2) uniform samplerCubeArrayShadow cubes;
layout(location = 0) in vec2 pixel;
layout(location = 0) out vec4 plain;
layout(location = 1) out vec4 layered;
layout(location = 2) out vec4 gathered;

void main() {
  vec2 uv = pixel / 16 + 0.013;
  float depth = floor(gl_FragCoord.x + gl_FragCoord.y) / 32 + 0.001;
  plain = vec4(texture(plane, vec3(uv, depth)), textureOffset(plane, vec3(uv, depth), ivec2(1, 2), 2.0),
               textureProjLod(plane, vec4(uv, depth, 1) * 4, 1),
               textureGradOffset(plane, vec3(uv, depth), vec2(0.5, 0), vec2(0), ivec2(-1, 0)));
  layered = vec4(texture(planes, vec4(uv, pixel.x / 6, depth)),
                 textureGrad(planes, vec4(uv, 2, depth), vec2(0.1), vec2(0.1)),
                 texture(cubes, vec4(uv - 0.5, -1, pixel.y / 14), depth), 0);
  gathered = textureGather(plane, uv, depth) + 2 * textureGatherOffset(planes, vec3(uv, 1), depth, ivec2(1, -1));
}
