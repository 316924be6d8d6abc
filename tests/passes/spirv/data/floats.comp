void main() {
  float x = real(0), y = real(1), z = real(2), positive = abs(real(3)) + 0.125;
  put(x + y); put(x - y); put(x * y); put(fma(x, y, z)); put(-x); put(abs(x)); put(sign(x));
  put(floor(x)); put(ceil(x)); put(trunc(x)); put(roundEven(x)); put(fract(x));
  put(min(x, y)); put(max(x, y)); put(clamp(x, -1.0, 2.0)); put(step(x, y)); put(mix(x, y, z)); put(mix(x, y, z > 0));
  put(int(x * 1000.0)); put(uint(positive * 1e9)); put(float(int(word(4)) >> 8)); put(float(word(4) >> 8));
  float whole;
  int exponent;
  put(modf(x, whole)); put(whole); put(frexp(positive, exponent)); put(exponent); put(ldexp(x, int(word(5) % 40) - 20));
  float odd = uintBitsToFloat(word(6) | (word(7) % 3 == 0 ? 0x7f800000u : 0x00800000u));
  put(isnan(odd)); put(isinf(odd)); put(x < y); put(x >= y); put(x == y); put(x != y);

  put_near(x / positive); put_near(x / 3.0); put_near(mod(x + 1.0 / 128.0, 0.75)); put_near(sqrt(positive));
  put_near(inversesqrt(positive)); put_near(exp(x)); put_near(exp2(x)); put_near(log(positive));
  put_near(log2(positive)); put_near(pow(positive, y)); put_near(sin(x)); put_near(cos(x)); put_near(tan(x / 3.0));
  put_near(asin(x / 4.0)); put_near(acos(x / 4.0)); put_near(atan(x * y)); put_near(atan(x + 0.01, y));
  put_near(sinh(x)); put_near(cosh(x)); put_near(tanh(x)); put_near(tanh(x * 100.0)); put_near(asinh(x));
  put_near(acosh(positive + 1.0)); put_near(atanh(x / 4.5)); put_near(radians(x)); put_near(degrees(x));
  put_near(smoothstep(-1.0, positive, x));

  put(packHalf2x16(vec2(x, y))); put(unpackHalf2x16(word(8) & 0xbfffbfffu | 0x04000400u).xyxy);
  vec4 unit = real4(9) / 3.0 + 0.001;
  put(packUnorm4x8(unit)); put(packSnorm4x8(unit)); put(packUnorm2x16(vec2(x, y) / 8.0 + 1.0 / 2048.0));
  put(packSnorm2x16(vec2(x, y) / 8.0 + 1.0 / 2048.0));
  put_near(unpackUnorm4x8(word(8))); put_near(unpackSnorm4x8(word(8)));
  put_near(vec4(unpackUnorm2x16(word(8)), unpackSnorm2x16(word(8))));
}
