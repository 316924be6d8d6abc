#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "gpuir/ssa/type.hpp"

namespace gpuir::ssa {

struct Buffer {
  std::uint32_t set = 0;
  std::uint32_t binding = 0;
  std::uint32_t array_size = 1;
  bool uniform = false;  ///< A uniform buffer rather than a storage buffer.
  bool read_only = false;
  std::string name{};
};

/// `driver` is any other stage of the hardware, which a driver has lowered to the hardware's own operations.
enum class Stage : std::uint8_t { compute, vertex, fragment, driver };

/// How the shader reads the bits of a texel or a varying.
enum class Numbers : std::uint8_t { float_, unsigned_, signed_ };

/// `buffer` is a texel buffer.
enum class Dimension : std::uint8_t { d1, d2, d3, cube, buffer };

/// A combined image sampler is an `Image` and a `Sampler` with the same set and binding.
struct Image {
  std::uint32_t set = 0;
  std::uint32_t binding = 0;
  std::uint32_t array_size = 1;  ///< Of descriptors.
  Dimension dimension = Dimension::d2;
  Numbers numbers = Numbers::float_;
  bool layered = false;
  bool multisampled = false;
  bool storage = false;  ///< It can be written, and cannot be sampled.
  std::string name{};
};

struct Sampler {
  std::uint32_t set = 0;
  std::uint32_t binding = 0;
  std::uint32_t array_size = 1;
  std::string name{};
};

inline constexpr unsigned max_locations = 32;

/// Up to four components that pass into or out of a stage. `location(n)` gives the numbered ones: vertex attributes,
/// varyings and colour targets.
enum class Slot : std::uint8_t {
  // Outputs of a vertex. From `clip_low` to `viewport` they are also inputs of a fragment.
  position = max_locations,
  point_size,
  shading_rate,  ///< In SPIR-V's encoding.
  clip_low,      ///< Clip distances 0 to 3.
  clip_high,
  cull_low,
  cull_high,
  layer,
  viewport,
  // Inputs of a fragment.
  primitive_id,
  point_coord,
  // Outputs of a fragment.
  second_color,  ///< For dual-source blending with location 0.
  depth,
  stencil,
  sample_mask,
};

inline constexpr unsigned slot_count = static_cast<unsigned>(Slot::sample_mask) + 1;

constexpr Slot location(unsigned number) { return static_cast<Slot>(number); }
constexpr bool is_location(Slot slot) { return slot < Slot::position; }

/// How a fragment's input is read: by `interpolate` (the first two), `input` or `input_at_vertex`.
enum class Interpolation : std::uint8_t { smooth, linear, flat, per_vertex };

/// A 16-bit number has a component to itself. A 64-bit one is two unsigned 32-bit components, the low one first.
struct Varying {
  Slot slot{};
  std::uint8_t components = 0b1111;  ///< A bit for each that is declared.
  Type type = Type::b32;             ///< Or b16.
  Numbers numbers = Numbers::float_;
  Interpolation interpolation = Interpolation::smooth;  ///< Counts only for the inputs of a fragment.
};

/// What a shader promises of the depth that it writes, against that of the fragment.
enum class DepthBound : std::uint8_t { any, greater, less, unchanged };

struct FragmentControls {
  bool early_tests = false;
  bool post_depth_coverage = false;  ///< The sample mask that it reads is that after the early tests.
  bool per_sample = false;           ///< It runs once for each sample.
  DepthBound depth = DepthBound::any;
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
  Stage stage = Stage::compute;
  std::vector<Image> images;      ///< No two have the same set and binding. The SPIR-V front end sorts them,
  std::vector<Sampler> samplers;  ///< and these.
  std::vector<Varying> inputs;    ///< In the order of their slots, each of which stands once.
  std::vector<Varying> outputs;   ///< Likewise.
  FragmentControls fragment;

  const FloatControls& controls_for(unsigned bits) const { return float_controls[bits / 32]; }
};

/// Null if the slot is not declared.
inline const Varying* find_varying(const std::vector<Varying>& varyings, Slot slot) {
  for (const Varying& varying : varyings) {
    if (varying.slot == slot) return &varying;
  }
  return nullptr;
}

}  // namespace gpuir::ssa
