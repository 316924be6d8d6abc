void main() {
  uint64_t a = wide(0), b = max(wide(2) >> (word(4) & 63), 1ul);
  int64_t x = int64_t(wide(5)) >> (word(10) & 31), y = int64_t(wide(7)) >> (word(9) & 63);
  if (y == 0 || y == -1) y = -9;
  uint count = word(11) & 63;
  put(a + b); put(a - b); put(a * b); put(x * y); put(-x); put(~a);
  put(a / b); put(a % b); put(x / y);
  put(a / 3ul); put(a / 7ul); put(a % 1000000007ul); put(a / 0x8000000000000001ul); put(a % 4096ul);
  put(x / 3l); put(x / -7l); put(x / 1024l); put(x / 0x123456789l);
  put(a << count); put(a >> count); put(x >> count);
  put(min(a, b)); put(max(a, b)); put(min(x, y)); put(max(x, y)); put(abs(x)); put(sign(x));
  put(a < b); put(x < y); put(a <= uint64_t(x)); put(x == y);
  put(float(a >> 40)); put(float(x >> 40)); put(double(a >> 11)); put(double(x >> 11));
  put_near(float(a)); put_near(float(b)); put_near(float(y)); put_near(float(double(b)));
  put(int64_t(real(12) * 1e17)); put(uint64_t(abs(real(12)) * 3e18)); put(int64_t(real(12)));
  put(int64_t(double(y >> 12) + 0.25lf)); put(uint64_t(double(b >> 11)));
}
