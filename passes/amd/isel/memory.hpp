#pragma once

#include "gpuir/passes/amd/isel/inputs.hpp"
#include "gpuir/passes/amd/isel/selection.hpp"

namespace gpuir::amd::detail {

/// Loads, stores, atomics and buffer sizes.
bool select_memory(Selection& s, Inputs& inputs, ssa::Value value);

}  // namespace gpuir::amd::detail
