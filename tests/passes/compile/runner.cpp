#include "tests/passes/compile/runner.hpp"

#include <catch2/catch_test_macros.hpp>
#include <random>

#include "gpuir/passes/ir3/check/check.hpp"
#include "gpuir/sim/amd/simulator.hpp"
#include "gpuir/sim/ir3/simulator.hpp"
#include "tests/support/support.hpp"

namespace gpuir::testing {
namespace {

sim::Dispatch dispatch_over(Words& source, Words& result, std::uint32_t groups) {
  const auto bytes = [](Words& words) {
    return std::span{reinterpret_cast<std::uint8_t*>(words.data()), words.size() * 4};
  };
  return {.groups = {groups, 1, 1}, .buffers = {{{0, 0}, bytes(source)}, {{0, 1}, bytes(result)}}};
}

}  // namespace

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

amd::Compiled must_compile(const Words& spirv, const amd::CompileOptions& options) {
  Result<amd::Compiled> compiled = amd::compile(spirv, options);
  if (!compiled) FAIL(to_string(compiled.errors()));
  return *std::move(compiled);
}

Words run_kernel(const amd::Compiled& compiled, Words source, std::size_t result_size, std::uint32_t groups) {
  Words result(result_size);
  const auto ran = sim::amd::run(compiled.object, dispatch_over(source, result, groups));
  if (!ran) FAIL(to_string(ran.errors()));
  return result;
}

ir3::Compiled must_compile(const Words& spirv, const ir3::Target& target, ir3::CompileOptions options) {
  options.target = &target;
  options.verify = true;
  Result<ir3::Compiled> compiled = ir3::compile(spirv, options);
  if (!compiled) FAIL(to_string(compiled.errors()));
  return *std::move(compiled);
}

void must_run(const ir3::Compiled& compiled, const sim::Dispatch& dispatch) {
  if (const Status checked = ir3::check(compiled.shader); !checked) FAIL(to_string(checked.errors()));
  if (const auto ran = sim::ir3::run(compiled.shader, dispatch); !ran) FAIL(to_string(ran.errors()));
}

Words run_kernel(const ir3::Compiled& compiled, Words source, std::size_t result_size, std::uint32_t groups) {
  Words result(result_size);
  must_run(compiled, dispatch_over(source, result, groups));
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
