#pragma once

#include <list>
#include <memory>
#include <vector>

#include "gpuir/object/shader.hpp"
#include "gpuir/sim/amd/machine/resources.hpp"
#include "gpuir/sim/amd/machine/scheduler.hpp"
#include "gpuir/sim/amd/machine/stage.hpp"
#include "gpuir/sim/draw.hpp"

namespace gpuir::sim::amd::detail {

/// What the stages of a draw share. A compute shader has an empty draw.
struct DrawContext {
  const Draw& draw;
  const Options& options;
  Memory& memory;
  Resources& resources;
  Statistics& statistics;
  Extent groups{};
};

/// A shader's file and what it holds.
struct ShaderFile {
  object::CodeObject object;
  object::CompiledShader shader;
};

/// The ring's offset that a primitive shader is given, in bytes. It is not 0, so that code must add it.
inline constexpr u32 attribute_ring_offset = 512;

/// A shader in memory with its user data, as a driver leaves it for the hardware to launch.
class LoadedShader {
 public:
  /// A compute shader has no `stage`.
  LoadedShader(const ShaderFile& file, const DrawContext& context, GraphicsStage* stage);
  LoadedShader(const LoadedShader&) = delete;
  LoadedShader& operator=(const LoadedShader&) = delete;
  ~LoadedShader() = default;

  /// Comes first. A group has at most `waves`, and the hardware fills `input_vgprs`.
  Status load(unsigned waves, unsigned input_vgprs);

  Group& fresh_group() { return scheduler_->fresh_group(); }
  /// Resets the wave and fills its user SGPRs.
  void start(Wave& wave, const DrawCall& call) const { reset_wave(wave, start_values(call)); }
  Status run_group();
  /// Runs all groups of a compute shader.
  Result<Statistics> dispatch(Extent grid);
  void count_instructions() const { code_->count_into(context_.statistics); }

  /// The first SGPR after the user SGPRs of a stage that is not merged.
  [[nodiscard]] unsigned own_sgpr() const { return launch.user_sgprs; }
  /// Whether an SGPR holds the wave's offset in scratch.
  [[nodiscard]] bool takes_scratch_offset() const {
    return machine_.scratch_bytes != 0 && !target.has(Feature::architected_flat_scratch);
  }

  const Target& target;
  const Shader& launch;
  const unsigned lanes;

 private:
  using Words = std::array<u64, 2>;

  [[nodiscard]] Status check_user_data() const;
  [[nodiscard]] StartValues start_values(const DrawCall& call) const;
  Result<Words> value_of(const UserData& data);
  /// Maps the bytes where this user data can point.
  Result<Words> point_to(const UserData& data, std::string name, Result<std::vector<u8>> bytes);
  Result<std::vector<u8>> descriptor_table(u32 index);
  Result<std::vector<u8>> vertex_buffer_table();
  Result<Descriptor> describe_attribute(const gpuir::amd::VertexAttribute& wanted);

  const ShaderFile& file_;
  const DrawContext& context_;
  object::KernelDescriptor descriptor_;
  Machine machine_;
  object::Image image_;
  u64 entry_ = 0;
  std::vector<Words> user_values_;
  std::list<std::vector<u8>> tables_;
  std::unique_ptr<LoadedCode> code_;
  std::unique_ptr<Scheduler> scheduler_;
};

/// Runs the shader of a file that holds no kernel.
Result<Statistics> run_compute_shader(const ShaderFile& file, const Dispatch& dispatch, const Options& options);

inline void set_sgpr(Wave& wave, unsigned index, u64 value) { wave.write(Scalar::at(reg::sgpr(index)), {value}); }

}  // namespace gpuir::sim::amd::detail
