#pragma once

#include <array>

#include "gpuir/ir3/instruction.hpp"
#include "gpuir/ir3/kernel.hpp"
#include "gpuir/sim/bits.hpp"

namespace gpuir::sim::ir3::detail {

using namespace gpuir::ir3;          // NOLINT(google-build-using-namespace): the simulator is written in its terms.
using namespace gpuir::sim::detail;  // NOLINT(google-build-using-namespace)
using gpuir::ir3::Instruction, gpuir::ir3::InlineInstruction;

inline constexpr unsigned max_lanes = 128;

/// A bit for each fiber of a wave.
using Lanes = __uint128_t;
inline constexpr Lanes all_lanes = ~Lanes{0};

constexpr Lanes lane_bit(unsigned lane) { return Lanes{1} << lane; }
constexpr Lanes first_lanes(unsigned count) { return count >= max_lanes ? all_lanes : lane_bit(count) - 1; }
constexpr bool has_lane(Lanes lanes, unsigned lane) { return (lanes >> lane & 1U) != 0; }
/// There must be one.
constexpr unsigned lowest_lane(Lanes lanes) {
  const auto low = static_cast<u64>(lanes);
  return static_cast<unsigned>(low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(static_cast<u64>(lanes >> 64)));
}

template <class Visit>
constexpr void for_each_lane(Lanes lanes, const Visit& visit) {
  for (unsigned first = 0; first < max_lanes; first += 64) {
    for (auto mask = static_cast<u64>(lanes >> first); mask != 0; mask &= mask - 1) {
      visit(first + static_cast<unsigned>(__builtin_ctzll(mask)));
    }
  }
}

/// What one fiber has in one register. A half is in the low 16 bits, and the others are defined zeros.
struct Word {
  u32 bits;
  u32 undefined;  ///< Which of them have no defined value.
};
inline constexpr Word undefined_word{0, ~0U};

/// A word for each lane. Only those of the lanes at work are set.
using Row = std::array<Word, max_lanes>;

}  // namespace gpuir::sim::ir3::detail
