#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "gpuir/passes/machine/model.hpp"

namespace gpuir::machine::detail {

/// Removes the instructions that no side effect depends on, cycles of phis included. The program must be in SSA form.
template <Model M>
void remove_dead_code(Program<typename M::Isa>& program) {
  using Node = Instruction<typename M::Isa>;
  std::vector<const Node*> definer(program.value_count());
  std::vector<const Node*> worklist;
  for (const auto& block : program.blocks) {
    for (const Node* const instruction : block.instructions) {
      if (M::has_side_effects(*instruction)) {
        worklist.push_back(instruction);
        continue;
      }
      for (const Operand& definition : instruction->definitions()) {
        if (definition.is_value()) definer[definition.id().index] = instruction;
      }
    }
  }

  // An instruction is marked as needed by taking its values out of `definer`.
  while (!worklist.empty()) {
    const Node* const user = worklist.back();
    worklist.pop_back();
    for (const Operand& operand : user->operands()) {
      const Node* const needed = operand.is_value() ? definer[operand.id().index] : nullptr;
      if (needed == nullptr) continue;
      for (const Operand& definition : needed->definitions()) {
        if (definition.is_value()) definer[definition.id().index] = nullptr;
      }
      worklist.push_back(needed);
    }
  }

  const auto is_unneeded = [&](const Operand& definition) {
    return definition.is_value() && definer[definition.id().index] != nullptr;
  };
  for (auto& block : program.blocks) {
    std::erase_if(block.instructions, [&](const Node* instruction) {
      return std::any_of(instruction->definitions().begin(), instruction->definitions().end(), is_unneeded);
    });
  }
}

}  // namespace gpuir::machine::detail
