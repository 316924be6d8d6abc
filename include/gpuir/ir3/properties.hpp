#pragma once

#include <cstdint>

#include "gpuir/core/error.hpp"
#include "gpuir/ir3/target.hpp"

namespace gpuir::ir3 {

/// How far a program has come, which decides what must hold of it.
enum class Stage : std::uint8_t {
  ssa,        ///< Each value is defined once, and its definition dominates its uses.
  allocated,  ///< Each value has a register; copies may define it again.
  lowered,    ///< As `allocated`, with no pseudo instruction: ready for the encoder.
};

/// What a program is compiled for, and what its passes record about it.
struct Properties {
  constexpr Properties(const Target& target) : target(&target) {}

  constexpr Location location(std::uint32_t origin) const { return locate(places, origin); }

  const Target* target;
  Stage stage = Stage::ssa;
  Places places = Places::none;  ///< What `Instruction::origin` counts.
  std::uint32_t spills = 0;
};

}  // namespace gpuir::ir3
