// Subgroup reductions and scans. Inactive lanes take part with the identity, and groups of lanes double in each step.
#include <algorithm>

#include "gpuir/amd/controls/dpp.hpp"
#include "gpuir/passes/amd/isel/lanes.hpp"

namespace gpuir::amd::detail {
namespace {

using enum Opcode;
using ssa::Combine;
using ssa::Op;

/// The second word is unused at 32 bits.
using Pair = std::array<Operand, 2>;

std::uint64_t identity(Combine combine, ssa::Type type) {
  const bool wide = type == ssa::Type::b64;
  const std::uint64_t infinity = wide ? 0x7ff0000000000000 : 0x7f800000;
  switch (combine) {
    case Combine::mul: return 1;
    case Combine::and_:
    case Combine::min_u: return ssa::all_ones(type);
    case Combine::min_s: return ssa::sign_bit(type) - 1;
    case Combine::max_s: return ssa::sign_bit(type);
    case Combine::fmul: return wide ? 0x3ff0000000000000 : 0x3f800000;
    case Combine::fmin: return infinity;
    case Combine::fmax: return infinity | ssa::sign_bit(type);
    default: return 0;
  }
}

class Reduction {
 public:
  Reduction(Selection& s, ssa::Value value)
      : s_(s),
        value_(value),
        instruction_(s.function[value]),
        words_(word_count(instruction_.type)),
        lanes_(lane_count(s.program.wave())) {}

  void run() {
    if (s_.has_all_lanes) {
      const Pair x = each([&](unsigned i) { return s_.in_vgpr(s_.word(instruction_.args[0], i)); });
      const Pair total = instruction_.op == Op::reduce ? reduce(x) : scan(x);
      return s_.define(value_, std::span{total}.first(words_));
    }
    WholeWave region{s_};
    Pair x = each([&](unsigned i) { return region.bring_in(s_.word(instruction_.args[0], i)); });
    const Operand active = region.enable_all_lanes();
    // Adding -0 changes nothing, whereas +0 would turn a sum of -0 into +0.
    const bool is_float_sum = instruction_.combine() == Combine::fadd;
    x = choose(active, x,
               constant(is_float_sum ? ssa::sign_bit(instruction_.type)
                                     : identity(instruction_.combine(), instruction_.type)));
    x = instruction_.op == Op::reduce ? reduce(x) : scan(x);
    region.leave();
    const Pair outside = each([&](unsigned i) { return is_scalar(x[i]) ? x[i] : s_.copy(x[i], file::vector); });
    s_.define(value_, std::span{outside}.first(words_));
  }

 private:
  Pair each(auto&& word) const { return {word(0), words_ == 2 ? word(1) : Operand{}}; }
  Pair constant(std::uint64_t bits) const {
    return each([&](unsigned i) { return Operand::constant(static_cast<std::uint32_t>(bits >> (32 * i))); });
  }
  Pair choose(const Operand& lanes, const Pair& yes, const Pair& no) {
    return each([&](unsigned i) { return result(s_.valu(v_cndmask_b32, {no[i], yes[i], lanes})); });
  }
  Pair lane_of(const Pair& x, unsigned lane) {
    return each([&](unsigned i) { return read_lane(s_, x[i], lane); });
  }

  /// From the other half of each group of `2 * size` lanes, all of which hold the same.
  Operand from_other_half(const Operand& x, unsigned size) {
    if (s_.target().has(Feature::dpp16) && (size == 4 || size == 8)) {
      return move_by_dpp(s_, x, size == 4 ? dpp::row_half_mirror : dpp::row_mirror);
    }
    if (size != 16 || !s_.has(v_permlanex16_b32)) return swizzle_lanes(s_, x, {31, 0, size});
    const Operand unused = s_.copy(Operand::undefined(vector_class(1)), file::vector);
    return result(s_.valu(v_permlanex16_b32, {x, Operand::constant(0), Operand::constant(0), unused}));
  }

  Pair reduce(Pair x) {
    const unsigned cluster = instruction_.immediate == 0 ? lanes_ : std::min(instruction_.immediate, lanes_);
    const bool broadcasts = cluster == 64 && s_.target().has(Feature::dpp_broadcast);
    for (unsigned size = 1; size < std::min(cluster, broadcasts ? 16U : 32U); size *= 2) {
      x = combine(each([&](unsigned i) { return from_other_half(x[i], size); }), x);
    }
    if (broadcasts) {
      // Only the last lane ends up with the total.
      for (const std::uint32_t control : {dpp::row_bcast15, dpp::row_bcast31}) {
        x = combine(each([&](unsigned i) { return move_by_dpp(s_, x[i], control); }), x);
      }
      return lane_of(x, 63);
    }
    if (cluster == 64) x = combine(lane_of(x, 32), x);
    return cluster == lanes_ ? lane_of(x, 0) : x;
  }

  // The upper half of each group takes in the total of the lower half, which the last lane of that holds.
  Pair scan(Pair inclusive) {
    Pair exclusive = constant(identity(instruction_.combine(), instruction_.type));
    for (unsigned size = 1; size < lanes_; size *= 2) {
      const LanePattern last_below{31 & ~(2 * size - 1), size - 1, 0};
      const Pair total = size == 32 ? lane_of(inclusive, 31)
                                    : each([&](unsigned i) { return swizzle_lanes(s_, inclusive[i], last_below); });
      const Operand upper = upper_halves(size);
      exclusive = choose(upper, size == 1 ? total : combine(total, exclusive), exclusive);
      inclusive = choose(upper, combine(total, inclusive), inclusive);
    }
    return instruction_.op == Op::scan_inclusive ? inclusive : exclusive;
  }

  Operand upper_halves(unsigned size) {
    std::uint64_t bits = 0;
    for (unsigned lane = 0; lane < 64; ++lane) bits |= std::uint64_t{(lane & size) != 0} << lane;
    const Pair halves{Operand::constant(static_cast<std::uint32_t>(bits)), Operand::constant(bits >> 32)};
    return s_.join(std::span{halves}.first(lanes_ / 32));
  }

  Pair combine(const Pair& a, const Pair& b) {
    switch (instruction_.combine()) {
      case Combine::add: return words_ == 2 ? add64(s_, a, b) : by_word(Op::add, a, b);
      case Combine::mul: return multiply(a, b);
      case Combine::and_: return by_word(Op::and_, a, b);
      case Combine::or_: return by_word(Op::or_, a, b);
      case Combine::xor_: return by_word(Op::xor_, a, b);
      case Combine::min_u: return extreme(Op::min_u, v_cmp_lt_u64, a, b);
      case Combine::min_s: return extreme(Op::min_s, v_cmp_lt_i64, a, b);
      case Combine::max_u: return extreme(Op::max_u, v_cmp_gt_u64, a, b);
      case Combine::max_s: return extreme(Op::max_s, v_cmp_gt_i64, a, b);
      case Combine::fmul: return on_floats(v_mul_f32, v_mul_f64, a, b);
      case Combine::fmin: return on_floats(v_min_f32, v_min_f64, a, b);
      case Combine::fmax: return on_floats(v_max_f32, v_max_f64, a, b);
      default: return on_floats(v_add_f32, v_add_f64, a, b);
    }
  }

  Pair by_word(Op op, const Pair& a, const Pair& b) {
    return each([&](unsigned i) { return binary(s_, op, a[i], b[i]); });
  }

  Pair multiply(const Pair& a, const Pair& b) {
    const Operand low = binary(s_, Op::mul, a[0], b[0]);
    if (words_ == 1) return {low};
    Operand high = binary(s_, Op::mul_high_u, a[0], b[0]);
    for (unsigned i = 0; i < 2; ++i) high = binary(s_, Op::add, high, binary(s_, Op::mul, a[i], b[1 - i]));
    return {low, high};
  }

  Pair extreme(Op narrow, Opcode is_better, const Pair& a, const Pair& b) {
    if (words_ == 1) return by_word(narrow, a, b);
    const Operand first = s_.join(a);
    return choose(result(s_.valu(is_better, {first, s_.join(b)})), a, b);
  }

  Pair on_floats(Opcode narrow, Opcode wide, const Pair& a, const Pair& b) {
    if (words_ == 1) return {result(s_.valu(narrow, {a[0], b[0]}))};
    const Instruction& halves = s_.split(result(s_.valu(wide, {s_.join(a), s_.join(b)})));
    return {result(halves, 0), result(halves, 1)};
  }

  Selection& s_;
  ssa::Value value_;
  const ssa::Instruction& instruction_;
  unsigned words_;
  unsigned lanes_;
};

}  // namespace

void select_reduction(Selection& s, ssa::Value value) { Reduction{s, value}.run(); }

}  // namespace gpuir::amd::detail
