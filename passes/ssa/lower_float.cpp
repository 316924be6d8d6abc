// Float functions, by the formulas from which Vulkan derives their precision, and conversions that hardware lacks.
#include <numbers>

#include "gpuir/passes/ssa/emitter.hpp"

namespace gpuir::ssa::detail {
namespace {

Value with(Emitter& out, Op op, Value x, double k) { return out.op(op, x, out.real(out.type(x), k)); }
Value subtract_from(Emitter& out, double k, Value x) { return out.op(Op::fsub, out.real(out.type(x), k), x); }
Value square_plus(Emitter& out, Value x, double k) { return out.op(Op::fma, x, x, out.real(b32, k)); }

/// `magnitude` is not negative.
Value copy_sign(Emitter& out, Value magnitude, Value model) {
  return out.op(Op::or_, magnitude, out.op(Op::and_, model, sign_bit(b32)));
}

Value arc_tangent(Emitter& out, Value y, Value x) {
  // atan(t) / t on [0, 1], in powers of t^2 from the highest.
  static constexpr std::array coefficients{-0.0161657367, 0.0429096138, -0.0752896400, 0.1065626393,
                                           -0.1420889944, 0.1999355085, -0.3333314528, 1.0};
  const Value height = out.op(Op::fabs, y);
  const Value width = out.op(Op::fabs, x);
  const Value larger = out.op(Op::fmax, height, width);
  // The reciprocal of a huge number would be flushed to zero.
  const Value one = out.real(b32, 1);
  const Value quarter = out.real(b32, 0.25);
  const Value scale = out.select(with(out, Op::flt, larger, 0x1p126), one, quarter);
  const Value numerator = out.op(Op::fmul, out.op(Op::fmin, height, width), scale);
  const Value ratio = out.op(Op::fdiv, numerator, out.op(Op::fmul, larger, scale));
  const Value zero = out.real(b32, 0);
  const Value t = out.select(out.op(Op::feq, numerator, zero), zero, ratio);
  const Value square = out.op(Op::fmul, t, t);
  Value angle = out.real(b32, 0.0028662257);
  for (const double coefficient : coefficients) angle = out.op(Op::fma, angle, square, out.real(b32, coefficient));
  angle = out.op(Op::fmul, angle, t);
  const Value steep = out.op(Op::flt, width, height);
  angle = out.select(steep, subtract_from(out, std::numbers::pi / 2, angle), angle);
  const Value leftward = out.op(Op::lt_s, x, 0);
  return copy_sign(out, out.select(leftward, subtract_from(out, std::numbers::pi, angle), angle), y);
}

/// sqrt(1 - x^2)
Value other_leg(Emitter& out, Value x) {
  const Value minus_x = out.op(Op::fneg, x);
  return out.op(Op::sqrt, out.op(Op::fma, minus_x, x, out.real(b32, 1)));
}

Value unsigned_64_to_float(Emitter& out, Type type, Value x) {
  const Value high = out.op(Op::high, b32, x);
  if (type == b64) {
    const Value upper = with(out, Op::fmul, out.op(Op::u_to_f, b64, high), 0x1p32);
    return out.op(Op::fadd, upper, out.op(Op::u_to_f, b64, out.op(Op::trunc, b32, x)));
  }
  // Keep the top 32 bits, and one sticky bit for the rest, so that there is a single rounding.
  const Value dropped = out.op(Op::add, out.op(Op::find_msb, high), 1);
  const Value top = out.op(Op::shl, x, out.op(Op::sub, out.word(32), dropped));
  const Value sticky = out.op(Op::min_u, out.op(Op::trunc, b32, top), 1);
  return out.op(Op::ldexp, out.op(Op::u_to_f, b32, out.op(Op::or_, out.op(Op::high, b32, top), sticky)), dropped);
}

Value float_to_unsigned_64(Emitter& out, Value x) {
  const Value whole = out.op(Op::ftrunc, x);
  const Value upper = out.op(Op::floor, with(out, Op::fmul, whole, 0x1p-32));
  const Value low = out.op(Op::f_to_u, b32, out.op(Op::fma, upper, out.real(out.type(x), -0x1p32), whole));
  return out.op(Op::pack, b64, low, out.op(Op::f_to_u, b32, upper));
}

/// An inexact result gets an odd last bit, so that rounding it again gives what rounding once would.
Value narrow_to_odd(Emitter& out, Value x) {
  const Value nearest = out.resize_float(x, b32);
  const Value back = out.resize_float(nearest, b64);
  const Value size = out.op(Op::fabs, x);
  const Value grew = out.op(Op::flt, size, out.op(Op::fabs, back));
  const Value odd = out.op(Op::or_, out.op(Op::sub, nearest, out.resize(grew, b32)), 1);
  return out.select(out.op(Op::fne, back, x), odd, nearest);
}

Value lower_to_float(Emitter& out, Op op, Type type, Value x) {
  const bool is_signed = op == Op::s_to_f;
  if (type == Type::b16) return out.resize_float(out.op(op, b32, x), type);
  if (out.type(x) < b32) return out.op(op, type, out.resize(x, b32, is_signed));
  if (out.type(x) == b32) return {};
  if (!is_signed) return unsigned_64_to_float(out, type, x);
  const Value magnitude = unsigned_64_to_float(out, type, out.absolute(x));
  const Value negated = out.op(Op::fneg, magnitude);
  return out.select(out.op(Op::lt_s, x, 0), negated, magnitude);
}

Value lower_to_integer(Emitter& out, Op op, Type type, Value x) {
  if (out.type(x) == Type::b16) return out.op(op, type, out.resize_float(x, b32));
  if (type < b32) return out.resize(out.op(op, b32, x), type);
  if (type == b32) return {};
  if (op == Op::f_to_u) return float_to_unsigned_64(out, x);
  const Value magnitude = float_to_unsigned_64(out, out.op(Op::fabs, x));
  const Value negated = out.negate(magnitude);
  return out.select(with(out, Op::flt, x, 0), negated, magnitude);
}

}  // namespace

Value lower_conversion(Emitter& out, Op op, Type type, Value a) {
  if (op == Op::u_to_f || op == Op::s_to_f) return lower_to_float(out, op, type, a);
  if (op != Op::f_to_f) return lower_to_integer(out, op, type, a);
  if (type == b32 || out.type(a) == b32) return {};
  return out.resize_float(type == b64 ? out.resize_float(a, b32) : narrow_to_odd(out, a), type);
}

Value lower_float_function(Emitter& out, Op op, Value a, Value b) {
  switch (op) {
    case Op::fdiv: return out.op(Op::fmul, a, out.op(Op::rcp, b));
    case Op::frem:
    case Op::fmod: {
      const Value times = out.op(op == Op::frem ? Op::ftrunc : Op::floor, out.op(Op::fdiv, a, b));
      return out.op(Op::fsub, a, out.op(Op::fmul, b, times));
    }
    case Op::exp: return out.op(Op::exp2, with(out, Op::fmul, a, std::numbers::log2e));
    case Op::log: return with(out, Op::fmul, out.op(Op::log2, a), std::numbers::ln2);
    case Op::pow:
      // Shaders square negative numbers this way, although the result is undefined.
      if (b == out.real(b32, 2)) return out.op(Op::fmul, a, a);
      return out.op(Op::exp2, out.op(Op::fmul, b, out.op(Op::log2, a)));
    case Op::tan: {
      const Value sine = out.op(Op::sin, a);
      return out.op(Op::fdiv, sine, out.op(Op::cos, a));
    }
    case Op::asin: return arc_tangent(out, a, other_leg(out, a));
    case Op::acos: return arc_tangent(out, other_leg(out, a), a);
    case Op::atan: return arc_tangent(out, a, out.real(b32, 1));
    case Op::atan2: return arc_tangent(out, a, b);
    case Op::sinh:
    case Op::cosh: {
      const Value rising = out.op(Op::exp, a);
      const Value falling = out.op(Op::exp, out.op(Op::fneg, a));
      return with(out, Op::fmul, out.op(op == Op::sinh ? Op::fsub : Op::fadd, rising, falling), 0.5);
    }
    case Op::tanh: {
      // 1 - 2 / (e^2x + 1) is right even where the exponential overflows.
      const Value power = out.op(Op::exp2, with(out, Op::fmul, a, 2 * std::numbers::log2e));
      return subtract_from(out, 1, with(out, Op::fmul, out.op(Op::rcp, with(out, Op::fadd, power, 1)), 2));
    }
    case Op::asinh: {
      const Value root = out.op(Op::sqrt, square_plus(out, a, 1));
      return copy_sign(out, out.op(Op::log, out.op(Op::fadd, out.op(Op::fabs, a), root)), a);
    }
    case Op::acosh: return out.op(Op::log, out.op(Op::fadd, a, out.op(Op::sqrt, square_plus(out, a, -1))));
    case Op::atanh: {
      const Value above = with(out, Op::fadd, a, 1);
      return with(out, Op::fmul, out.op(Op::log, out.op(Op::fdiv, above, subtract_from(out, 1, a))), 0.5);
    }
    default: return {};
  }
}

}  // namespace gpuir::ssa::detail
