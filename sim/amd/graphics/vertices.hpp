#pragma once

#include <vector>

#include "gpuir/sim/amd/graphics/loaded_shader.hpp"
#include "gpuir/sim/raster/triangle.hpp"

namespace gpuir::sim::amd::detail {

struct ShadedVertex {
  raster::Vertex placed;
  std::vector<Bits64> parameters;  ///< Four words for each.
};

/// The vertices and triangles of one group of waves.
struct VertexBatch {
  struct Id {
    u32 vertex;  ///< Both count from the draw's first.
    u32 instance;
    friend bool operator==(Id, Id) = default;
  };

  std::vector<Id> ids;
  std::vector<std::array<u32, 3>> triangles;  ///< Indices into `ids`.
  std::vector<u32> primitive_ids;
};

/// The legacy vertex stage, or the primitive shader, which also passes its triangles on.
class VertexStage final : public GraphicsStage {
 public:
  VertexStage(const ShaderFile& file, const DrawContext& context) : shader(file, context, this) {}

  Status load();
  /// The most vertices, and triangles, of a batch.
  [[nodiscard]] unsigned capacity() const { return is_primitive_shader() ? 128 : shader.lanes; }
  /// Afterwards `vertices` and `triangles` hold what the shader made of it.
  Status shade(const DrawCall& call, const VertexBatch& batch);

  [[nodiscard]] std::string describe_wave(const Wave& wave) const override;
  [[nodiscard]] std::string describe_lane(const Wave& wave, unsigned lane) const override;
  void accept(Wave& wave, const Export& exported) override;
  void finish(Wave& wave) override;
  void allocate(Wave& wave, u32 m0) override;

  LoadedShader shader;
  std::vector<ShadedVertex> vertices;
  std::vector<std::optional<std::array<u32, 3>>> triangles;

 private:
  /// What a wave has exported.
  struct Progress {
    u64 targets = 0;
    bool positions_done = false;
  };

  [[nodiscard]] bool is_primitive_shader() const { return shader.launch.stage == ShaderStage::ngg; }
  [[nodiscard]] unsigned expected_positions() const;
  void start(Wave& wave, const DrawCall& call, unsigned waves) const;
  void start_primitives(Wave& wave, unsigned waves) const;
  void accept_position(Wave& wave, const Export& exported, u64 lanes);
  void accept_parameter(const Wave& wave, const Export& exported, u64 lanes);
  void accept_primitive(Wave& wave, const Export& exported, u64 lanes);
  void read_attribute_ring(const ShadowedBytes& ring);

  const VertexBatch* batch_ = nullptr;
  std::vector<Progress> progress_;
  bool has_allocated_ = false;
};

}  // namespace gpuir::sim::amd::detail
