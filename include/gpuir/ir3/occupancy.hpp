#pragma once

#include <algorithm>

#include "gpuir/ir3/kernel.hpp"
#include "gpuir/ir3/target.hpp"

namespace gpuir::ir3 {

/// The waves that fit on a core at once, by their registers and branch stack. A workgroup with a barrier must fit.
constexpr unsigned resident_waves(const Target& target, unsigned registers, unsigned wave_size, unsigned branch_stack) {
  const unsigned by_registers = target.register_budget / std::max(registers * (wave_size / 64), 1U);
  const unsigned by_stack = Target::max_branch_stack / std::max(branch_stack, 1U);
  return std::min(std::min(by_registers, by_stack) * Target::wave_granule, Target::max_waves);
}

inline unsigned resident_waves(const Target& target, const Kernel& kernel) {
  return resident_waves(target, kernel.registers, kernel.wave_size, kernel.branch_stack);
}

}  // namespace gpuir::ir3
