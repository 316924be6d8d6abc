#include "tests/passes/compile/runner.hpp"

#include <catch2/catch_test_macros.hpp>
#include <random>

#include "gpuir/sim/amd/simulator.hpp"
#include "tests/support/support.hpp"

namespace gpuir::testing {

Words compile_kernel(std::string_view source) {
  std::string text = "#version 460\n";
  for (const char* const extension :
       {"EXT_shader_explicit_arithmetic_types", "EXT_shader_8bit_storage", "EXT_shader_16bit_storage",
        "EXT_shader_subgroup_extended_types_int64", "EXT_shader_atomic_int64", "EXT_control_flow_attributes",
        "KHR_shader_subgroup_arithmetic", "KHR_shader_subgroup_ballot", "KHR_shader_subgroup_clustered",
        "KHR_shader_subgroup_shuffle", "EXT_integer_dot_product"}) {
    text += std::string{"#extension GL_"} + extension + " : require\n";
  }
  text += "layout(binding = 0) readonly buffer Source { uint source[]; };\n";
  text += "layout(binding = 1) buffer Result { uint result[]; };\n";
  return compile_glsl(text + std::string{source});
}

Compiled must_compile(const Words& spirv, const CompileOptions& options) {
  Result<Compiled> compiled = compile(spirv, options);
  if (!compiled) FAIL(to_string(compiled.errors()));
  return *std::move(compiled);
}

Words run_kernel(const Compiled& compiled, Words source, std::size_t result_size, std::uint32_t groups) {
  Words result(result_size);
  const auto bytes = [](Words& words) {
    return std::span{reinterpret_cast<std::uint8_t*>(words.data()), words.size() * 4};
  };
  const auto ran = sim::amd::run(
      compiled.object, {.groups = {groups, 1, 1}, .buffers = {{{0, 0}, bytes(source)}, {{0, 1}, bytes(result)}}});
  if (!ran) FAIL(to_string(ran.errors()));
  return result;
}

Words test_words(std::size_t count) {
  Words words{0,          0, 1,          0,  0xffffffff, 0xffffffff, 0x80000000, 0xffffffff,
              0x7fffffff, 1, 0x80000000, 31, 5,          32,         0xffff,     0x10000};
  std::mt19937 random{static_cast<unsigned>(count)};
  while (words.size() < count) {
    const auto shift = random() % 4 * 8;
    words.push_back(static_cast<std::uint32_t>(random() >> shift));
  }
  words.resize(count);
  return words;
}

}  // namespace gpuir::testing
