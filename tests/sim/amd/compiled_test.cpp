// Kernels that clang compiled must compute what the same source computes on the host.
#include <fmt/format.h>

#include <bit>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <numeric>
#include <random>

#include "tests/sim/amd/objects.hpp"

namespace gpuir::testing {
namespace {

using uchar = std::uint8_t;
using ushort = std::uint16_t;
using uint = std::uint32_t;
using ulong = std::uint64_t;
using half = _Float16;

// NOLINTBEGIN(readability-identifier-naming): the names are shared with functions.cl.
float F(ulong x) { return std::bit_cast<float>(static_cast<uint>(x)); }
double D(ulong x) { return std::bit_cast<double>(x); }
half H(ulong x) { return std::bit_cast<half>(static_cast<ushort>(x)); }
ulong BF(float x) { return std::isnan(x) ? 1 : std::bit_cast<uint>(x); }
ulong BD(double x) { return std::isnan(x) ? 1 : std::bit_cast<ulong>(x); }
ulong BH(half x) { return std::isnan(static_cast<float>(x)) ? 1 : std::bit_cast<ushort>(x); }
// NOLINTEND(readability-identifier-naming)

ulong inner(ulong a) { return a * a + 1; }
ulong outer(ulong a, ulong b) { return ((a & 1U) != 0 ? inner(a) : 5) + inner(b) * a; }

struct Function {
  std::string name;
  ulong (*compute)(ulong, ulong, ulong);
};

std::vector<Function> functions() {
  std::vector<Function> all{{}};
  // Each use ends the statement before it, and starts one that its body ends.
#define FUNCTION(text)                                 \
  ;                                                    \
  all.emplace_back(Function{#text, nullptr}).compute = \
      [](ulong a, [[maybe_unused]] ulong b, [[maybe_unused]] ulong c)->ulong
#include "tests/sim/amd/data/functions.inc"
  ;
  all.erase(all.begin());
  return all;
}

/// Random words, many of whose halves are edge cases of integers or of floats.
std::vector<ulong> inputs(std::size_t count) {
  constexpr std::array<uint, 16> edges{0,          1,          0xffffffff, 0x80000000, 0x7fffffff, 0x7f800000,
                                       0x7ff00000, 0x00800000, 0x3f800000, 0x40490fdb, 0x7f000000, 0x00100000,
                                       0x7fe00000, 0x3ff00000, 0x4b000000, 0x00003c00};
  std::mt19937 random{4};
  const auto dword = [&]() -> ulong {
    const uint edge = edges[random() % edges.size()];
    const auto kind = random() % 4;
    return kind == 0 ? edge : kind == 1 ? edge ^ (random() & 0x803fffff) : random();
  };
  std::vector<ulong> words(count);
  for (ulong& word : words) {
    word = dword() << 32;
    word |= dword();
  }
  return words;
}

void check_functions(const Bytes& object) {
  std::vector<ulong> in = inputs(900);
  for (const auto& [name, compute] : functions()) {
    for (const bool scalar : {false, true}) {
      const std::string kernel = (scalar ? "scalar_" : "vector_") + name;
      INFO(kernel);
      std::vector<ulong> out(scalar ? 20 : 300);
      must_run(object,
               {kernel, {scalar ? 20U : 3U, 1, 1}, {{scalar ? 1U : 100U, 1, 1}}, {buffer(0, in), buffer(1, out)}});
      std::string wrong;
      for (std::size_t i = 0; i < out.size() && wrong.empty(); ++i) {
        const ulong* x = &in[3 * i];
        const ulong expected = compute(x[0], x[1], x[2]);
        if (out[i] != expected)
          wrong = fmt::format("{:x} {:x} {:x} give {:x}, not {:x}", x[0], x[1], x[2], out[i], expected);
      }
      INFO(wrong);
      CHECK(wrong.empty());
    }
  }
}

void check_groups(const Bytes& object) {
  std::vector<uint> values(600);
  std::iota(values.begin(), values.end(), 0);
  std::vector<ulong> total{0xffffffff};
  // The count, then the size of `shared`.
  const Bytes push{100, 0, 0, 0, 144, 1, 0, 0};
  must_run(object, {"reverse_and_sum", {1, 2, 3}, {{25, 4, 1}}, {buffer(0, values), buffer(1, total)}, push});
  std::vector<uint> expected(600);
  for (uint i = 0; i < 600; ++i) expected[i] = i / 100 * 100 + 99 - i % 100;
  CHECK(values == expected);
  CHECK(total[0] == 0xffffffffUL + 599 * 600 / 2);
}

void check_generic_pointers(const Bytes& object) {
  std::vector<uint> values(64, 5);
  must_run(object, {"generic_pointers", {1, 1, 1}, {{64, 1, 1}}, {buffer(0, values)}});
  std::vector<uint> expected;
  for (uint i = 0; i < 64; ++i) {
    const uint value = (i % 3 == 0 ? 5 : i % 3 == 1 ? 9 : 7 + i % 2) + i;
    expected.push_back(value + (i % 6 == 5 ? value : 8) * 1000);
  }
  CHECK(values == expected);
}

}  // namespace

TEST_CASE("clang's kernels compute what the host does") {
  const std::string name = GENERATE("gfx600", "gfx700", "gfx803", "gfx900", "gfx942", "gfx1010", "gfx1030", "gfx1100",
                                    "gfx1100-wave64", "gfx1200");
  INFO(name);
  const Bytes object = compile_opencl(Variant{name}, "functions.cl");
  check_functions(object);
  check_groups(object);
  if (name != "gfx600") check_generic_pointers(object);
}

TEST_CASE("unoptimised kernels, which spill every register, run too") {
  const std::string name = GENERATE("gfx900", "gfx1100");
  INFO(name);
  const Bytes object = compile_opencl(Variant{name}, "functions.cl", "-O0");
  check_functions(object);
  check_groups(object);
}

}  // namespace gpuir::testing
