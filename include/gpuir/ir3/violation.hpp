#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace gpuir::ir3 {

// clang-format off
#define GPUIR_IR3_RULES(X) \
  X(none) \
  X(opcode_must_exist_on_target) \
  X(meaning_must_be_known) \
  X(operand_count_must_match) \
  X(operand_size_must_match) \
  X(sources_must_have_one_width) \
  X(operand_kind_not_allowed) \
  X(const_not_allowed) \
  X(immediate_not_allowed) \
  X(shared_not_allowed) \
  X(relative_not_allowed) \
  X(predicate_not_allowed) \
  X(operand_must_be_predicate) \
  X(operand_must_be_shared) \
  X(at_most_one_const_or_shared) \
  X(at_most_one_immediate) \
  X(needs_scalar_alu) \
  X(scalar_alu_cannot) \
  X(conversion_not_allowed) \
  X(modifier_not_allowed) \
  X(field_not_allowed) \
  X(field_must_fit) \
  X(immediate_must_fit) \
  X(register_must_exist) \
  X(registers_must_be_tied) \
  X(label_must_be_bound)
// clang-format on

enum class Rule : std::uint8_t {
#define GPUIR_RULE(name) name,
  GPUIR_IR3_RULES(GPUIR_RULE)
#undef GPUIR_RULE
};

constexpr std::string_view name_of(Rule rule) {
  switch (rule) {
#define GPUIR_RULE(name) \
  case Rule::name: return #name;
    GPUIR_IR3_RULES(GPUIR_RULE)
#undef GPUIR_RULE
  }
  return {};
}
#undef GPUIR_IR3_RULES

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
