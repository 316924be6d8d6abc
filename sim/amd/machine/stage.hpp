#pragma once

#include <span>
#include <string>

#include "gpuir/amd/fields.hpp"
#include "gpuir/sim/amd/machine/wave.hpp"

namespace gpuir::sim::amd::detail {

/// One export instruction, as it executes.
struct Export {
  ExportFields fields;
  std::array<u16, 4> registers{};  ///< By `Register::index`; 0 for a channel that is off.
  u64 lanes = 0;
};

/// One channel of one attribute of a triangle: P0, P10 and P20.
struct Varying {
  std::array<u32, 3> values{};
  std::array<u32, 3> undefined{};
};

/// For each quad of a wave, its triangle's varyings, four for each attribute. Null for a quad with no pixel.
using QuadVaryings = std::array<const Varying*, max_lanes / 4>;

/// The fixed hardware around the waves of a graphics stage. Each function stops at what the stage may not do.
class GraphicsStage {
 public:
  GraphicsStage() = default;
  GraphicsStage(const GraphicsStage&) = delete;
  GraphicsStage& operator=(const GraphicsStage&) = delete;
  virtual ~GraphicsStage() = default;

  [[nodiscard]] virtual bool has_quads() const { return false; }
  /// For messages and the trace.
  [[nodiscard]] virtual std::string describe_wave(const Wave& wave) const = 0;
  [[nodiscard]] virtual std::string describe_lane(const Wave& wave, unsigned lane) const = 0;

  virtual void accept(Wave& wave, const Export& exported) = 0;
  /// At `s_endpgm`.
  virtual void finish(Wave& wave) = 0;
  /// The message that asks for room for vertices and primitives.
  virtual void allocate(Wave& /*wave*/, u32 /*m0*/) { stop("only a primitive shader allocates vertices"); }
  virtual const QuadVaryings& varyings(u32 /*m0*/, unsigned /*attribute*/) {
    stop("only a fragment shader has attributes");
  }
};

inline bool has_quads(const Machine& machine) { return machine.stage != nullptr && machine.stage->has_quads(); }

inline GraphicsStage& stage_of(const Wave& wave) {
  if (wave.machine.stage == nullptr) stop("a compute kernel may not use this instruction");
  return *wave.machine.stage;
}

}  // namespace gpuir::sim::amd::detail
