// A compiled shader as a driver takes it, and its file: a code object with no kernel, whose metadata describes it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpuir/amd/properties.hpp"
#include "gpuir/amd/shader.hpp"
#include "gpuir/core/error.hpp"
#include "gpuir/object/code_object.hpp"

namespace gpuir::object {

struct CompiledShader {
  const amd::Target* target = nullptr;
  amd::WaveSize wave = amd::wave64;
  std::string name = "main";
  /// To be loaded at a multiple of 256: the instructions, padding for the prefetcher, and constant data.
  std::vector<std::uint32_t> code{};
  std::uint32_t instruction_words = 0;
  std::uint32_t sgprs = 0;  ///< Without VCC, FLAT_SCRATCH and XNACK_MASK, which must be allocated too.
  std::uint32_t vgprs = 0;
  std::uint32_t lds_bytes = 0;
  std::uint32_t scratch_bytes = 0;  ///< For each lane.
  amd::FloatMode float_mode{};
  std::array<std::uint32_t, 3> workgroup_size{};  ///< Of a compute shader.
  amd::Shader launch{};

  friend bool operator==(const CompiledShader&, const CompiledShader&) = default;
};

/// The object for write_code_object().
CodeObject make_shader_object(const CompiledShader& shader);

/// The shader that an object holds; nothing if its metadata describes none.
Result<std::optional<CompiledShader>> find_shader(const CodeObject& object);

namespace detail {
/// The wave size that metadata gives a shader, if it does.
std::optional<amd::WaveSize> shader_wave(const Bytes& metadata);
}  // namespace detail

}  // namespace gpuir::object
