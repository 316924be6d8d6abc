#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace gpuir::ssa {

struct Buffer {
  std::uint32_t set = 0;
  std::uint32_t binding = 0;
  std::uint32_t array_size = 1;
  bool uniform = false;  ///< A uniform buffer rather than a storage buffer.
  bool read_only = false;
  std::string name{};
};

enum class Denormals : std::uint8_t { any, preserve, flush };
enum class Rounding : std::uint8_t { any, nearest_even, toward_zero };

/// What a shader asks of the floats of one width.
struct FloatControls {
  Denormals denormals = Denormals::any;
  Rounding rounding = Rounding::any;
  bool preserve_specials = false;  ///< Signed zeros, infinities and NaNs must survive optimisation.
};

/// What a kernel declares, whether or not its code uses it.
struct Interface {
  std::string name = "main";
  std::array<std::uint32_t, 3> workgroup_size{1, 1, 1};
  std::vector<Buffer> buffers;  ///< No two have the same set and binding. The SPIR-V front end sorts them.
  std::uint32_t push_constant_bytes = 0;
  std::uint32_t shared_bytes = 0;
  std::uint32_t private_bytes = 0;  ///< For each invocation.
  std::vector<std::uint8_t> constant_data;
  std::array<FloatControls, 3> float_controls{};  ///< For 16, 32 and 64 bits.

  const FloatControls& controls_for(unsigned bits) const { return float_controls[bits / 32]; }
};

}  // namespace gpuir::ssa
