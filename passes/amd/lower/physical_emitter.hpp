#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

#include "gpuir/amd/program.hpp"
#include "gpuir/passes/amd/occupancy.hpp"

namespace gpuir::amd::detail {

/// Collects instructions on physical registers.
class PhysicalEmitter {
 public:
  explicit PhysicalEmitter(Program& program) : program(program) {}

  Program& program;
  std::vector<Instruction*> output;
  std::uint32_t origin = 0;
  const char* shortage = nullptr;  ///< Set if a spare register was asked for, and the program uses the last.

  const Target& target() const { return program.target(); }

  /// Replaces the instructions of `block` with `output`.
  void end_block(Block& block) {
    block.instructions.assign(output.begin(), output.end());
    output.clear();
    spare_bits_.reset();
  }

  /// Registers that hold nothing from one pseudo instruction to the next.
  Register spare_sgpr();
  /// The spare SGPR, after a move of `bits` to it unless it holds them since earlier in this block.
  Register spare_sgpr_holding(std::uint32_t bits);
  Register spare_vgpr(unsigned number = 0);
  /// The first of the VGPRs whose lanes hold spilled SGPRs.
  Register first_lane_vgpr() { return reg::vgpr(use().named.vgprs); }

  /// The slots that are left out must be fixed, tied or optional.
  Instruction& emit(Opcode opcode, std::initializer_list<Operand> definitions,
                    std::initializer_list<Operand> operands) {
    const Signature& slots = signature(opcode);
    Instruction& instruction = *output.emplace_back(program.make(opcode, slots.definition_count, slots.operand_count));
    instruction.origin = origin;
    std::copy(definitions.begin(), definitions.end(), instruction.definitions().begin());
    std::copy(operands.begin(), operands.end(), instruction.operands().begin());
    for (std::size_t i = 0; i < slots.slot_count(); ++i) {
      const Slot& slot = slots.slot(i);
      if (slot.is_optional()) continue;
      if (slot.fixed != Fixed::none)
        instruction.slots()[i] = physical(slot.fixed_register(), slot.dwords(program.wave()));
      if (slot.is_tied()) instruction.slots()[i] = instruction.definition(0);
    }
    return instruction;
  }

 private:
  struct Use {
    RegisterUse named;
    unsigned lane_vgprs = 0;
  };

  /// Most programs need no spare register, so they are counted when one first does, before any spill is lowered.
  const Use& use();

  std::optional<Use> use_;
  std::optional<std::uint32_t> spare_bits_;
};

}  // namespace gpuir::amd::detail
