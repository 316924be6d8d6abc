#pragma once

#include <deque>

#include "gpuir/sim/amd/graphics/fragment_exports.hpp"
#include "gpuir/sim/amd/graphics/vertices.hpp"

namespace gpuir::sim::amd::detail {

/// Turns triangles into waves of quads. As on hardware, one wave may hold the quads of several.
class FragmentStage final : public GraphicsStage {
 public:
  FragmentStage(const ShaderFile& file, const DrawContext& context)
      : shader(file, context, this), draw_(context.draw), exports_(shader.launch, shader.target, context.draw) {}

  /// Matches each attribute with a parameter of the vertex shader.
  Status load(const Shader& vertex_shader);
  /// Its last quads may wait for more, or for `flush`.
  Status shade(const DrawCall& call, const std::array<const ShadedVertex*, 3>& vertices);
  Status flush();

  [[nodiscard]] bool has_quads() const override { return true; }
  [[nodiscard]] std::string describe_wave(const Wave& wave) const override;
  [[nodiscard]] std::string describe_lane(const Wave& wave, unsigned lane) const override;
  void accept(Wave& wave, const Export& exported) override { exports_.accept(wave, exported, covered_); }
  void finish(Wave& /*wave*/) override { exports_.finish(covered_); }
  const QuadVaryings& varyings(u32 m0, unsigned attribute) override;

  LoadedShader shader;

 private:
  struct Primitive {
    raster::Triangle triangle;
    std::vector<Varying> varyings;
  };

  struct PendingQuad {
    const Primitive* primitive;
    raster::Quad quad;
    std::optional<u32> sample;  ///< The only one that it shades.

    /// The quad with the coverage of this invocation alone.
    [[nodiscard]] raster::Quad own() const;
  };

  [[nodiscard]] std::vector<Varying> varyings_of(const std::array<const ShadedVertex*, 3>& vertices) const;
  Status add(const PendingQuad& quad);
  void start_inputs(Wave& wave) const;
  [[nodiscard]] std::array<u32, 3> input(FragmentInput which, const PendingQuad& pending, unsigned pixel) const;
  void write_fragments() const;

  const Draw& draw_;
  FragmentExports exports_;
  const DrawCall* call_ = nullptr;
  std::vector<std::optional<std::size_t>> sources_;  // Each attribute's parameter.
  std::deque<Primitive> primitives_;
  std::vector<PendingQuad> quads_;
  QuadVaryings varyings_{};
  u32 primitive_mask_ = 0;
  u64 covered_ = 0;
  u64 waves_ = 0;
};

}  // namespace gpuir::sim::amd::detail
