// The hook by which a driver says where a shader finds its resources, and how it hands on its results.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "gpuir/amd/shader.hpp"
#include "gpuir/core/error.hpp"
#include "gpuir/ssa/interface.hpp"

namespace gpuir::amd {

/// What is left empty takes the default that docs/graphics.md gives.
struct DriverAbi {
  /// By default that of the shader; for a vertex shader `ngg` where the target has it. A fragment shader has
  /// no choice, and ignores this.
  std::optional<ShaderStage> stage{};
  /// Must hold all that the code turns out to need, which before GFX11 may be `scratch`.
  std::vector<UserData> user_data{};
  std::uint32_t address_high = 0;
  /// Must hold each binding that the code uses.
  std::vector<DescriptorPlace> descriptors{};
  /// A location that is not listed has the vertex buffer of its own number, in the format of that one's descriptor.
  std::vector<VertexAttribute> attributes{};
  /// What a vertex shader exports, in order; by default all that it declares. Only `kind` and `index` count.
  std::optional<std::vector<Parameter>> parameters{};
  /// By colour target. Those past the end are `abgr32`, and `zero` drops an output.
  std::vector<ExportFormat> color_formats{};
};

namespace detail {

/// The stage, the user data and the descriptors. Selection fills in the rest.
Result<Shader> plan_shader(const ssa::Interface& interface, const Target& target, const DriverAbi& abi);

const UserData* find_user_data(const Shader& shader, UserData::Kind kind, std::uint32_t index = 0);

const DescriptorPlace* find_descriptor(const Shader& shader, DescriptorPlace::Kind kind, std::uint32_t set,
                                       std::uint32_t binding);

constexpr unsigned descriptor_dwords(DescriptorPlace::Kind kind) {
  return kind == DescriptorPlace::Kind::image ? 8 : 4;
}

constexpr DescriptorPlace::Kind descriptor_kind(const ssa::Image& image) {
  return image.dimension == ssa::Dimension::buffer ? DescriptorPlace::Kind::texel_buffer : DescriptorPlace::Kind::image;
}

/// The first SGPR after the user SGPRs.
unsigned end_of_user_sgprs(const Shader& shader, const Target& target);

}  // namespace detail
}  // namespace gpuir::amd
