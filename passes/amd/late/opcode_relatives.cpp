#include "gpuir/passes/amd/late/opcode_relatives.hpp"

#include <string_view>
#include <utility>

#include "gpuir/amd/rules.hpp"

namespace gpuir::amd::detail::late {
namespace {

using enum Opcode;

/// The compare whose name has `to` in place of `from`. Those of one type are neighbours in the table.
std::optional<Opcode> renamed(Opcode compare, std::string_view from, std::string_view to) {
  constexpr std::size_t conditions = 14;
  const std::string_view own = name(compare);
  const std::size_t at = own.find(from);
  if (at == std::string_view::npos) return std::nullopt;
  const auto index = static_cast<std::size_t>(compare);
  for (std::size_t i = index - conditions; i <= index + conditions && i < opcode_count; ++i) {
    const std::string_view other = name(static_cast<Opcode>(i));
    if (other.size() + from.size() == own.size() + to.size() && other.starts_with(own.substr(0, at)) &&
        other.substr(at).starts_with(to) && other.ends_with(own.substr(at + from.size()))) {
      return static_cast<Opcode>(i);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Opcode> commuted(Opcode opcode) {
  if (info(opcode).has(flag::commutative)) return opcode;
  if (info(opcode).format == Format::vopc) {
    for (const auto& [from, to] : {std::pair{"lt_", "gt_"}, {"gt_", "lt_"}, {"le_", "ge_"}, {"ge_", "le_"}}) {
      if (const std::optional<Opcode> mirror = renamed(opcode, from, to)) return mirror;
    }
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

std::optional<Opcode> narrowing_compare(Opcode compare) { return renamed(compare, "v_cmp_", "v_cmpx_"); }

bool find_form(Instruction& instruction, const Program& program) {
  return !select_form(instruction, program.target(), program.wave());
}

}  // namespace gpuir::amd::detail::late
