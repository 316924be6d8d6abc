// Turnip's code must give what its GLSL defines, which is worked out here on the host.

#include <algorithm>
#include <bit>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <numeric>
#include <random>

#include "tests/sim/ir3/programs.hpp"
#include "tests/support/support.hpp"

namespace gpuir::testing {
namespace {

using u32 = std::uint32_t;
using Words = std::vector<u32>;

template <class T>
std::span<std::uint8_t> bytes_of(std::vector<T>& values) {
  return {reinterpret_cast<std::uint8_t*>(values.data()), values.size() * sizeof(T)};
}

Words random_words(std::size_t count, u32 least = 0, u32 most = ~0U) {
  std::mt19937 random{static_cast<u32>(count) ^ most};
  Words words(count);
  for (u32& word : words) word = least + static_cast<u32>(random() % (std::uint64_t{most} - least + 1));
  return words;
}

/// Multiples of 1/8, from -4 to 4.
std::vector<float> random_eighths(std::size_t count) {
  std::vector<float> values;
  for (const u32 word : random_words(count, 0, 64)) values.push_back(static_cast<float>(word) / 8 - 4);
  return values;
}

/// Runs two groups of a program, for each chip in turn. The buffers take the bindings from 0 on.
void dispatch(const std::string& program, u32 local_size, const std::vector<std::span<std::uint8_t>>& buffers,
              Words push = {}, const std::vector<sim::BufferAddress>& addresses = {}) {
  const std::string chip = GENERATE("a630", "a740");
  const object::Ir3Assembly listing = turnip_listing(program + '.' + chip + ".lst");
  sim::Dispatch how{.groups = {2, 1, 1}, .local = {{local_size, 1, 1}}, .addresses = addresses};
  for (u32 i = 0; i < buffers.size(); ++i) how.buffers.push_back({{0, i}, buffers[i]});
  std::ranges::copy(bytes_of(push), std::back_inserter(how.push));
  const auto result = sim::ir3::run(listing.shader, how, {}, listing.places);
  UNSCOPED_INFO(chip << ": " << to_string(result.errors()));
  REQUIRE(result);
}

TEST_CASE("Turnip's saxpy") {
  std::vector<float> x = random_eighths(100);
  std::vector<float> y = random_eighths(128);
  std::vector<float> expected = y;
  for (u32 i = 0; i < 100; ++i) expected[i] = 2.5F * x[i] + y[i];
  dispatch("saxpy", 64, {bytes_of(x), bytes_of(y)}, {std::bit_cast<u32>(2.5F), 100});
  CHECK(y == expected);
}

TEST_CASE("Turnip's divergent_if") {
  // An odd value in the second group would race with the first group for an element of c.
  Words a = random_words(128, 0, 60);
  for (u32 i = 0; i < 128; ++i) a[i] = (i < 64 ? a[i] : a[i] & ~1U) - 20;
  Words b = random_words(128);
  Words c(192);
  auto [new_a, new_b, new_c] = std::tuple{a, b, c};
  for (u32 i = 0; i < 128; ++i) {
    const auto v = static_cast<int>(a[i]);
    if (v > 10 && i % 4 != 0) {
      v % 2 == 0 ? new_b[i] = v >> 1 : new_c[i] = v + 7;
      new_a[i] = -v;
    } else {
      new_c[i + 64] = v < 0 ? b[i] : v ^ 0x5555;
    }
  }
  dispatch("divergent_if", 64, {bytes_of(a), bytes_of(b), bytes_of(c)});
  CHECK(std::tie(a, b, c) == std::tie(new_a, new_b, new_c));
}

TEST_CASE("Turnip's loop_break") {
  Words a = random_words(256, 0, 200);
  Words b(256);
  auto [new_a, new_b] = std::pair{a, b};
  for (u32 i = 0; i < 256; ++i) {
    for (u32 v = a[i]; new_b[i] < 40 && v > 1; ++new_b[i]) v = v % 2 == 0 ? v / 2 : new_a[i] = 3 * v + 1;
  }
  dispatch("loop_break", 128, {bytes_of(a), bytes_of(b)}, {40});
  CHECK(std::tie(a, b) == std::tie(new_a, new_b));
}

TEST_CASE("Turnip's int_muldiv") {
  Words a = random_words(256);
  for (u32 i = 0; i < 128; ++i) a[2 * i + 1] = std::max(a[2 * i + 1] >> i % 32, 1U);
  a[0] = 0;
  Words b(512);
  Words c(512);
  Words new_b;
  Words new_c;
  for (u32 i = 0; i < 128; ++i) {
    const u32 x = a[2 * i];
    const u32 y = a[2 * i + 1];
    new_b.insert(new_b.end(), {x * y, static_cast<u32>(std::uint64_t{x} * y >> 32), x / y, x % 10});
    for (const int value : {static_cast<int>(x) / static_cast<int>(y), std::popcount(x), 31 - std::countl_zero(y),
                            x == 0 ? -1 : std::countr_zero(x)}) {
      new_c.push_back(value);
    }
  }
  dispatch("int_muldiv", 64, {bytes_of(a), bytes_of(b), bytes_of(c)});
  CHECK(std::tie(b, c) == std::tie(new_b, new_c));
}

TEST_CASE("Turnip's fp16") {
  const std::vector<float> given = random_eighths(512);
  const Words words = random_words(128);
  auto [a, b] = std::pair{given, words};
  dispatch("fp16", 64, {bytes_of(a), bytes_of(b)});
  for (u32 i = 0; i < 128; ++i) {
    const float* h = &given[4 * i];
    const float s = h[0] * h[1] + h[2];  // Exact in f16.
    const float t = 3.25F / std::sqrt(std::abs(s) + 0.5F);
    const float u = h[3] < s ? std::exp2(t) : std::clamp(t - h[3], 0.0F, 1.0F);
    CHECK(a[4 * i] == s);
    CHECK(std::abs(a[4 * i + 1] - t) <= t * 0x1p-9F);
    CHECK(std::abs(a[4 * i + 2] - u) <= std::max(u, 1.0F) * 0x1p-7F);
    CHECK(std::abs(a[4 * i + 3] - std::sin(h[3])) <= 0x1p-20F);
    CHECK(b[i] == ((words[i] * i + 9) & 0xffff));
  }
}

TEST_CASE("Turnip's global_ptr") {
  // Whichever fiber comes first leaves 77.
  Words source = random_words(512);
  for (u32 i = 0; i < 128; ++i) source[4 * i] = 77;
  Words destination(129, 5);
  dispatch("global_ptr", 64, {bytes_of(source), bytes_of(destination)}, {}, {{0, {0, 0}}, {8, {0, 1}}});
  Words olds;
  for (u32 i = 0; i < 128; ++i)
    olds.push_back(destination[i + 1] - source[4 * i + 1] - source[4 * i + 2] - source[4 * i + 3]);
  CHECK(destination[0] == 77);
  CHECK(std::ranges::count(olds, 5) == 1);
  CHECK(std::ranges::count(olds, 77) == 127);
}

TEST_CASE("Turnip's reduce_shared") {
  std::vector<float> a = random_eighths(512);
  std::vector<float> b(2);
  dispatch("reduce_shared", 256, {bytes_of(a), bytes_of(b)});
  CHECK(b == std::vector{std::accumulate(a.begin(), a.begin() + 256, 0.0F),
                         std::accumulate(a.begin() + 256, a.end(), 0.0F)});
}

TEST_CASE("Turnip's scratch_array") {
  // The first group changes a[0..63] before the second reads them, so only later elements are looked up.
  Words a = random_words(512);
  for (u32 i = 0; i < 128; ++i) a[i] |= 128;
  Words expected = a;
  for (u32 i = 0; i < 128; ++i) expected[i] = a[i] % 8 == a[i] / 8 % 8 ? a[a[i] % 512] + i : i + a[i] / 8 % 8;
  dispatch("scratch_array", 64, {bytes_of(a)}, {512});
  CHECK(a == expected);
}

TEST_CASE("Turnip's atomics") {
  const Words given = random_words(128);
  Words a = given;
  Words totals(18);
  totals[17] = 77;
  dispatch("atomics", 64, {bytes_of(a), bytes_of(totals)});

  // The order of atomics is free. This is the outcome if they come in the order of their fibers.
  Words expected_a;
  Words expected_totals(18);
  for (u32 group = 0; group < 2; ++group) {
    Words bins(16);
    for (u32 t = 0; t < 64; ++t) {
      const u32 v = given[group * 64 + t];
      expected_a.push_back(bins[v % 16]++ + (t == 0 ? 99 : 0) + (group + t == 0 ? 77 : 0));
      ++expected_totals[v % 16];
      expected_totals[16] = std::min<int>(expected_totals[16], v);
    }
  }
  CHECK(std::tie(a, totals) == std::tie(expected_a, expected_totals));
}

TEST_CASE("Turnip's subgroup_scan") {
  Words a = random_words(256);
  Words b(512);
  Words expected;
  for (u32 i = 0; i < 256; ++i) {
    const auto wave = a.begin() + i / 128 * 128;
    expected.insert(expected.end(), {*std::max_element(wave, wave + 128), std::accumulate(wave, a.begin() + i, 0U)});
  }
  dispatch("subgroup_scan", 128, {bytes_of(a), bytes_of(b)});
  CHECK(b == expected);
}

TEST_CASE("Turnip's subgroup_vote") {
  // The first wave has a zero and a large value, and the second neither.
  Words a = random_words(512, 1, 12);
  a[70] = 0;
  a[90] = 500;
  Words b(1024);
  Words new_a = a;
  Words new_b;
  for (u32 i = 0; i < 256; ++i) {
    const u32 first = i / 128 * 128;
    Words ballot(4);
    for (u32 lane = 0; lane < 128; ++lane) ballot[lane / 32] |= (a[first + lane] > 5 ? 1U : 0U) << lane % 32;
    new_b.insert(new_b.end(), ballot.begin(), ballot.end());
    const u32 r = a[first] + a[first + 3];
    new_a[i] = (first == 0 ? r + a[i + 128] : r ^ a[i + 256]) + i % 128;
  }
  dispatch("subgroup_vote", 128, {bytes_of(a), bytes_of(b)});
  CHECK(std::tie(a, b) == std::tie(new_a, new_b));
}

sim::ImageShape float_image(u32 width, u32 height) {
  return {.format = *sim::find_texel_format("r32g32b32a32_sfloat"), .size = {width, height, 1}};
}

TEST_CASE("Turnip's ubo_image") {
  const std::string chip = GENERATE("a630", "a740");
  std::vector<float> uniforms = random_eighths(4 * 1026);
  std::ranges::copy(std::array{2.0F, 4.0F, 0.0F, 0.0F, 1.0F, 2.0F}, uniforms.begin());  // k is 1.5.
  std::vector<float> image = random_eighths(4 * 16 * 8);
  std::vector<float> texture = random_eighths(4 * 8 * 4);
  // A pixel's corner lies on a texel's corner or at its centre, so a linear filter blends one texel or two on each
  // axis.
  std::vector<float> expected = image;
  for (u32 i = 0; i < image.size(); ++i) {
    const u32 x = i / 4 % 16;
    const u32 y = i / 64;
    float sum = 0;
    for (const u32 column : {(x + 15) / 2 % 8, x / 2}) {
      for (const u32 row : {(y + 7) / 2 % 4, y / 2}) sum += texture[(row * 8 + column) * 4 + i % 4];
    }
    expected[i] += sum / 4 * 1.5F + uniforms[8 + x * 4 + i % 4];
  }
  const sim::Dispatch how{
      .groups = {2, 1, 1},
      .local = {{8, 8, 1}},
      .buffers = {{{0, 4}, bytes_of(uniforms)}},
      .images = {{{0, 5}, float_image(16, 8), bytes_of(image)}, {{0, 6}, float_image(8, 4), bytes_of(texture)}},
      .samplers = {{{0, 6}, {.mag = sim::Filter::linear}}}};
  CHECK(to_string(sim::ir3::run(turnip_listing("ubo_image." + chip + ".lst").shader, how).errors()) == no_text);
  CHECK(image == expected);
}

TEST_CASE("Turnip's vertex and fragment shaders") {
  const std::string chip = GENERATE("a630", "a740");
  const bool front = GENERATE(true, false);
  // After a vertex that is skipped, a triangle that covers the 8x8 target. Its colour is (x / 16, y / 16, x, 0.5).
  std::vector<float> vertices(8);
  for (const auto& [x, y] :
       {std::pair{0.0F, 0.0F}, {front ? 0 : 16, front ? 16 : 0}, {front ? 16 : 0, front ? 0 : 16}}) {
    vertices.insert(vertices.end(), {x, y, 0, 1, x / 16, y / 16, x, 0.5F});
  }
  std::vector<float> matrix{0.25F, 0, 0, 0, 0, 0.25F, 0, 0, 0, 0, 1, 0, -1, -1, 0, 1};
  // Each texel covers whole quads, since a derivative beside a discarded pixel is undefined.
  std::vector<float> texture = random_eighths(4 * 4 * 4);
  std::vector<float> pixels(4 * 8 * 8, 9);
  std::vector<float> expected = pixels;
  for (u32 i = 0; i < 64; ++i) {
    const float* texel = &texture[(i / 16 * 4 + i % 8 / 2) * 4];
    if (texel[3] < 0.5F) continue;
    std::ranges::copy(std::array{texel[0], texel[1], 1.5F + static_cast<float>(i % 8), front ? 8.0F : 0},
                      &expected[i * 4]);
  }
  const sim::TexelFormat format = float_image(1, 1).format;
  const sim::Draw how{.width = 8,
                      .height = 8,
                      .colors = {{0, format, bytes_of(pixels)}},
                      .vertex_buffers = {{0, 32, bytes_of(vertices)}},
                      .attributes = {{0, 0, format, 0}, {1, 0, format, 16}},
                      .calls = {{.first_vertex = 1, .instances = 2, .first_instance = 6}},
                      .images = {{{0, 6}, float_image(4, 4), bytes_of(texture)}},
                      .push = {bytes_of(matrix).begin(), bytes_of(matrix).end()}};
  const auto result = sim::ir3::draw(turnip_listing("draw-vert." + chip + ".lst").shader,
                                     turnip_listing("draw-frag." + chip + ".lst").shader, how);
  CHECK(to_string(result.errors()) == no_text);
  CHECK(pixels == expected);
}

}  // namespace
}  // namespace gpuir::testing
