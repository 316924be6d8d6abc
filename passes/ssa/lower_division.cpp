// Division of 32- and 64-bit integers. Dividing by zero gives some value.
#include <bit>

#include "gpuir/passes/ssa/emitter.hpp"

namespace gpuir::ssa::detail {
namespace {

using U64 = std::uint64_t;
using U128 = __uint128_t;

/// Multiplies by m = ceil(2^s / d) and drops s bits, which is exact for every dividend up to `most` if
/// (m * d - 2^s) * most < 2^s. `d` is not a power of two.
Value divide_by_constant(Emitter& out, Value x, U64 d) {
  const unsigned width = bits(out.type(x));
  const U64 most = width == 32 ? out.range(x).max : ~U64{0};
  const auto is_exact = [&](U128 scale) { return (d - scale % d) * most < scale; };
  for (unsigned shift = 1; shift < 32 && (U128{1} << shift) / d * most + most <= UINT32_MAX; ++shift) {
    if (is_exact(U128{1} << shift)) return out.op(Op::shr_u, out.op(Op::mul, x, (U64{1} << shift) / d + 1), shift);
  }
  if (is_exact(U128{1} << width)) return out.op(Op::mul_high_u, x, static_cast<U64>((U128{1} << width) / d) + 1);
  const auto shift = static_cast<unsigned>(std::bit_width(d)) - 1;
  const U128 scale = U128{1} << (width + shift);
  const auto floor = static_cast<U64>(scale / d);
  const auto rest = static_cast<U64>(scale % d);
  if (is_exact(scale)) return out.op(Op::shr_u, out.op(Op::mul_high_u, x, floor + 1), shift);
  // One more bit always suffices. The multiplier's top bit, which does not fit, stands for adding x.
  const Value product = out.op(Op::mul_high_u, x, 2 * floor + (rest >= d - rest ? 2 : 1));
  const Value half_gap = out.op(Op::shr_u, out.op(Op::sub, x, product), 1);
  return out.op(Op::shr_u, out.op(Op::add, half_gap, product), shift);
}

Value divide_signed_by_constant(Emitter& out, Value x, std::int64_t d) {
  const unsigned width = bits(out.type(x));
  const U64 magnitude = d < 0 ? -static_cast<U64>(d) : static_cast<U64>(d);
  const auto shift = static_cast<unsigned>(std::bit_width(magnitude)) - 1;
  Value quotient = x;
  if (magnitude > 1) {
    const Value sign = out.op(Op::shr_s, x, width - 1);
    if (std::has_single_bit(magnitude)) {
      quotient = out.op(Op::shr_s, out.op(Op::add, x, out.op(Op::shr_u, sign, width - shift)), shift);
    } else {
      // The multiplier has its top bit set, so as a signed number it is 2^N too small: hence x is added.
      const auto multiplier = static_cast<U64>((U128{1} << (width + shift)) / magnitude) + 1;
      const Value product = out.op(Op::add, out.op(Op::mul_high_s, x, multiplier), x);
      quotient = out.op(Op::sub, out.op(Op::shr_s, product, shift), sign);
    }
  }
  return d < 0 ? out.negate(quotient) : quotient;
}

/// A little less than 2^N / y. The scales fall short of 2^N by enough to cover an error of one ulp in each of the
/// conversion, `rcp` and the product, so that no chip or rounding mode makes it too large.
Value estimate_reciprocal(Emitter& out, Value y) {
  constexpr Type f32 = Type::b32;
  const Value reciprocal = out.op(Op::rcp, out.op(Op::u_to_f, f32, y));
  const double scale = out.type(y) == Type::b32 ? 0x1p32 - 0x1p11 : 0x1p64 - 0x1p44;
  return out.op(Op::f_to_u, out.type(y), out.op(Op::fmul, reciprocal, out.real(f32, scale)));
}

/// Newton's method refines the reciprocal from below, after which the quotient is at most two too small.
Value divide_unsigned(Emitter& out, Value x, Value y, bool wants_remainder) {
  if (const auto d = out.function.constant(y)) {
    if (*d == 0) return out.constant(out.type(x), ~U64{0});
    if (std::has_single_bit(*d)) return out.op(wants_remainder ? Op::rem_u : Op::div_u, x, y);
    const Value quotient = divide_by_constant(out, x, *d);
    return wants_remainder ? out.op(Op::sub, x, out.op(Op::mul, quotient, y)) : quotient;
  }
  Value z = estimate_reciprocal(out, y);
  const Value minus_y = out.negate(y);
  for (unsigned good_bits = 0; good_bits < bits(out.type(x)); good_bits += 32) {
    z = out.op(Op::add, z, out.op(Op::mul_high_u, z, out.op(Op::mul, minus_y, z)));
  }
  Value quotient = out.op(Op::mul_high_u, x, z);
  Value remainder = out.op(Op::sub, x, out.op(Op::mul, quotient, y));
  for (int step = 0; step < 2; ++step) {
    const Value too_small = out.op(Op::le_u, y, remainder);
    if (!wants_remainder) quotient = out.select(too_small, out.op(Op::add, quotient, 1), quotient);
    if (wants_remainder || step == 0) remainder = out.select(too_small, out.op(Op::sub, remainder, y), remainder);
  }
  return wants_remainder ? remainder : quotient;
}

/// Gives `magnitude` the sign of `model`.
Value with_sign_of(Emitter& out, Value model, Value magnitude) {
  const Value sign = out.op(Op::shr_s, model, bits(out.type(model)) - 1);
  return out.op(Op::sub, out.op(Op::xor_, magnitude, sign), sign);
}

Value divide_signed(Emitter& out, Value x, Value y, bool wants_remainder) {
  if (const auto d = out.function.constant(y); d && *d != 0) {
    const Value quotient = divide_signed_by_constant(out, x, sign_extend(*d, out.type(y)));
    return wants_remainder ? out.op(Op::sub, x, out.op(Op::mul, quotient, y)) : quotient;
  }
  const Value dividend = out.absolute(x);
  const Value result = divide_unsigned(out, dividend, out.absolute(y), wants_remainder);
  return with_sign_of(out, wants_remainder ? x : out.op(Op::xor_, x, y), result);
}

Value modulo(Emitter& out, Value x, Value y) {
  const Type type = out.type(x);
  if (const auto d = out.function.constant(y); d && std::has_single_bit(*d) && *d != sign_bit(type)) {
    return out.op(Op::and_, x, *d - 1);
  }
  const Value remainder = divide_signed(out, x, y, true);
  const Value signs_differ = out.op(Op::lt_s, out.op(Op::xor_, remainder, y), 0);
  const Value adjust = out.op(Op::and_, signs_differ, out.op(Op::ne, remainder, 0));
  return out.select(adjust, out.op(Op::add, remainder, y), remainder);
}

}  // namespace

Value lower_division(Emitter& out, Op op, Value a, Value b) {
  if (op == Op::mod_s) return modulo(out, a, b);
  if (op == Op::div_u || op == Op::rem_u) return divide_unsigned(out, a, b, op == Op::rem_u);
  return divide_signed(out, a, b, op == Op::rem_s);
}

}  // namespace gpuir::ssa::detail
