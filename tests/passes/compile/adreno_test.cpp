// What only Adreno has: merged halves, shared registers, four predicates, consts and a preamble.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstring>

#include "tests/passes/compile/runner.hpp"
#include "tests/support/support.hpp"

namespace gpuir::testing {
namespace {

/// `pattern` for each n below `count`, with `#` for n and `$` for the next, round to 0.
std::string for_each_number(unsigned count, std::string_view pattern) {
  std::string text;
  for (unsigned n = 0; n < count; ++n) {
    for (const char c : pattern)
      text += c == '#' || c == '$' ? std::to_string(c == '#' ? n : (n + 1) % count) : std::string{c};
  }
  return text;
}

void expect_refusal(std::string_view kernel, const std::string& words,
                    const ir3::CompileOptions& options = {.target = &ir3::a740}) {
  CHECK_THAT(to_string(ir3::compile(compile_kernel(kernel), options).errors()),
             Catch::Matchers::ContainsSubstring(words));
}

TEST_CASE("halves stay in the registers that have names for them, among full values that rotate") {
  for (const auto& [fulls, halves] : {std::pair{130U, 40U}, std::pair{10U, 230U}, std::pair{180U, 100U}}) {
    CAPTURE(fulls, halves);
    const Words spirv = compile_kernel(
        "layout(local_size_x = 4) in; void main() { uint i = gl_LocalInvocationIndex, sum = 0;" +
        for_each_number(fulls, "uint f# = source[i + #];") +
        for_each_number(halves, "uint16_t h# = uint16_t(source[i + #]);") +
        "[[dont_unroll]] for (uint k = 0; k < i; ++k) { uint f = f0; uint16_t h = h0;" +
        for_each_number(fulls, "f# = f$;") + for_each_number(halves, "h# = h$;") + "f" + std::to_string(fulls - 1) +
        " = f; h" + std::to_string(halves - 1) + " = h; }" + for_each_number(fulls, "sum = sum * 3 + f#;") +
        for_each_number(halves, "sum = sum * 3 + h#;") + "result[i] = sum; }");
    const Words source = test_words(240);
    Words expected(4);
    for (unsigned i = 0; i < expected.size(); ++i) {
      for (unsigned n = 0; n < fulls; ++n) expected[i] = expected[i] * 3 + source[i + (n + i) % fulls];
      for (unsigned n = 0; n < halves; ++n) expected[i] = expected[i] * 3 + (source[i + (n + i) % halves] & 0xffff);
    }
    CHECK(run_kernel(must_compile(spirv, ir3::a740), source, 4) == expected);
  }
}

TEST_CASE("more predicates and shared values than there are registers for") {
  // The second is so many that they are demoted before liveness is known.
  const unsigned count = GENERATE(40U, 210U);
  const Words spirv = compile_kernel(
      "layout(local_size_x = 8) in; void main() { uint i = gl_LocalInvocationIndex, g = gl_WorkGroupID.x, sum = 0;" +
      for_each_number(count, "uint u# = (g ^ #u) + 1000; bool p# = source[i + #] > 5000;") +
      for_each_number(count, "[[dont_flatten]] if (p#) sum += u#; else sum ^= u$;") +
      for_each_number(count, "[[dont_flatten]] if (p$) sum = sum * 3 + (u# << 1);") + "result[g * 8 + i] = sum; }");
  const Words source = test_words(count + 8);
  Words expected(16);
  for (unsigned id = 0; id < expected.size(); ++id) {
    const auto u = [&](unsigned n) { return (id / 8 ^ n % count) + 1000; };
    const auto p = [&](unsigned n) { return source[id % 8 + n % count] > 5000; };
    std::uint32_t& sum = expected[id];
    for (unsigned n = 0; n < count; ++n) sum = p(n) ? sum + u(n) : sum ^ u(n + 1);
    for (unsigned n = 0; n < count; ++n) sum = p(n + 1) ? sum * 3 + (u(n) << 1) : sum;
  }
  for (const ir3::Target* const target : adrenos)
    CHECK(run_kernel(must_compile(spirv, *target), source, 16, 2) == expected);
}

TEST_CASE("a shared value that leaves a loop is the one of the trip in which its fiber left") {
  const Words spirv = compile_kernel(R"(
    layout(local_size_x = 6) in;
    void main() {
      uint i = gl_LocalInvocationIndex, first;
      while (true) {
        first = subgroupBroadcastFirst(i / 2) * 10 + 1;
        if (first == i / 2 * 10 + 1) break;
      }
      result[i] = first + (subgroupElect() ? 100 : 0);
    })");
  for (const ir3::Target* const target : adrenos) {
    CHECK(run_kernel(must_compile(spirv, *target), {0}, 6) == Words{101, 1, 11, 11, 21, 21});
  }
}

TEST_CASE("push constants and uniform buffers at any index, with and without each optional pass") {
  const Words spirv = compile_glsl(R"(#version 460
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    #extension GL_EXT_scalar_block_layout : require
    layout(local_size_x = 4) in;
    layout(push_constant) uniform Push { uint a, b, words[4]; uint8_t bytes[4]; };
    layout(binding = 0, scalar) uniform Table { uvec4 rows[4]; uint tight[4]; };
    layout(set = 6, binding = 1) buffer Result { uint result[]; };
    void main() {
      uint i = gl_LocalInvocationIndex;
      result[i] = a / b + words[3 - i] * 100 + bytes[i] + rows[i].z * 10000 + tight[i] * 1000000 + rows[1].y;
      if (words[0] == 0) result[i] = a / (b - 7);
    })");
  std::vector<std::vector<std::string>> omissions{{}};
  for (const PassDescription& pass : ir3::pass_descriptions()) {
    if (pass.is_optional) omissions.push_back({std::string{pass.name}});
  }
  for (const std::vector<std::string>& skip : omissions) {
    CAPTURE(skip);
    std::vector<std::uint8_t> table(80);
    for (std::uint8_t word = 0; word < 20; ++word) table[std::size_t{word} * 4] = word;
    std::vector<std::uint8_t> push(28);
    std::memcpy(push.data(), Words{50, 7, 1, 2, 3, 4, 0x0d0c0b0a}.data(), push.size());
    Words result(4);
    const ir3::Compiled compiled = must_compile(spirv, ir3::a750, {.skip = skip});
    must_run(compiled, {.buffers = {{{0, 0}, table}, {{6, 1}, {reinterpret_cast<std::uint8_t*>(result.data()), 16}}},
                        .push = push});
    CHECK(result == Words{16020422, 17060323, 18100224, 19140125});
    CHECK((compiled.statistics.preamble_slots == 0) == (skip == std::vector<std::string>{"preamble"}));
  }
}

TEST_CASE("an index keeps no bits that its byte offset has lost") {
  const Words spirv =
      compile_kernel("void main() { result[0] = source[source[0] + 0x80000001u] + source[source[1] - 0x40000000u]; }");
  CHECK(run_kernel(must_compile(spirv, ir3::a740), {0x80000001, 0x40000003, 20, 3}, 1) == Words{23});
}

TEST_CASE("the wave size follows the workgroup, the subgroup operations and the registers") {
  const auto wave_size = [](const std::string& body, const ir3::Target& target) {
    const Words spirv =
        compile_kernel("layout(local_size_x = 128) in; void main() { uint i = gl_LocalInvocationIndex;" + body + "}");
    return must_compile(spirv, target).shader.kernel.wave_size;
  };
  const std::string crowd =
      for_each_number(140, "uint x# = result[i * #];") + for_each_number(140, "result[i + #] = x#;");
  CHECK(wave_size("result[i] = 1;", ir3::a660) == 128);
  CHECK(wave_size("result[i] = gl_SubgroupSize;", ir3::a660) == 64);
  CHECK(wave_size(crowd, ir3::a660) == 64);
  CHECK(wave_size(crowd, ir3::a740) == 128);
}

TEST_CASE("what an Adreno lacks is an error that names it") {
  expect_refusal("void main() { result[0] = uint(double(source[0]) * 1.5lf); }", "no 64-bit floats (f64)");
  expect_refusal("shared uint64_t x; void main() { atomicAdd(x, 1ul); }", "only 32-bit atomics");
  expect_refusal("shared uint all[9000]; void main() { all[source[0]] = 1; }", "36000 bytes of shared memory");
  expect_refusal("void main() { uint own[300000]; own[source[0]] = 1; result[0] = own[source[1]]; }", "private memory");
  expect_refusal(
      "layout(binding = 2, r32f) uniform image2DMS image; void main() { imageStore(image, ivec2(0), 1, vec4(1)); }",
      "no multisampled storage images");
  expect_refusal("void main() { result[0] = subgroupAdd(1); }", "needs waves of 64",
                 {.target = &ir3::a740, .wave = 128});
  expect_refusal("void main() {}", "at least 16 registers", {.target = &ir3::a740, .allocation = {.registers = 8}});
  expect_refusal("void main() {}", "needs a target", {});
}

}  // namespace
}  // namespace gpuir::testing
