#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpuir/amd/machine_text/print_instruction.hpp"
#include "gpuir/amd/program.hpp"
#include "gpuir/amd/rules.hpp"

#include "gpuir/core/error.hpp"
#include "gpuir/core/structure.hpp"

namespace gpuir::amd {

namespace detail {

struct FlowTraits {
  static std::optional<Flow> phi_flow(const Instruction& instruction) {
    if (instruction.opcode == Opcode::p_phi) return Flow::logical;
    return instruction.opcode == Opcode::p_linear_phi ? std::optional{Flow::linear} : std::nullopt;
  }

  static gpuir::detail::Control control(const Instruction& instruction) {
    using enum gpuir::detail::Control;
    const OpcodeInfo& row = info(instruction.opcode);
    if (row.has(flag::ends_program)) return leave;
    if (!row.has(flag::branch)) return next;
    // A call comes back, and a branch by a plain distance names no block.
    if (instruction.definition_count != 0) return next;
    if (instruction.operand_count == 0 || !instruction.operand(0).is_label()) {
      return row.has(flag::conditional) || row.format == Format::sopp ? next : leave;
    }
    return row.has(flag::conditional) ? branch : jump;
  }
};

inline bool suits_stage(const Instruction& instruction, Stage stage) {
  if (stage == Stage::ssa) return true;
  bool suits = stage != Stage::lowered || !is_pseudo(instruction.opcode);
  for (const Operand& operand : instruction.slots()) suits = suits && (operand.has_register() || !operand.is_value());
  return suits;
}

inline std::string stage_fault(const Instruction& instruction, Stage stage) {
  if (stage == Stage::lowered && is_pseudo(instruction.opcode)) return "a pseudo instruction must be lowered first";

  for (const Operand& operand : instruction.slots()) {
    if (operand.is_value() && !operand.has_register()) {
      return gpuir::detail::value_name(operand.id()) + " has no register";
    }
  }
  return {};
}

void check_instructions(const auto& program, Stage stage, auto& findings) {
  for (BlockId block{0}; block.index < program.blocks.size(); ++block.index) {
    std::uint32_t position = 0;
    for (const Instruction* instruction : program[block].instructions) {
      if (const Violation violation = check_rules(*instruction, program.target(), program.wave())) {
        findings.push_back({block, position, describe(violation, *instruction)});
      } else if (!suits_stage(*instruction, stage)) {
        findings.push_back({block, position, stage_fault(*instruction, stage)});
      }
      ++position;
    }
  }
}

/// With `origins_are_lines`, a fault is located at its instruction's origin.
template <std::same_as<Program> SameProgram>
Status validate(const SameProgram& program, Stage stage, bool origins_are_lines) {
  if (!program.target().supports(program.wave())) {
    return Error{ErrorCode::illegal, std::string{program.target().name} + " has only wave64"};
  }
  std::vector<gpuir::detail::Finding> findings;
  check_instructions(program, stage, findings);
  gpuir::detail::StructureCheck<Isa, FlowTraits>{program, findings}.run(stage == Stage::ssa);

  Errors errors;
  for (const gpuir::detail::Finding& finding : findings) {
    Error& error = errors.emplace_back(Error{ErrorCode::illegal, gpuir::detail::block_name(finding.block)});
    const auto& instructions = program[finding.block].instructions;
    if (finding.instruction != gpuir::detail::Finding::whole_block) {
      const Instruction& instruction = *instructions[finding.instruction];
      error.message += ", instruction " + std::to_string(finding.instruction) + " (" +
                       text::instruction_text(instruction, program.target(), program.wave()) + ")";
      if (origins_are_lines) error.location = Location::in_text(instruction.origin, 1);
    } else if (origins_are_lines && !instructions.empty()) {
      error.location = Location::in_text(instructions.back()->origin, 1);
    }
    error.message += ": " + finding.message;
  }
  return errors;
}

}  // namespace detail

/// Every fault of a program, each with its block, its position and its instruction: the rules of rules.hpp, the edges
/// of both graphs against each other and the branches, phis against predecessors, and what `stage` asks.
///
/// It is a template so that only those who call it compile it.
Status validate(const std::same_as<Program> auto& program, Stage stage) {
  return detail::validate(program, stage, false);
}

Status validate(const std::same_as<Program> auto& program) { return validate(program, program.properties.stage); }

}  // namespace gpuir::amd
