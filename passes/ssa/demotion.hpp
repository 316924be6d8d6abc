#pragma once

#include <cstdint>

#include "gpuir/ssa/function.hpp"

namespace gpuir::ssa::detail {

/// Finds the ifs that can be one `demote` of their condition.
///
/// A lane that is demoted and then breaks may as well run on as a helper, unless it could then fault, loop forever, or
/// be seen by other lanes.
class Demotions {
 public:
  explicit Demotions(const Function& function);

  /// Whether the else arm is empty, and the then arm only demotes and perhaps takes a break that is not needed.
  bool only_demotes(const Construct& construct) const;

 private:
  const Function& function_;
  std::uint32_t guarded_until_ = 0;  // past the last instruction that a lane which was to leave must not run
  std::uint32_t helped_until_ = 0;   // past the last that reads helper lanes
};

}  // namespace gpuir::ssa::detail
