// Arithmetic for a machine with no 64-bit integers, no upper half of a product, and no access to a float's exponent.
#include "gpuir/passes/ssa/emitter.hpp"

namespace gpuir::ssa::detail {
namespace {

/// A 64-bit integer.
struct WordPair {
  Value low, high;

  static WordPair of(Emitter& out, Value whole) {
    return {out.op(Op::trunc, Type::b32, whole), out.op(Op::high, Type::b32, whole)};
  }
  Value joined(Emitter& out) const { return out.op(Op::pack, Type::b64, low, high); }
};

Value sum_of_pairs(Emitter& out, Op op, WordPair a, WordPair b) {
  const Value low = out.op(op, a.low, b.low);
  const Value carry = out.resize(out.op(Op::lt_u, op == Op::add ? low : a.low, b.low), Type::b32);
  return WordPair{low, out.op(op, out.op(op, a.high, b.high), carry)}.joined(out);
}

Value shift_pair(Emitter& out, Op op, WordPair x, Value count) {
  const bool is_left = op == Op::shl;
  // Bits go from the giving word into the taking one.
  const Value giving = is_left ? x.low : x.high;
  const Value taking = is_left ? x.high : x.low;
  const Op along = is_left ? Op::shl : Op::shr_u;
  const Op against = is_left ? Op::shr_u : Op::shl;
  const Value given = out.op(op, giving, count);
  // In two steps, so that a count of 0 passes nothing on.
  const Value first_step = out.op(against, giving, 1);
  const Value passed = out.op(against, first_step, out.op(Op::not_, count));
  const Value taken = out.op(Op::or_, out.op(along, taking, count), passed);
  const Value filler = op == Op::shr_s ? out.op(op, giving, 31) : out.word(0);
  const Value is_far = out.op(Op::ne, out.op(Op::and_, count, 32), 0);
  const Value emptied = out.select(is_far, filler, given);
  const Value filled = out.select(is_far, given, taken);
  return (is_left ? WordPair{emptied, filled} : WordPair{filled, emptied}).joined(out);
}

Value compare_pairs(Emitter& out, Op op, WordPair a, WordPair b) {
  if (op == Op::eq || op == Op::ne) {
    const Value low = out.op(Op::xor_, a.low, b.low);
    return out.op(op, out.op(Op::or_, low, out.op(Op::xor_, a.high, b.high)), 0);
  }
  const Value by_low = out.op(op == Op::lt_u || op == Op::lt_s ? Op::lt_u : Op::le_u, a.low, b.low);
  const Value by_high = out.op(op == Op::lt_u || op == Op::le_u ? Op::lt_u : Op::lt_s, a.high, b.high);
  return out.select(out.op(Op::eq, a.high, b.high), by_low, by_high);
}

Value lower_to_pairs(Emitter& out, Op op, Value a, Value b) {
  const bool shifts = op == Op::shl || op == Op::shr_u || op == Op::shr_s;
  const bool sums = op == Op::add || op == Op::sub;
  const bool compares = op >= Op::eq && op <= Op::le_s;
  if (!shifts && !sums && !compares && (op < Op::and_ || op > Op::not_)) return {};
  const WordPair x = WordPair::of(out, a);
  if (shifts) return shift_pair(out, op, x, b);
  const WordPair y = b ? WordPair::of(out, b) : WordPair{};
  if (sums) return sum_of_pairs(out, op, x, y);
  if (compares) return compare_pairs(out, op, x, y);
  return WordPair{out.op(op, x.low, y.low), out.op(op, x.high, y.high)}.joined(out);
}

/// From products of 16 bits. No sum overflows.
Value upper_product(Emitter& out, Op op, Value a, Value b) {
  const auto lower_half = [&](Value word) { return out.op(Op::and_, word, 0xffff); };
  const auto upper_half = [&](Value word) { return out.op(Op::shr_u, word, 16); };
  const auto product_plus = [&](Value x, Value y, Value addend) {
    return out.op(Op::add, out.op(Op::mul, x, y), addend);
  };
  const std::array x{lower_half(a), upper_half(a)};
  const std::array y{lower_half(b), upper_half(b)};
  const Value first = product_plus(x[1], y[0], upper_half(out.op(Op::mul, x[0], y[0])));
  const Value second = upper_half(product_plus(x[0], y[1], lower_half(first)));
  Value result = out.op(Op::add, product_plus(x[1], y[1], upper_half(first)), second);
  if (op == Op::mul_high_u) return result;
  result = out.op(Op::sub, result, out.op(Op::and_, out.op(Op::shr_s, a, 31), b));
  return out.op(Op::sub, result, out.op(Op::and_, out.op(Op::shr_s, b, 31), a));
}

constexpr unsigned single_mantissa_bits = 23;

/// Three factors that are normal numbers span the whole range of exponents.
Value scale_by_power_of_two(Emitter& out, Value x, Value exponent) {
  constexpr std::uint32_t largest = 126;
  const int factors = out.range(exponent).max <= largest ? 1 : 3;
  const std::uint8_t flags = std::exchange(out.float_flags, flag::precise);
  for (int i = 0; i < factors; ++i) {
    const Value step = out.op(Op::max_s, out.op(Op::min_s, exponent, largest), -largest);
    x = out.op(Op::fmul, x, out.op(Op::shl, out.op(Op::add, step, 127), single_mantissa_bits));
    exponent = out.op(Op::sub, exponent, step);
  }
  out.float_flags = flags;
  return x;
}

/// A denormal counts as zero.
Value take_float_apart(Emitter& out, Op op, Value x) {
  const Value field = out.op(Op::and_, out.op(Op::shr_u, x, single_mantissa_bits), 255);
  const Value is_normal = out.op(Op::lt_u, out.op(Op::sub, field, 1), 254);
  if (op == Op::frexp_exponent) {
    const Value exponent = out.op(Op::sub, field, 126);
    return out.select(is_normal, exponent, out.word(0));
  }
  return out.select(is_normal, out.op(Op::or_, out.op(Op::and_, x, 0x807fffff), 0x3f000000), x);
}

/// Whether it is the mask of the lanes that are active at the end of the function so far.
bool is_active_mask(const Emitter& out, Value value) {
  constexpr std::size_t nearest = 4;
  const auto since = std::span{out.function.instructions}.subspan(value.index + 1);
  return out[value].op == Op::ballot && out.function.constant(out[value].args[0]) == 1 && since.size() <= nearest &&
         std::ranges::all_of(since, &Instruction::is_placeless);
}

}  // namespace

Value lower_for_narrow_alu(Emitter& out, Op op, Value a, Value b) {
  const Type source = out.type(a);
  if (op == Op::ldexp || op == Op::frexp_mantissa || op == Op::frexp_exponent) {
    if (source == Type::b64) return {};
    const Value x = out.resize_float(a, Type::b32);
    const Value result = op == Op::ldexp ? scale_by_power_of_two(out, x, b) : take_float_apart(out, op, x);
    return op == Op::frexp_exponent ? result : out.resize_float(result, source);
  }
  if (op == Op::find_lsb && is_active_mask(out, a)) {
    return out.emit({.op = Op::read_first, .type = Type::b32},
                    {out.emit({.op = Op::subgroup_lane, .type = Type::b32})});
  }
  if (source == Type::b64) return lower_to_pairs(out, op, a, b);
  const bool is_upper_product = op == Op::mul_high_u || op == Op::mul_high_s;
  return is_upper_product && source == Type::b32 ? upper_product(out, op, a, b) : Value{};
}

}  // namespace gpuir::ssa::detail
