#pragma once

#include <array>
#include <optional>
#include <vector>

#include "gpuir/sim/bits.hpp"
#include "gpuir/sim/draw.hpp"

// Coverage and barycentrics, after "Rasterization" in the Vulkan specification.
//
// Edges are tested in homogeneous coordinates, so no triangle is ever cut up: depth and clip distances are tested at
// each sample.
namespace gpuir::sim::detail::raster {

inline constexpr unsigned max_distances = 8;

/// What the vertex shader gave.
struct Vertex {
  std::array<float, 4> position{};
  std::array<float, max_distances> clip{};  ///< Zeros where there is none.
  std::array<float, max_distances> cull{};
};

/// In pixels, from the corner of the target.
struct Point {
  double x = 0;
  double y = 0;
};

/// Vulkan's standard location of a sample within its pixel.
Point sample_offset(u32 samples, u32 sample);

/// What varies over a triangle, at one point. The weights are those of each vertex.
struct Weights {
  std::array<double, 3> perspective{};
  std::array<double, 3> linear{};
  double inverse_w = 1;
  double depth = 0;
};

/// Four pixels, of which the second is right of the first and the third below it. One with no coverage is a helper.
struct Quad {
  u32 x = 0;
  u32 y = 0;
  std::array<u8, 4> coverage{};  ///< A bit for each sample.

  [[nodiscard]] Point corner(unsigned pixel) const {
    return {x + (pixel % 2 != 0 ? 1.0 : 0), y + (pixel < 2 ? 0 : 1.0)};
  }
  [[nodiscard]] Point centre(unsigned pixel) const { return at_sample(pixel, 1, 0); }
  [[nodiscard]] Point at_sample(unsigned pixel, u32 samples, u32 sample) const;
  /// The centre, unless the pixel is partly covered: then its first covered sample.
  [[nodiscard]] Point centroid(unsigned pixel, u32 samples) const;
};

class Triangle {
 public:
  /// Nothing if it has no area, is not finite, or is culled by a distance.
  static std::optional<Triangle> set_up(const std::array<Vertex, 3>& vertices, const Draw& draw);

  [[nodiscard]] bool faces_front() const { return faces_front_; }
  /// The point may lie outside.
  [[nodiscard]] Weights at(Point point) const;
  /// Calls `visit` with each quad that has coverage within the scissor, row by row.
  void for_each_quad(const Draw& draw, const std::function<void(const Quad&)>& visit) const;

 private:
  using Line = std::array<double, 3>;

  [[nodiscard]] bool covers(Point point) const;

  std::array<Vertex, 3> vertices_{};
  std::array<Line, 3> edges_{};     // Opposite each vertex, and positive inside.
  std::array<double, 3> scales_{};  // From an edge's value to its vertex's weight over w.
  Point least_{}, most_{};
  bool faces_front_ = false;
  bool may_be_clipped_ = false;
};

u32 triangle_count(const DrawCall& call);
/// A triangle's vertices, counted from the call's first. The provoking one comes first.
std::array<u32, 3> vertices_of(const DrawCall& call, u32 triangle);

}  // namespace gpuir::sim::detail::raster
