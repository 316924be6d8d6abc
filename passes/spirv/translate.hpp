#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/passes/ssa/matrix_layout.hpp"
#include "gpuir/ssa/function.hpp"

namespace gpuir::spirv {

/// The value of a specialisation constant. One that the module does not declare is ignored, as in Vulkan.
struct Specialization {
  std::uint32_t id = 0;
  /// Raw bits, or text that is read by the constant's type: `7`, `-1`, `1.5`, `true`, or `0x` and the bits.
  std::variant<std::uint64_t, std::string> value;
};

struct Options {
  std::string entry;  ///< May be empty if the module has one entry point, or one of a compute shader.
  std::vector<Specialization> specializations;
  /// The target's, which `compile` fills in. Without one, cooperative matrices are refused.
  std::optional<ssa::MatrixLayout> matrices{};
  std::optional<ssa::Stage> stage{};  ///< Chooses between entry points of the same name.
  /// The length of each array of buffers, images or samplers that has none. Without it such an array is refused.
  std::optional<std::uint32_t> array_length{};
  /// An index too large for a buffer's 32-bit offsets stays out of bounds, and does not wrap. `compile` fills this in.
  bool robust = false;
};

/// Translates a compute, vertex or fragment shader into a verified function. The module is not trusted.
Result<ssa::Function> translate(std::span<const std::uint32_t> words, const Options& options = {});

/// The same for the bytes of a file.
Result<ssa::Function> translate(std::span<const std::byte> bytes, const Options& options = {});

}  // namespace gpuir::spirv
