#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "gpuir/passes/machine/exits.hpp"

namespace gpuir::machine::detail {

/// A stretch of the program's instructions that covers a value's life, and what keeping it in memory would cost.
struct Lifetime {
  std::uint32_t first = UINT32_MAX;
  std::uint32_t last = 0;
  float accesses = 0;  ///< Those in loops count for more.
  bool can_spill = true;
  Operand constant{};  ///< What the value is, if it can be made again.

  bool is_constant() const { return !constant.is_none(); }
  void cover(std::uint32_t position) {
    first = std::min(first, position);
    last = std::max(last, position);
  }
  /// The lower, the better to spill: it frees a register for long and is seldom needed.
  float density() const { return accesses / static_cast<float>(last - first + 1); }
};

/// Values in the order in which to give them up: constants, then the rest by their density.
class Victims {
 public:
  void add(ValueId id, const Lifetime& lifetime) {
    // Negative for a constant, and still growing with the density.
    entries_.emplace_back(lifetime.is_constant() ? -1 / lifetime.density() : lifetime.density(), id);
  }
  bool empty() const { return entries_.empty(); }
  void clear() {
    entries_.clear();
    ordered_ = 0;
  }

  ValueId take() {
    while (ordered_ < std::ssize(entries_))
      std::push_heap(entries_.begin(), entries_.begin() + ++ordered_, std::greater{});
    std::pop_heap(entries_.begin(), entries_.end(), std::greater{});
    const ValueId id = entries_.back().second;
    entries_.pop_back();
    --ordered_;
    return id;
  }

 private:
  std::vector<std::pair<float, ValueId>> entries_;
  std::ptrdiff_t ordered_ = 0;  ///< So many form a heap. Most blocks take nothing, and never order the rest.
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

/// A value that is read in a loop and defined before it lives to the end of that loop. `ends` has the position of the
/// end of each block.
template <class Isa>
void extend_over_loops(const Program<Isa>& program, std::span<const std::uint32_t> ends,
                       std::vector<Lifetime>& lifetimes) {
  struct Stretch {
    std::uint32_t first;
    std::uint32_t last;
  };
  std::vector<Stretch> loops;  // The outermost of those after the block at hand, the nearest last.
  for (BlockId block{static_cast<std::uint32_t>(program.blocks.size())}; block.index-- > 0;) {
    for (const auto* const instruction : program[block].instructions) {
      for (const Operand& definition : instruction->definitions()) {
        if (!definition.is_value()) continue;
        Lifetime& lifetime = lifetimes[definition.id().index];
        if (lifetime.last <= ends[block.index]) continue;
        const auto starts_later = [&](const Stretch& loop) { return loop.first > lifetime.last; };
        const auto loop = std::partition_point(loops.begin(), loops.end(), starts_later);
        if (loop != loops.end()) lifetime.cover(loop->last);
      }
    }
    for (const Flow flow : both_flows) {
      for (const BlockId latch : program[block].edges(flow).predecessors) {
        if (latch < block) continue;
        Stretch loop{block.index == 0 ? 0 : ends[block.index - 1] + 1, ends[latch.index]};
        for (; !loops.empty() && loops.back().first <= loop.last; loops.pop_back()) {
          loop.last = std::max(loop.last, loops.back().last);
        }
        loops.push_back(loop);
      }
    }
  }
}

/// This needs no liveness, and its cost does not depend on the pressure.
template <Model M>
std::vector<Lifetime> find_lifetimes(const Program<typename M::Isa>& program, const Exits& all_exits) {
  const std::vector<float> weights = block_weights(program);
  std::vector<Lifetime> lifetimes(program.value_count());
  std::vector<std::uint32_t> ends;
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
      if (const Operand* const constant = M::constant_moved(*instruction)) {
        lifetimes[instruction->definition(0).id().index].constant = *constant;
      }
      ++position;
    }

    // A spilled phi is written at the end of each predecessor. If that is a conditional back edge, the write would
    // destroy what the path out of the loop still needs.
    for (const Flow flow : both_flows) {
      const auto exits = all_exits.of(block, flow);
      for (const Exit& exit : exits) {
        for_each_phi<M>(program[exit.successor], flow, [&](const auto& phi) {
          access(phi.definition(0));
          access(phi.operand(exit.position));
          if (exit.successor <= block && exits.size() > 1) lifetimes[phi.definition(0).id().index].can_spill = false;
        });
      }
    }
    ends.push_back(position++);
  }
  extend_over_loops(program, ends, lifetimes);
  return lifetimes;
}

}  // namespace gpuir::machine::detail
