void main() {
  float16_t a = float16_t(floor(real(0) * 4.0) / 4.0), b = float16_t(floor(real(1) * 4.0) / 4.0);
  put(float(a + b)); put(float(a - b)); put(float(a * b)); put(float(fma(a, b, a))); put(float(-abs(a)));
  put(float(min(a, b))); put(float(floor(a))); put(float(fract(a))); put(a < b); put(a == b); put(int(a));
  put(float(float16_t(word(2) % 2048))); put(uint(float16BitsToUint16(a + 5.0hf))); put(double(a));
  put(packFloat2x16(f16vec2(a, b) + 8.0hf)); put(float(float16_t(double(a))));
  put_near(float(a / (abs(b) + 1.0hf)) / 40.0); put_near(float(exp(a / 4.0hf)) / 20.0); put_near(float(sqrt(abs(a))) / 10.0);

  double x = double(real(3)) + double(real(4)) / 65536.0, y = double(real(5));
  put(x + y); put(x * y); put(fma(x, y, x)); put(-abs(x)); put(floor(x)); put(ceil(x)); put(trunc(x));
  put(roundEven(x)); put(fract(x)); put(min(x, y)); put(sign(x)); put(x < y); put(int(x * 1e6)); put(double(word(6)));
  put(double(int(word(6)))); put(packDouble2x32(unpackDouble2x32(x) ^ uvec2(1, 0x100000))); put(ldexp(x, 100));
  put_near(float(x / (abs(y) + 1.0))); put_near(float(sqrt(abs(x)))); put_near(float(inversesqrt(abs(x) + 1.0)));
}
