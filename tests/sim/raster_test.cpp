#include <catch2/catch_test_macros.hpp>
#include <random>
#include <string>

#include "gpuir/sim/raster/targets.hpp"

namespace gpuir::sim::detail::raster {
namespace {

/// For each sample of the draw, a digit that counts the triangles that cover it.
std::string coverage_of(const Draw& draw, const DrawCall& call, const std::vector<Vertex>& vertices) {
  std::string counts(std::size_t{draw.width} * draw.height * draw.samples, '0');
  for (u32 i = 0; i < triangle_count(call); ++i) {
    const auto [a, b, c] = vertices_of(call, i);
    const auto triangle = Triangle::set_up({vertices[a], vertices[b], vertices[c]}, draw);
    if (!triangle) continue;
    triangle->for_each_quad(draw, [&](const Quad& quad) {
      for (unsigned pixel = 0; pixel < 4; ++pixel) {
        const u32 index = (quad.y + pixel / 2) * draw.width + quad.x + pixel % 2;
        for_each_bit(quad.coverage[pixel], [&](unsigned sample) { ++counts.at(index * draw.samples + sample); });
      }
    });
  }
  return counts;
}

}  // namespace

TEST_CASE("a fan around any point covers each sample once") {
  std::mt19937 random{3};
  const auto w = [&] { return static_cast<float>(1 + random() % 5); };
  for (unsigned round = 0; round < 60; ++round) {
    const Draw draw{.width = 8, .height = 7, .samples = 1U << round % 4};
    const auto place = [&] { return static_cast<float>(random() % 15) / 8 - 0.875F; };
    std::vector<Vertex> vertices{{{place(), place(), 0, 1}}};
    for (const auto& [x, y] : {std::pair{-1.0F, -1.0F}, {1, -1}, {1, 1}, {-1, 1}, {-1, -1}}) {
      const float scale = w();
      vertices.push_back({{x * scale, y * scale, 0, scale}});
    }
    REQUIRE(coverage_of(draw, {6, Topology::triangle_fan}, vertices) ==
            std::string(std::size_t{56} * draw.samples, '1'));
  }
}

TEST_CASE("a centre on an edge belongs to the triangle below it or to its right") {
  const std::vector<Vertex> strip{
      {{-0.75, -0.75, 0, 1}}, {{0.25, -0.75, 0, 1}}, {{-0.75, 0.25, 0, 1}}, {{0.25, 0.25, 0, 1}}};
  CHECK(coverage_of({.width = 4, .height = 4}, {4, Topology::triangle_strip}, strip) == "1100110000000000");
  CHECK(coverage_of({.width = 4, .height = 4, .scissor = {1, 1, 9, 9}}, {4, Topology::triangle_strip}, strip) ==
        "0000010000000000");
}

TEST_CASE("depth, w and distances clip") {
  const Draw draw{.width = 4, .height = 1};
  const auto covered = [&](const Vertex& right) {
    return coverage_of(draw, {}, {{{-1, -9, 0.5, 1}, {1}, {-1}}, {{-1, 9, 0.5, 1}, {1}, {-1}}, right});
  };
  CHECK(covered({{3, 0, 0.5, 1}}) == "1111");
  CHECK(covered({{3, 0, 2.5, 1}}) == "1100");
  CHECK(covered({{3, 0, -3.5, 1}}) == "1000");
  CHECK(covered({{3, 0, 0.5, 1}, {-3}}) == "1100");
  CHECK(covered({{3, 0, 0.5, 1}, {}, {-1}}) == "0000");
  // The third vertex is behind the eye.
  CHECK(covered({{3, 0, -0.5, -1}}) == "1111");
}

TEST_CASE("a triangle that turns counter-clockwise on the screen faces the front") {
  const Vertex top{{0, -1, 0, 1}};
  const Vertex left{{-1, 1, 0, 1}};
  const Vertex right{{1, 1, 0, 1}};
  CHECK(Triangle::set_up({top, left, right}, {}).value().faces_front());
  CHECK_FALSE(Triangle::set_up({top, right, left}, {}).value().faces_front());
}

}  // namespace gpuir::sim::detail::raster
