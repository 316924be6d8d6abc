#pragma once

#include "gpuir/amd/instruction.hpp"

namespace gpuir::amd::detail {

/// The physical register in an implicit slot, given the instruction's fields and its first definition. Nothing for an
/// `m0` that is not read, or for a definition that is written back to an operand.
constexpr Operand implicit_operand(const Instruction& instruction, const Slot& slot, const Target& target,
                                   WaveSize wave) {
  if (slot.is_tied()) return instruction.definition(0);
  if (slot.fixed == Fixed::none) return {};
  if (slot.is_optional()) {
    const FieldsKind kind = fields_kind(instruction.opcode);
    const bool is_read = kind == FieldsKind::ds ? target.has(Feature::lds_needs_m0) || instruction.fields.ds.gds
                                                : kind == FieldsKind::exp && instruction.fields.exp.row;
    if (!is_read) return {};
  }
  return physical(slot.fixed_register(), slot.dwords(wave));
}

}  // namespace gpuir::amd::detail
