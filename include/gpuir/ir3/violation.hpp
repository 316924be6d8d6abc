#pragma once

#include <cstddef>
#include <cstdint>

namespace gpuir::ir3 {

enum class Rule : std::uint8_t {
  none,
  opcode_must_exist_on_target,
  meaning_must_be_known,
  operand_count_must_match,
  operand_size_must_match,
  sources_must_have_one_width,
  operand_kind_not_allowed,
  const_not_allowed,
  immediate_not_allowed,
  shared_not_allowed,
  relative_not_allowed,
  predicate_not_allowed,
  operand_must_be_predicate,
  operand_must_be_shared,
  at_most_one_const_or_shared,
  at_most_one_immediate,
  needs_scalar_alu,
  scalar_alu_cannot,
  conversion_not_allowed,
  modifier_not_allowed,
  field_not_allowed,
  field_must_fit,
  immediate_must_fit,
  register_must_exist,
  registers_must_be_tied,
  label_must_be_bound,
};

/// A rule that an instruction breaks, or why it has no encoding. It converts to false if there is none.
struct Violation {
  static constexpr std::uint8_t no_slot = UINT8_MAX;

  constexpr Violation() = default;
  constexpr Violation(Rule rule, const char* message, std::size_t slot = no_slot)
      : message(message), rule(rule), slot(slot < no_slot ? static_cast<std::uint8_t>(slot) : no_slot) {}

  const char* message = nullptr;  ///< What would be legal.
  Rule rule = Rule::none;
  std::uint8_t slot = no_slot;  ///< An index into `Instruction::slots`.

  constexpr explicit operator bool() const { return rule != Rule::none; }
};

}  // namespace gpuir::ir3
