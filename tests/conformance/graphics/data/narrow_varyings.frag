// Not on gfx[67]: they have no 16-bit floats.
//! --tolerance=0.004 --color=1=format=r16g16b16a16_sfloat --color=2=format=r16g16b16a16_sint
#ifdef LAVAPIPE  // It cannot compile 16-bit varyings.
#define float16_t float
#define f16vec4 vec4
#define i16vec2 ivec2
#define i16vec4 ivec4
#endif
layout(location = 1) in Block { f16vec4 texel; flat i16vec2 whole; float16_t each[2]; } block;
layout(location = 0) out vec4 wide;
layout(location = 1) out f16vec4 narrow;
layout(location = 2) out i16vec4 whole;

void main() {
  wide = vec4(block.each[int(gl_FragCoord.x) % 2], block.texel.yz, block.whole.x);
  narrow = block.texel * block.each[0];
  whole = block.whole.xyyx * int16_t(gl_FragCoord.y);
}
