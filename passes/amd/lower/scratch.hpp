#pragma once

#include <cstdint>

#include "gpuir/passes/amd/lower/physical_emitter.hpp"

namespace gpuir::amd::detail {

/// The most that every generation can address for one lane.
inline constexpr std::uint32_t most_scratch_bytes = 128 * 1024 - 16;

/// Points the wave at its own scratch. It must come first, while the inputs are still in their registers.
void emit_scratch_prologue(PhysicalEmitter& out);

enum class Direction : std::uint8_t { load, store };

/// Moves one VGPR to or from a byte offset in each lane's scratch.
void emit_scratch_access(PhysicalEmitter& out, Direction direction, Register vgpr, std::uint32_t offset);

}  // namespace gpuir::amd::detail
