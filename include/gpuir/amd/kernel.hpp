#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpuir/amd/shader.hpp"

namespace gpuir::amd {

struct KernelArgument {
  enum class Kind : std::uint8_t {
    buffer,  ///< A pointer to global memory.
    value,
    workgroup_count_x,  ///< The runtime fills in this and the next two, as four bytes each.
    workgroup_count_y,
    workgroup_count_z,
  };

  Kind kind = Kind::value;
  std::string name{};
  std::uint32_t offset = 0;
  std::uint32_t size = 0;

  friend bool operator==(const KernelArgument&, const KernelArgument&) = default;
};

/// What a loader must know to launch a program, beside what its code shows.
struct Kernel {
  std::string name = "main";
  std::array<std::uint32_t, 3> workgroup_size{};  ///< Zeros if any size will do.
  std::vector<KernelArgument> arguments{};
  std::uint32_t lds_bytes = 0;
  std::uint32_t scratch_bytes = 0;            ///< For each lane.
  std::vector<std::uint8_t> constant_data{};  ///< What `p_constant_address` points to.
  std::optional<Shader> shader{};             ///< If a driver launches it, and not the HSA runtime.
  /// From GFX10 on, a workgroup may span two compute units, which share their LDS but not their first-level caches.
  bool workgroup_processor_mode = false;

  friend bool operator==(const Kernel&, const Kernel&) = default;
};

}  // namespace gpuir::amd
