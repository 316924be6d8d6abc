#include "gpuir/passes/amd/opcode_relatives.hpp"

#include <utility>

#include "gpuir/object/amd_machine_text.hpp"

namespace gpuir::amd::detail {
namespace {

using enum Opcode;

/// A compare is one of a family of rows for its type: the conditions of `v_cmp`, then the same of `v_cmpx`. In the
/// encoding, a condition is the set of the outcomes for which it holds, and the rows count up from 1.
struct Compare {
  static constexpr unsigned less = 1;
  static constexpr unsigned greater = 4;

  Opcode opcode;
  unsigned condition;
  unsigned all_outcomes;  ///< With "equal", and for floats "unordered".

  Opcode with(unsigned other) const { return static_cast<Opcode>(static_cast<unsigned>(opcode) - condition + other); }
  unsigned family_size() const { return all_outcomes - 1; }
};

/// Nothing for a class test, or a compare that is always true or false.
std::optional<Compare> as_compare(Opcode opcode) {
  const auto within = [&](Opcode first, Opcode last, unsigned all_outcomes) -> std::optional<Compare> {
    if (opcode < first || opcode > last) return std::nullopt;
    const unsigned row = static_cast<unsigned>(opcode) - static_cast<unsigned>(first);
    return Compare{opcode, row % (all_outcomes - 1) + 1, all_outcomes};
  };
  const std::optional<Compare> of_floats = within(v_cmp_lt_f16, v_cmpsx_nlt_f64, 15);
  return of_floats ? of_floats : within(v_cmp_lt_i16, v_cmpx_ge_u64, 7);
}

constexpr unsigned rows_from(Opcode first, Opcode last) {
  return static_cast<unsigned>(last) - static_cast<unsigned>(first);
}
static_assert(rows_from(v_cmp_lt_f16, v_cmpsx_nlt_f64) + 1 == 10 * 14 && rows_from(v_cmp_lt_f32, v_cmpx_lt_f32) == 14);
static_assert(rows_from(v_cmp_lt_i16, v_cmpx_ge_u64) + 1 == 12 * 6 && rows_from(v_cmp_lt_u32, v_cmpx_lt_u32) == 6);

}  // namespace

std::optional<Opcode> commuted(Opcode opcode) {
  if (info(opcode).has(flag::commutative)) return opcode;
  // Any other condition holds for just one of the two orders.
  if (const std::optional<Compare> compare = as_compare(opcode)) {
    return compare->with(compare->condition ^ (Compare::less | Compare::greater));
  }
  for (const auto& [a, b] : {std::pair{v_sub_f32, v_subrev_f32},
                             {v_sub_f16, v_subrev_f16},
                             {v_sub_nc_u16, v_subrev_u16},
                             {v_sub_nc_u32, v_subrev_nc_u32},
                             {v_sub_co_u32, v_subrev_co_u32},
                             {v_sub_co_ci_u32, v_subrev_co_ci_u32}}) {
    if (opcode == a || opcode == b) return opcode == a ? b : a;
  }
  return std::nullopt;
}

bool takes_lane_pattern(Opcode opcode) {
  using enum Opcode;
  // clang-format off
  switch (opcode) {
    case v_subrev_u16: case v_subrev_nc_u32: case v_subrev_co_u32: case v_subrev_co_ci_u32:
    case v_lshlrev_b16: case v_lshrrev_b16: case v_ashrrev_i16:
    case v_lshlrev_b32: case v_lshrrev_b32: case v_ashrrev_i32: return false;
    default: return info(opcode).format != Format::vopc || signature(opcode).definition_count == 1;
  }
  // clang-format on
}

std::optional<Opcode> narrowing_compare(Opcode opcode, bool is_inverted) {
  const std::optional<Compare> compare = as_compare(opcode);
  if (!compare || signature(opcode).definition_count != 1) return std::nullopt;
  return compare->with((compare->condition ^ (is_inverted ? compare->all_outcomes : 0)) + compare->family_size());
}

bool find_form(Instruction& instruction, const Program& program) {
  return !object::select_form(instruction, program.target(), program.wave());
}

}  // namespace gpuir::amd::detail
