#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "gpuir/passes/ir3/hazards/steps.hpp"

namespace gpuir::ir3::detail {

inline constexpr std::uint32_t no_step = UINT32_MAX;

/// The ways through physical code: those of one fiber, and the further ones that only the wave takes.
struct Paths {
  /// Steps that always run in a row. Each arm of a predicated if is one, since their fibers differ.
  struct Stretch {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    std::array<std::uint32_t, 2> next{no_step, no_step};  ///< The stretches that a fiber may go on to.
    std::vector<std::uint32_t> wave_next{};
    bool reachable = false;
    bool predicated = false;
  };

  /// A step at which fibers may be parked, from when the wave is at `since`.
  struct Parking {
    std::uint32_t step = 0;
    std::uint32_t since = 0;
    std::uint32_t branch = 0;  ///< A step that parks them.
  };

  /// Control flow that has no defined outcome.
  struct Fault {
    std::uint32_t step = 0;
    const char* message = nullptr;
  };

  std::vector<Stretch> stretches{};
  std::vector<Parking> parkings{};  ///< In the order of the code.
  std::uint32_t branch_stack = 0;
  std::uint32_t deepest_step = 0;
  std::vector<Fault> faults{};  ///< If there are any, the rest is incomplete.
};

Paths find_paths(const Steps& steps);

/// Fills in `parkings`.
void find_parkings(const Steps& steps, Paths& paths);

}  // namespace gpuir::ir3::detail
