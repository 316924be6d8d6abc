// One run serves all the samples of a pixel. The centroid of a pixel that is partly covered is the driver's choice.
//! --samples=4 --buffer=0:0=8192 --floats=0:0 --tolerance=0.002
layout(binding = 0) buffer Log { vec4 seen[][2]; };
layout(location = 0) centroid in vec2 pixel;

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  int mask = gl_SampleMaskIn[0];
  vec2 first = interpolateAtSample(pixel, findLSB(mask));
  if ((mask & 1) != 0) seen[at.y * 16 + at.x][0] = vec4(mask == 15 ? pixel : vec2(0), first);
  if ((mask & 8) != 0) seen[at.y * 16 + at.x][1] = vec4(mask, interpolateAtOffset(pixel, vec2(-0.5, 0.4375)), 0);
}
