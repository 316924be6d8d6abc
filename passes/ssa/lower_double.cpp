// 64-bit floats: hardware gives only about half the bits of a reciprocal or a root, and the oldest cannot round.
#include "gpuir/passes/ssa/emitter.hpp"

namespace gpuir::ssa::detail {
namespace {

/// c - a * b
Value minus_product(Emitter& out, Value c, Value a, Value b) { return out.op(Op::fma, out.op(Op::fneg, a), b, c); }

/// Refinement turns zeros and infinities into NaNs or loses their signs, but the estimate has those right.
Value unless_special(Emitter& out, Value refined, Value estimate) {
  return out.select(out.op(Op::fne, refined, out.real(b64, 0)), refined, estimate);
}

Value divide(Emitter& out, Value a, Value b) {
  const Value one = out.real(b64, 1);
  Value reciprocal = out.op(Op::rcp, b);
  const Value estimate = out.op(Op::fmul, a, reciprocal);
  for (int step = 0; step < 2; ++step) {
    reciprocal = out.op(Op::fma, reciprocal, minus_product(out, one, b, reciprocal), reciprocal);
  }
  const Value quotient = out.op(Op::fmul, a, reciprocal);
  return unless_special(out, out.op(Op::fma, minus_product(out, a, b, quotient), reciprocal, quotient), estimate);
}

Value square_root(Emitter& out, Value x) {
  const Value half = out.real(b64, 0.5);
  const Value inverse = out.op(Op::rsq, x);
  Value root = out.op(Op::fmul, x, inverse);
  Value slope = out.op(Op::fmul, inverse, half);
  const Value error = minus_product(out, half, slope, root);
  root = out.op(Op::fma, root, error, root);
  slope = out.op(Op::fma, slope, error, slope);
  for (int step = 0; step < 2; ++step) root = out.op(Op::fma, minus_product(out, x, root, root), slope, root);
  return unless_special(out, root, out.select(out.op(Op::flt, x, out.real(b64, 0)), inverse, x));
}

Value truncate(Emitter& out, Value x) {
  constexpr std::uint32_t bias = 1023;
  constexpr unsigned fraction_bits = 52;
  const Value biased = out.op(Op::and_, out.op(Op::shr_u, out.op(Op::high, Type::b32, x), 20), 0x7ff);
  const Value exponent = out.op(Op::min_u, out.op(Op::sub, biased, bias), fraction_bits);
  const Value fraction = out.op(Op::shr_u, out.constant(b64, (std::uint64_t{1} << fraction_bits) - 1), exponent);
  const Value whole = out.op(Op::and_, x, out.op(Op::not_, fraction));
  const Value zero = out.op(Op::and_, x, sign_bit(b64));
  return out.select(out.op(Op::lt_u, biased, bias), zero, whole);
}

Value round(Emitter& out, Op op, Value x) {
  const Value whole = truncate(out, x);
  const Value unit = out.op(Op::or_, out.op(Op::and_, x, sign_bit(b64)), out.real(b64, 1));
  Value goes_away;
  if (op == Op::round_even) {
    const Value half = out.real(b64, 0.5);
    const Value halved = out.op(Op::fmul, whole, half);
    const Value is_odd = out.op(Op::fne, truncate(out, halved), halved);
    const Value rest = out.op(Op::fabs, out.op(Op::fsub, x, whole));
    const Value tie_goes = out.op(Op::and_, out.op(Op::feq, rest, half), is_odd);
    goes_away = out.op(Op::or_, out.op(Op::flt, half, rest), tie_goes);
  } else {
    goes_away = op == Op::floor ? out.op(Op::flt, x, whole) : out.op(Op::flt, whole, x);
  }
  return out.select(goes_away, out.op(Op::fadd, whole, unit), whole);
}

Value rewrite(Emitter& out, Op op, Value a, Value b) {
  if (op == Op::fdiv) return divide(out, a, b);
  if (op == Op::sqrt) return square_root(out, a);
  if (out.lowering()->round64) return {};
  switch (op) {
    case Op::ftrunc: return truncate(out, a);
    case Op::floor:
    case Op::ceil:
    case Op::round_even: return round(out, op, a);
    case Op::fract: return out.op(Op::fsub, a, round(out, Op::floor, a));
    default: return {};
  }
}

}  // namespace

Value lower_double(Emitter& out, Op op, Value a, Value b) {
  const std::uint8_t flags = std::exchange(out.float_flags, flag::precise);
  const Value result = rewrite(out, op, a, b);
  out.float_flags = flags;
  return result;
}

}  // namespace gpuir::ssa::detail
