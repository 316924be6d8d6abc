#pragma once

#include <optional>

#include "gpuir/sim/image/view.hpp"

// Sampling as "Image Operations" in the Vulkan specification has it, with exact weights and no anisotropy.
namespace gpuir::sim::detail::image {

using Coordinates = std::array<double, 3>;

/// A point of a cube's face, which runs from 0 to 1.
struct OnFace {
  u32 face = 0;
  Coordinates at{};
};

u32 face_of(const Coordinates& direction);
/// Where the direction meets the plane of `face`, even if that is beyond the face's edges.
Coordinates project_on_face(const Coordinates& direction, u32 face);
Coordinates direction_of(const OnFace& point);

struct Lookup {
  Coordinates at{};  ///< For a cube, on the face.
  u32 layer = 0;     ///< For a cube, 6 for each cube before it, plus the face. It must exist.
  std::array<i32, 3> offset{};
  std::optional<float> reference{};  ///< To compare each texel with.
};

/// The level of detail, before any bias, of coordinates that change so much from a pixel to the next in x and in y.
double lod_of_gradients(const View& view, const Sampling& sampling, const Coordinates& dx, const Coordinates& dy);

struct Lod {
  double unclamped = 0;  ///< With every bias.
  double level = 0;      ///< What is read: a whole number, unless two levels are blended.
  Filter filter = Filter::nearest;
};

/// `lod` includes the instruction's bias, and `least` is its clamp.
Lod choose_lod(const View& view, const Sampling& sampling, double lod, double least = 0);
/// Whether two levels of detail can give different results.
bool depends_on_lod(const View& view, const Sampling& sampling);

/// An integer format is never blended.
Texel sample(const View& view, const Sampling& sampling, const Lookup& lookup, const Lod& lod);
/// One channel of the four texels that a linear filter would blend.
Texel gather(const View& view, const Sampling& sampling, const Lookup& lookup, u32 level, unsigned channel);

}  // namespace gpuir::sim::detail::image
