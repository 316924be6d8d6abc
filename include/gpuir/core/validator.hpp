#pragma once

// The validator of any instruction set. Each has its own `validate`, which names its traits.

#include <cstdint>
#include <string>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/core/stage.hpp"
#include "gpuir/core/structure.hpp"

namespace gpuir::detail {

template <class Isa>
bool suits_stage(const Instruction<Isa>& instruction, MachineStage stage) {
  if (stage == MachineStage::ssa) return true;
  bool suits = stage != MachineStage::lowered || !is_pseudo(instruction.opcode);
  for (const Operand& operand : instruction.slots()) suits = suits && (operand.has_register() || !operand.is_value());
  return suits;
}

template <class Isa>
std::string stage_fault(const Instruction<Isa>& instruction, MachineStage stage) {
  if (stage == MachineStage::lowered && is_pseudo(instruction.opcode)) {
    return "a pseudo instruction must be lowered first";
  }
  for (const Operand& operand : instruction.slots()) {
    if (operand.is_value() && !operand.has_register()) return value_name(operand.id()) + " has no register";
  }
  return {};
}

template <class Traits>
Error locate_finding(const auto& program, const Finding& finding) {
  const auto& instructions = program[finding.block].instructions;
  Error error{ErrorCode::illegal, block_name(finding.block)};
  if (finding.instruction != Finding::whole_block) {
    const auto& culprit = *instructions[finding.instruction];
    error.message +=
        ", instruction " + std::to_string(finding.instruction) + " (" + Traits::text(culprit, program) + ")";
    error.location = program.properties.location(culprit.origin);
  } else if (!instructions.empty()) {
    error.location = program.properties.location(instructions.back()->origin);
  }
  error.message += ": " + finding.message;
  return error;
}

/// `Traits` gives the `Isa`, and for an instruction its `control`, its `text` and its first `violation` of a rule. The
/// instruction set's namespace has `describe` and `is_pseudo`.
template <class Traits>
Status validate_with(const auto& program, MachineStage stage) {
  std::vector<Finding> findings;
  for (BlockId block{0}; block.index < program.blocks.size(); ++block.index) {
    std::uint32_t position = 0;
    for (const auto* instruction : program[block].instructions) {
      if (const auto violation = Traits::violation(*instruction, program)) {
        findings.push_back({block, position, describe(violation, *instruction)});
      } else if (!suits_stage(*instruction, stage)) {
        findings.push_back({block, position, stage_fault(*instruction, stage)});
      }
      ++position;
    }
  }
  StructureCheck<typename Traits::Isa, Traits>{program, findings}.run(stage == MachineStage::ssa);

  Errors errors;
  for (const Finding& finding : findings) errors.push_back(locate_finding<Traits>(program, finding));
  return errors;
}

}  // namespace gpuir::detail
