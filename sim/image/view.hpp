#pragma once

#include <algorithm>

#include "gpuir/sim/dispatch.hpp"
#include "gpuir/sim/image/texel.hpp"

// Where an image's texels are.
namespace gpuir::sim::detail::image {

/// The dimensions that are filtered. A cube's faces have two.
constexpr unsigned axes_of(ImageType type) {
  using enum ImageType;
  return type == d3 ? 3 : type == d1 || type == d1_array || type == buffer ? 1 : 2;
}

constexpr bool is_cube(ImageType type) { return type == ImageType::cube || type == ImageType::cube_array; }

Extent level_size(const ImageShape& shape, u32 level);
/// The bytes of all levels before this one.
u64 level_offset(const ImageShape& shape, u32 level);

struct Position {
  std::array<u32, 3> texel{};
  u32 layer = 0;
  u32 level = 0;
  u32 sample = 0;
};

/// The end of an image, from some level and layer on. Positions and levels of detail count from there.
struct View {
  ImageShape shape;  ///< Its format includes the view's swizzle.
  u8* bytes = nullptr;
  u32 first_level = 0;
  u32 first_layer = 0;

  [[nodiscard]] u32 levels() const { return shape.levels - first_level; }
  [[nodiscard]] u32 layers() const { return shape.layers - first_layer; }
  [[nodiscard]] Extent size(u32 level) const { return level_size(shape, first_level + level); }
  /// Null if the position is out of bounds.
  [[nodiscard]] u8* locate(const Position& position) const;
};

/// For messages, as in `image 0:1[2]`.
std::string name_of(std::string_view kind, Binding binding);

/// Checks that each image can exist and has its bytes, and that no binding is given twice.
Status check_images(std::span<const BoundImage> images, std::span<const BoundSampler> samplers);

}  // namespace gpuir::sim::detail::image
