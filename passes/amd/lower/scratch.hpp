#pragma once

#include <cstdint>

#include "gpuir/passes/amd/lower/physical_emitter.hpp"

namespace gpuir::amd::detail {

/// Points the wave at its own scratch. It must come first, while the inputs are still in their registers.
void emit_scratch_prologue(PhysicalEmitter& out);

enum class Direction : std::uint8_t { load, store };

/// Moves one VGPR to or from a byte offset in each lane's scratch. `spare` is an SGPR that may change.
void emit_scratch_access(PhysicalEmitter& out, Direction direction, Register vgpr, std::uint32_t offset,
                         Register spare);

}  // namespace gpuir::amd::detail
