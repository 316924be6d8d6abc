#pragma once

#include "gpuir/amd/program.hpp"

namespace gpuir::amd::detail {

/// Lowering takes its own registers from above those that the program uses. The allocator leaves it these SGPRs, and
/// `lane_slot_vgprs` for spilled SGPRs.
inline constexpr unsigned lowering_sgprs = 1;

/// For the copies of values of one or two bytes, and for those of AGPRs.
constexpr unsigned lowering_vgprs(bool has_parts, bool has_agprs) { return has_agprs ? 2 : has_parts ? 1 : 0; }

constexpr unsigned lane_slot_vgprs(unsigned slots, WaveSize wave) {
  return (slots + lane_count(wave) - 1) / lane_count(wave);
}

}  // namespace gpuir::amd::detail
