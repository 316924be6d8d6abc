#pragma once

#include <cstdint>

#include "gpuir/amd/rules/slots.hpp"

// What the sources of an ALU instruction share: one literal word, and the constant bus.
namespace gpuir::amd::detail::rules {

constexpr bool takes_literal_word(const Subject& subject, int index) {
  if (!subject[index].is_constant()) return false;
  const Slot& slot = subject.slot(index);
  if (slot.kind == SlotKind::immediate || slot.kind == SlotKind::label) return slot.role == Role::literal;
  return !is_inline_constant(subject[index], slot.type, subject.target);
}

/// `refusal` says why this form has no room for a literal, or is null.
constexpr Violation literals(const Subject& subject, const char* refusal) {
  if (refusal == nullptr && !subject.constants.has_several()) return {};
  std::int64_t word = -1;
  for (const int i : subject.constants) {
    if (!takes_literal_word(subject, i)) continue;
    if (refusal != nullptr) return {Rule::literal_not_allowed, i, refusal};
    const std::int64_t own = *literal_word(subject[i], subject.slot(i).type);
    if (word >= 0 && word != own) {
      return {Rule::one_literal_at_most, i, "an instruction has room for one literal; move the other to a register"};
    }
    word = own;
  }
  return {};
}

constexpr bool uses_constant_bus(const Subject& subject, int index) {
  const Operand& operand = subject[index];
  if (!operand.is_in(file::scalar)) return takes_literal_word(subject, index);
  return !is_register(operand, reg::null) && !is_register(operand, reg::lds_direct) &&
         subject.slot(index).fixed != Fixed::exec;
}

/// Both use the bus. Literals are known to share their word.
constexpr bool share_bus_read(const Operand& a, const Operand& b) {
  if (a.dwords() != b.dwords() || a.is_constant() != b.is_constant()) return false;
  if (a.is_constant()) return true;
  if (a.has_register() || b.has_register()) return a.has_register() && is_register(b, a.reg());
  return a.id().index == b.id().index;
}

constexpr bool is_wide_shift(Opcode opcode) {
  return opcode == Opcode::v_lshlrev_b64 || opcode == Opcode::v_lshrrev_b64 || opcode == Opcode::v_ashrrev_i64;
}

constexpr Violation constant_bus(const Subject& subject) {
  const SlotSet candidates = (subject.constants | subject.scalars) & subject.operands();
  if (!candidates.has_several()) return {};
  int first = -1;
  int second = -1;
  for (const int i : candidates) {
    if (!uses_constant_bus(subject, i)) continue;
    if (first < 0) {
      first = i;
      continue;
    }
    if (share_bus_read(subject[first], subject[i])) continue;
    if (second >= 0) {
      if (share_bus_read(subject[second], subject[i])) continue;
      return {Rule::constant_bus_limit, i, "at most two different scalar registers or literals can be read"};
    }
    second = i;
    // The lane select of v_writelane_b32 reads m0 without the bus.
    if (subject.instruction.opcode == Opcode::v_writelane_b32 && is_register(subject[i], reg::m0)) continue;
    if (!subject.has(Feature::two_scalar_sources) || is_wide_shift(subject.instruction.opcode)) {
      return {Rule::constant_bus_limit, i,
              "only one scalar register or literal can be read, counting vcc and m0; move the other to a VGPR"};
    }
  }
  return {};
}

}  // namespace gpuir::amd::detail::rules
