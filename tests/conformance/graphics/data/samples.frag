// Each sample runs alone, and logs what it sees.
//! --samples=4 --buffer=0:0=32768 --floats=0:0 --tolerance=0.002
layout(binding = 0) buffer Log { vec4 seen[][2]; };
layout(location = 0) sample in vec2 pixel;

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  int index = (at.y * 16 + at.x) * 4 + gl_SampleID;
  seen[index][0] = vec4(pixel, gl_SamplePosition);
  seen[index][1] = vec4(interpolateAtSample(pixel, 3 - gl_SampleID), gl_SampleMaskIn[0], gl_FragCoord.x);
}
