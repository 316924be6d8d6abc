#pragma once

#include "gpuir/amd/shader.hpp"
#include "gpuir/sim/amd/machine/stage.hpp"
#include "gpuir/sim/raster/targets.hpp"

namespace gpuir::sim::amd::detail {

/// Collects the exports of one fragment wave, after "Pixel Shader Exports" in AMD's manuals. `covered` are the lanes
/// that it started with.
class FragmentExports {
 public:
  FragmentExports(const Shader& launch, const Target& target, const Draw& draw)
      : launch_(launch), target_(target), draw_(draw) {}

  void reset();
  void accept(Wave& wave, const Export& exported, u64 covered);
  /// Stops unless the wave has exported all that it must.
  void finish(u64 covered);
  /// Tests and writes a lane's fragment, if it has survived.
  void write(unsigned lane, const raster::Triangle& triangle, raster::Quad& quad) const;

 private:
  /// A colour target, or that of depth, stencil and mask.
  struct Output {
    std::array<image::Texel, max_lanes> values{};
    u64 lanes = 0;
    unsigned channels = 0;
  };

  [[nodiscard]] ExportFormat format_of(unsigned output) const;
  [[nodiscard]] bool has_formats() const;
  /// The channels of an output that go somewhere.
  [[nodiscard]] unsigned wanted_channels(unsigned output) const;
  /// `source` is the lane of each pair that holds the data, if it is not the pixel's own.
  void take(Wave& wave, const Export& exported, unsigned output, u64 lanes, std::optional<unsigned> source = {});

  const Shader& launch_;
  const Target& target_;
  const Draw& draw_;
  std::array<Output, raster::max_colors + 1> outputs_{};
  u64 targets_ = 0;
  std::optional<u64> valid_;
  bool is_done_ = false;
};

}  // namespace gpuir::sim::amd::detail
