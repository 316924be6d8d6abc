// Functions of three 64-bit words, in what C++ and OpenCL C share. They are compiled for the host and for the GPU.
// F, D and H read a word's low bits as a float, a double or a half; BF, BD and BH give a float's bits, with one NaN.

FUNCTION(sums) { return (a + b - c) ^ ((uint)a - (uint)b + (uint)c); }
FUNCTION(products) { return a * b + (ulong)((long)(int)a * (int)c) + (a & 0xffffff) * (c & 0xffffff); }
FUNCTION(quotients32) {
  const uint d = (uint)b >> (c & 31) | 1;
  return (ulong)((uint)a / d + (uint)a % d) << 32 | (uint)((int)a / (int)(d & ~2U) % (int)(((uint)c >> 1) | 1));
}
FUNCTION(quotients64) { return a / (b >> (c & 63) | 1) + (ulong)((long)a % (long)(c >> 1 | 1)); }
FUNCTION(shifts) {
  return (a << (b & 63)) ^ (ulong)((long)c >> (a & 63)) ^ ((uint)a >> (c & 31) | (uint)a << (-c & 31)) ^ (b >> 7 & 0x3ff);
}
FUNCTION(counts) {
  return (ulong)__builtin_popcountl(a) << 24 | (ulong)__builtin_clzl(b | 1) << 16 | (ulong)__builtin_ctz((uint)c | 1U << 31) << 8 |
         (ulong)__builtin_bswap32((uint)a) << 32;
}
FUNCTION(order) {
  const int x = (int)a < (int)b ? (int)a : (int)b;
  const uint y = (uint)b > (uint)c ? (uint)b : (uint)c;
  return ((long)a < (long)c ? b : c) + (uint)(x > (int)c ? x : (int)c) + y + (a == b) + ((short)a < (short)b);
}
FUNCTION(narrow) {
  const ushort x = (ushort)((uint)(ushort)a * (ushort)(b >> 16) + (ushort)c);
  const signed char y = (signed char)((signed char)(a >> 8) >> (b & 7));
  return (ulong)x << 32 | (ulong)(ushort)(y + (uchar)(c >> 24)) << 16 | (ushort)((short)a >> (c & 15));
}
FUNCTION(branches) {
  uint x = (uint)a % 1000;
  ulong steps = 0;
  for (uint i = 0; i < (b & 15); ++i) {
    if (x == 1) break;
    if (x % 3 == 0) {
      x /= 3;
      continue;
    }
    for (uint j = x & 3; j != 0; j = (j * 3 + 1) & 3 & (j - 1)) steps += c >> j;
    if (x > 2000) return steps;
    x = x & 1 ? 3 * x + 1 : x / 2;
  }
  return steps ^ x;
}
FUNCTION(small_array) {
  uint items[8];
  for (uint i = 0; i < 8; ++i) items[i] = (uint)(a >> i * 4);
  items[b & 7] = (uint)c;
  return items[c & 7];
}
FUNCTION(scratch) {
  volatile uchar bytes[40];
  for (uint i = 0; i < 40; ++i) bytes[i] = (uchar)(a >> i);
  bytes[b % 40] = (uchar)c;
  return bytes[c % 40] + bytes[a % 40] * 256U;
}
FUNCTION(calls) { return outer(a, b) + c; }

FUNCTION(float_sums) { return BF(F(a) + F(b)) << 32 | BF(__builtin_fabsf(F(a)) * -F(c)); }
FUNCTION(float_fma) { return BF(__builtin_fmaf(F(a), F(b), F(c))); }
FUNCTION(float_quotient) { return BF(F(a) / F(b)) << 32 | BF(__builtin_sqrtf(F(c))); }
FUNCTION(float_rounding) {
  return BF(__builtin_floorf(F(a))) ^ BF(__builtin_rintf(F(b))) << 16 ^ BF(__builtin_ldexpf(F(c), (int)(a % 300) - 150)) << 32;
}
FUNCTION(float_compare) { return (F(a) < F(b)) | !(F(a) >= F(c)) << 1 | (D(a) != D(b)) << 2 | (__builtin_isnormal(F(c)) != 0) << 3; }
FUNCTION(double_sums) { return BD(D(a) + D(b)) ^ BD(__builtin_fma(D(a), D(b), D(c))) * 3; }
FUNCTION(double_quotient) { return BD(D(a) / D(b)) ^ BD(__builtin_sqrt(D(c))) * 3; }
FUNCTION(conversions) {
  const float x = __builtin_fabsf(F(a)) < 1e9F ? F(a) : 1;
  return BF((float)D(a)) ^ BD((double)F(b)) ^ BF((float)(long)c) << 32 ^ BD((double)c) * 3 ^ (ulong)(long)x ^ BF((float)(uint)b) << 8;
}
FUNCTION(halves) { return BH(H(a) + H(b)) | BH(H(a) * H(c >> 16)) << 16 | BH((half)F(c)) << 32 | BF((float)H(b)) >> 16 << 48; }
