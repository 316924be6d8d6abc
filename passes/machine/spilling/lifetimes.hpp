#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "gpuir/passes/machine/liveness.hpp"

namespace gpuir::machine::detail {

/// A stretch of the program's instructions that covers a value's life, and what keeping it in memory would cost.
struct Lifetime {
  std::uint32_t first = UINT32_MAX;
  std::uint32_t last = 0;
  float accesses = 0;  ///< Those in loops count for more.
  bool can_spill = true;

  void cover(std::uint32_t position) {
    first = std::min(first, position);
    last = std::max(last, position);
  }
  /// The lower, the better to spill: it frees a register for long and is seldom needed.
  float density() const { return accesses / static_cast<float>(last - first + 1); }
};

/// How often each block runs, as a guess from its loop depth.
template <class Isa>
std::vector<float> block_weights(const Program<Isa>& program) {
  std::vector<int> depth_change(program.blocks.size() + 1);
  for (BlockId block{0}; block.index < program.blocks.size(); ++block.index) {
    for (const BlockId successor : program[block].linear.successors) {
      if (successor > block) continue;
      ++depth_change[successor.index];
      --depth_change[block.index + 1];
    }
  }
  constexpr int deepest_that_counts = 6;
  std::vector<float> weights;
  int depth = 0;
  for (std::size_t i = 0; i < program.blocks.size(); ++i) {
    depth += depth_change[i];
    weights.push_back(static_cast<float>(1 << 3 * std::min(depth, deepest_that_counts)));
  }
  return weights;
}

template <Model M>
std::vector<Lifetime> find_lifetimes(const Program<typename M::Isa>& program, const Liveness<M>& liveness) {
  const std::vector<float> weights = block_weights(program);
  std::vector<Lifetime> lifetimes(program.value_count());
  std::uint32_t position = 0;
  for (BlockId block{0}; block.index < program.blocks.size(); ++block.index) {
    const auto access = [&](const Operand& slot) {
      if (!slot.is_value()) return;
      lifetimes[slot.id().index].cover(position);
      lifetimes[slot.id().index].accesses += weights[block.index];
    };
    for (const auto* const instruction : program[block].instructions) {
      for (const Operand& slot : phi_flow<M>(*instruction) ? instruction->definitions() : instruction->slots()) {
        access(slot);
      }
      ++position;
    }
    liveness.for_each_live_out(program, block, [&](Value value) { lifetimes[value.id.index].cover(position); });

    // A spilled phi is written at the end of each predecessor. If that is a conditional back edge, the write would
    // destroy what the path out of the loop still needs.
    for (const Flow flow : both_flows) {
      const auto exits = liveness.exits(block, flow);
      for (const Exit& exit : exits) {
        for_each_phi<M>(program[exit.successor], flow, [&](const auto& phi) {
          access(phi.definition(0));
          access(phi.operand(exit.position));
          if (exit.successor <= block && exits.size() > 1) lifetimes[phi.definition(0).id().index].can_spill = false;
        });
      }
    }
    ++position;
  }
  return lifetimes;
}

}  // namespace gpuir::machine::detail
