// Subgroup operations against their definitions, with some lanes inactive and holding values of their own.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <functional>

#include "tests/passes/compile/runner.hpp"

namespace gpuir::testing {
namespace {

constexpr unsigned subgroup_invocations = 100;

constexpr std::string_view kernel = R"(
  layout(local_size_x = 100) in;
  void main() {
    uint i = gl_LocalInvocationIndex, lane = gl_SubgroupInvocationID, x = source[i], kept = x * 3;
    uint n = i * 16;
    if (x % 3 != 0) {
      result[n++] = subgroupAdd(x);
      result[n++] = subgroupMin(int(x));
      result[n++] = subgroupClusteredMax(x, 8);
      result[n++] = subgroupClusteredXor(x, 32);
      result[n++] = subgroupInclusiveAdd(x);
      result[n++] = subgroupExclusiveMin(x);
      result[n++] = uint(subgroupAdd(float(x & 255)));
      result[n++] = uint(subgroupInclusiveAdd(uint64_t(x)) >> 32);
      result[n++] = uint(subgroupMul(uint64_t(x | 1)) >> 32);
      result[n++] = subgroupBroadcastFirst(x);
      result[n++] = subgroupBallotBitCount(subgroupBallot(x > 1000));
      kept = 7;
    }
    n = i * 16 + 11;
    result[n++] = kept;
    result[n++] = gl_SubgroupID * 1000 + lane;
    if (i < 64) {
      result[n++] = subgroupShuffle(x, x % gl_SubgroupSize);
      result[n++] = subgroupShuffleXor(x, 2);
      result[n++] = subgroupShuffleXor(x, 21);
    }
  })";

Words expected_row(const Words& source, unsigned i, unsigned lanes) {
  const unsigned first = i / lanes * lanes;
  const unsigned end = std::min(first + lanes, subgroup_invocations);
  const auto over = [&](unsigned from, unsigned to, std::uint64_t total, auto&& combine) {
    for (unsigned j = from; j < std::min(to, end); ++j) {
      if (source[j] % 3 != 0) total = combine(total, source[j]);
    }
    return total;
  };
  using U64 = std::uint64_t;
  const auto least = [](U64 a, U64 b) { return std::min(a, b); };
  const std::uint32_t x = source[i];
  std::vector<U64> row(16);
  if (x % 3 != 0) {
    row = {over(first, end, 0, std::plus<>{}),
           over(first, end, UINT32_MAX, [](U64 a, U64 b) { return std::min(a, b ^ 0x80000000); }) ^ 0x80000000,
           over(i / 8 * 8, i / 8 * 8 + 8, 0, [](U64 a, U64 b) { return std::max(a, b); }),
           over(i / 32 * 32, i / 32 * 32 + 32, 0, std::bit_xor<>{}),
           over(first, i + 1, 0, std::plus<>{}),
           over(first, i, UINT32_MAX, least),
           over(first, end, 0, [](U64 a, U64 b) { return a + (b & 255); }),
           over(first, i + 1, 0, std::plus<>{}) >> 32,
           over(first, end, 1, [](U64 a, U64 b) { return a * (b | 1); }) >> 32,
           over(first, end, 0, [](U64 a, U64 b) { return a == 0 ? b : a; }),
           over(first, end, 0, [](U64 a, U64 b) { return a + (b > 1000 ? 1 : 0); })};
    row.resize(16);
  }
  row[11] = x % 3 != 0 ? 7 : x * 3;
  row[12] = i / lanes * 1000 + i % lanes;
  if (i < 64) {
    row[13] = source[first + x % lanes];
    row[14] = source[i ^ 2];
    row[15] = source[i ^ 21];
  }
  return {row.begin(), row.end()};
}

void expect_rows(const auto& compiled, unsigned lanes, std::string_view machine) {
  const Words source = test_words(subgroup_invocations);
  const Words result = run_kernel(compiled, source, std::size_t{subgroup_invocations} * 16);
  for (unsigned i = 0; i < subgroup_invocations; ++i) {
    CAPTURE(machine, i);
    const auto row = std::span{result}.subspan(std::size_t{i} * 16, 16);
    REQUIRE(Words(row.begin(), row.end()) == expected_row(source, i, lanes));
  }
}

TEST_CASE("subgroup operations see the active lanes, and leave the others alone") {
  const Words spirv = compile_kernel(kernel);
  for (const Machine& machine : machines) {
    expect_rows(must_compile(spirv, machine.options()), lane_count(machine.wave), machine.name());
  }
  for (const ir3::Target* const target : adrenos) expect_rows(must_compile(spirv, *target), 64, target->name);
}

TEST_CASE("Adreno shuffles without local memory if the shader takes all of it") {
  std::string full{kernel};
  full.insert(full.find('{') + 1, "all[gl_LocalInvocationIndex] = 0;");
  expect_rows(must_compile(compile_kernel("shared uint all[8192];" + full), ir3::a740), 64, "a740");
}

}  // namespace
}  // namespace gpuir::testing
