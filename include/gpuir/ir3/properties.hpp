#pragma once

#include <cstdint>

#include "gpuir/core/error.hpp"
#include "gpuir/core/stage.hpp"
#include "gpuir/ir3/target.hpp"

namespace gpuir::ir3 {

using Stage = MachineStage;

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
