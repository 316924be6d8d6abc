#pragma once

#include "gpuir/amd/instruction.hpp"
#include "gpuir/amd/memory.hpp"

namespace gpuir::amd::detail {

/// The physical register in an implicit slot, given the instruction's fields and its first definition. Nothing for an
/// `m0` that is not read, or for a definition that is written back to an operand.
constexpr Operand implicit_operand(const Instruction& instruction, const Slot& slot, const Target& target,
                                   WaveSize wave) {
  if (slot.is_tied()) return instruction.definition(0);
  if (slot.fixed == Fixed::none) return {};
  if (slot.is_optional() && !reads_optional_m0(instruction, target)) return {};
  return physical(slot.fixed_register(), slot.dwords(wave));
}

}  // namespace gpuir::amd::detail
