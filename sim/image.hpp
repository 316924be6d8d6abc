#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "gpuir/core/error.hpp"

/// Images and samplers in Vulkan's terms, whatever the GPU.
namespace gpuir::sim {

enum class Numeric : std::uint8_t { unorm, snorm, uscaled, sscaled, uint, sint, floating, srgb };

/// Where a channel comes from: one of four components, or a constant.
enum class Pick : std::uint8_t { x, y, z, w, zero, one };
using Picks = std::array<Pick, 4>;
inline constexpr Picks identity_picks{Pick::x, Pick::y, Pick::z, Pick::w};

/// By default, `r8g8b8a8_unorm`.
struct TexelFormat {
  std::array<std::uint8_t, 4> bits{8, 8, 8, 8};  ///< Of each stored component, from the lowest; 0 if it is absent.
  Numeric numeric = Numeric::unorm;
  Picks channels = identity_picks;  ///< Red, green, blue and alpha, from the stored components.
  bool is_wide = false;             ///< Each pair of `uint` components is the bits of one 64-bit value.

  [[nodiscard]] constexpr unsigned bytes() const { return (0U + bits[0] + bits[1] + bits[2] + bits[3]) / 8; }
  [[nodiscard]] constexpr bool is_integer() const { return numeric == Numeric::uint || numeric == Numeric::sint; }
  friend constexpr bool operator==(const TexelFormat&, const TexelFormat&) = default;
};

/// By Vulkan's name in lower case, such as `b8g8r8a8_srgb` or `a2b10g10r10_unorm_pack32`.
std::optional<TexelFormat> find_texel_format(std::string_view name);

/// The red, green, blue and alpha of the texel that `bytes` start with.
std::array<double, 4> read_texel(const TexelFormat& format, std::span<const std::uint8_t> bytes);
/// Sets every texel of `bytes`.
void fill_texels(const TexelFormat& format, const std::array<double, 4>& color, std::span<std::uint8_t> bytes);

enum class ImageType : std::uint8_t { d1, d2, d3, cube, d1_array, d2_array, cube_array, buffer };

/// An image's bytes are tightly packed: levels hold layers or slices, which hold rows of texels, which hold samples.
struct ImageShape {
  ImageType type = ImageType::d2;
  TexelFormat format{};
  std::array<std::uint32_t, 3> size{1, 1, 1};
  std::uint32_t layers = 1;  ///< Each face of a cube is one.
  std::uint32_t levels = 1;
  std::uint32_t samples = 1;
};

/// How many bytes the image has, or why there can be no such image.
Result<std::uint64_t> image_bytes(const ImageShape& shape);

enum class Filter : std::uint8_t { nearest, linear };
enum class AddressMode : std::uint8_t { repeat, mirrored_repeat, clamp_to_edge, clamp_to_border, mirror_clamp_to_edge };
enum class Border : std::uint8_t { transparent_black, opaque_black, opaque_white };
/// Has a bit each for less, equal and greater.
enum class CompareOp : std::uint8_t { never, less, equal, less_or_equal, greater, not_equal, greater_or_equal, always };

struct Sampling {
  Filter mag = Filter::nearest;
  Filter min = Filter::nearest;
  Filter mipmap = Filter::nearest;
  std::array<AddressMode, 3> address{};
  Border border = Border::transparent_black;
  float bias = 0;
  float min_lod = 0;
  float max_lod = 1000;
  CompareOp compare = CompareOp::never;  ///< For the instructions that compare.
  bool unnormalized = false;
};

}  // namespace gpuir::sim
