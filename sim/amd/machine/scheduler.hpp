#pragma once

#include "gpuir/sim/amd/machine/code.hpp"
#include "gpuir/sim/amd/machine/start.hpp"

namespace gpuir::sim::amd::detail {

/// Runs the groups of a grid one after another, and the waves of each by turns.
Result<Statistics> run_grid(const Machine& machine, LoadedCode& code, const StartValues& values, Extent grid,
                            Extent local, const Options& options);

}  // namespace gpuir::sim::amd::detail
