#pragma once

#include "gpuir/sim/amd/machine/wave.hpp"

namespace gpuir::sim::amd::detail {

/// Each is the number of an SGPR, and its value.
using UserSgprs = std::vector<std::pair<unsigned, u32>>;

/// What the command processor hands to every wave of a dispatch.
struct StartValues {
  u64 entry = 0;
  u64 packet = 0;
  u64 queue = 0;
  u64 arguments = 0;
  UserSgprs user_sgprs{};  ///< A driver's, in place of those three pointers.
};

inline constexpr u32 max_group_size = 1024;
/// The most scratch that a lane may have.
inline constexpr u32 max_scratch_bytes = 512U << 10U;

/// What every kind of wave starts with: its place, its user SGPRs, its float mode and, from where the hardware sets it,
/// `flat_scratch`.
void reset_wave(Wave& wave, const StartValues& values);

/// A buffer descriptor of the group's scratch.
std::array<u64, 2> scratch_descriptor(const Machine& machine);

/// Puts a wave into its state at the kernel's first instruction. `size` is that of its group, which may be partial.
void start_wave(Wave& wave, const StartValues& values, Extent size);

}  // namespace gpuir::sim::amd::detail
