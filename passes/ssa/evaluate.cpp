#include "gpuir/passes/ssa/evaluate.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace gpuir::ssa::detail {
namespace {

using U64 = std::uint64_t;
using I64 = std::int64_t;

constexpr U64 half_sign = 0x8000, half_infinity = 0x7c00, half_quiet = 0x200, half_one_ulp = 0x400;

double from_half(U64 half) {
  const int exponent = static_cast<int>(half >> 10U & 31U);
  const U64 mantissa = half % half_one_ulp;
  double magnitude = std::ldexp(static_cast<double>(mantissa + (exponent != 0 ? half_one_ulp : 0)),  //
                                std::max(exponent, 1) - 25);
  if (exponent == 31) {
    magnitude = mantissa != 0 ? std::numeric_limits<double>::quiet_NaN() : std::numeric_limits<double>::infinity();
  }
  return (half & half_sign) != 0 ? -magnitude : magnitude;
}

double round_even(double real) {
  return std::isfinite(real) ? std::copysign(real - std::remainder(real, 1), real) : real;
}

U64 to_half(double real) {
  constexpr double overflow = 65520;
  const U64 sign = std::signbit(real) ? half_sign : 0;
  const double magnitude = std::fabs(real);
  if (std::isnan(real)) return sign | half_infinity | half_quiet;
  if (magnitude >= overflow) return sign | half_infinity;
  const int exponent = magnitude == 0 ? -14 : std::max(std::ilogb(magnitude), -14);
  // The leading one carries into the exponent field, and so does rounding up.
  const auto mantissa = static_cast<U64>(round_even(std::ldexp(magnitude, 10 - exponent)));
  return sign | (static_cast<U64>(exponent + 14) * half_one_ulp + mantissa);
}

U64 to_integer(double real, Type type, bool is_signed) {
  const double limit = std::ldexp(1, static_cast<int>(bits(type)) - (is_signed ? 1 : 0));
  if (real >= limit) return is_signed ? sign_bit(type) - 1 : all_ones(type);
  if (std::isnan(real) || (!is_signed && real < 0)) return 0;
  return is_signed ? static_cast<U64>(static_cast<I64>(std::max(real, -limit))) : static_cast<U64>(real);
}

template <class Integer>
U64 from_integer(Integer integer, Type type) {
  // Going through a double would round a 64-bit integer twice.
  return from_real(type == Type::b32 ? static_cast<float>(integer) : static_cast<double>(integer), type);
}

double minimum(double x, double y) {
  if (std::isnan(x) || std::isnan(y)) return std::isnan(x) ? y : x;
  return x < y || (x == y && std::signbit(x)) ? x : y;
}

double real_function(Op op, double x, double y) {
  int exponent = 0;
  switch (op) {
    case Op::fadd: return x + y;
    case Op::fsub: return x - y;
    case Op::fmul: return x * y;
    case Op::fdiv: return x / y;
    case Op::frem: return std::fmod(x, y);
    case Op::fmod: return x - y * std::floor(x / y);
    case Op::fmin: return minimum(x, y);
    case Op::fmax: return -minimum(-x, -y);
    case Op::floor: return std::floor(x);
    case Op::ceil: return std::ceil(x);
    case Op::ftrunc: return std::trunc(x);
    case Op::round_even: return round_even(x);
    case Op::fract: return x - std::floor(x);
    case Op::rcp: return 1 / x;
    case Op::rsq: return 1 / std::sqrt(x);
    case Op::sqrt: return std::sqrt(x);
    case Op::exp2: return std::exp2(x);
    case Op::log2: return std::log2(x);
    case Op::exp: return std::exp(x);
    case Op::log: return std::log(x);
    case Op::pow: return std::pow(x, y);
    case Op::sin: return std::sin(x);
    case Op::cos: return std::cos(x);
    case Op::tan: return std::tan(x);
    case Op::asin: return std::asin(x);
    case Op::acos: return std::acos(x);
    case Op::atan: return std::atan(x);
    case Op::atan2: return std::atan2(x, y);
    case Op::sinh: return std::sinh(x);
    case Op::cosh: return std::cosh(x);
    case Op::tanh: return std::tanh(x);
    case Op::asinh: return std::asinh(x);
    case Op::acosh: return std::acosh(x);
    case Op::atanh: return std::atanh(x);
    case Op::frexp_mantissa: return std::frexp(x, &exponent);
    default: return x;  // f_to_f
  }
}

U64 evaluate_float(Op op, Type type, Type source, U64 a, U64 b, U64 c) {
  if (op == Op::u_to_f) return from_integer(a, type);
  if (op == Op::s_to_f) return from_integer(sign_extend(a, source), type);
  const double x = to_real(a, source);
  const double y = to_real(b, source);
  const double z = to_real(c, source);
  switch (op) {
    case Op::fneg: return a ^ sign_bit(type);
    case Op::fabs: return a & ~sign_bit(type);
    case Op::feq: return U64{x == y};
    case Op::fne: return U64{x < y || x > y};
    case Op::flt: return U64{x < y};
    case Op::fle: return U64{x <= y};
    case Op::feq_u: return U64{!(x < y) && !(x > y)};
    case Op::fne_u: return U64{x != y};
    case Op::flt_u: return U64{!(x >= y)};
    case Op::fle_u: return U64{!(x > y)};
    case Op::f_to_u: return to_integer(x, type, false);
    case Op::f_to_s: return to_integer(x, type, true);
    case Op::frexp_exponent: return std::isfinite(x) && x != 0 ? static_cast<U64>(std::ilogb(x) + 1) : 0;
    case Op::ldexp: return from_real(std::ldexp(x, static_cast<int>(sign_extend(b, Type::b32))), type);
    case Op::fma:
      if (type != Type::b32) return from_real(std::fma(x, y, z), type);
      return from_real(std::fma(static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)), type);
    default: return from_real(real_function(op, x, y), type);
  }
}

U64 dot4(U64 a, Op op, U64 b) {
  U64 sum = 0;
  for (unsigned shift = 0; shift < 32; shift += 8) {
    const auto byte = [shift](U64 word, bool is_signed) {
      return is_signed ? static_cast<U64>(sign_extend(word >> shift, Type::b8)) : word >> shift & 0xffU;
    };
    sum += byte(a, op != Op::dot4_u) * byte(b, op == Op::dot4_s);
  }
  return sum;
}

U64 bit_field(U64 value, U64 offset, U64 count, bool is_signed) {
  const U64 end = U64{1} << count % 32;
  const U64 field = value >> offset % 32 & (end - 1);
  return is_signed ? (field ^ end / 2) - end / 2 : field;
}

U64 reverse_bits(U64 value, Type type) {
  U64 result = 0;
  for (unsigned bit = 0; bit < bits(type); ++bit) result = result << 1U | (value >> bit & 1U);
  return result;
}

U64 divide_signed(Op op, I64 x, I64 y) {
  if (y == 0) return ~U64{0};
  if (y == -1) return op == Op::div_s ? -static_cast<U64>(x) : 0;
  if (op == Op::div_s) return static_cast<U64>(x / y);
  const I64 rest = x % y;
  return static_cast<U64>(op == Op::mod_s && rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest);
}

U64 evaluate_integer(Op op, Type source, U64 a, U64 b, U64 c) {
  const I64 x = sign_extend(a, source);
  const I64 y = sign_extend(b, source);
  const unsigned width = bits(source);
  switch (op) {
    case Op::add: return a + b;
    case Op::sub: return a - b;
    case Op::mul: return a * b;
    case Op::mul_high_u: return static_cast<U64>(static_cast<__uint128_t>(a) * b >> width);
    case Op::mul_high_s: return static_cast<U64>(static_cast<__int128_t>(x) * y >> width);
    case Op::min_u: return std::min(a, b);
    case Op::min_s: return x < y ? a : b;
    case Op::max_u: return std::max(a, b);
    case Op::max_s: return x < y ? b : a;
    case Op::and_: return a & b;
    case Op::or_: return a | b;
    case Op::xor_: return a ^ b;
    case Op::not_: return ~a;
    case Op::shl: return a << (b & (width - 1));
    case Op::shr_u: return a >> (b & (width - 1));
    case Op::shr_s: return static_cast<U64>(x >> (b & (width - 1)));
    case Op::bit_field_u: return bit_field(a, b, c, false);
    case Op::bit_field_s: return bit_field(static_cast<U64>(x), b, c, true);
    case Op::find_msb: return static_cast<U64>(std::bit_width(a)) - 1;
    case Op::find_lsb: return a == 0 ? ~U64{0} : static_cast<U64>(std::countr_zero(a));
    case Op::popcount: return static_cast<U64>(std::popcount(a));
    case Op::reverse_bits: return reverse_bits(a, source);
    case Op::dot4_u:
    case Op::dot4_s:
    case Op::dot4_su: return dot4(a, op, b) + c;
    case Op::eq: return U64{a == b};
    case Op::ne: return U64{a != b};
    case Op::lt_u: return U64{a < b};
    case Op::le_u: return U64{a <= b};
    case Op::lt_s: return U64{x < y};
    case Op::le_s: return U64{x <= y};
    case Op::select: return a != 0 ? b : c;
    case Op::sext: return static_cast<U64>(x);
    case Op::pack: return a | b << width % 64;
    case Op::high: return a >> width / 2;
    case Op::div_u: return b == 0 ? ~U64{0} : a / b;
    case Op::rem_u: return b == 0 ? ~U64{0} : a % b;
    case Op::div_s:
    case Op::rem_s:
    case Op::mod_s: return divide_signed(op, x, y);
    default: return a;  // zext, trunc
  }
}

}  // namespace

double to_real(U64 value, Type type) {
  if (type == Type::b32) return std::bit_cast<float>(static_cast<std::uint32_t>(value));
  return type == Type::b64 ? std::bit_cast<double>(value) : from_half(value);
}

U64 from_real(double real, Type type) {
  if (type == Type::b32) return std::bit_cast<std::uint32_t>(static_cast<float>(real));
  return type == Type::b64 ? std::bit_cast<U64>(real) : to_half(real);
}

U64 evaluate(Op op, Type type, Type source, U64 a, U64 b, U64 c) {
  const bool is_float = has(op, trait::floating);
  return (is_float ? evaluate_float(op, type, source, a, b, c) : evaluate_integer(op, source, a, b, c)) &
         all_ones(type);
}

}  // namespace gpuir::ssa::detail
