#pragma once

#include "gpuir/amd/program.hpp"

namespace gpuir::amd::detail {

/// Lowering takes its own registers from above those that the program uses. The allocator leaves it these SGPRs, and
/// `lane_slot_vgprs` for spilled SGPRs.
inline constexpr unsigned lowering_sgprs = 1;

constexpr unsigned lane_slot_vgprs(unsigned slots, WaveSize wave) {
  return (slots + lane_count(wave) - 1) / lane_count(wave);
}

}  // namespace gpuir::amd::detail
