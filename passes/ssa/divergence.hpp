#pragma once

#include <cstdint>
#include <vector>

#include "gpuir/ssa/function.hpp"

namespace gpuir::ssa {

/// Which values may differ between the active lanes of a subgroup, and where the lanes may part.
class Divergence {
 public:
  /// `function` must be in closed form, as `prepare` leaves it.
  explicit Divergence(const Function& function);

  /// For a value: active lanes may hold different bits.
  /// For an `if`: its condition is divergent.
  /// For a `break`: only some of the lanes that are due at its target may take it, because a divergent if lies between
  /// the two, or lanes may be parked at the target or at a construct that the break jumps over.
  /// For a `scope` or `loop` marker: its breaks are divergent; either all of them are, or none.
  bool operator[](Value value) const { return divergent_[value.index] != 0; }

 private:
  std::vector<std::uint8_t> divergent_;
};

}  // namespace gpuir::ssa
