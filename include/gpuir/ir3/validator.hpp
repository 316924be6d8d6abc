#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/core/structure.hpp"
#include "gpuir/ir3/printer.hpp"
#include "gpuir/ir3/program.hpp"
#include "gpuir/ir3/rules.hpp"

namespace gpuir::ir3 {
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
    // A branch by a plain distance names no block.
    if (!row.has(flag::branch) || instruction.operand_count == 0 || !instruction.operands().back().is_label()) {
      return next;
    }
    return row.has(flag::conditional) ? branch : jump;
  }
};

/// Empty if there is none.
inline std::string fault_of(const Instruction& instruction, const Target& target, Stage stage) {
  if (const Violation violation = check_rules(instruction, target)) {
    return describe(violation, instruction.definition_count);
  }
  if (stage == Stage::lowered && is_pseudo(instruction.opcode)) return "a pseudo instruction must be lowered first";
  for (const Operand& slot : instruction.slots()) {
    if (stage == Stage::ssa || !slot.is_value() || slot.has_register()) continue;
    return gpuir::detail::value_name(slot.id()) + " has no register";
  }
  return {};
}

}  // namespace detail

/// Every fault of a program, each with its block, its position and its instruction: the rules of rules.hpp, the edges
/// of both graphs against each other and the branches, phis against predecessors, and what `stage` asks.
inline Status validate(const Program& program, Stage stage, Places places) {
  using gpuir::detail::Finding;
  std::vector<Finding> findings;
  for (BlockId block{0}; block.index < program.blocks.size(); ++block.index) {
    std::uint32_t position = 0;
    for (const Instruction* instruction : program[block].instructions) {
      std::string fault = detail::fault_of(*instruction, program.target(), stage);
      if (!fault.empty()) findings.push_back({block, position, std::move(fault)});
      ++position;
    }
  }
  gpuir::detail::StructureCheck<Isa, detail::FlowTraits>{program, findings}.run(stage == Stage::ssa);
  Errors errors;
  for (const Finding& finding : findings) {
    const auto& instructions = program[finding.block].instructions;
    Error& error = errors.emplace_back(Error{ErrorCode::illegal, gpuir::detail::block_name(finding.block)});
    if (finding.instruction != Finding::whole_block) {
      const Instruction& culprit = *instructions[finding.instruction];
      error.message += ", instruction " + std::to_string(finding.instruction) + " (" +
                       to_text(culprit, program.target().generation) + ")";
      error.location = locate(places, culprit.origin);
    } else if (!instructions.empty()) {
      error.location = locate(places, instructions.back()->origin);
    }
    error.message += ": " + finding.message;
  }
  return errors;
}

inline Status validate(const Program& program) {
  return validate(program, program.properties.stage, program.properties.places);
}

/// Validates and encodes a lowered program: one word for each instruction, in order. It adds no delay slots or flags.
inline Result<std::vector<std::uint64_t>> encode(const Program& program) {
  if (const Status legal = validate(program, Stage::lowered, program.properties.places); !legal) return legal.errors();
  std::vector<std::int32_t> starts{0};
  for (const Block& block : program.blocks) {
    starts.push_back(starts.back() + static_cast<std::int32_t>(block.instructions.size()));
  }
  std::vector<std::uint64_t> words;
  words.reserve(static_cast<std::size_t>(starts.back()));
  for (const Block& block : program.blocks) {
    for (const Instruction* instruction : block.instructions) {
      std::uint64_t word = encode(*instruction, program.target().generation).word;
      if (info(instruction->opcode).has(flag::branch) && instruction->operands().back().is_label()) {
        const std::int32_t target = starts[instruction->operands().back().block().index];
        word = with_distance(word, target - static_cast<std::int32_t>(words.size()));
      }
      words.push_back(word);
    }
  }
  return words;
}

}  // namespace gpuir::ir3
