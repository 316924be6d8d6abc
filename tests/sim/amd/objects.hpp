#pragma once

#include <catch2/catch_test_macros.hpp>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "gpuir/sim/amd/simulator.hpp"
#include "tests/support/support.hpp"

// The simulator is tested on code that LLVM made, never on gpuir's own.
namespace gpuir::testing {

using Bytes = std::vector<std::uint8_t>;

/// A target, perhaps with a feature as in `gfx906:sramecc+`, or TARGET-wave64.
struct Variant {
  std::string target;
  unsigned lanes = 64;

  explicit Variant(const std::string& name) : target(name.substr(0, name.find("-wave"))) {
    if (target == name && target.size() == 7) lanes = 32;
  }
};

inline Bytes clang_object(const Variant& variant, std::vector<std::string> arguments, std::string_view input = {}) {
  arguments.insert(arguments.begin(),
                   {tool("clang"), "-target", "amdgcn-amd-amdhsa", "-mcpu=" + variant.target, "-c", "-o", "-"});
  if (variant.lanes == 64) arguments.emplace_back("-mwavefrontsize64");
  const std::string object = output_of(arguments, input);
  return {object.begin(), object.end()};
}

/// Compiles an OpenCL file of tests/sim/amd/data.
inline Bytes compile_opencl(const Variant& variant, const std::string& file, const std::string& option = "-O2") {
  return clang_object(
      variant, {"-cl-std=CL2.0", "-nogpulib", "-O2", "-ffp-contract=off", "-Xclang", "-fdenormal-fp-math-f32=ieee",
                "-cl-fp32-correctly-rounded-divide-sqrt", option, "tests/sim/amd/data/" + file});
}

template <class T>
sim::Buffer buffer(std::uint32_t binding, std::vector<T>& values) {
  return {{0, binding}, {reinterpret_cast<std::uint8_t*>(values.data()), values.size() * sizeof(T)}};
}

inline sim::Statistics must_run(const Bytes& object, const sim::Dispatch& dispatch) {
  const auto result = sim::amd::run(object, dispatch);
  if (!result) FAIL(result.error().message);
  return *result;
}

}  // namespace gpuir::testing
