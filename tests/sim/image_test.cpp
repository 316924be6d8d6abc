// Expected values are worked out from the formulas of the Vulkan specification.
#include <catch2/catch_test_macros.hpp>
#include <cstring>
#include <random>
#include <vector>

#include "gpuir/sim/image/sampling.hpp"

namespace gpuir::sim::detail::image {
namespace {

u32 packed(std::string_view format, const std::array<double, 4>& color) {
  std::array<u8, 4> bytes{};
  const TexelFormat found = find_texel_format(format).value();
  fill_texels(found, color, std::span{bytes}.first(found.bytes()));
  return std::bit_cast<u32>(bytes);
}

}  // namespace

TEST_CASE("formats put each channel in its bits") {
  CHECK(packed("r8g8b8a8_unorm", {1, 0.5, -1, 0.2}) == 0x330080ff);
  CHECK(packed("b8g8r8a8_unorm", {1, 0.5, -1, 0.2}) == 0x33ff8000);
  CHECK(packed("r8g8b8a8_srgb", {0.5, 0.001, 1, 0.5}) == 0x80ff03bc);
  CHECK(packed("r8g8_snorm", {-2, 0.25, 0, 0}) == 0x2081);
  CHECK(packed("r16g16_sint", {-40000, 7, 0, 0}) == 0x00078000);
  CHECK(packed("r16g16_sfloat", {-2, 0.1, 0, 0}) == 0x2e66c000);
  CHECK(packed("a2r10g10b10_uint_pack32", {1, 2, 3, 9}) == (3U << 30U | 1U << 20U | 2U << 10U | 3U));
  CHECK(packed("r5g6b5_unorm_pack16", {1, 0, 0.1, 0}) == 0xf803);
  CHECK(packed("b10g11r11_ufloat_pack32", {1, -2, 0.5, 0}) == 0x700003c0);
  CHECK_FALSE(find_texel_format("r8_sfloat"));
  CHECK_FALSE(find_texel_format("r5g6b5_unorm"));
}

TEST_CASE("a texel that is loaded and stored keeps its bits") {
  std::mt19937 random{1};
  for (const char* name :
       {"r8g8b8a8_srgb", "b8g8r8a8_unorm", "r16g16_unorm", "a2b10g10r10_sint_pack32", "r32_sfloat"}) {
    const TexelFormat format = find_texel_format(name).value();
    for (unsigned i = 0; i < 200; ++i) {
      const auto bytes = std::bit_cast<std::array<u8, 4>>(static_cast<u32>(random()));
      std::array<u8, 4> stored{};
      store(format, load(format, bytes.data()), stored.data());
      REQUIRE(stored == bytes);
    }
  }
}

TEST_CASE("impossible images are refused") {
  CHECK(*image_bytes({.type = ImageType::d3, .size = {4, 2, 3}, .levels = 3}) == 4 * (24 + 2 + 1));
  CHECK_FALSE(image_bytes({.size = {4, 2, 3}}));
  CHECK_FALSE(image_bytes({.size = {4, 2, 1}, .levels = 4}));
  CHECK_FALSE(image_bytes({.type = ImageType::cube, .size = {4, 2, 1}, .layers = 6}));
  CHECK_FALSE(image_bytes({.size = {0, 1, 1}}));
  CHECK_FALSE(image_bytes({.samples = 3}));
  CHECK_FALSE(image_bytes({.format = {{7, 1, 0, 0}}}));
}

TEST_CASE("a filtered cube has no seam at any edge or corner") {
  std::mt19937 random{2};
  std::vector<float> texels(std::size_t{6} * 4 * 4);
  for (float& texel : texels) texel = static_cast<float>(random() % 256);
  const View view{{ImageType::cube, find_texel_format("r32_sfloat").value(), {4, 4, 1}, 6},
                  reinterpret_cast<u8*>(texels.data())};
  const auto on_face = [&](const Coordinates& direction, u32 axis) {
    const u32 face = 2 * axis + (direction[axis] < 0 ? 1 : 0);
    return std::bit_cast<float>(sample(view, {}, {project_on_face(direction, face), face}, {0, 0, Filter::linear})[0]);
  };
  for (unsigned i = 0; i < 500; ++i) {
    const auto sign = [&] { return random() % 2 != 0 ? 1.0 : -1.0; };
    Coordinates direction{sign(), sign(), sign()};
    direction[i % 3] *= static_cast<double>(random() % 17) / 16;
    REQUIRE(std::abs(on_face(direction, (i + 1) % 3) - on_face(direction, (i + 2) % 3)) < 1e-3);
  }
}

}  // namespace gpuir::sim::detail::image
