#pragma once

#include <concepts>
#include <cstdint>
#include <string>

#include "gpuir/amd/machine_text/print_instruction.hpp"
#include "gpuir/amd/program.hpp"
#include "gpuir/amd/rules.hpp"

#include "gpuir/core/error.hpp"
#include "gpuir/core/validator.hpp"

namespace gpuir::amd {

namespace detail {

struct ValidatorTraits {
  using Isa = amd::Isa;

  // Templates, like `validate`.
  static Violation violation(const Instruction& instruction, const auto& program) {
    return check_rules(instruction, program.target(), program.wave());
  }
  static std::string text(const Instruction& instruction, const auto& program) {
    return text::instruction_text(instruction, program.target(), program.wave());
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

}  // namespace detail

/// Every fault of a program, each with its block, its position and its instruction: the rules of rules.hpp, the edges
/// of both graphs against each other and the branches, phis against predecessors, and what `stage` asks.
///
/// It is a template so that only those who call it compile it.
Status validate(const std::same_as<Program> auto& program, Stage stage) {
  if (!program.target().supports(program.wave())) {
    return Error{ErrorCode::illegal, std::string{program.target().name} + " has only wave64"};
  }
  return gpuir::detail::validate_with<detail::ValidatorTraits>(program, stage);
}

Status validate(const std::same_as<Program> auto& program) { return validate(program, program.properties.stage); }

}  // namespace gpuir::amd
