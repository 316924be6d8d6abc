#define CHECK(U, S, WIDTH)                                                                         \
  {                                                                                                \
    U a = U(word(0)), b = U(word(1)) | U(1);                                                       \
    S x = S(word(2)), y = S(word(3));                                                              \
    if (y == S(0) || y == S(-1)) y = S(5);                                                         \
    uint count = word(4) % WIDTH;                                                                  \
    put(uint(a + b)); put(uint(a - b)); put(uint(a * b)); put(uint(a / b)); put(uint(a % b));      \
    put(int(x + y)); put(int(x * y)); put(int(x / y)); put(int(x / S(3))); put(int(-x));           \
    put(uint(a << count)); put(uint(a >> count)); put(int(x >> count)); put(uint(~a ^ (a & b)));   \
    put(uint(min(a, b))); put(uint(max(a, b))); put(int(min(x, y))); put(int(max(x, y)));          \
    put(int(abs(x))); put(int(sign(x))); put(a < b); put(x < y); put(x >= y); put(a == U(x));      \
    put(float(a)); put(float(x)); put(uint(U(abs(real(5)) * 30.0))); put(int(S(real(5) * 30.0)));  \
    put(int64_t(x)); put(uint64_t(a));                                                             \
    U sum = U(0);                                                                                  \
    for (uint i = 0; i < word(6) % 5; i++) sum = sum * U(3) + a;                                   \
    put(uint(sum));                                                                                \
  }

void main() {
  CHECK(uint8_t, int8_t, 8)
  CHECK(uint16_t, int16_t, 16)
  u8vec4 bytes = unpack8(word(7));
  put(uvec4(bytes)); put(uvec4(ivec4(unpack8(int(word(7)))))); put(pack32(bytes.wzxy));
  put(uint(pack16(bytes.yz))); put(pack32(unpack16(word(8)).yx)); put(pack64(unpack16(wide(8)).ywzx));
  put(int(unpack16(int(word(8))).y)); put(uint(unpack8(uint16_t(word(9))).y));
}
