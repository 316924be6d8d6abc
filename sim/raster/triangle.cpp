#include "gpuir/sim/raster/triangle.hpp"

#include <algorithm>
#include <cmath>

#include "gpuir/sim/floats.hpp"

namespace gpuir::sim::detail::raster {
namespace {

constexpr double subpixels = 256;

bool is_culled(const std::array<Vertex, 3>& vertices) {
  for (unsigned i = 0; i < max_distances; ++i) {
    if (std::ranges::all_of(vertices, [&](const Vertex& vertex) { return vertex.cull[i] < 0; })) return true;
  }
  return std::ranges::any_of(vertices, [](const Vertex& vertex) {
    return !std::ranges::all_of(vertex.position, [](float value) { return std::isfinite(value); });
  });
}

bool is_clipped(const Vertex& vertex) {
  const auto [x, y, z, w] = vertex.position;
  return w <= 0 || z < 0 || z > w || std::ranges::any_of(vertex.clip, [](float distance) { return !(distance >= 0); });
}

}  // namespace

Point sample_offset(u32 samples, u32 sample) {
  // In sixteenths: one sample, then two, four and eight.
  constexpr std::array<u8, 15> xs{8, 12, 4, 6, 14, 2, 10, 9, 7, 13, 5, 3, 1, 11, 15};
  constexpr std::array<u8, 15> ys{8, 12, 4, 2, 6, 10, 14, 5, 11, 9, 3, 13, 7, 15, 1};
  return {xs[samples - 1 + sample] / 16.0, ys[samples - 1 + sample] / 16.0};
}

Point Quad::at_sample(unsigned pixel, u32 samples, u32 sample) const {
  const Point offset = sample_offset(samples, sample);
  return {corner(pixel).x + offset.x, corner(pixel).y + offset.y};
}

Point Quad::centroid(unsigned pixel, u32 samples) const {
  if (coverage[pixel] == 0 || coverage[pixel] == low_bits(samples)) return centre(pixel);
  return at_sample(pixel, samples, static_cast<u32>(std::countr_zero(coverage[pixel])));
}

std::optional<Triangle> Triangle::set_up(const std::array<Vertex, 3>& vertices, const Draw& draw) {
  if (is_culled(vertices)) return std::nullopt;
  Triangle triangle;
  triangle.vertices_ = vertices;
  triangle.may_be_clipped_ = std::ranges::any_of(vertices, is_clipped);
  const Point size{static_cast<double>(draw.width), static_cast<double>(draw.height)};
  triangle.least_ = size;

  // Snapped to a grid, a vertex makes the sums of its edges exact.
  std::array<Line, 3> points{};
  for (unsigned i = 0; i < 3; ++i) {
    const auto [x, y, z, w] = vertices[i].position;
    Line& point = points[i] = {(double{x} + w) * size.x / 2, (double{y} + w) * size.y / 2, w};
    triangle.scales_[i] = w > 0 ? 1.0 / w : 1;
    if (w > 0) {
      point = {round_even(point[0] / w * subpixels) / subpixels, round_even(point[1] / w * subpixels) / subpixels, 1};
    }
    const Point least = w > 0 ? Point{point[0], point[1]} : Point{};
    const Point most = w > 0 ? least : size;
    triangle.least_ = {std::min(triangle.least_.x, least.x), std::min(triangle.least_.y, least.y)};
    triangle.most_ = {std::max(triangle.most_.x, most.x), std::max(triangle.most_.y, most.y)};
  }
  for (unsigned i = 0; i < 3; ++i) {
    const Line& a = points[(i + 1) % 3];
    const Line& b = points[(i + 2) % 3];
    triangle.edges_[i] = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
  }
  const Line& edge = triangle.edges_[0];
  const double determinant = edge[0] * points[0][0] + edge[1] * points[0][1] + edge[2] * points[0][2];
  if (determinant == 0 || !std::isfinite(determinant)) return std::nullopt;
  triangle.faces_front_ = determinant < 0;
  for (unsigned i = 0; i < 3; ++i) {
    for (double& factor : triangle.edges_[i]) factor = determinant < 0 ? -factor : factor;
    triangle.scales_[i] /= std::abs(determinant);
  }
  return triangle;
}

Weights Triangle::at(Point point) const {
  Weights weights{.inverse_w = 0};
  for (unsigned i = 0; i < 3; ++i) {
    const double over_w = (edges_[i][0] * point.x + edges_[i][1] * point.y + edges_[i][2]) * scales_[i];
    weights.perspective[i] = over_w;
    weights.linear[i] = over_w * vertices_[i].position[3];
    weights.inverse_w += over_w;
    weights.depth += over_w * vertices_[i].position[2];
  }
  for (double& weight : weights.perspective) weight /= weights.inverse_w;
  return weights;
}

bool Triangle::covers(Point point) const {
  for (const auto& [dx, dy, constant] : edges_) {
    const double value = dx * point.x + dy * point.y + constant;
    const bool is_top_or_left = dx > 0 || (dx == 0 && dy > 0);
    if (value < 0 || (value == 0 && !is_top_or_left)) return false;
  }
  if (!may_be_clipped_) return true;
  const Weights weights = at(point);
  for (unsigned plane = 0; plane < max_distances; ++plane) {
    double distance = 0;
    for (unsigned i = 0; i < 3; ++i) distance += weights.perspective[i] * vertices_[i].clip[plane];
    if (!(distance >= 0)) return false;
  }
  const auto depth = static_cast<float>(weights.depth);
  return depth >= 0 && depth <= 1;
}

void Triangle::for_each_quad(const Draw& draw, const std::function<void(const Quad&)>& visit) const {
  const Scissor& scissor = draw.scissor;
  const auto limit = [](double value, u32 first, u32 count, u32 size) {
    return static_cast<u32>(std::min<double>({std::max<double>(value, first), double{0} + first + count, 1.0 * size}));
  };
  const u32 left = limit(least_.x, scissor.x, scissor.width, draw.width);
  const u32 right = limit(most_.x + 1, scissor.x, scissor.width, draw.width);
  const u32 top = limit(least_.y, scissor.y, scissor.height, draw.height);
  const u32 bottom = limit(most_.y + 1, scissor.y, scissor.height, draw.height);
  for (u32 y = top & ~1U; y < bottom; y += 2) {
    for (u32 x = left & ~1U; x < right; x += 2) {
      Quad quad{x, y};
      unsigned any = 0;
      for (unsigned pixel = 0; pixel < 4; ++pixel) {
        if (x + pixel % 2 - left >= right - left || y + pixel / 2 - top >= bottom - top) continue;
        for (u32 sample = 0; sample < draw.samples; ++sample) {
          if (covers(quad.at_sample(pixel, draw.samples, sample))) any = quad.coverage[pixel] |= 1U << sample;
        }
      }
      if (any != 0) visit(quad);
    }
  }
}

u32 triangle_count(const DrawCall& call) {
  return call.topology == Topology::triangle_list ? call.vertices / 3 : std::max(call.vertices, 2U) - 2;
}

std::array<u32, 3> vertices_of(const DrawCall& call, u32 triangle) {
  switch (call.topology) {
    case Topology::triangle_list: return {3 * triangle, 3 * triangle + 1, 3 * triangle + 2};
    case Topology::triangle_strip: return {triangle, triangle + 1 + triangle % 2, triangle + 2 - triangle % 2};
    default: return {triangle + 1, triangle + 2, 0};
  }
}

}  // namespace gpuir::sim::detail::raster
