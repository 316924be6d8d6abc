#include "gpuir/sim/image/view.hpp"

#include <fmt/format.h>

namespace gpuir::sim::detail::image {

Extent level_size(const ImageShape& shape, u32 level) {
  const auto side = [&](unsigned axis) { return std::max(shape.size[axis] >> std::min(level, 31U), 1U); };
  return {side(0), side(1), side(2)};
}

u64 level_offset(const ImageShape& shape, u32 level) {
  u64 texels = 0;
  for (u32 i = 0; i < level; ++i) {
    const auto [width, height, depth] = level_size(shape, i);
    texels += u64{width} * height * depth;
  }
  return texels * shape.layers * shape.samples * shape.format.bytes();
}

u8* View::locate(const Position& position) const {
  if (position.level >= levels() || position.layer >= layers() || position.sample >= shape.samples) return nullptr;
  const Extent sides = size(position.level);
  u64 index = first_layer + position.layer;
  for (unsigned axis = 3; axis-- > 0;) {
    if (position.texel[axis] >= sides[axis]) return nullptr;
    index = index * sides[axis] + position.texel[axis];
  }
  return bytes + level_offset(shape, first_level + position.level) +
         (index * shape.samples + position.sample) * shape.format.bytes();
}

std::string name_of(std::string_view kind, Binding binding) {
  return fmt::format("{} {}:{}", kind, binding.set, binding.binding) +
         (binding.element != 0 ? fmt::format("[{}]", binding.element) : "");
}

Status check_images(std::span<const BoundImage> images, std::span<const BoundSampler> samplers) {
  const auto refuse = [](std::string_view kind, Binding binding, std::string_view why) {
    return Error{ErrorCode::malformed, fmt::format("{}: {}", name_of(kind, binding), why)};
  };
  for (const BoundImage& image : images) {
    if (std::ranges::count(images, image.binding, &BoundImage::binding) != 1)
      return refuse("image", image.binding, "it is given twice");
    const Result<u64> size = image_bytes(image.shape);
    if (!size) return refuse("image", image.binding, size.error().message);
    if (*size != image.bytes.size())
      return refuse("image", image.binding, fmt::format("it needs {} bytes, but has {}", *size, image.bytes.size()));
  }
  for (const auto& [binding, sampling] : samplers) {
    if (std::ranges::count(samplers, binding, &BoundSampler::binding) != 1)
      return refuse("sampler", binding, "it is given twice");
    if (!(sampling.min_lod <= sampling.max_lod) || !std::isfinite(sampling.bias))
      return refuse("sampler", binding, "min_lod must be at most max_lod, and the bias finite");
  }
  return {};
}

}  // namespace gpuir::sim::detail::image
