#pragma once

#include <functional>
#include <string>
#include <vector>

#include "gpuir/amd/instruction.hpp"
#include "gpuir/sim/amd/machine/wave.hpp"

namespace gpuir::sim::amd::detail {

using gpuir::amd::InlineInstruction;
using gpuir::amd::Instruction;

/// What an instruction does to a wave, with everything that does not depend on the wave already worked out.
using Action = std::function<void(Wave&)>;

/// An instruction, decoded once, the first time that a wave reaches it.
struct Step {
  InlineInstruction instruction;
  u64 address = 0;
  u64 end = 0;
  std::string place;  ///< The nearest function and the offset from it.
  Action action;
  /// The registers that no memory instruction may own. The result of one that is itself in flight is in neither.
  std::vector<RegisterRange> reads, writes;
  u64 executed = 0;
  Step* successor = nullptr;  ///< What followed it last time.
};

/// The instruction and its place, for a message.
std::string describe(const Step& step, const Target& target);

/// Empty unless `operand` is a register that holds something.
RegisterRange range_of(Operand operand);

// Each family gives an empty action for an instruction that is not its own.
Action prepare_control(const Instruction& instruction, const Machine& machine);
Action prepare_scalar_alu(const Instruction& instruction, const Machine& machine);
Action prepare_vector_alu(const Instruction& instruction, const Machine& machine);
Action prepare_cross_lane(const Instruction& instruction, const Machine& machine);
Action prepare_matrix(const Instruction& instruction, const Machine& machine);
Action prepare_small_floats(const Instruction& instruction, const Machine& machine);
Action prepare_scalar_memory(const Instruction& instruction, const Machine& machine);
Action prepare_vector_memory(const Instruction& instruction, const Machine& machine);
Action prepare_formatted_memory(const Instruction& instruction, const Machine& machine);
Action prepare_lds_operation(const Instruction& instruction, const Machine& machine);
Action prepare_image(const Instruction& instruction, const Machine& machine);
Action prepare_interpolation(const Instruction& instruction, const Machine& machine);
Action prepare_export(const Instruction& instruction, const Machine& machine);

/// Asks each family, and stops if the instruction belongs to none.
Action prepare(const Instruction& instruction, const Machine& machine);

}  // namespace gpuir::sim::amd::detail
