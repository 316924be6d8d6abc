// Copies on the edges of both graphs.
//
// A block starts with its values where its earliest predecessor left them, so only the other edges need copies for
// values that moved. Per-lane copies go where the lanes of that edge are still the active ones.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/passes/machine/allocation/register_state.hpp"
#include "gpuir/passes/machine/liveness.hpp"

namespace gpuir::machine::detail {

/// The position of the predecessor that comes first in the program. There must be one.
inline std::size_t earliest(const BlockList& predecessors) {
  return static_cast<std::size_t>(std::min_element(predecessors.begin(), predecessors.end()) - predecessors.begin());
}

template <Model M>
Instruction<typename M::Isa>* make_parallel_copy(Program<typename M::Isa>& program, std::span<const Copy> copies) {
  auto* const instruction = program.make(M::opcode(Pseudo::parallel_copy), copies.size(), copies.size());
  for (std::size_t i = 0; i < copies.size(); ++i) {
    instruction->definition(i) = copies[i].to;
    instruction->operand(i) = copies[i].from;
  }
  return instruction;
}

/// Where the earliest predecessor also leads elsewhere, its edge has no place for copies. So each phi gets an operand
/// there whose register it can take over: one that ends on the edge and that no other phi reads. Live-in sets stay
/// valid.
template <Model M>
void isolate_phi_operands(Program<typename M::Isa>& program, const Liveness<M>& liveness) {
  std::vector<BlockId> taken_in(program.value_count());
  std::vector<Instruction<typename M::Isa>*> copies;
  for (BlockId block{0}; block.index < program.blocks.size(); ++block.index) {
    if (program[block].instructions.empty() || !phi_flow<M>(*program[block].instructions[0])) continue;
    for (const Flow flow : both_flows) {
      const BlockList& predecessors = program[block].edges(flow).predecessors;
      if (predecessors.empty()) continue;
      const std::size_t position = earliest(predecessors);
      auto& source = program[predecessors[position]];
      if (source.edges(flow).successors.size() == 1) continue;

      for (const Value value : liveness.live_in(block, flow)) taken_in[value.id.index] = block;
      copies.clear();
      for_each_phi<M>(program[block], flow, [&](auto& phi) {
        Operand& operand = phi.operand(position);
        if (operand.is_undefined()) return;
        if (operand.is_in(phi.definition(0).file()) && std::exchange(taken_in[operand.id().index], block) != block) {
          return;
        }
        // One instruction each, so that the spiller can store one before the next needs a register.
        const Copy copy{program.add_value(phi.definition(0).register_class()), operand};
        copies.push_back(make_parallel_copy<M>(program, {&copy, 1}));
        operand = copy.to;
      });
      if (copies.empty()) continue;
      const auto exit = source.instructions.begin() + static_cast<std::ptrdiff_t>(exit_position<M>(source, flow));
      source.instructions.insert(exit, copies.begin(), copies.end());
    }
  }
}

inline void redirect(BlockList& list, BlockId from, BlockId to) {
  for (BlockId& block : list) {
    if (block == from) block = to;
  }
}

/// Puts a new block on an edge that the wave takes as a whole. It goes at the end, and jumps back.
template <Model M>
BlockId split_edge(Program<typename M::Isa>& program, BlockId from, BlockId to) {
  const BlockId middle = program.add_block();
  program[middle].instructions.push_back(M::make_jump(program, to));
  for (const Flow flow : both_flows) {
    BlockList& successors = program[from].edges(flow).successors;
    if (successors.find(to) == successors.size()) continue;
    redirect(successors, to, middle);
    redirect(program[to].edges(flow).predecessors, from, middle);
    program[middle].edges(flow).predecessors.push_back(from);
    program[middle].edges(flow).successors.push_back(to);
  }

  auto& instructions = program[from].instructions;
  for (std::size_t i = exit_position<M>(program[from], Flow::linear); i < instructions.size(); ++i) {
    for (Operand& operand : instructions[i]->operands()) {
      if (operand.is_label() && operand.block() == to) operand = Operand::label(middle);
    }
  }
  const bool falls_through =
      to.index == from.index + 1 && (instructions.empty() || !M::ends_flow(*instructions.back()));
  if (falls_through) instructions.push_back(M::make_jump(program, middle));
  return middle;
}

template <Model M>
Status insert_edge_copies(Program<typename M::Isa>& program, Flow flow, BlockId from, BlockId to,
                          std::span<const Copy> copies) {
  if (program[from].edges(flow).successors.size() > 1) {
    const BlockList& taken = program[from].linear.successors;
    const bool changes_lanes = exit_position<M>(program[from], flow) != exit_position<M>(program[from], Flow::linear);
    if (changes_lanes || taken.find(to) == taken.size()) {
      return Error{ErrorCode::illegal, "the divergent edge from block " + std::to_string(from.index) + " to block " +
                                           std::to_string(to.index) + " needs copies; put a block of its own on it"};
    }
    from = split_edge<M>(program, from, to);
  }
  insert_at_exit<M>(program[from], flow, make_parallel_copy<M>(program, copies));
  return {};
}

}  // namespace gpuir::machine::detail
