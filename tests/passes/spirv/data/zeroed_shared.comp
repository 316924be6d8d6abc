#extension GL_EXT_null_initializer : require
struct Cell { bool flag; uint16_t half_word; vec3 v; };
shared uint8_t bytes[7] = {};
shared uint plain[64];
shared uint histogram[333] = {};
shared Cell cells[5] = {};
shared uint unused[4000] = {};

void main() {
  uint i = gl_LocalInvocationIndex;
  put(uint(bytes[i % 7]));
  plain[i] = word(0);
  atomicAdd(histogram[word(1) % 333], i);
  Cell cell = cells[i % 5];
  put(cell.flag); put(uint(cell.half_word)); put(vec4(cell.v, 1));
  barrier();
  put(plain[63 - i]);
  for (uint k = i; k < 333; k += 64) put(histogram[k]);
}
