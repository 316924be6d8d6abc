#pragma once

#include "gpuir/passes/amd/model.hpp"

namespace gpuir::amd::detail {

/// The label of a branch, or null.
inline Operand* label_of(Instruction& instruction) {
  const bool has_label = instruction.operand_count != 0 && instruction.operand(0).is_label();
  return has_label ? &instruction.operand(0) : nullptr;
}

inline bool falls_through(const Block& block) {
  return block.instructions.empty() || !Model::ends_flow(*block.instructions.back());
}

/// Gives blocks that have no edges the linear ones that their branches imply.
inline void add_linear_edges(Program& program) {
  for (BlockId block{0}; block.index < program.blocks.size(); ++block.index) {
    const auto link = [&](BlockId successor) {
      const BlockList& known = program[block].linear.successors;
      if (known.find(successor) == known.size()) program.add_edge(Flow::linear, block, successor);
    };
    const auto& instructions = program[block].instructions;
    for (std::size_t i = machine::detail::exit_position<Model>(program[block], Flow::linear); i < instructions.size();
         ++i) {
      if (const Operand* const label = label_of(*instructions[i])) link(label->block());
    }
    if (falls_through(program[block]) && block.index + 1 < program.blocks.size()) link({block.index + 1});
  }
}

}  // namespace gpuir::amd::detail
