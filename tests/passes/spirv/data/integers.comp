void main() {
  uint a = word(0), b = max(word(1) >> (word(2) & 31), 1u);
  int x = int(word(3)), y = int(word(4)) >> (word(5) & 31);
  if (y == 0 || y == -1) y = 7;
  put(a / b); put(a % b); put(x / y); put((x & 0x7fffffff) % max(abs(y), 1));
  put(a / 3u); put(a / 7u); put(a % 10u); put(a / 641u); put(a / 0x80000001u); put(a % 64u); put(a / 0xffffffffu);
  put(x / 3); put(x / 7); put(x / -5); put(x / 8); put(x / -16); put(x / 0x7fffffff);
  put(abs(x)); put(sign(x)); put(clamp(x, -100, 100)); put(clamp(a, 5u, 1000u)); put(-x);
  put(findMSB(x)); put(findMSB(a)); put(findLSB(a)); put(bitCount(a)); put(bitfieldReverse(a));
  int offset = int(word(6) % 33), count = int(word(7) % uint(33 - offset));
  put(bitfieldExtract(a, offset, count)); put(bitfieldExtract(x, offset, count));
  put(bitfieldInsert(a, word(8), offset, count));
  put(bitfieldExtract(a, 0, 32)); put(bitfieldExtract(x, 7, 0)); put(bitfieldInsert(a, b, 0, 32));
  uint high, low, carry;
  int signed_high, signed_low;
  umulExtended(a, word(1), high, low); put(high); put(low);
  imulExtended(x, y, signed_high, signed_low); put(signed_high); put(signed_low);
  put(uaddCarry(a, word(1), carry)); put(carry);
  put(usubBorrow(a, word(1), carry)); put(carry);
  put(dotPacked4x8EXT(a, word(9))); put(dotPacked4x8EXT(x, int(word(9)))); put(dotPacked4x8EXT(x, word(9)));
  put(dotPacked4x8AccSatEXT(a, word(9), word(10))); put(dotPacked4x8AccSatEXT(x, int(word(9)), int(word(10))));
  put(dotEXT(unpack8(x), unpack8(int(word(9))))); put(dotEXT(u16vec2(unpack16(a)), u16vec2(3, 5)));
  bvec3 less = lessThan(uvec3(a, b, word(8)), uvec3(word(9)));
  put(any(less)); put(all(less)); put(less.x == less.y); put(less.x != less.z); put(any(not(less)));
}
