#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpuir/sim/image.hpp"

/// What a simulator is asked to run and what it reports, whatever the GPU.
namespace gpuir::sim {

using Extent = std::array<std::uint32_t, 3>;

/// Names a buffer, an image or a sampler, as `SET:BINDING[ELEMENT]` does on the command line.
struct Binding {
  std::uint32_t set = 0;
  std::uint32_t binding = 0;
  std::uint32_t element = 0;

  friend constexpr bool operator==(Binding, Binding) = default;
};

struct Buffer {
  Binding binding;
  std::span<std::uint8_t> bytes;  ///< Read and written in place.
};

/// A sampled or storage image, or a texel buffer.
struct BoundImage {
  Binding binding;
  ImageShape shape;
  std::span<std::uint8_t> bytes;   ///< Read and written in place.
  Picks swizzle = identity_picks;  ///< Of the format's red, green, blue and alpha.
};

/// A combined image sampler has its image's binding. A sampler that is not given has the defaults.
struct BoundSampler {
  Binding binding;
  Sampling sampling;
};

/// Asks for a buffer's 64-bit address at a byte offset of the push constants.
struct BufferAddress {
  std::uint32_t offset = 0;
  Binding binding;
};

struct Dispatch {
  std::string kernel{};  ///< May be empty if the object has one kernel.
  Extent groups{1, 1, 1};
  /// Work-items in a group. By default the size that the kernel requires, or else 1, 1, 1.
  std::optional<Extent> local{};
  std::vector<Buffer> buffers{};
  std::vector<std::uint8_t> push{};
  std::vector<BufferAddress> addresses{};
  /// Overwrites the first bytes of the hidden arguments, for a library that lays them out in its own way.
  std::vector<std::uint8_t> hidden{};
  std::vector<BoundImage> images{};
  std::vector<BoundSampler> samplers{};
};

struct Options {
  /// A workgroup whose waves together execute more instructions than this is taken to hang.
  std::uint64_t step_limit = 50'000'000;
  /// If set, receives a line, without its newline, for each executed instruction and what it changed.
  std::function<void(std::string_view)> trace{};
};

/// Counts of executed instructions: one for each wave that executes one, whatever its active lanes.
struct Statistics {
  struct Count {
    std::string mnemonic;
    std::uint64_t executed = 0;
  };

  std::uint64_t waves = 0;
  std::uint64_t instructions = 0;
  std::vector<Count> by_mnemonic{};  ///< The most executed first.
};

}  // namespace gpuir::sim
