#pragma once

#include <span>

#include "gpuir/core/error.hpp"
#include "gpuir/passes/amd/lower/physical_emitter.hpp"
#include "gpuir/passes/machine/parallel_copy.hpp"

namespace gpuir::amd::detail {

/// Emits ordered moves and swaps. `scc` changes only if it is a destination; `spare` is an SGPR that may.
Status lower_moves(PhysicalEmitter& out, std::span<const machine::detail::Move> moves, Register spare);

}  // namespace gpuir::amd::detail
