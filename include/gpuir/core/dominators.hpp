#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "gpuir/core/program.hpp"

namespace gpuir {

/// The dominator tree of one of a program's graphs, by Lengauer and Tarjan's semidominators. Blocks may be in any
/// order, but every edge must name a block and be listed at both its ends.
template <InstructionSet Isa>
class Dominators {
 public:
  Dominators(const Program<Isa>& program, Flow flow) : number_(program.blocks.size(), unreached) {
    if (program.blocks.empty()) return;
    number_blocks(program, flow);
    for (std::uint32_t n = size(); n-- > 1;) {
      for (const BlockId predecessor : program[nodes_[n].block].edges(flow).predecessors) {
        if (!reaches(predecessor)) continue;
        const std::uint32_t candidate = lowest_above(number_[predecessor.index], n);
        if (candidate < nodes_[n].semidominator) nodes_[n].semidominator = candidate;
      }
      nodes_[n].lowest = nodes_[n].semidominator;
    }
    build_tree();
  }

  /// Whether some path leads from the entry to `block`.
  bool reaches(BlockId block) const { return number_[block.index] != unreached; }

  /// Whether `b` is reached, and only through `a`. A block dominates itself.
  bool dominates(BlockId a, BlockId b) const {
    if (!reaches(a) || !reaches(b)) return false;
    const Node& above = nodes_[number_[a.index]];
    return nodes_[number_[b.index]].position - above.position < above.descendants;
  }

 private:
  static constexpr std::uint32_t unreached = UINT32_MAX;

  // Nodes refer to each other by their number in a depth-first walk.
  struct Node {
    BlockId block;
    std::uint32_t parent;  // In the walk; `build_tree` turns it into the immediate dominator.
    std::uint32_t shortcut;
    std::uint32_t semidominator;
    std::uint32_t lowest;  // The least semidominator on the way to `shortcut`.
    std::uint32_t position = 0;
    std::uint32_t descendants = 1;
  };

  std::uint32_t size() const { return static_cast<std::uint32_t>(nodes_.size()); }

  void number_blocks(const Program<Isa>& program, Flow flow) {
    nodes_.reserve(program.blocks.size());
    std::vector<std::pair<BlockId, std::uint32_t>> pending{{BlockId{0}, 0}};
    while (!pending.empty()) {
      const auto [block, parent] = pending.back();
      pending.pop_back();
      if (reaches(block)) continue;
      const std::uint32_t n = number_[block.index] = size();
      nodes_.push_back({block, parent, parent, n, n});
      for (const BlockId successor : program[block].edges(flow).successors) pending.emplace_back(successor, n);
    }
  }

  // The least semidominator of `n` and those of its ancestors that are numbered above `limit`. Halves the path.
  std::uint32_t lowest_above(std::uint32_t n, std::uint32_t limit) {
    if (n <= limit) return n;
    std::uint32_t lowest = n;
    for (; n > limit; n = nodes_[n].shortcut) {
      Node& node = nodes_[n];
      if (node.shortcut > limit) {
        const Node& next = nodes_[node.shortcut];
        if (next.lowest < node.lowest) node.lowest = next.lowest;
        node.shortcut = next.shortcut;
      }
      if (node.lowest < lowest) lowest = node.lowest;
    }
    return lowest;
  }

  void build_tree() {
    for (std::uint32_t n = 1; n < size(); ++n) {
      Node& node = nodes_[n];
      while (node.parent > node.semidominator) node.parent = nodes_[node.parent].parent;
    }
    for (std::uint32_t n = size(); n-- > 1;) nodes_[nodes_[n].parent].descendants += nodes_[n].descendants;
    // Each subtree gets a run of positions, so that dominance is one comparison.
    std::vector<std::uint32_t> next_free(size(), 1);
    for (std::uint32_t n = 1; n < size(); ++n) {
      Node& node = nodes_[n];
      node.position = next_free[node.parent];
      next_free[node.parent] += node.descendants;
      next_free[n] = node.position + 1;
    }
  }

  std::vector<std::uint32_t> number_;
  std::vector<Node> nodes_;
};

}  // namespace gpuir
