#pragma once

#include <span>

#include "gpuir/core/error.hpp"
#include "gpuir/passes/amd/lower/physical_emitter.hpp"
#include "gpuir/passes/machine/parallel_copy.hpp"

namespace gpuir::amd::detail {

/// Emits ordered moves and swaps. `scc` changes only if it is a destination.
Status lower_moves(PhysicalEmitter& out, std::span<const machine::detail::Move> moves);

/// Emits a move or swap of one or two bytes of a VGPR, which keeps the rest of the register.
void lower_part_move(PhysicalEmitter& out, const machine::detail::Move& step);

}  // namespace gpuir::amd::detail
