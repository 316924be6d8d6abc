#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <numeric>

#include "gpuir/sim/amd/simulator.hpp"
#include "tests/passes/compile/runner.hpp"
#include "tests/support/support.hpp"

namespace gpuir::testing {
namespace {

/// On every machine, with buffers reached by pointer and by descriptor.
void expect(std::string_view kernel, const Words& source, const Words& expected, std::uint32_t groups = 1) {
  const Words spirv = compile_kernel(kernel);
  for (const Machine& machine : machines) {
    for (const bool robust : {false, true}) {
      CAPTURE(machine.name(), robust);
      amd::CompileOptions options = machine.options();
      options.robust = robust;
      REQUIRE(run_kernel(must_compile(spirv, options), source, expected.size(), groups) == expected);
    }
  }
  for (const ir3::Target* const target : adrenos) {
    for (const bool robust : {false, true}) {
      CAPTURE(target->name, robust);
      REQUIRE(run_kernel(must_compile(spirv, *target, {.robust = robust}), source, expected.size(), groups) ==
              expected);
    }
  }
}

Words tabulate(std::uint32_t count, auto&& element) {
  Words words(count);
  for (std::uint32_t i = 0; i < count; ++i) words[i] = element(i);
  return words;
}

TEST_CASE("waves exchange values through shared memory") {
  const Words source = test_words(200);
  expect(R"(
    layout(local_size_x = 20, local_size_y = 5, local_size_z = 2) in;
    shared uvec4 wide[200];
    shared uint8_t narrow[200];
    void main() {
      uint i = gl_LocalInvocationIndex;
      wide[i] = source[i] + uvec4(0, 1, 2, 3);
      narrow[i] = uint8_t(source[i]);
      barrier();
      uvec4 other = wide[199 - i];
      result[i] = other.x * other.w + narrow[(i + 77) % 200];
    })",
         source, tabulate(200, [&](auto i) {
           return source[199 - i] * (source[199 - i] + 3) + (source[(i + 77) % 200] & 255);
         }));
}

TEST_CASE("private arrays and constant tables take computed indices") {
  const Words source = test_words(70);
  expect(R"(
    layout(local_size_x = 70) in;
    const uint table[20] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71};
    void main() {
      uint i = gl_LocalInvocationIndex, own[1200];
      [[dont_unroll]] for (uint k = 0; k < 1200; k += 30) own[k] = k + i;
      own[1199] = table[source[2] + 4];
      result[i] = own[source[i] % 40 * 30] * table[source[i] % 20] + own[1198 + source[2]];
    })",
         source, tabulate(70, [&](auto i) {
           constexpr std::array table{2U,  3U,  5U,  7U,  11U, 13U, 17U, 19U, 23U, 29U,
                                      31U, 37U, 41U, 43U, 47U, 53U, 59U, 61U, 67U, 71U};
           return (source[i] % 40 * 30 + i) * table[source[i] % 20] + 13;
         }));
}

TEST_CASE("narrow vectors move at their own alignment, and far offsets too") {
  const Words source = test_words(3000);
  expect(R"(
    #extension GL_EXT_scalar_block_layout : require
    layout(local_size_x = 8) in;
    layout(binding = 0, scalar) readonly buffer Bytes { uint8_t skipped[9001]; u8vec3 triples[]; };
    layout(binding = 1, scalar) buffer Halves { u16vec3 halves[]; };
    void main() { halves[gl_LocalInvocationIndex] = u16vec3(triples[gl_LocalInvocationIndex]).zyx; })",
         source, tabulate(12, [&](auto i) {
           const auto half = [&](unsigned n) {
             const unsigned byte = 9001 + n / 3 * 3 + 2 - n % 3;
             return source[byte / 4] >> byte % 4 * 8 & 255;
           };
           return half(2 * i) | half(2 * i + 1) << 16;
         }));
}

TEST_CASE("atomics in buffers and shared memory") {
  const Words source = test_words(256);
  expect(R"(
    layout(local_size_x = 128) in;
    shared uint sum, winner;
    void main() {
      if (gl_LocalInvocationIndex == 0) { sum = 0; winner = 5; }
      barrier();
      uint x = source[gl_GlobalInvocationID.x];
      atomicAdd(sum, x);
      atomicMax(result[1], x >> 1);
      if (atomicCompSwap(winner, 5, 9) == 5) atomicAdd(result[2], 1);
      if (atomicCompSwap(result[3], 0, 4) == 0) atomicAdd(result[4], 1);
      memoryBarrier();
      barrier();
      if (gl_LocalInvocationIndex == 0) atomicAdd(result[0], sum + winner);
    })",
         source, {std::accumulate(source.begin(), source.end(), 18U), 0x7fffffff, 2, 4, 1}, 2);
}

TEST_CASE("robust access reads zero and drops stores past the end") {
  const Words spirv = compile_kernel(R"(
    layout(local_size_x = 8) in;
    void main() { result[gl_LocalInvocationIndex] = source[gl_LocalInvocationIndex] + source[gl_NumWorkGroups.x + 50] + 1; })");
  for (const Machine& machine : machines) {
    CAPTURE(machine.name());
    amd::CompileOptions options = machine.options();
    options.robust = true;
    CHECK(run_kernel(must_compile(spirv, options), {10, 20, 30}, 5) == Words{11, 21, 31, 1, 1});
  }
  CHECK(run_kernel(must_compile(spirv, ir3::a740, {.robust = true}), {10, 20, 30}, 5) == Words{11, 21, 31, 1, 1});
}

TEST_CASE("buffer arrays, device addresses and push constants") {
  const Words spirv = compile_glsl(R"(#version 460
    #extension GL_EXT_buffer_reference : require
    #extension GL_EXT_nonuniform_qualifier : require
    layout(local_size_x = 3) in;
    layout(buffer_reference) buffer Pointer { uint at[]; };
    layout(set = 1, binding = 4) readonly buffer Element { uint word; } elements[3];
    layout(push_constant) uniform Push { Pointer result; uint chosen; };
    void main() {
      uint i = gl_LocalInvocationIndex;
      result.at[i] = elements[nonuniformEXT(i)].word + elements[chosen].word * 10 + elements[1].word * 100;
    })");
  const auto expect_result = [](auto&& run) {
    std::array<std::array<std::uint8_t, 4>, 3> elements{{{1}, {2}, {3}}};
    std::array<std::uint8_t, 12> result{};
    run(sim::Dispatch{
        .buffers = {{{1, 4, 0}, elements[0]}, {{1, 4, 1}, elements[1]}, {{1, 4, 2}, elements[2]}, {{7, 7}, result}},
        .push = {0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0},
        .addresses = {{0, {7, 7}}}});
    CHECK(result == std::array<std::uint8_t, 12>{231, 0, 0, 0, 232, 0, 0, 0, 233, 0, 0, 0});
  };
  for (const Machine& machine : machines) {
    CAPTURE(machine.name());
    expect_result([&](const sim::Dispatch& dispatch) {
      CHECK(to_string(sim::amd::run(must_compile(spirv, machine.options()).object, dispatch).errors()).empty());
    });
  }
  for (const bool robust : {false, true}) {
    expect_result(
        [&](const sim::Dispatch& dispatch) { must_run(must_compile(spirv, ir3::a740, {.robust = robust}), dispatch); });
  }
}

}  // namespace
}  // namespace gpuir::testing
