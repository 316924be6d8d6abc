#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "gpuir/core/operand.hpp"

namespace gpuir {

/// Two control-flow graphs share the same blocks, since a wave runs both arms of a branch that its lanes disagree on.
enum class Flow : std::uint8_t {
  logical,  ///< The path of one lane. Per-lane values follow it.
  linear,   ///< The path of the wave. Values that all lanes share follow it.
};

/// A list of blocks that allocates only when it holds more than two.
class BlockList {
 public:
  const BlockId* begin() const { return size_ <= few_.size() ? few_.data() : many_.data(); }
  const BlockId* end() const { return begin() + size_; }
  BlockId* begin() { return size_ <= few_.size() ? few_.data() : many_.data(); }
  BlockId* end() { return begin() + size_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  BlockId operator[](std::size_t i) const { return begin()[i]; }
  /// The position of `block`, or `size()`.
  std::size_t find(BlockId block) const {
    std::size_t i = 0;
    while (i < size_ && begin()[i].index != block.index) ++i;
    return i;
  }

  void push_back(BlockId block) {
    if (size_ == few_.size()) {
      many_.clear();
      for (const BlockId& each : few_) many_.push_back(each);
    }
    if (size_ < few_.size()) {
      few_[size_] = block;
    } else {
      many_.push_back(block);
    }
    ++size_;
  }
  void clear() { size_ = 0; }

 private:
  std::array<BlockId, 2> few_{};
  std::uint32_t size_ = 0;
  std::vector<BlockId> many_;
};

/// A block's neighbours in one of the graphs. The operands of a phi follow the order of the predecessors.
struct Edges {
  BlockList predecessors;
  BlockList successors;
};

}  // namespace gpuir
