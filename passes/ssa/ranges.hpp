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

/// The ranges of a function's values, worked out as they are asked for. The function may grow in between. Nothing is
/// known of a loop's phis.
class Ranges {
 public:
  Ranges() = default;
  explicit Ranges(std::uint32_t largest_workgroup_id) : largest_workgroup_id_(largest_workgroup_id) {}

  Range operator()(const Function& function, Value value) { return get(function, value, 0); }

 private:
  static constexpr Range not_computed{0, 1};

  Range get(const Function& function, Value value, unsigned depth) {
    const bool is_known = value.index < ranges_.size() && ranges_[value.index].max <= ranges_[value.index].possible;
    return is_known ? ranges_[value.index] : find(function, value, depth);
  }
  Range find(const Function& function, Value value, unsigned depth);
  Range compute(const Function& function, Value value, unsigned depth);

  std::uint32_t largest_workgroup_id_ = UINT32_MAX;
  std::vector<Range> ranges_;
};

}  // namespace gpuir::ssa::detail
