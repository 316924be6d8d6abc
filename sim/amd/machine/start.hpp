#pragma once

#include "gpuir/sim/amd/machine/wave.hpp"

namespace gpuir::sim::amd::detail {

/// What the command processor hands to every wave of a dispatch.
struct StartValues {
  u64 entry = 0;
  u64 packet = 0;
  u64 queue = 0;
  u64 arguments = 0;
};

/// Puts a wave into its state at the kernel's first instruction. `size` is that of its group, which may be partial.
void start_wave(Wave& wave, const StartValues& values, Extent size);

}  // namespace gpuir::sim::amd::detail
