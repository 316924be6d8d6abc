#pragma once

#include <string_view>

#include "tests/amd/sweep/compare.hpp"

namespace gpuir::testing {

/// Why gpuir and llvm-mc differ, for the kinds that docs/assembly-syntax.md lists; empty for any other. A known
/// difference still counts against the agreement, and any other fails the sweep.
std::string_view reason_for(const Outcome& outcome);

}  // namespace gpuir::testing
