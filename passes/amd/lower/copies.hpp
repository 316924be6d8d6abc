#pragma once

#include <span>

#include "gpuir/core/error.hpp"
#include "gpuir/passes/amd/lower/physical_emitter.hpp"
#include "gpuir/passes/machine/parallel_copy.hpp"

namespace gpuir::amd::detail {

/// Emits ordered moves and swaps. `scc` changes only if it is a destination.
Status lower_moves(PhysicalEmitter& out, std::span<const machine::detail::Move> moves);

}  // namespace gpuir::amd::detail
