// Chains of min and max, and compares that are joined with a test for NaN.
#include <cmath>

#include "gpuir/passes/amd/opt/rewriter.hpp"

namespace gpuir::amd::detail::opt {
namespace {

using enum Opcode;

enum class Number : std::uint8_t { real, signed_, unsigned_ };

struct Extremes {
  Number number;
  unsigned bits;
  Opcode min, max, min3, max3, med3;
};

// clang-format off
constexpr auto families = std::to_array<Extremes>({
    {Number::real,      32, v_min_f32, v_max_f32, v_min3_f32, v_max3_f32, v_med3_f32},
    {Number::signed_,   32, v_min_i32, v_max_i32, v_min3_i32, v_max3_i32, v_med3_i32},
    {Number::unsigned_, 32, v_min_u32, v_max_u32, v_min3_u32, v_max3_u32, v_med3_u32},
    {Number::real,      16, v_min_f16, v_max_f16, v_min3_f16, v_max3_f16, v_med3_f16},
    {Number::signed_,   16, v_min_i16, v_max_i16, v_min3_i16, v_max3_i16, v_med3_i16},
    {Number::unsigned_, 16, v_min_u16, v_max_u16, v_min3_u16, v_max3_u16, v_med3_u16},
});
// clang-format on

/// NaN unless it is a constant.
double value_of(const Operand& operand, const Extremes& family) {
  if (family.number == Number::real || !operand.is_constant()) return float_value(operand, family.bits).value_or(NAN);
  const std::uint32_t top = operand.bits() << (32 - family.bits);
  return family.number == Number::signed_ ? static_cast<double>(static_cast<std::int32_t>(top)) : top;
}

bool commit_three(Rewriter& r, Opcode opcode, std::initializer_list<Operand> operands) {
  Draft draft = r.draft(opcode, operands);
  draft.fields.valu.clamp = r.current().fields.valu.clamp;
  draft.fields.valu.omod = r.current().fields.valu.omod;
  return r.commit(draft);
}

bool combine(Rewriter& r, const Extremes& family) {
  const Instruction& outer = r.current();
  const bool is_min = outer.opcode == family.min;
  const bool is_real = family.number == Number::real;
  if (!is_plain(outer) || (is_real && (!r.mode || r.mode->ieee))) return false;
  for (unsigned side = 0; side < 2; ++side) {
    const Instruction* const inner = r.sole_producer(outer.operand(side));
    const unsigned modifiers = outer.operand(side).modifiers();
    if (inner == nullptr || (inner->opcode != family.min && inner->opcode != family.max) || !is_plain(*inner) ||
        has_result_modifiers(*inner) || (modifiers & modifier::abs) != 0) {
      continue;
    }
    // -min(a, b) is max(-a, -b).
    const Operand a = through(modifiers, inner->operand(0));
    const Operand b = through(modifiers, inner->operand(1));
    const Operand& other = outer.operand(1 - side);
    if ((inner->opcode == outer.opcode) == (modifiers == 0)) {
      if (commit_three(r, is_min ? family.min3 : family.max3, {other, a, b})) return true;
      continue;
    }
    const Operand& bound = a.is_constant() ? a : b;
    const Operand& lower = is_min ? bound : other;
    const Operand& upper = is_min ? other : bound;
    const double least = value_of(lower, family);
    const double most = value_of(upper, family);
    // The median of a NaN is the lower bound, which is not what comes of taking the minimum first.
    const bool keeps_nan = !is_real || is_min || promises(outer, promise::no_specials);
    if ((least < most || (least == most && (!is_real || least != 0))) && keeps_nan &&
        commit_three(r, family.med3, {lower, upper, a.is_constant() ? b : a})) {
      return true;
    }
  }
  return false;
}

// The float compares of one width follow each other, and the unordered twin of each stands 8 further on.
enum Condition : std::uint8_t {
  less,
  equal,
  ordered = 6,
  unordered,
  first_unordered,
  not_equal = 12,
  condition_count = 14
};
constexpr int distance(Opcode from, Opcode to) { return static_cast<int>(to) - static_cast<int>(from); }
static_assert(distance(v_cmp_lt_f32, v_cmp_o_f32) == ordered &&
              distance(v_cmp_lt_f32, v_cmp_nge_f32) == first_unordered &&
              distance(v_cmp_lt_f32, v_cmp_neq_f32) == not_equal &&
              distance(v_cmp_eq_f32, v_cmp_nlg_f32) == first_unordered);

struct Compare {
  const Instruction* instruction = nullptr;
  unsigned bits = 0;
  int condition = 0;
};

std::optional<Compare> as_float_compare(const Instruction* instruction) {
  if (instruction == nullptr || !is_plain(*instruction)) return std::nullopt;
  for (const auto& [first, bits] : {std::pair{v_cmp_lt_f16, 16U}, {v_cmp_lt_f32, 32U}, {v_cmp_lt_f64, 64U}}) {
    const int condition = distance(first, instruction->opcode);
    if (condition >= 0 && condition < condition_count) return Compare{instruction, bits, condition};
  }
  return std::nullopt;
}

bool is_same_number(const Operand& a, const Operand& b) {
  return a.is_value() && a.with_modifiers(0) == b.with_modifiers(0);
}

/// `either` joins them with or, and needs a test that is true for a NaN; otherwise it is and, and one that is false.
bool join(Rewriter& r, const Compare& test, const Compare& compare, bool either) {
  const Operand& tested = test.instruction->operand(0);
  const bool is_test = either ? test.condition == unordered || test.condition == not_equal
                              : test.condition == ordered || test.condition == equal;
  if (!is_test || !tested.is_value() || test.instruction->operand(1) != tested || test.bits != compare.bits ||
      compare.condition == ordered || compare.condition == unordered) {
    return false;
  }
  const Instruction& original = *compare.instruction;
  const unsigned side = is_same_number(tested, original.operand(0)) ? 0 : 1;
  if (!is_same_number(tested, original.operand(side)) ||
      std::isnan(float_value(original.operand(1 - side), compare.bits).value_or(NAN))) {
    return false;
  }
  const int condition = compare.condition % first_unordered + (either ? first_unordered : 0);
  const auto opcode = static_cast<Opcode>(static_cast<int>(original.opcode) - compare.condition + condition);
  return r.commit(r.draft(opcode, {original.operand(0), original.operand(1)}));
}

}  // namespace

bool combine_extremes(Rewriter& r) {
  const Opcode opcode = r.current().opcode;
  for (const Extremes& family : families) {
    if (opcode == family.min || opcode == family.max) return combine(r, family);
  }
  return false;
}

bool join_compares(Rewriter& r) {
  const Instruction& logic = r.current();
  const bool is_wide = r.program.wave() == wave64;
  const bool either = logic.opcode == (is_wide ? s_or_b64 : s_or_b32);
  if (!either && logic.opcode != (is_wide ? s_and_b64 : s_and_b32)) return false;
  const std::optional<Compare> a = as_float_compare(r.near_producer(logic.operand(0)));
  const std::optional<Compare> b = a ? as_float_compare(r.near_producer(logic.operand(1))) : std::nullopt;
  return b && logic.definition(0).is_value() && r.has_one_result(logic) &&
         (join(r, *a, *b, either) || join(r, *b, *a, either));
}

}  // namespace gpuir::amd::detail::opt
