#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "gpuir/ir3/program.hpp"

namespace gpuir::ir3::detail {

/// Hands out the consts that lie above all that a program uses so far, and keeps its `const_length` up to date.
class ConstSpace {
 public:
  static constexpr std::uint32_t capacity = Target::compute_consts * 4;

  explicit ConstSpace(Program& program) : kernel_(program.kernel) {
    cover(kernel_.const_length * 4);
    for (const ConstRange& range : kernel_.consts) cover(range.first + range.words);
    for (const Literal& literal : kernel_.literals) cover(literal.number + 1);
    for (const Block& block : program.blocks) {
      for (const Instruction* const instruction : block.instructions) {
        for (const Operand& operand : instruction->operands()) {
          if (is_const(operand) && !is_relative(operand)) cover(const_number(operand) + 1);
        }
      }
    }
    // A driver fills whole vec4.
    next_ = kernel_.const_length * 4;
  }

  std::uint32_t left() const { return capacity - std::min(next_, capacity); }

  /// The number of the first.
  std::optional<std::uint32_t> take(std::uint32_t words) {
    if (words > left()) return std::nullopt;
    next_ += words;
    cover(next_);
    return next_ - words;
  }

 private:
  void cover(std::uint32_t end) { kernel_.const_length = std::max(kernel_.const_length, (end + 3) / 4); }

  Kernel& kernel_;
  std::uint32_t next_ = 0;
};

}  // namespace gpuir::ir3::detail
