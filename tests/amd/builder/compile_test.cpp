#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstddef>
#include <sstream>
#include <string>
#include <vector>

#include "tests/support/must_not_compile.hpp"
#include "tests/support/support.hpp"

namespace gpuir::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr const char* cases_path = "tests/amd/builder/data/must_not_compile.txt";

std::string source_of(const std::vector<Case>& cases, std::string Case::* code) {
  std::ostringstream source;
  source << "#include \"gpuir/amd/assemble.hpp\"\n#include \"gpuir/amd/builder.hpp\"\nusing namespace gpuir::amd;\n";
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const Case& each = cases[i];
    source << "void case" << i;
    if (each.kind == "builder") {
      source << "(Builder<" << each.arguments << ">& b, V32 x, V32 y, V64 wide, S32 n, S64 base, S128 buffer, Builder<"
             << each.arguments << ">::Mask mask, Scc condition) {" << each.*code << ";}\n";
    } else if (each.kind == "assembler") {
      source << "(Assembler<" << each.arguments << ">& a) {" << each.*code << ";}\n";
    } else {
      source << "() { assemble<" << each.arguments << ">([](auto& a) {" << each.*code << ";}); }\n";
    }
  }
  return source.str();
}

TEST_CASE("an illegal instruction does not compile, and the error names the rule") {
  const std::string compiler = GENERATE(as<std::string>{}, "g++", tool("clang++"));
  const std::vector<Case> cases = read_cases(cases_path);
  check_each_is_refused(compiler, source_of(cases, &Case::illegal), cases);
}

TEST_CASE("the twin of each illegal instruction compiles") {
  const std::string compiler = GENERATE(as<std::string>{}, "g++", tool("clang++"));
  check_compiles(compiler, source_of(read_cases(cases_path), &Case::legal));
}

TEST_CASE("the header-only example builds with nothing but include paths") {
  const TempDir folder;
  output_of({"g++", "-std=c++20", "-Iinclude", "-I" + environment_path("include"), "examples/header_only.cpp", "-o",
             folder.path("example")});
  const std::string output = output_of({folder.path("example")});
  CHECK_THAT(output, ContainsSubstring("bfb00000"));
  CHECK_THAT(output, ContainsSubstring("v_fma_f32 %4, %3, 0.5 clamp"));
}

}  // namespace
}  // namespace gpuir::testing
