#pragma once

#include "gpuir/amd/program.hpp"

namespace gpuir::amd::detail {

/// Lowering takes its own registers from above those that the program uses. The allocator leaves it these SGPRs, and
/// `lane_slot_vgprs` for spilled SGPRs.
inline constexpr unsigned lowering_sgprs = 1;
/// Only in a program with values of one or two bytes.
inline constexpr unsigned lowering_vgprs = 1;

constexpr unsigned lane_slot_vgprs(unsigned slots, WaveSize wave) {
  return (slots + lane_count(wave) - 1) / lane_count(wave);
}

}  // namespace gpuir::amd::detail
