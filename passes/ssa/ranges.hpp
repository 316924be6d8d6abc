#pragma once

#include <cstdint>
#include <vector>

#include "gpuir/ssa/function.hpp"

namespace gpuir::ssa::detail {

/// What is known of an integer of up to 32 bits, read as unsigned. Of other types it says nothing.
struct Range {
  std::uint32_t possible = UINT32_MAX;  ///< The bits that may be set.
  std::uint32_t max = UINT32_MAX;

  bool fits(unsigned width) const { return std::uint64_t{max} >> width == 0; }
};

/// The ranges of a function's values, worked out in program order as far as they are asked for. The function may grow
/// in between. Nothing is known of a loop's phis.
class Ranges {
 public:
  Range operator()(const Function& function, Value value) {
    if (value.index >= ranges_.size()) extend(function, value);
    return ranges_[value.index];
  }

 private:
  void extend(const Function& function, Value last);
  Range compute(const Function& function, const Instruction& instruction) const;

  std::vector<Range> ranges_;
  bool in_loop_header_ = false;
};

}  // namespace gpuir::ssa::detail
