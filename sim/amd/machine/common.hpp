#pragma once

#include <array>
#include <string>

#include "gpuir/amd/opcode.hpp"
#include "gpuir/amd/registers.hpp"
#include "gpuir/core/error.hpp"
#include "gpuir/sim/bits.hpp"
#include "gpuir/sim/floats.hpp"

namespace gpuir::sim::amd::detail {

using namespace gpuir::amd;
using namespace gpuir::sim::detail;

inline constexpr unsigned max_lanes = 64;
inline constexpr unsigned no_lane = max_lanes;

/// One dword for each lane.
using Plane = std::array<u32, max_lanes>;

/// Each lane's bit in half of a lane mask. The host vectorises a table better than a shift.
inline constexpr auto lane_bits = [] {
  std::array<u32, 32> bits{};
  for (unsigned i = 0; i < 32; ++i) bits[i] = 1U << i;
  return bits;
}();

/// Thrown to end a run. The scheduler catches it, and adds the instruction and the wave.
struct Stop {
  ErrorCode code;
  std::string reason;
  unsigned lane;
};

[[noreturn]] void stop(std::string reason, unsigned lane = no_lane);
/// Stops at something that is legal, but that the simulator has no model of.
[[noreturn]] void unmodelled(std::string_view what);

}  // namespace gpuir::sim::amd::detail
