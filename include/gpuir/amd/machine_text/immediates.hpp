#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "gpuir/amd/machine_text/names.hpp"
#include "gpuir/amd/text/immediates.hpp"

// Wait counts, messages and hardware registers are written as in assembly.
namespace gpuir::amd::detail::text {

constexpr bool is_symbolic(Role role) { return role >= Role::wait_counts && role <= Role::hardware_register; }

inline Operand parse_symbolic(Line& line, Opcode opcode, Role role, const Target& target) {
  // The names within parentheses, such as HW_REG_MODE, are capitals in assembly.
  std::string text{line.rest()};
  bool is_within = false;
  for (char& c : text) {
    is_within = c == '(' || (is_within && c != ')');
    if (is_within && is_letter(c)) c = static_cast<char>(to_lower(c) - 'a' + 'A');
  }
  Parsed parsed{make_instruction(opcode)};
  codec::Parsing parsing{text, parsed, target, target.default_wave(), nullptr};
  const auto value = codec::parse_immediate(parsing, role);
  if (parsing.error) line.fail_at(line.position() + parsing.error->location.column - 1, parsing.error->message);
  line.advance(parsing.text.position());
  return Operand::constant(static_cast<std::uint32_t>(value.value_or(0)), 2);
}

/// Empty if only a number gives the operand back.
inline std::string symbolic_text(const Instruction& instruction, std::size_t index, const Target& target) {
  const Operand operand = instruction.slot_data[index];
  const Slot* const slot = operand_slot(instruction, index);
  if (slot == nullptr || !is_symbolic(slot->role) || operand.bits() > UINT16_MAX) return {};
  std::string text;
  codec::Printing printing{text, instruction, target, nullptr};
  if (!codec::print_symbolic(printing, slot->role, operand.bits())) return {};
  Line line{printing.out.flush(), 1};
  const bool comes_back =
      is_letter(line.peek()) && parse_symbolic(line, instruction.opcode, slot->role, target) == operand;
  return comes_back && !line.failed() ? text : std::string{};
}

}  // namespace gpuir::amd::detail::text
