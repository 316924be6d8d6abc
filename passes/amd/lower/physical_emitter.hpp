#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include "gpuir/amd/program.hpp"

namespace gpuir::amd::detail {

/// Collects instructions on physical registers.
class PhysicalEmitter {
 public:
  PhysicalEmitter(Program& program, Register spare_sgpr) : program(program), spare_sgpr_(spare_sgpr) {}

  Program& program;
  std::vector<Instruction*> output;
  std::uint32_t origin = 0;
  bool lacks_spare_sgpr = false;  ///< One was asked for, and the program uses the last.

  const Target& target() const { return program.target(); }

  /// An SGPR that holds nothing from one pseudo instruction to the next.
  Register spare_sgpr() {
    lacks_spare_sgpr = spare_sgpr_.index() >= target().sgpr_count;
    return spare_sgpr_;
  }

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
  Register spare_sgpr_;
};

}  // namespace gpuir::amd::detail
