#pragma once

#include "gpuir/amd/dual.hpp"
#include "gpuir/amd/rules/forms.hpp"

// Which two instructions may issue as one VOPD.
namespace gpuir::amd::detail::rules {

/// Whether both are physical VGPRs in the same one of `banks` banks.
constexpr bool share_bank(const Operand& x, const Operand& y, unsigned banks) {
  return x.is_in(file::vector) && y.is_in(file::vector) && x.has_register() && y.has_register() &&
         x.reg().index() % banks == y.reg().index() % banks;
}

constexpr Violation dual_banks(const Subject& subject) {
  if (share_bank(subject[0], subject[1], 2)) {
    return {Rule::vopd_banks_must_differ, 1, "one result must be an even register and the other an odd one"};
  }
  const Instruction& instruction = subject.instruction;
  // GFX12 reads the source of a second move through the port of third sources.
  if (instruction.opcode == Opcode::v_mov_b32 && instruction.fields.vopd.y == Opcode::v_mov_b32 &&
      subject.target.generation >= Generation::gfx12) {
    return {};
  }
  const int x_count = subject.row.signature.operand_count;
  for (int i = 0; i < x_count && x_count + i < instruction.operand_count; ++i) {
    const int y = subject.first_operand() + x_count + i;
    if (!share_bank(subject[subject.first_operand() + i], subject[y], i < 2 ? 4 : 2)) continue;
    return {Rule::vopd_banks_must_differ, y,
            i < 2 ? "must differ modulo 4 from the same source of the first half"
                  : "one third source must be an even register and the other an odd one"};
  }
  return {};
}

constexpr Violation dual_operands(const Subject& subject) {
  const int y_first = subject.first_operand() + subject.row.signature.operand_count;
  for (int i = subject.first_operand(); i < subject.slot_count(); ++i) {
    const Operand& operand = subject[i];
    if (operand.modifiers() != 0) return {Rule::modifier_not_allowed, i, "VOPD takes no modifiers"};
    if (subject.slot(i).kind == SlotKind::source && i != subject.first_operand() && i != y_first &&
        !operand.is_in(file::vector)) {
      return {Rule::second_source_must_be_vgpr, i, "must be a VGPR in VOPD"};
    }
    const Operand& result = subject[i < y_first ? 0 : 1];
    if (subject.slot(i).is_tied() && operand.has_register() && result.has_register() &&
        !is_register(operand, result.reg())) {
      return {Rule::tied_operand_must_be_destination, i, "must be in the same register as the result"};
    }
  }
  return lane_masks_are_vcc(subject);
}

[[gnu::noinline, gnu::flatten]] constexpr Violation dual_issue(Subject& subject) {
  if (!subject.has(Feature::vopd)) return missing_form("VOPD exists from GFX11 on");
  if (subject.wave != wave32) return {Rule::vopd_needs_wave32, Violation::no_slot, "VOPD exists in wave32 only"};
  const Opcode y = subject.instruction.fields.vopd.y;
  if (const DualOpcode* x = find_dual(subject.instruction.opcode); x == nullptr || !x->can_be_x()) {
    return {Rule::vopd_opcode_must_pair, Violation::no_slot, "this opcode cannot be the first half of VOPD"};
  }
  if (find_dual(y) == nullptr) {
    return {Rule::vopd_opcode_must_pair, Violation::no_slot, "the second opcode cannot be half of VOPD"};
  }
  if (const Violation found = slot_count(subject)) return found;
  const JoinedSlots joined{subject};
  if (const Violation found = slots(subject)) return found;
  if (const Violation found = dual_operands(subject)) return found;
  if (const Violation found = literals(subject, nullptr)) return found;
  if (const Violation found = constant_bus(subject)) return found;
  return dual_banks(subject);
}

}  // namespace gpuir::amd::detail::rules
