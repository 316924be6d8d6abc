#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/core/validator.hpp"
#include "gpuir/ir3/printer.hpp"
#include "gpuir/ir3/program.hpp"
#include "gpuir/ir3/rules.hpp"

namespace gpuir::ir3 {
namespace detail {

struct ValidatorTraits {
  using Isa = ir3::Isa;

  static Violation violation(const Instruction& instruction, const Program& program) {
    return check_rules(instruction, program.target());
  }
  static std::string text(const Instruction& instruction, const Program& program) {
    return to_text(instruction, program.target().generation);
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

}  // namespace detail

/// Every fault of a program, each with its block, its position and its instruction: the rules of rules.hpp, the edges
/// of both graphs against each other and the branches, phis against predecessors, and what `stage` asks.
inline Status validate(const Program& program, Stage stage) {
  return gpuir::detail::validate_with<detail::ValidatorTraits>(program, stage);
}

inline Status validate(const Program& program) { return validate(program, program.properties.stage); }

/// Validates and encodes a lowered program: one word for each instruction, in order. It adds no delay slots or flags.
inline Result<std::vector<std::uint64_t>> encode(const Program& program) {
  if (const Status legal = validate(program, Stage::lowered); !legal) return legal.errors();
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
