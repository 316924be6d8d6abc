#pragma once

#include <cstdint>

#include "gpuir/amd/target.hpp"
#include "gpuir/core/error.hpp"
#include "gpuir/core/stage.hpp"

namespace gpuir::amd {

/// The values are those of the MODE register.
enum class Rounding : std::uint8_t { nearest_even, up, down, toward_zero };
enum class Denormals : std::uint8_t { flush, keep_inputs, keep_outputs, keep };

struct FloatMode {
  Rounding round32 = Rounding::nearest_even;
  Rounding round16_64 = Rounding::nearest_even;
  Denormals denormals32 = Denormals::flush;
  Denormals denormals16_64 = Denormals::keep;
  bool ieee = false;
  bool dx10_clamp = true;
  friend constexpr bool operator==(const FloatMode&, const FloatMode&) = default;
};

using Stage = MachineStage;

/// What a program is compiled for, and what its passes record about it.
struct Properties {
  constexpr Properties(const Target& target) : Properties(target, target.default_wave()) {}
  constexpr Properties(const Target& target, WaveSize wave) : target(&target), wave(wave) {}

  constexpr Location location(std::uint32_t origin) const { return locate(places, origin); }

  const Target* target;
  WaveSize wave;
  FloatMode float_mode;
  Stage stage = Stage::ssa;
  Places places = Places::none;  ///< What `Instruction::origin` counts.
  std::uint32_t sgpr_spills = 0;
  std::uint32_t vgpr_spills = 0;
};

}  // namespace gpuir::amd
