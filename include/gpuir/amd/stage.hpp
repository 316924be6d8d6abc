#pragma once

#include <cstdint>

#include "gpuir/amd/program.hpp"

namespace gpuir::amd {

/// How far a program has come, which decides what must hold of it.
enum class Stage : std::uint8_t {
  ssa,        ///< Each value is defined once, and its definition dominates its uses.
  allocated,  ///< Each value has a register; copies may define it again.
  lowered,    ///< As `allocated`, with no pseudo instruction: ready for the encoder.
};

/// The latest stage that a program's instructions allow.
inline Stage stage_of(const Program& program) {
  Stage stage = Stage::lowered;
  for (const Block& block : program.blocks) {
    for (const Instruction* instruction : block.instructions) {
      if (is_pseudo(instruction->opcode)) stage = Stage::allocated;
      for (const Operand& operand : instruction->slots()) {
        if (operand.is_value() && !operand.has_register()) return Stage::ssa;
      }
    }
  }
  return stage;
}

}  // namespace gpuir::amd
