#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "gpuir/amd/controls/exports.hpp"
#include "gpuir/amd/formats/exp.hpp"
#include "gpuir/amd/text/valu.hpp"

// The operands of EXP and LDSDIR.
namespace gpuir::amd::detail::codec {

[[gnu::noinline]] inline void print_export_operands(Printing& p) {
  const unsigned value = p.instruction.fields.exp.target;
  if (const auto* const group = export_target::detail::group_of(value, p.target)) {
    p.out << ' ' << group->name;
    if (group->count > 1) p.out << value - group->first;
  } else {
    p.out << " invalid_target_" << value;
  }
  print_slots(p, 0, p.instruction.slot_count());
}

inline std::uint8_t export_target_named(std::string_view word) {
  for (const auto* const group : export_target::detail::groups) {
    if (group->count == 1 && word == group->name) return group->first;
    if (group->count == 1 || !word.starts_with(group->name)) continue;
    TextCursor digits{word.substr(group->name.size())};
    if (digits.peek() == '0' && digits.peek(1) != '\0') continue;
    const std::optional<std::uint64_t> index = digits.number();
    if (index && *index < group->count) return group->at(static_cast<unsigned>(*index));
  }
  return export_target::invalid;
}

[[gnu::noinline]] inline bool parse_export_operands(Parsing& p) {
  const std::size_t start = p.text.position();
  p.result.fields.exp.target = export_target_named(p.text.word());
  if (!export_target::exists(p.instruction.fields.exp.target, p.target)) {
    return p.fail_at(start, "expected an export target of ", p.target.name, ", such as mrt0, mrtz or pos0");
  }
  p.text.accept(',');
  return parse_slots(p, 0, p.instruction.slot_count());
}

/// With `compr`, the text may leave the second half of a register `off`.
inline bool settle_export(Parsing& p) {
  for (std::size_t i = 1; p.instruction.fields.exp.compressed && i < 4; i += 2) {
    if (p.result.operand(i).is_none()) p.result.operand(i) = p.result.operand(i - 1);
  }
  return true;
}

inline void print_ldsdir_operands(Printing& p) {
  print_slot(p, 0);
  if (loads_parameter(p)) print_attribute(p);
}

inline bool parse_ldsdir_operands(Parsing& p) {
  return parse_slot(p, 0) && (!loads_parameter(p) || parse_attribute(p));
}

}  // namespace gpuir::amd::detail::codec
