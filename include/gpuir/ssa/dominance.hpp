#pragma once

#include <cstdint>
#include <vector>

namespace gpuir::ssa::detail {

/// A dominator tree that grows as a function is read. Each block also points to a far ancestor, at distances that
/// follow the skew binary numbers, so that queries take logarithmic time. Block 0 is the entry.
class DominatorTree {
 public:
  std::uint32_t add(std::uint32_t parent) {
    const Node up = nodes_[parent];
    const Node far = nodes_[up.jump];
    const bool merge = up.depth - far.depth == far.depth - nodes_[far.jump].depth;
    nodes_.push_back({parent, merge ? far.jump : parent, up.depth + 1});
    return static_cast<std::uint32_t>(nodes_.size() - 1);
  }

  bool dominates(std::uint32_t a, std::uint32_t b) const { return climb(b, nodes_[a].depth) == a; }

  std::uint32_t common(std::uint32_t a, std::uint32_t b) const {
    a = climb(a, nodes_[b].depth);
    b = climb(b, nodes_[a].depth);
    while (a != b) {
      const bool leap = nodes_[a].jump != nodes_[b].jump;
      a = leap ? nodes_[a].jump : nodes_[a].parent;
      b = leap ? nodes_[b].jump : nodes_[b].parent;
    }
    return a;
  }

 private:
  struct Node {
    std::uint32_t parent, jump, depth;
  };

  std::uint32_t climb(std::uint32_t block, std::uint32_t depth) const {
    while (nodes_[block].depth > depth) {
      const Node& node = nodes_[block];
      block = nodes_[node.jump].depth >= depth ? node.jump : node.parent;
    }
    return block;
  }

  std::vector<Node> nodes_{{0, 0, 0}};
};

}  // namespace gpuir::ssa::detail
